"""Shrinking the tokenizer on show: choose a corpus, see what each size costs, and take one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFileDialog, QWidget

from bpe_viz.analysis.shrinking import Shrinker, shrinker_for, summary
from bpe_viz.controller.jobs import Derived, Job
from bpe_viz.controller.session import Session
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.corpus.document import Document
from bpe_viz.corpus.files import open_corpus
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.questions import Question
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.ui.dialogs.common import Dialog, choose_files
from bpe_viz.ui.dialogs.export import ExportDialog
from bpe_viz.ui.dialogs.reading import ask
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.chart import Chart
from bpe_viz.ui.widgets.controls import Choice, Number, button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, row

_READING, _RANKING, _SIZING = "shrink-reading", "shrink-ranking", "shrink-sizing"
_NO_CORPUS = (
    "Without a corpus there is no length to plot. The earliest merges stay, or the "
    "likeliest tokens if there are no merges."
)


@dataclass(frozen=True, eq=False)
class _Ranked:
    shrinker: Shrinker
    sizes: Array
    lengths: Array


def _rank(snapshot: Snapshot, source: Document | Corpus | None, progress: Progress) -> _Ranked:
    corpus = source.corpus()[0] if isinstance(source, Document) else source
    shrinker = shrinker_for(snapshot, [corpus] if corpus else [], progress)
    return _Ranked(shrinker, *shrinker.curve(progress))


def _make(shrinker: Shrinker, size: int, progress: Progress) -> tuple[Snapshot, str]:
    smaller = shrinker.to_size(size)
    outcome = summary(shrinker, smaller, progress)
    if first := shrinker.original.vocabulary.old_ids:
        # A second try at a size starts from the first one's result, for which no model exists.
        old_ids = tuple(first[id] for id in smaller.vocabulary.old_ids)
        smaller = Snapshot.final(replace(smaller.vocabulary, old_ids=old_ids))
        outcome += " Its map leads back to the ids from before the first shrinking."
    smaller.model.prepare()
    return smaller, outcome


class ShrinkDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, appearance: Appearance) -> None:
        self._workspace = workspace = session.workspace
        active = workspace.library.active
        self._name = active.name if active else "your run"
        super().__init__(parent, f"Shrink {shortened(self._name, 50)}", 620)
        self._session, self._original = session, workspace.subject.final
        self._ranked: _Ranked | None = None
        self._smaller: Snapshot | None = None
        self._made: Derived[tuple[Snapshot, str]] = Derived(workspace.jobs, _SIZING, self)
        document = workspace.training.document
        self._sources: dict[str, Document | Corpus | None] = {
            f"Your corpus, {document.name}": document,
            **{text.name: text.corpus for text in workspace.library.texts},
            "No corpus": None,
        }
        self.corpus = Choice("Corpus", {name: name for name in self._sources}, self._use).narrow(24)
        self.files = button("Other files…", self._choose_files, "link")
        self.chart = Chart(appearance, "The corpus's length in tokens, by vocabulary size")
        self.chart.setMinimumHeight(appearance.style.px(190))
        self.size_field = Number("Vocabulary size", 1, self._original.finished().size)
        self.size_field.setKeyboardTracking(False)
        self.lossless = button(
            "Just what the corpus needs",
            self._to_lossless,
            "link",
            "The smallest size at which the corpus is cut exactly as before",
        )
        self.outcome = label(role="note", wrap=True)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().height())
        self.start = button("Shrink", self._finish)
        about = (
            "Make a smaller copy with only the tokens that a corpus needs. It can still encode any "
            "text, but its ids change, so an export comes with a map from new ids to old ones."
        )
        self.lay_out(
            label(about, "dim", wrap=True),
            row(label("Corpus", "dim"), (self.corpus, 1), self.files),
            label(self.chart.name, "title"),
            (self.chart, 1),
            row(label("Vocabulary size", "dim"), self.size_field, self.lossless, STRETCH),
            self.outcome,
            buttons=[self.start],
        )
        self.chart.go = lambda size: self.size_field.setValue(round(size))
        self.chart.read = self._read
        self.size_field.valueChanged.connect(self._show_size)
        self._made.ready.connect(self._show_size)
        self._wanted = False  # Shrink was pressed while the chosen size was still being made
        self.finished.connect(self._stop)
        self._use(self.corpus.value)

    def _stop(self) -> None:
        for key in (_READING, _RANKING, _SIZING):
            self._workspace.jobs.drop(key)

    def _wait(self, message: str) -> None:
        self._stop()
        self._ranked, self._smaller, self._wanted = None, None, False
        self.chart.say(message)
        self.outcome.clear()
        for control in (self.size_field, self.lossless, self.start):
            control.setEnabled(False)

    def _choose_files(self) -> None:
        choose_files(
            self, "Shrink to these texts", self._read_files, QFileDialog.FileMode.ExistingFiles
        )

    def _read_files(self, paths: Sequence[Path], options: ReadOptions | None = None) -> None:
        def done(document: Document) -> None:
            self._sources[document.name] = document
            self.corpus.offer({name: name for name in self._sources})
            self.corpus.show_value(document.name)
            self._workspace.notify(" ".join(document.notices))
            self._use(document.name)

        def failed(error: BpeVizError) -> None:
            self.chart.say(str(error))
            if isinstance(error, Question):
                ask(self, error, partial(self._read_files, paths))

        def read(job: Job) -> Document:
            return open_corpus(paths, options, job)

        self._wait("Reading…")
        self._workspace.jobs.submit(_READING, read, done, failed, shown=True)

    def _use(self, name: str) -> None:
        self._wait("Finding the tokens that are needed…")
        work = partial(_rank, self._original, self._sources[name])
        self._workspace.jobs.submit(
            _RANKING, work, self._take, lambda error: self.chart.say(str(error)), shown=True
        )

    def _take(self, ranked: _Ranked) -> None:
        self._ranked, shrinker = ranked, ranked.shrinker
        if len(ranked.sizes) > 1:
            self.chart.begin(
                (ranked.sizes[0], ranked.sizes[-1]), (0, ranked.lengths.max()), whole=True
            )
            self.chart.curve(ranked.sizes, ranked.lengths)
        else:
            self.chart.say(
                "This corpus needs only the tokens that always stay."
                if shrinker.corpus
                else _NO_CORPUS
            )
        self.lossless.setEnabled(shrinker.corpus is not None)
        self.size_field.setEnabled(True)
        self.start.setEnabled(True)
        if self.focusWidget() is self.close_button:
            self.size_field.setFocus()
        with QSignalBlocker(self.size_field):
            self.size_field.setMinimum(shrinker.least_size)
            self.size_field.setValue(
                shrinker.lossless_size if shrinker.corpus else shrinker.original.size // 2
            )
        self._show_size()

    def _to_lossless(self) -> None:
        if self._ranked:
            self.size_field.setValue(self._ranked.shrinker.lossless_size)

    def _length_near(self, size: float) -> float:
        return (
            float(np.interp(size, self._ranked.sizes, self._ranked.lengths)) if self._ranked else 0
        )

    def _read(self, size: float) -> str:
        return f"Size {size:,.0f}: the corpus takes about {self._length_near(size):,.0f} tokens"

    def _show_size(self) -> None:
        if self._ranked is None:
            return
        shrinker, size = self._ranked.shrinker, self.size_field.value()
        if len(self._ranked.sizes) > 1:
            self.chart.set_cursor(size, self._length_near(size))
        made = self._made.get(shrinker, size, partial(_make, shrinker, size))
        self._smaller, outcome = made or (None, self._made.problem or "Counting…")
        self.outcome.setText(outcome)
        if self._wanted and self._smaller:
            self._finish()

    def _finish(self) -> None:
        self._wanted = False
        self.size_field.interpretText()  # a size that was typed, but not entered yet
        if self._smaller is None:
            self._wanted = True
            return
        library, session, window = (
            self._workspace.library,
            self._session,
            self.parentWidget() or self,
        )
        # The name starts with what is new, since the end of a long one is often cut off.
        name = f"Shrunk to {self._smaller.size:,}: {self._name.rpartition('/')[2]}"
        entry = library.add(NamedTokenizer(name, self._smaller))

        def export() -> None:
            if entry in library.entries:
                library.activate(entry)
                ExportDialog(window, session).open()

        library.activate(entry)
        self._workspace.notify(self.outcome.text(), ("Export it…", export))
        self.accept()
