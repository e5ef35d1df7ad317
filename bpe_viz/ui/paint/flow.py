"""Laying a passage out in rows, from any place on, and only as far as can be seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from bpe_viz.story.passage import Passage
from bpe_viz.ui.paint.chips import Chips

_WHOLE = 40  # a word with more tokens than this may wrap anywhere


class PlacedToken(NamedTuple):
    place: int
    id: int
    x: int
    row: int
    width: int
    joined: bool  # in the same word as the spot before
    weight: int  # its word's count, where that is shown


@dataclass(frozen=True)
class Flow:
    passage: Passage
    chips: Chips
    width: int
    listed: bool = False  # one word a row

    @property
    def pitch(self) -> int:
        """From one row to the next. An occurrence's number fits between them."""
        return self.chips.height + max(self.chips.style.px(14), round(self.chips.height * 0.55))

    @property
    def count_size(self) -> float:
        return max(11, self.chips.size * 0.72)

    def count_width(self, count: int) -> int:
        if not count:
            return 0
        return round(self.chips.style.width(f"{count:,}×", self.count_size)) + 2 * self.chips.gap

    def spots(self, place: int, step: int) -> Iterator[PlacedToken]:
        chips, gap = self.chips, self.chips.gap
        between = round(chips.pixels * (1.2 if self.passage.distinct else 0.62)) - gap
        counts = self.passage.segmentation.symbols.counts
        gutter = self.count_width(int(counts.max())) if self.listed else 0
        x = row = 0
        for item in self.passage.items(place, step):
            head = list(islice(item.tokens, _WHOLE))
            label = gutter or (self.count_width(item.count) if item.start >= place else 0)
            needed = label + chips.width(id for _, id in head)
            breaks = needed > self.width or len(head) == _WHOLE
            if x and (self.listed or x + (label + 40 if breaks else needed) > self.width):
                x, row = 0, row + 1
            x += label
            joined = False
            for start, id in chain(head, item.tokens):
                width = chips[id].width
                if x and x + width > self.width:
                    x, row = 0, row + 1
                yield PlacedToken(start, id, x, row, width, joined, item.count)
                x, joined = x + width + gap, True
            x += between

    def page(self, place: int, step: int, rows: int) -> tuple[list[PlacedToken], int]:
        """The spots of the first rows, and the place after them."""
        spots: list[PlacedToken] = []
        for spot in self.spots(place, step):
            if spot.row >= rows:
                return spots, spot.place
            spots.append(spot)
        return spots, self.passage.length

    def row_before(self, place: int, step: int) -> int:
        """Where a row would start that ends at this place."""
        endless, reach = Flow(self.passage, self.chips, 1 << 30), 128
        while True:
            start = self.passage.settled(place - reach, step)
            spots: list[PlacedToken] = []
            for spot in endless.spots(start, step):
                if spot.place >= place:
                    break
                spots.append(spot)
            if not spots:
                return start
            edge = spots[-1].x + spots[-1].width - self.width
            if edge > 0 or start == 0:
                fitting = [s for s in spots if s.x - self.count_width(s.weight) >= edge]
                starts = [spot for spot in fitting if not spot.joined]
                return (starts or fitting or spots[-1:])[0].place
            reach *= 4
