"""Questions about how a file is to be read: a corpus's encoding and fields, a tokenizer's split."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QPushButton, QWidget

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.corpus.document import Document
from bpe_viz.files.options import FileFormat, ReadOptions
from bpe_viz.files.questions import (
    Question,
    UnclearField,
    UnclearHeader,
    UnclearTotal,
    UnknownEncoding,
)
from bpe_viz.formats.common.base import Hints
from bpe_viz.formats.common.named_splits import NAMED_SPLITS
from bpe_viz.project.importing.opening import SplitNotKnown
from bpe_viz.ui.dialogs.common import Act, Dialog, form_of, message
from bpe_viz.ui.dialogs.encodings import EncodingChooser
from bpe_viz.ui.widgets.controls import Choice, button, checkbox, field
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import SPLIT_TITLES, label, named

Reopen = Callable[[ReadOptions], object]


def ask(parent: QWidget, question: Question, reopen: Reopen) -> None:
    """Put the question to the user, and call `reopen` with options that settle it."""
    options = question.options

    def answer(title: str, settled: ReadOptions) -> tuple[str, Act]:
        return title, partial(reopen, settled)

    match question:
        case UnknownEncoding():
            _encoding_dialog(parent, question, reopen).open()
        case UnclearHeader():
            yes = answer("It is the header", options.settling(question.paths, header=True))
            no = answer("It is a record", options.settling(question.paths, header=False))
            message(parent, "Is that row a header?", question.cause, yes, no)
        case UnclearTotal():
            yes = answer("It is a word", replace(options, total_row="keep"))
            no = answer("It is the sum", replace(options, total_row="skip"))
            message(parent, "Is that row a word?", question.cause, yes, no)
        case UnclearField():
            _field_dialog(parent, question, reopen).open()


def _encoding_dialog(parent: QWidget, question: UnknownEncoding, reopen: Reopen) -> Dialog:
    dialog = Dialog(parent, "Which encoding does the file have?", 720)
    chooser = EncodingChooser(question.excerpt, question.offered, offers_strict_utf8=False)

    def done() -> None:
        reopen(question.options.settling(question.paths, encoding=chooser.encoding))

    why = f"{question.cause} Choose the encoding under which the text looks right."
    accept = button("Open", dialog.closing(done))
    dialog.lay_out(label(why, wrap=True), chooser, buttons=[accept])
    chooser.names.itemDoubleClicked.connect(accept.click)
    chooser.names.setFocus()
    return dialog


class _Way(NamedTuple):
    title: str
    field: str | None = None
    counts: bool = False
    several: bool = False


class _WayChooser:
    """The rows of a form that say what the files hold: fields, plain text or word counts."""

    def __init__(self, options: ReadOptions, fields: Sequence[str], is_asked: bool) -> None:
        fields = [name for name in dict.fromkeys([*options.fields, *fields]) if name != "none"]
        has_records = bool(fields or options.field or is_asked)
        ways = [_Way("The obvious field")] if has_records and not is_asked else []
        ways += [_Way(f"The field {name}", name) for name in fields]
        ways += [_Way("Several fields", several=True)] if len(fields) > 1 else []
        ways += [_Way("Plain text", "none" if has_records else None)]
        self._ways = [*ways, _Way("Word counts", counts=True)]
        titles = {str(at): way.title for at, way in enumerate(self._ways)}
        self.kind = Choice("Read as", titles, lambda _: None)
        several = len(options.fields) > 1
        now = (None if several or options.counts else options.field, options.counts, several)
        at = next((at for at, way in enumerate(self._ways) if way[1:] == now), 0)
        self.kind.setCurrentIndex(0 if is_asked else at)
        self.boxes = named(QListWidget(), "Fields")
        for name in fields:
            state = Qt.CheckState.Checked if name in options.fields else Qt.CheckState.Unchecked
            QListWidgetItem(name, self.boxes).setCheckState(state)
        self.boxes.setFixedHeight(min(len(fields), 6) * self.boxes.sizeHintForRow(0) + 12)

    @property
    def _way(self) -> _Way:
        return self._ways[self.kind.currentIndex()]

    @property
    def _ticked(self) -> list[str]:
        items = (self.boxes.item(at) for at in range(self.boxes.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def follow(self, dialog: Dialog, form: QFormLayout, accept: QPushButton) -> None:
        """Show the list of fields only while several are to be chosen."""

        def show_choice() -> None:
            form.setRowVisible(self.boxes, self._way.several)
            accept.setEnabled(not self._way.several or bool(self._ticked))
            dialog.resize(dialog.width(), dialog.heightForWidth(dialog.width()))

        self.kind.currentIndexChanged.connect(show_choice)
        self.boxes.itemChanged.connect(show_choice)
        show_choice()

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        way = self._way
        chosen = replace(
            options,
            counts=way.counts,
            field=self._ticked if way.several else way.field,
            sample=None if way.counts else options.sample,
        )
        if chosen == options:
            return options
        kept = ((p, FileFormat(f.encoding, header=f.header)) for p, f in options.formats)
        return replace(chosen, formats=tuple(kept))


def _field_dialog(parent: QWidget, question: UnclearField, reopen: Reopen) -> Dialog:
    dialog = Dialog(parent, "How should the file be read?")
    ways = _WayChooser(replace(question.options, field=None), question.choices, is_asked=True)
    form = form_of(("Read as", ways.kind), ("Fields", ways.boxes))
    accept = button("Reopen", dialog.closing(lambda: reopen(ways.applied_to(question.options))))
    dialog.lay_out(label(question.cause, wrap=True), form, buttons=[accept])
    ways.follow(dialog, form, accept)
    return dialog


def reopen_dialog(parent: QWidget, document: Document, reopen: Reopen) -> Dialog:
    dialog = Dialog(parent, "Reopen the corpus", 720)
    before = document.options
    is_named = before.encoding or any(known.encoding for _, known in before.formats)
    encoding = document.encoding if is_named or document.encoding != "utf-8" else None
    chooser = EncodingChooser(document.excerpt, encoding, offers_strict_utf8=True)
    first_choice = chooser.encoding
    ways = _WayChooser(before, document.fields, is_asked=False)
    had_header = next((f.header for _, f in document.formats if f.header is not None), None)
    header = checkbox("The first row names the columns", lambda _: None)
    header.setChecked(bool(had_header))
    line_ends = checkbox("Keep CRLF and CR as they are", lambda _: None)
    line_ends.setChecked(before.keep_line_ends)

    def done() -> None:
        options = replace(ways.applied_to(before), keep_line_ends=line_ends.isChecked())
        if had_header not in (None, header.isChecked()):  # the columns get other names
            kept = tuple((path, FileFormat(known.encoding)) for path, known in options.formats)
            options = replace(options, header=header.isChecked(), field=None, formats=kept)
        if chooser.encoding != first_choice:
            # Where only some files needed an encoding, the others stay UTF-8.
            if asked := [path for path, known in options.formats if known.encoding]:
                options = options.settling(asked, encoding=chooser.encoding)
            if before.encoding or not asked:
                options = replace(options, encoding=chooser.encoding)
        reopen(options)

    form = form_of(("Read as", ways.kind), ("Fields", ways.boxes), ("", header), ("", line_ends))
    accept = button("Reopen", dialog.closing(done))
    dialog.lay_out(chooser, form, buttons=[accept])
    form.setRowVisible(header, had_header is not None)
    is_marked = document.mark and len(document.files) == 1  # a byte order mark leaves no choice
    chooser.setVisible(bool(document.excerpt) and not is_marked)
    ways.follow(dialog, form, accept)
    return dialog


def hints_dialog(
    parent: QWidget, question: SplitNotKnown, reopen: Callable[[Hints], object]
) -> Dialog:
    dialog = Dialog(parent, "Split and special tokens")
    pattern = field("Pattern")
    pattern.setEnabled(False)
    titles = SPLIT_TITLES
    if question.by_name:  # nothing is chosen at first, since a wrong split changes the ids
        names = {name: name for name in sorted(NAMED_SPLITS)}
        titles = {"": "Choose llama.cpp's name for it", **names, "pattern": titles["pattern"]}
    split = Choice("Split text", titles, lambda value: pattern.setEnabled(value == "pattern"))
    specials, problem = Editor("Special tokens"), label(role="error", wrap=True)
    specials.setPlaceholderText("one on each line")
    specials.setFixedHeight(70)

    def done() -> None:
        custom, texts = split.value == "pattern", list(filter(None, specials.text.split("\n")))
        if not split.value:
            problem.setText("Choose a split first. It is usually named after the model's family.")
            return
        try:
            hints = Hints.of(
                None if custom else split.value, pattern.text() if custom else None, texts
            )
        except BpeVizError as error:
            problem.setText(str(error))
            return
        dialog.accept()
        reopen(hints)

    name = question.name
    text = f"{name} does not store these. Its ids are only right with those it was trained with."
    if question.by_name:
        text = f"{name}: {question.cause} Its ids are only right with the one it was trained with."
    why = label(text, wrap=True)
    form = form_of(("Split text", split), ("Pattern", pattern), ("Special", specials))
    dialog.lay_out(why, form, problem, buttons=[button("Open", done)])
    return dialog
