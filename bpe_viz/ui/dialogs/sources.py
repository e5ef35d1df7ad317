"""The question about a tokenizer that is being opened: its split and its special tokens."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QWidget

from bpe_viz.core.errors import BpeVizError
from bpe_viz.formats.base import Hints
from bpe_viz.ui.dialogs.base import Dialog
from bpe_viz.ui.titles import SPLIT_TITLES
from bpe_viz.ui.widgets.controls import Choice, field
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label


def form_of(*rows: tuple[str, QWidget]) -> QFormLayout:
    form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    form.setFieldGrowthPolicy(form.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, control in rows:
        form.addRow(label(title, "dim"), control)
    return form


def hints_dialog(parent: QWidget, name: str, reopen: Callable[[Hints], object]) -> Dialog:
    dialog = Dialog(parent, "Split and special tokens")
    pattern = field("Pattern")
    pattern.setEnabled(False)
    split = Choice("Split text", SPLIT_TITLES, lambda value: pattern.setEnabled(value == "pattern"))
    specials, problem = Editor("Special tokens"), label(role="error", wrap=True)
    specials.setPlaceholderText("one on each line")
    specials.setFixedHeight(70)

    def done() -> None:
        custom, texts = split.value == "pattern", list(filter(None, specials.text.split("\n")))
        try:
            hints = Hints.of(
                None if custom else split.value, pattern.text() if custom else None, texts
            )
        except BpeVizError as error:
            problem.setText(str(error))
            return
        dialog.accept()
        reopen(hints)

    why = label(
        f"{name} does not store these. Its ids are only right with those it was trained with.",
        wrap=True,
    )
    form = form_of(("Split text", split), ("Pattern", pattern), ("Special", specials))
    dialog.lay_out(why, form, problem, buttons={"Open": done})
    return dialog
