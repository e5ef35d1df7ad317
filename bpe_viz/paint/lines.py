"""Lines that several lists have: a merge, and a word with its share of a count."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TypeAlias

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.inspection import Example
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import RIGHT
from bpe_viz.paint.titles import first_fitting
from bpe_viz.story.scripts import begun_note

# Takes a tokenizer, a size, and the most characters on a chip.
ChipsAt: TypeAlias = Callable[[Snapshot, float, int], Chips]

_CONTEXT = 8  # symbols before an occurrence, in a word too long to show


def paint_merge(
    painter: QPainter, line: QRectF, chips_at: ChipsAt, snapshot: Snapshot, round: int, note: str
) -> None:
    chips_of = partial(chips_at, snapshot)
    chips = chips_of(12, 28)
    style = chips.style
    left, right, made = snapshot.vocabulary.merges[round - 1]
    number = line.adjusted(
        0, 0, style.width("0" * len(f"{round + 9:,}"), 11.5) - line.width() + 2, 0
    )
    style.text(painter, number, f"{round:,}", 11.5, style.theme.dim, RIGHT)
    style.text(painter, line, note, 11.5, style.theme.dim, RIGHT)
    line = line.adjusted(number.width() + style.px(8), 0, -style.width(note, 11.5) - 4, 0)
    arrow = style.px(22)
    if chips.width([left, right, made]) + arrow > line.width():
        # The new token is only the two joined, so it goes before they are cut.
        for size, longest in ((12, 28), (10.5, 28), (10.5, 12), (10.5, 6), (10.5, 3)):
            chips = chips_of(size, longest)
            if chips.width([left, right]) <= line.width():
                break
        chips.row(painter, line.left(), line, [left, right])
        return
    x = chips.row(painter, line.left(), line, [left, right])
    x = max(x + 4, min(line.left() + style.px(58), line.right() - chips[made].width - arrow))
    style.run(painter, x, line, "→", 12, style.theme.dim)
    x = chips.row(painter, x + arrow - 5, line, [made])
    if chips[made].is_fragment and (begun := begun_note(chips[made].data)):
        begun = first_fitting(style, line.right() - x - 5, 10.5, begun, "part of a character")
        style.run(painter, x + 5, line, begun, 10.5, style.theme.dim)


def paint_example(
    painter: QPainter,
    line: QRectF,
    chips: Chips,
    history: MergeHistory,
    example: Example,
    step: int,
) -> None:
    style, share = chips.style, f"{example.share:,}×"
    style.text(painter, line, share, 12, style.theme.dim, RIGHT)
    start, stop = history.symbols.offsets[example.word : example.word + 2].tolist()
    if example.position - start > 2 * _CONTEXT:
        start = history.segmentation.token_start(example.position - _CONTEXT, step)
    ids = (id for _, id in islice(history.segmentation.tokens(start, stop, step), 60))
    chips.row(painter, line.left(), line.adjusted(0, 0, -style.width(share, 12) - 18, 0), ids)
