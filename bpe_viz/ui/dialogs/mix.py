"""The corpus's sources: how often each counts, how much of it is read, and its parallel text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QGridLayout, QWidget

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import file_size
from bpe_viz.corpus.document import SourceShare
from bpe_viz.corpus.mixing import percent
from bpe_viz.corpus.parallel import check_pairing
from bpe_viz.files.options import (
    MOST_WEIGHT,
    ReadOptions,
    Side,
    exact_size,
    normal_path,
    parse_size,
)
from bpe_viz.files.source import shown_name
from bpe_viz.teaching.lessons.samples import languages
from bpe_viz.ui.dialogs.common import Dialog, choose_files, form_of
from bpe_viz.ui.widgets.controls import Choice, Number, button, field
from bpe_viz.ui.widgets.labels import Line, label, say
from bpe_viz.ui.widgets.layouts import STRETCH, LayoutItem, frame, row, scrolling

_MOST_UNSCROLLED = 8
_FIRST_SAMPLE = 500 * 10**6
_NO_SIDE, _OWN, _FILE = "none", "own", "file"
_PARITY = (
    "For parity-aware BPE, give every source the same text in its own language. Each round then "
    "goes to the language that needs the most tokens for it. The built-in paragraphs are short, "
    "and model-translated."
)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class SideChoice(Choice):
    """One source's side of the parallel text: none, a built-in paragraph, or a file."""

    def __init__(self, source: SourceShare, side: Side | Path | None) -> None:
        super().__init__(f"Parallel text of {source.name}", {}, self._choose)
        self.narrow(14)
        self._take(side)

    def _take(self, side: Side | Path | None) -> None:
        self.side, titles = side, {_NO_SIDE: "None"}
        key = next((name for name, each in _paragraphs().items() if each == side), _OWN)
        if side and key == _OWN:
            titles[_OWN] = shown_name(side.name)
        built_in = {name: f"{name} paragraph" for name in _paragraphs()}
        self.offer(titles | {_FILE: "A file…"} | built_in)
        self.show_value(key if side else _NO_SIDE)

    def _choose(self, key: str) -> None:
        self._take(self.side if key in (_OWN, _FILE) else _paragraphs().get(key))
        if key == _FILE:
            choose_files(self.window(), self.accessibleName(), lambda paths: self._take(paths[0]))


def _paragraphs() -> dict[str, Side]:
    return {name: Side(name, (text,)) for name, text in languages().items()}


class MixDialog(Dialog):
    """Without `sources` it only asks for a sample of too large a corpus, and says `why`."""

    def __init__(
        self,
        parent: QWidget,
        paths: Sequence[Path],
        options: ReadOptions,
        reopen: Callable[[Sequence[Path], ReadOptions], object],
        sources: Sequence[SourceShare] = (),
        why: str = "",
    ) -> None:
        super().__init__(parent, "Sources" if sources else "Take a sample", 640 if sources else 500)
        self._paths, self._options, self._sources, self._reopen = paths, options, sources, reopen
        self.weights = [
            Number(f"Weight of {s.name}", 1, MOST_WEIGHT, options.weight_of(s.path))
            for s in sources
        ]
        sides = dict(options.parallel)
        self.sides = [SideChoice(s, sides.get(normal_path(s.path))) for s in sources]
        self.shares = [label() for _ in sources]
        self.sample = field("Sample", "all of each source, or a size such as 200 MB")
        if sample := options.sample or (None if sources else _FIRST_SAMPLE):
            self.sample.setText(exact_size(sample))
        self.sample.setEnabled(not options.counts)
        self.include = field("Include", "every file of a folder, or *.parquet; *.jsonl")
        self.include.setText("; ".join(options.include))
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        parts: list[LayoutItem] = [label(why, wrap=True)] if why else []
        if sources:
            modes = QFileDialog.FileMode
            files = button("Add files…", lambda: self._add(modes.ExistingFiles), "link")
            folder = button("Add a folder…", lambda: self._add(modes.Directory), "link")
            parts += [
                self._table(),
                row(files, folder, STRETCH),
                label(_PARITY, "small", wrap=True),
            ]
        note = "A sample takes whole documents or lines, spread evenly over each source."
        self.lay_out(
            *parts,
            form_of(("Sample", self.sample), ("Include", self.include)),
            label(note, "small", wrap=True),
            self.problem,
            buttons=[button("Apply", self._apply)],
        )
        for control in self.weights:
            control.valueChanged.connect(self._show_shares)
        self.sample.textChanged.connect(self._show_shares)
        self._show_shares()

    def _table(self) -> QWidget:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(18)
        grid.setColumnStretch(0, 1)
        grid.setColumnMinimumWidth(3, self.fontMetrics().horizontalAdvance("100% "))
        for at, title in enumerate(("Text", "Weight", "Share"), 1):
            grid.addWidget(label(title, "small"), 0, at, _RIGHT)
        grid.addWidget(label("Parallel text", "small"), 0, 4)
        for at, source in enumerate(self._sources):
            self.weights[at].setAlignment(_RIGHT)
            grid.addWidget(Line("", text=source.name), at + 1, 0)
            grid.addWidget(
                label(file_size(source.whole) if source.whole else "", "dim"), at + 1, 1, _RIGHT
            )
            grid.addWidget(self.weights[at], at + 1, 2, _RIGHT)
            grid.addWidget(self.shares[at], at + 1, 3, _RIGHT)
            grid.addWidget(self.sides[at], at + 1, 4)
        table = frame(grid)
        if len(self._sources) <= _MOST_UNSCROLLED:
            return table
        area = scrolling(table)
        area.setMinimumHeight(_MOST_UNSCROLLED * self.weights[0].sizeHint().height())
        return area

    def _sample(self) -> int | None:
        return parse_size(self.sample.text()) if self.sample.text().strip() else None

    def _show_shares(self) -> None:
        say(self.problem, "")
        try:
            sample = self._sample()
        except BpeVizError:  # it is still being typed
            return
        counted = []
        for source, control in zip(self._sources, self.weights, strict=True):
            size = min(source.whole, sample or source.whole)
            weighted = size * source.counted * control.value()
            counted.append(weighted // max(source.size * source.weight, 1))
        for share, size in zip(self.shares, counted, strict=True):
            share.setText(percent(size, sum(counted)) if size else "")

    def _add(self, mode: QFileDialog.FileMode) -> None:
        choose_files(self, "Add to the corpus", self._apply, mode)

    def _apply(self, added: Sequence[Path] = ()) -> None:
        weights = dict(self._options.weights)
        for source, control in zip(self._sources, self.weights, strict=True):
            weights[normal_path(source.path)] = control.value()
        globs = (glob.strip() for glob in self.include.text().split(";"))
        chosen = zip(self._sources, self.sides, strict=True)
        try:
            options = replace(
                self._options,
                include=tuple(filter(None, globs)),
                weights=tuple((path, weight) for path, weight in weights.items() if weight > 1),
                sample=self._sample(),
                parallel=tuple((source.path, each.side) for source, each in chosen if each.side)
                if self._sources
                else self._options.parallel,
            )
            if not added:
                check_pairing(self._paths, options)
        except BpeVizError as error:
            say(self.problem, str(error))
            return
        self.accept()
        new = [path for path in added if path not in self._paths]
        paths, parent = [*self._paths, *new], self.parentWidget()
        if added and options.parallel and parent:  # the new sources need their sides first
            sources = [*self._sources, *(SourceShare(path, 0, 0, 1, 0) for path in new)]
            MixDialog(parent, paths, options, self._reopen, sources).open()
        else:
            self._reopen(paths, options)
