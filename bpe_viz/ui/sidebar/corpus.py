"""The corpus: an editor, or a preview of what is too large for one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import file_size, plural
from bpe_viz.corpus.document import Document, SourceShare, fits_editor, typed_document
from bpe_viz.corpus.mixing import percent
from bpe_viz.files.decoding import encoding_name
from bpe_viz.files.questions import UnclearTotal
from bpe_viz.teaching.lessons.samples import opening_project
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Segments, button
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import Line, label, say
from bpe_viz.ui.widgets.layouts import STRETCH, column, row
from bpe_viz.ui.widgets.panel import Panel

_MOST_ROWS = 4


class SourceList(QWidget):
    """The sources of a corpus that has several, each with its size, weight and share."""

    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 2, 4, 2)
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(0, 1)
        self.rows = [
            (Line(""), label(role="small"), label(role="small"), label()) for _ in range(_MOST_ROWS)
        ]
        for at, (name, *figures) in enumerate(self.rows):
            grid.addWidget(name, at, 0)
            for across, figure in enumerate(figures, 1):
                grid.addWidget(figure, at, across, Qt.AlignmentFlag.AlignRight)

    def show_sources(self, sources: Sequence[SourceShare]) -> None:
        self.setVisible(len(sources) > 1)
        total = sum(source.counted for source in sources)
        named = sources if len(sources) <= _MOST_ROWS else sources[: _MOST_ROWS - 1]
        lines = [
            (
                source.name,
                file_size(source.size),
                f"×{source.weight}",
                percent(source.counted, total),
            )
            for source in named
        ]
        if rest := sources[len(named) :]:
            size, counted = sum(s.size for s in rest), sum(s.counted for s in rest)
            lines.append((f"{len(rest):,} more", file_size(size), "", percent(counted, total)))
        for at, cells in enumerate(self.rows):
            for across, cell in enumerate(cells):
                cell.setVisible(at < len(lines))
                cell.setText(lines[at][across] if at < len(lines) else "")


class CorpusPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "card")
        self._typed: Document | None = None  # the last document that came from this editor
        self._pasted: Document | None = None  # the last one that was too large for it
        self._opening = opening_project().document
        self.name = Line(right=True)  # the side column shows it beside its tabs
        self.kind = Segments({"text": "Text", "counts": "Word counts"}, "choice")
        self.editor = Editor("Corpus", fits_editor)
        self.editor.setObjectName("corpus")
        self.problem = label(role="error", wrap=True)
        self.tabulate = button("Turn this text into word counts", self._tabulate, "link")
        self.total_is_word = button("It is a word", partial(self._settle_total, "keep"), "link")
        self.total_is_sum = button("It is the sum", partial(self._settle_total, "skip"), "link")
        self.note = label(role="small", wrap=True)
        self.facts = Line()
        self.reopen = button("Reopen…", self.requester("reopen"), "link", "With another encoding")
        self.sources = SourceList()
        self.mix = button(
            "Sources…", self.requester("sources"), "link", "Weights, sample and parallel texts"
        )
        self.setLayout(
            column(
                row(self.kind, STRETCH, self.mix),
                self.sources,
                (self.editor, 1),
                column(self.problem, self.note, spacing=2, margins=(4, 0, 4, 0)),
                row(self.tabulate, self.total_is_word, self.total_is_sum, STRETCH),
                row((self.facts, 1), self.reopen, spacing=2, margins=(4, 0, 0, 0)),
                spacing=4,
                margins=(10, 6, 10, 8),
            )
        )
        self.editor.edited.connect(self._edited)
        self.editor.overflowed.connect(self._outgrew)
        self.editor.undo_wanted.connect(self._undo_paste)
        self.kind.chosen.connect(self._set_kind)
        training = workspace.training
        self.follow(training.asked, training.trained, training.problem_changed)

    def refresh(self) -> None:
        training = self.workspace.training
        document, problem = training.document, training.problem
        counts = document.options.counts
        if document is not self._typed:
            self._typed = None
            self.editor.show_text(document.shown)
        self.editor.setReadOnly(not document.editable)
        hint = "A word and its count on each line:\nlow 5\nlower 2"
        self.editor.setPlaceholderText(hint if counts else "Type or paste text, or drop a file.")
        self.name.setText(document.name)
        self.kind.show_value("counts" if counts else "text")
        self.kind.setVisible(document != self._opening)  # which keeps the first screen calm
        self.kind.setEnabled(document.editable or bool(document.held and not document.languages))
        bad = problem.message if problem and problem.field == "corpus" else ""
        asks_total = bad.endswith(UnclearTotal.ADVICE)
        say(self.problem, bad.removesuffix(UnclearTotal.ADVICE).strip())
        self.tabulate.setVisible(bool(bad) and counts and document.editable and not asks_total)
        for answer in (self.total_is_word, self.total_is_sum):
            answer.setVisible(asks_total)
        result = training.result
        current = result.document is document
        is_sampled = any(source.size < source.whole for source in document.sources)
        preview = f"Read-only preview; {'a sample' if is_sampled else 'all of it'} is trained on."
        if document.stream and document.stream.languages:
            preview += " Parallel texts decide whose turn it is."
        self.sources.show_sources(() if document.editable else document.sources)
        self.mix.setVisible(bool(document.sources) and not document.editable)
        notices = " ".join(result.notices) if current else ""
        say(self.note, notices if document.editable else preview)
        size = (
            document.stream.size if document.stream else len(document.raw.encode(errors="replace"))
        )
        facts = [file_size(size)]
        if current:
            facts.append(plural(len(result.history.words), "distinct word"))
        if not document.paths:
            facts.append(encoding_name(document.encoding))
        self.facts.setText(" · ".join(facts))
        self.reopen.setText(f"{encoding_name(document.encoding)}…")
        self.reopen.setVisible(bool(document.paths))

    def _edited(self, text: str) -> None:
        self._typed = self.workspace.training.document.edited(text)
        self.workspace.typing.type_corpus(self._typed)

    def _outgrew(self, text: str) -> None:
        document = self.workspace.training.document
        if pasted := self._made(document, document.edited(text).raw, document.options.counts):
            self.workspace.typing.paste_corpus(pasted)
            self._pasted = pasted

    def _set_kind(self, kind: str) -> None:
        document = self.workspace.training.document
        if document.editable:
            self._typed = replace(
                document, options=replace(document.options, counts=kind == "counts")
            )
            self.workspace.training.ask(self._typed)
        elif other := self._made(document, document.held, kind == "counts"):
            self.workspace.training.ask(other)

    def _settle_total(self, choice: str) -> None:
        document = self.workspace.training.document
        self._typed = replace(document, options=replace(document.options, total_row=choice))
        self.workspace.training.ask(self._typed)

    def _made(self, document: Document, text: str, counts: bool) -> Document | None:
        try:
            return typed_document(document.name, text, replace(document.options, counts=counts))
        except BpeVizError as error:
            self.workspace.training.report(error)
            return None

    def _undo_paste(self) -> None:
        workspace = self.workspace
        if workspace.training.document is self._pasted:
            workspace.notify("")
            workspace.typing.bring_back(*[t for t in workspace.typing.replaced if t.document][-1:])

    def _tabulate(self) -> None:
        table = "".join(f"{w}\t{n}\n" for w, n in Counter(self.editor.text.split()).items())
        self.editor.show_text(table, undoable=True)
        self._edited(table)
