"""Where each chip stands in its row at one step, in the direction that its script is read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.flow import Flow, Row
from bpe_viz.paint.merging.overline import Overline, overline_of
from bpe_viz.story.merging.passage import Token
from bpe_viz.story.scripts import (
    Direction,
    SplitCharacter,
    direction_of,
    right_to_left,
    split_characters,
)


class PlacedToken(NamedTuple):
    place: int
    id: int
    x: int
    top: int
    width: int
    joined: bool  # in the same word as the token before
    weight: int  # its word's count, where that is shown
    right_to_left: bool


class Weight(NamedTuple):
    times: int
    right: int
    top: int


@dataclass(frozen=True)
class Placement:
    flow: Flow
    tokens: list[PlacedToken]  # in the order of the text
    weights: dict[int, Weight]  # by the place of their word
    # Each with its first and last token:
    overlines: list[tuple[Overline, PlacedToken, PlacedToken]]


def _tokens_by_row(flow: Flow, rows: Sequence[Row], step: int) -> Iterator[list[Token]]:
    stream: Iterator[Token] = iter(())
    token, end = None, -1
    for row in rows:
        follows = row.start == end
        if not follows:
            stream = flow.passage.tokens(row.start, step)
            token = next(stream, None)
        found = []
        while token and token.place < row.stop:
            found.append(token)
            token = next(stream, None)
        if found and not follows:  # its left neighbour is not on show
            found[0] = found[0]._replace(joined=False)
        end = row.stop
        yield found


def _directions(
    chips: Chips, tokens: list[Token], characters: list[SplitCharacter]
) -> list[Direction]:
    """Give each token a direction: a fragment its character's, and a space or mark its word's."""
    directions = [chips[token.id].direction for token in tokens]
    for character in characters:
        for at in range(character.first, character.last + 1):
            if directions[at] is Direction.NEUTRAL:
                directions[at] = direction_of(character.text)
    for at in range(len(tokens) - 2, -1, -1):
        starts_word = not tokens[at].joined and tokens[at + 1].joined
        if starts_word and directions[at] is Direction.NEUTRAL:
            directions[at] = directions[at + 1]
    return directions


def _mirror(xs: list[int], widths: list[int], span: range) -> None:
    edges = xs[span[0]] + xs[span[-1]] + widths[span[-1]]
    for at in span:
        xs[at] = edges - xs[at] - widths[at]


def _turn(
    flow: Flow, tokens: list[Token], xs: list[int], backwards: list[bool], line: bool
) -> None:
    """Reverse each run that goes against its line, then a right-to-left line as a whole."""
    widths, start = [flow.chips[token.id].width for token in tokens], 0
    for at in range(1, len(tokens) + 1):
        apart = at < len(tokens) and flow.passage.distinct and not tokens[at].joined
        if at == len(tokens) or apart or backwards[at] != backwards[start]:
            if backwards[start] != line:
                _mirror(xs, widths, range(start, at))
            start = at
    if line:
        xs[:] = (flow.width - x - width for x, width in zip(xs, widths, strict=True))


def lay_out(flow: Flow, rows: Sequence[Row], step: int) -> Placement:
    chips, by_row = flow.chips, list(_tokens_by_row(flow, rows, step))
    tokens = list(chain.from_iterable(by_row))
    characters = split_characters([chips[token.id].data[:4096] or b" " for token in tokens])
    directions = _directions(chips, tokens, characters)
    has_rtl = Direction.RIGHT_TO_LEFT in directions
    placed: list[PlacedToken] = []
    weights = {}
    line_is_rtl = False
    for row, found in zip(rows, by_row, strict=True):
        x = row.indent
        xs: list[int] = []
        if found and row.starts_line:
            x += flow.blank(found[0].place - row.start)
        for token in found:
            x += flow.space_before(token, not xs)
            xs.append(x)
            if token.weight and not token.joined:
                weights[token.place] = Weight(token.weight, x - 2 * chips.gap, row.top)
            x += chips[token.id].width + chips.gap
        backwards = [False] * len(found)
        if has_rtl and found:
            own = directions[len(placed) : len(placed) + len(found)]
            strong = (d for d in own if d in (Direction.LEFT_TO_RIGHT, Direction.RIGHT_TO_LEFT))
            if row.starts_line and not flow.passage.distinct and (first := next(strong, None)):
                line_is_rtl = first is Direction.RIGHT_TO_LEFT
            backwards = right_to_left(own, line_is_rtl)
            _turn(flow, found, xs, backwards, line_is_rtl)
        placed += (
            PlacedToken(place, id, x, row.top, chips[id].width, joined, weight, back)
            for (place, id, joined, weight), x, back in zip(found, xs, backwards, strict=True)
        )
    overlines = []
    for character in characters:
        first_token, last_token = placed[character.first], placed[character.last]
        if first_token.top == last_token.top:
            ends = [(t.x, chips.facing(t.id, t.right_to_left)) for t in (first_token, last_token)]
            overlines.append((overline_of(character, *ends), first_token, last_token))
    return Placement(flow, placed, weights, overlines)
