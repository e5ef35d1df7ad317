"""Several encodings of one text, one above the other, with differing boundaries marked."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from math import ceil
from operator import add

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.comparison import AlignedSpan, align
from bpe_viz.controller.try_it import KEY_SECONDS, encode_typed
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, Encoding
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.paint.style import RIGHT, fill, ring
from bpe_viz.ui.compare.view import NONE_CHOSEN, ComparisonView, Named
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.view import View

_MOST_IN_COLUMN = 12  # tokens; a longer stretch without a shared boundary is cut up to wrap
_FEW_COLUMNS = 12
_NOTE = (
    "The text in Try it, and how many tokens it takes. A box marks where they cut it differently."
)


@dataclass(frozen=True, eq=False)
class Aligned:
    names: list[str]
    tokenizers: list[BaseTokenizer]
    counts: list[int]
    columns: list[AlignedSpan]

    @staticmethod
    def of(rows: Sequence[tuple[str, BaseTokenizer, Encoding]]) -> "Aligned":
        """Align the encodings. Encode-only tokenizers have no spans, so they are spread out."""
        exact = [found for _, tokenizer, found in rows if not tokenizer.limitation]
        shared = align(exact) if exact else []
        shared = shared or [AlignedSpan(tuple([] for _ in exact), False)]
        columns = []
        for at, whole in enumerate(shared):
            parts = iter(whole.ids)
            ids = [
                next(parts)
                if not tokenizer.limitation
                else e.ids[len(e.ids) * at // len(shared) : len(e.ids) * (at + 1) // len(shared)]
                for _, tokenizer, e in rows
            ]
            cuts = -(-max(map(len, ids), default=0) // _MOST_IN_COLUMN)
            for cut in range(cuts):
                # Rounded up, so that a lone token stands where its text begins.
                piece = (
                    p[ceil(len(p) * cut / cuts) : ceil(len(p) * (cut + 1) / cuts)] for p in ids
                )
                columns.append(AlignedSpan(tuple(piece), whole.differs))
        names, tokenizers = [row[0] for row in rows], [row[1] for row in rows]
        return Aligned(names, tokenizers, [len(row[2].ids) for row in rows], columns)


class AlignedView(View):
    """The scroll bar counts columns."""

    def __init__(self, workspace: Workspace, appearance: Appearance, name: str) -> None:
        super().__init__(workspace, appearance, name)
        self.aligned = Aligned([], [], [], [])
        self.empty = ""
        self.drawn_height = 0.0

    def show_aligned(self, aligned: Aligned, empty: str = "") -> None:
        self.aligned, self.empty = aligned, empty
        counts = zip(aligned.names, aligned.counts, strict=True)
        self.setAccessibleDescription("; ".join(f"{n}: {plural(c, 'token')}" for n, c in counts))
        self.verticalScrollBar().setValue(
            min(self.verticalScrollBar().value(), max(0, len(aligned.columns) - 1))
        )
        self.redraw()

    def _bands(self, chips: list[Chips], room: float) -> Iterator[list[tuple[AlignedSpan, float]]]:
        band: list[tuple[AlignedSpan, float]] = []
        exact = [not each.tokenizer.limitation for each in chips]
        ends = [0.0] * len(chips)
        for at in range(self.verticalScrollBar().value(), len(self.aligned.columns)):
            cell = self.aligned.columns[at]
            widths = [each.width(ids) + each.gap for each, ids in zip(chips, cell.ids, strict=True)]
            width = max(compress(widths, exact), default=0) + self.paint_style.px(
                9 if cell.differs else 3
            )
            # The exact rows move on together; an encode-only one runs on by itself.
            steps = [width if aligned else own for aligned, own in zip(exact, widths, strict=True)]
            if band and max(map(add, ends, steps)) > room:
                yield band
                band, ends = [], [0.0] * len(chips)
            band.append((cell, width))
            ends = list(map(add, ends, steps))
        yield band

    def draw(self, painter: QPainter) -> None:
        aligned = self.aligned
        style, box, bar = self.paint_style, self.box, self.verticalScrollBar()
        if not aligned.columns:
            bar.setRange(0, 0)
            self.say_empty(painter, self.empty)
            return
        size = 17 if len(aligned.columns) <= _FEW_COLUMNS else 14
        chips = [self.chips(tokenizer, size) for tokenizer in aligned.tokenizers]
        names = min(max(style.width(name, 13, 500) for name in aligned.names), box.width() * 0.25)
        gutter = (
            names + max(style.width(f"{count:,}", 13) for count in aligned.counts) + style.px(30)
        )
        pitch, y, shown = chips[0].height + style.px(9), 3.0, 0
        height = pitch * len(chips)
        for band in self._bands(chips, box.width() - gutter - 4):
            if shown and y + height > box.height():
                break
            if shown:
                fill(painter, QRectF(0, y - style.px(8), box.width(), 1), style.theme.line, 0)
            self._paint_band(painter, QRectF(gutter, y, box.width() - gutter, pitch), band, chips)
            for row, (name, count) in enumerate(zip(aligned.names, aligned.counts, strict=True)):
                line = QRectF(4, y + row * pitch, names, pitch)
                style.text(painter, line, name, 13, weight=500)
                line.setWidth(gutter - style.px(18))
                style.text(painter, line, f"{count:,}", 13, style.theme.dim, RIGHT)
            y, shown = y + height + style.px(16), shown + len(band)
        self.drawn_height = y - style.px(12)
        bar.setRange(0, max(bar.value(), len(aligned.columns) - shown))
        bar.setPageStep(shown)
        bar.setSingleStep(max(1, shown // 12))

    def _paint_band(
        self,
        painter: QPainter,
        line: QRectF,
        band: list[tuple[AlignedSpan, float]],
        chips: list[Chips],
    ) -> None:
        exact = [row for row, each in enumerate(chips) if not each.tokenizer.limitation]
        x, pitch = line.left(), line.height()
        ends = [x] * len(chips)
        for cell, width in band:
            inset = self.paint_style.px(3) if cell.differs else 0
            if cell.differs:
                top, rows = line.top() + exact[0] * pitch, exact[-1] - exact[0] + 1
                around = QRectF(x, top, width - self.paint_style.px(5), rows * pitch)
                ring(painter, around, self.paint_style.theme.accent, 6, 1.2)
            for row, (each, ids) in enumerate(zip(chips, cell.ids, strict=True)):
                if ids:
                    start = x + inset if row in exact else ends[row]
                    ends[row] = (
                        each.row(painter, start, line.translated(0, row * pitch), ids) + each.gap
                    )
            x += width


def _aligned(named: list[Named], text: str, special: bool, _: Progress) -> Aligned:
    time.sleep(KEY_SECONDS)
    rows = []
    # Those without spans go last, clear of the boxes that join the other rows.
    for name, tokenizer in sorted(named, key=lambda each: bool(each[1].limitation)):
        found = encode_typed(tokenizer, text, special)
        if found.problem:
            raise BpeVizError(f"{name}: {found.problem}")
        rows.append((name, tokenizer, Encoding(found.ids, list(found.spans))))
    return Aligned.of(rows)


class SameText(ComparisonView):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.view = AlignedView(workspace, appearance, "The same text under each tokenizer")
        self.setLayout(column(label(_NOTE, "small", wrap=True), (self.view, 1)))

    def refresh(self) -> None:
        named, source, steps = self.compared()
        request = self.workspace.try_it.shown_text, self.workspace.try_it.special
        aligned = self._result.latest(source, (steps, request), partial(_aligned, named, *request))
        empty = "Type something in Try it, below." if named else NONE_CHOSEN
        self.view.show_aligned(
            aligned or Aligned([], [], [], []), empty if aligned else self._result.problem
        )

    def pictures(self) -> list[Picture]:
        if not self.view.aligned.columns:
            return []
        self.view.viewport().repaint()  # painting sets `drawn_height`
        return [self.view.picture("Same text", "same-text", _NOTE, self.view.drawn_height)]
