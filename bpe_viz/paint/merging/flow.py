"""Breaking a passage into rows, from any place on, and only as far as can be seen.

A row is a range of places, so the same rows serve several steps and no merge moves a word.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from bpe_viz.core.tokenizer.snapshot import as_snapshot
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.overline import overline_height
from bpe_viz.story.merging.frame import MergeFrame
from bpe_viz.story.merging.occurrences import WinnerOccurrences
from bpe_viz.story.merging.passage import DOCUMENT_END, Passage, Token

_LOOK_BACK = 400  # symbols in which the start of a line is looked for
_CONTEXT = 48  # symbols before an occurrence
_ANCHOR = 0.36  # occurrences line up at this share of the width


class Row(NamedTuple):
    start: int
    stop: int
    indent: int
    top: int  # of its chips
    starts_line: bool = True


@dataclass(frozen=True)
class Flow:
    passage: Passage
    chips: Chips
    width: int
    listed: bool = False  # one word a row

    @property
    def pitch(self) -> int:
        """The distance from one row to the next. Arcs and an occurrence's number fit between."""
        return self.chips.height + max(self.chips.style.px(15), round(self.chips.height * 0.55))

    @property
    def count_size(self) -> float:
        return max(11, self.chips.size * 0.72)

    @cached_property
    def _word_gap(self) -> int:
        return round(self.chips.pixels * (1.2 if self.passage.distinct else 0.62)) - self.chips.gap

    @cached_property
    def _gutter(self) -> int:
        counts = self.passage.segmentation.symbols.counts
        return self.count_width(int(counts.max())) if self.listed else 0

    def count_width(self, count: int) -> int:
        if not count:
            return 0
        return round(self.chips.style.width(f"{count:,}×", self.count_size)) + 2 * self.chips.gap

    def space_before(self, token: Token, first_in_row: bool) -> int:
        if token.joined:
            return self._gutter if first_in_row else 0
        label = self._gutter or self.count_width(token.weight)
        return label if first_in_row else label + self._word_gap

    def blank(self, symbols: int) -> int:
        """Return the width of indentation that has merged into the line break before it."""
        return min(round(symbols * self.chips.pixels * 0.9), self.width // 3)

    def _line_break(self, token: Token) -> int | None:
        """Return the place where the next line starts, or None if the token ends no line."""
        if token.id == DOCUMENT_END:
            return token.place + 1
        data = self.chips.data_of(token.id)
        if b"\n" not in data or self.passage.distinct:
            return None
        tokenizer = as_snapshot(self.chips.tokenizer)
        if tokenizer is None or token.id in tokenizer.special_by_id:
            return token.place + 1
        data = tokenizer.model.without_prefix(token.id)
        line = data[: data.rindex(b"\n") + 1]
        return token.place + len(line if tokenizer.model.alphabet.is_bytes else line.decode())

    def _extra_height(self, tokens: Iterable[Token]) -> int:
        fragments = any(self.chips[token.id].is_fragment for token in tokens)
        return overline_height(self.chips) - self.chips.gap if fragments else 0

    def _wrap_at(self, row: list[tuple[Token, int]], whole_at: int) -> int:
        """Choose the index of the token that starts the next row. Each token comes with its x."""
        chips, passage = self.chips, self.passage
        preferences: list[tuple[float, Callable[[Token], bool]]] = [
            (0.55, lambda token: chips[token.id].data.startswith(b" ")),
            (0.35, lambda token: not token.joined),
            (0.0, lambda token: not b"\x80" <= chips[token.id].data[:1] < b"\xc0"),
            (0.0, lambda token: True),
        ]
        for least, suits in preferences:
            for at in range(len(row) - 1, 0, -1):
                token, x = row[at]
                if x < least * self.width:
                    break
                if not suits(token) or self._line_break(token):  # a line's end never stands alone
                    continue
                if passage.token_start(token.place, whole_at) == token.place:
                    return at
        return len(row) - 1

    def rows(self, start: int, step: int, whole_at: int) -> Iterator[Row]:
        """Wrap the text as it stands at `step`, but never inside a token of the step `whole_at`."""
        chips, stream = self.chips, self.passage.tokens(start, step)
        waiting: deque[Token] = deque()
        top, hanging, starts_line = chips.style.px(5), 0, True
        while start < self.passage.length:
            indent = x = 0 if starts_line else hanging
            row: list[tuple[Token, int]] = []
            stop, ends_line, indenting = self.passage.length, True, starts_line
            while token := waiting.popleft() if waiting else next(stream, None):
                if not row and starts_line:
                    hanging = x = self.blank(token.place - start)
                x += self.space_before(token, not row)
                row.append((token, x))
                chip = chips[token.id]
                if indenting:
                    indenting = chip.data.isspace() and not self.passage.distinct
                    hanging = min(x, self.width // 3) if len(row) > 2 else hanging
                x += chip.width + chips.gap
                new_word = self.listed and not token.joined
                if len(row) > 1 and (new_word or x - chips.gap > self.width):
                    at = len(row) - 1 if new_word else self._wrap_at(row, whole_at)
                    waiting.extendleft(token for token, _ in reversed(row[at:]))
                    stop, ends_line, row = row[at][0].place, new_word, row[:at]
                    break
                if (line := self._line_break(token)) is not None:
                    stop = line
                    break
            top += self._extra_height(token for token, _ in row)
            yield Row(start, stop, 0 if self.passage.distinct else indent, top, starts_line)
            top += self.pitch
            if row and chips[row[-1][0].id].data.count(b"\n") > 1:  # a blank line, merged away
                top += self.pitch // 3
            start, starts_line = stop, ends_line

    def row_before(self, place: int, step: int, whole_at: int) -> int:
        """Return the start of the row that ends at this place."""
        reach = _LOOK_BACK
        while True:
            # From a fixed grid, so that successive calls wrap a long line alike.
            start = self.passage.settled((place // reach - 1) * reach, whole_at)
            rows = takewhile(lambda row: row.start < place, self.rows(start, step, whole_at))
            starts = [row.start for row in rows]
            if len(starts) > 1 or start == 0 or reach > 100 * _LOOK_BACK:
                return starts[-1] if starts else start
            reach *= 4

    def occurrence_rows(
        self, found: WinnerOccurrences, start: int, frame: MergeFrame
    ) -> Iterator[Row]:
        """Yield a row of context for each occurrence that the row before does not show."""
        top, shown_to = self.chips.style.px(5), 0
        while (place := found.following(start)) is not None:
            begin = max(shown_to, self.passage.settled(place - _CONTEXT, frame.after))
            place = max(begin, self.passage.token_start(place, frame.after))
            tokens = self.passage.tokens(begin, frame.before)
            left: list[Token] = []
            right: list[Token] = []
            for token in tokens:
                if token.place >= place:
                    right.append(token)
                    break
                left.append(token)
            left = self._leading_to(right[0], left)
            if word_starts := [at for at, token in enumerate(left) if not token.joined]:
                del left[: word_starts[0]]
            indent = round(_ANCHOR * self.width) - self._extent([*left, right[0]])
            x, stop = _ANCHOR * self.width + self.chips[right[0].id].width, self.passage.length
            for token in tokens:
                x += self.space_before(token, False) + self.chips[token.id].width + self.chips.gap
                ended = x > self.width or self._line_break(right[-1]) is not None
                if ended and self.passage.token_start(token.place, frame.after) == token.place:
                    stop = token.place
                    break
                right.append(token)
            top += self._extra_height([*left, *right])
            yield Row((left or right)[0].place, stop, max(0, indent), top)
            top, start, shown_to = top + self.pitch, stop, stop

    def _leading_to(self, anchor: Token, tokens: list[Token]) -> list[Token]:
        """Keep the last tokens, as far as they are in the anchor's line and fit to its left."""
        extent, following = 0, anchor
        for at in range(len(tokens) - 1, -1, -1):
            token = tokens[at]
            if self._line_break(token):
                return tokens[at + 1 :]
            extent += self.space_before(following, False) + self.chips[token.id].width
            extent, following = extent + self.chips.gap, token
            if extent + self.space_before(token, True) > _ANCHOR * self.width:
                return tokens[at + 1 :]
        return tokens

    def _extent(self, tokens: list[Token]) -> int:
        """Measure from the start of a row to the left edge of the last of these tokens."""
        spaces = sum(self.space_before(token, not at) for at, token in enumerate(tokens))
        return spaces + sum(self.chips[token.id].width + self.chips.gap for token in tokens[:-1])
