"""Questions about something being opened: its encoding and its split."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QListWidget, QListWidgetItem, QWidget

from bpe_viz.core.errors import BpeVizError
from bpe_viz.formats.base import Hints
from bpe_viz.reading.document import ReadOptions
from bpe_viz.ui.dialogs.base import Dialog
from bpe_viz.ui.titles import SPLIT_TITLES
from bpe_viz.ui.widgets.controls import Choice, checkbox, field
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label, named

_DETECT = "Detect"
_ENCODINGS = (
    "UTF-8 UTF-16-LE UTF-16-BE Windows-1252 Windows-1250 Windows-1251 Windows-1256 ISO-8859-1 "
    "ISO-8859-2 KOI8-R Mac-Roman Shift_JIS EUC-JP ISO-2022-JP EUC-KR GB18030 Big5"
)


def form_of(*rows: tuple[str, QWidget]) -> QFormLayout:
    form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    form.setFieldGrowthPolicy(form.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, control in rows:
        form.addRow(label(title, "dim"), control)
    return form


class _Way(NamedTuple):
    title: str
    field: str | None = None
    counts: bool = False
    several: bool = False


def _ways_to_read(fields: Sequence[str], offer_automatic: bool) -> list[_Way]:
    ways = [_Way("The obvious field")] if fields and offer_automatic else []
    ways += [_Way(f"The field {name}", name) for name in fields if name != "none"]
    if len(fields) > 1:
        ways.append(_Way("Several fields", several=True))
    return [*ways, _Way("Plain text", "none" if fields else None), _Way("Word counts", counts=True)]


def _field_list(fields: Sequence[str], ticked: Sequence[str]) -> QListWidget:
    boxes = named(QListWidget(), "Fields")
    for name in fields:
        item = QListWidgetItem(name, boxes)
        item.setData(Qt.ItemDataRole.UserRole, name)
        item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
    boxes.setFixedHeight(min(len(fields), 6) * boxes.sizeHintForRow(0) + 12)
    return boxes


def _ticked(boxes: QListWidget) -> list[str]:
    items = (boxes.item(at) for at in range(boxes.count()))
    checked = (item for item in items if item.checkState() == Qt.CheckState.Checked)
    return [item.data(Qt.ItemDataRole.UserRole) for item in checked]


def reopen_dialog(
    parent: QWidget,
    why: str,
    options: ReadOptions,
    fields: Sequence[str],
    reopen: Callable[[ReadOptions], object],
) -> Dialog:
    dialog = Dialog(parent, "Reopen with encoding" if not fields else "Reopen the corpus")
    encoding = named(QComboBox(editable=True), "Encoding")
    encoding.addItems([_DETECT, *_ENCODINGS.split()])
    encoding.setCurrentText(options.encoding or _DETECT)
    fields = list(dict.fromkeys([*options.fields, *fields])) if fields else []
    fields = [name for name in fields if name != "none"] or fields
    ways = _ways_to_read(fields, offer_automatic=not why)
    boxes = _field_list(fields, options.fields)
    kind = Choice("Read as", {str(at): way.title for at, way in enumerate(ways)}, lambda _: None)
    if options.counts:
        current = (at for at, way in enumerate(ways) if way.counts)
    elif len(options.fields) > 1:
        current = (at for at, way in enumerate(ways) if way.several)
    else:
        plain = ((at, way) for at, way in enumerate(ways) if not way.counts and not way.several)
        current = (at for at, way in plain if way.field == options.field)
    kind.setCurrentIndex(next(current, 0))
    line_ends = checkbox("Keep CRLF and CR as they are", lambda _: None)
    line_ends.setChecked(options.keep_line_ends)

    def done() -> None:
        name, way = encoding.currentText().strip(), ways[kind.currentIndex()]
        reopen(
            replace(
                options,
                encoding=None if name in ("", _DETECT) else name,
                counts=way.counts,
                field=_ticked(boxes) if way.several else way.field,
                version_1_rules=False,
                sample=None if way.counts else options.sample,
                keep_line_ends=line_ends.isChecked(),
            )
        )

    def show_choice() -> None:
        several = ways[kind.currentIndex()].several
        form.setRowVisible(boxes, several)
        dialog.buttons["Reopen"].setEnabled(not several or bool(_ticked(boxes)))
        dialog.resize(dialog.width(), dialog.heightForWidth(dialog.width()))

    form = form_of(("Encoding", encoding), ("Read as", kind), ("Fields", boxes), ("", line_ends))
    parts = [label(why, wrap=True)] if why else []
    dialog.lay_out(*parts, form, buttons={"Reopen": dialog.closing(done)})
    kind.currentIndexChanged.connect(show_choice)
    boxes.itemChanged.connect(show_choice)
    show_choice()
    return dialog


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
