"""Worked examples: a vocabulary, a word's paths, one removal's loss, and longest match.

Each is a table of tokens and figures. Its cells belong to numbered steps, so that a lesson can
uncover them page by page. Step 0 is the task itself, which is always on show.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple

from bpe_viz.core.support.wording import plural, shortened, signed
from bpe_viz.core.text.spelling import utf8, visible
from bpe_viz.core.tokenizer.models.unigram import Edge, UnigramModel
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import columns_of
from bpe_viz.story.pruning.state import loss_text
from bpe_viz.story.pruning.steps import PruneStep, WordIndex
from bpe_viz.story.scripts import reads_right_to_left

_MOST_TOKENS = 40
_MOST_AT_HAND = 24
_MOST_WORDS = 12
_MOST_PATHS = 4
_MOST_USERS = 3  # words that get a row in a loss
_MOST_SEARCHES = 6
_MOST_MISSES = 5
_SEARCHED = 400  # occurrences of a token that are tried, to find the words that use it


class Look(StrEnum):
    PLAIN = auto()
    DIM = auto()
    RESULT = auto()
    WORD = auto()  # text of the corpus or of the reader
    MISS = auto()  # text that was looked up, and is no token


class Item(NamedTuple):
    """A token if it has an id, and otherwise a text. A token may have a figure under it."""

    text: str = ""
    look: Look = Look.PLAIN
    id: int | None = None
    under: str = ""


class Cell(NamedTuple):
    step: int
    items: Sequence[Item]


class Strip(NamedTuple):
    """Items that flow in lines over the table."""

    title: str
    items: Sequence[Item]


@dataclass(frozen=True)
class WorkedView:
    snapshot: Snapshot
    strips: Sequence[Strip] = ()
    titles: Sequence[str] = ()  # of the table's columns
    rows: Sequence[Sequence[Cell]] = ()
    has_total: bool = False  # a rule sets the last row apart
    steps: int | None = None  # how many are uncovered, if not all
    withheld: bool = False  # no step is uncovered before the answer

    def shows(self, cell: Cell, answered: bool) -> bool:
        if self.withheld and not answered:
            return cell.step == 0
        return self.steps is None or cell.step <= self.steps


def first_word(snapshot: Snapshot, text: str) -> str:
    """Return the first word of a text as the model gets it."""
    words = (column.word for column in columns_of(snapshot, text, True) if column.word)
    return next(words, "")


def _written(text: str, look: Look = Look.WORD) -> Item:
    return Item(visible(utf8(text)), look)


def _tokens(snapshot: Snapshot, with_figures: bool) -> Strip:
    """List the tokens, the likeliest first if they have scores, each over its score or its id."""
    scores = snapshot.ordinary_scores
    ids = list(scores) or sorted({*snapshot.ordinary(), *snapshot.special_by_id})
    # Of a long list, Unigram's start and the end of the others hold what was learned.
    listed = ids[:_MOST_TOKENS] if scores else ids[-_MOST_TOKENS:]
    figures = {id: signed(scores[id], 2) if scores else str(id) for id in listed}
    items = [Item(id=id, under=figures[id] if with_figures else "") for id in listed]
    if rest := len(ids) - len(listed):
        items.append(Item(f"and {rest:,} more", Look.DIM))
    note = f", each over its {'score' if scores else 'id'}" if with_figures else ""
    return Strip(f"The vocabulary: {plural(len(ids), 'token')}{note}", items)


def _at_hand(snapshot: Snapshot) -> list[Strip]:
    """List a small vocabulary, so that the reader can check each look-up, and add up scores."""
    has_scores = bool(snapshot.ordinary_scores)
    return [_tokens(snapshot, has_scores)] if snapshot.size <= _MOST_AT_HAND else []


def _as_read(word: str, tokens: list[Item]) -> list[Item]:
    """Order a word's tokens from left to right as they stand on the page."""
    return tokens[::-1] if reads_right_to_left(utf8(word)) else tokens


def vocabulary(snapshot: Snapshot, words: WordIndex | None) -> WorkedView:
    """List the tokens, under the corpus's words if those are few."""
    strips = [_tokens(snapshot, with_figures=True)]
    if words and len(words) <= _MOST_WORDS:
        counted = [
            _written(word.text)._replace(under=f"{word.times:,} ×")
            for word in words.first(_MOST_WORDS)
        ]
        strips.insert(0, Strip("The corpus: each word over its count", counted))
    return WorkedView(snapshot, strips)


def _number(figure: str) -> Decimal:
    return Decimal(figure.replace("−", "-").replace(",", ""))


def _gives(exactly: Decimal, figure: str) -> str:
    """Choose the sign before a result, whose rounded parts may not give its last digit."""
    is_exact = not figure.startswith("<") and exactly == _number(figure)
    return f"{'=' if is_exact else '≈'} {figure}"


def _scored(word: str, path: Iterable[Edge]) -> list[Item]:
    """Put each token of a path over its score. A character that has no token stands as text."""
    items = [
        Item(id=edge.id, under=signed(edge.score, 2))
        if edge.id >= 0
        else _written(word[edge.start], Look.MISS)._replace(under=signed(edge.score, 2))
        for edge in path
    ]
    return _as_read(word, items)


def _sum(path: Sequence[Edge]) -> str:
    return signed(sum(edge.score for edge in path), 2)


def _added_up(path: Sequence[Edge]) -> str:
    return _gives(sum((_number(signed(edge.score, 2)) for edge in path), Decimal()), _sum(path))


def paths(snapshot: Snapshot, word: str) -> WorkedView:
    """List a word's best paths with their sums. Step 1 has the paths, and step 2 the winner."""
    model = snapshot.model
    assert isinstance(model, UnigramModel)
    reaching: dict[int, list[list[Edge]]] = {0: [[]]}  # the best few paths to each place
    ways = [1] + [0] * len(word)
    for edge in model.lattice(word):
        longer = [*reaching.get(edge.end, []), *([*path, edge] for path in reaching[edge.start])]
        longer.sort(key=lambda path: -sum(each.score for each in path))
        reaching[edge.end] = longer[:_MOST_PATHS]
        ways[edge.end] += ways[edge.start]
    # The model's own choice leads, since its rounding decides a tie.
    best = UnigramModel.path(model.best_edges(word)[0])
    listed = [best, *(path for path in reaching[len(word)] if path != best)][:_MOST_PATHS]
    rows = [
        [
            Cell(0, [_written(word)] if path is best else []),
            Cell(1, _scored(word, path)),
            Cell(1, [Item(_added_up(path))]),
            Cell(2, [Item("best", Look.RESULT)] if path is best else []),
        ]
        for path in listed
    ]
    which = "Its paths" if ways[-1] == len(rows) else f"{len(rows)} of its {ways[-1]:,} paths"
    return WorkedView(snapshot, _at_hand(snapshot), ("Word", which, "Sum of scores", ""), rows)


def loss(step: PruneStep, words: WordIndex, id: int) -> WorkedView:
    """Work out what removing a token costs: the paths with it, without it, and the difference."""
    rows, rest = [], step.cost(id)
    users = islice(dict.fromkeys(step.users_of(id, words, _SEARCHED)), _MOST_USERS)
    shares = Decimal()
    for word in users:
        best, second = step.best_path(word.text), step.best_path(word.text, id)
        gap = step.total(best) - step.total(second)
        worse = _gives(_number(_sum(best)) - _number(_sum(second)), f"{gap:.2f}")
        share = f"{word.times * gap:,.2f}"
        product = f"{word.times:,} × {gap:.2f} {_gives(word.times * Decimal(f'{gap:.2f}'), share)}"
        shares, rest = shares + _number(share), rest - word.times * gap
        name = shortened(word.text + "…" * word.is_part, 14)
        rows.append(
            [
                Cell(0, [_written(name)._replace(under=f"{word.times:,} ×")]),
                Cell(1, [*_scored(word.text, best), Item(_added_up(best))]),
                Cell(2, [*_scored(word.text, second), Item(_added_up(second))]),
                Cell(3, [Item(worse.removeprefix("= "))]),
                Cell(3, [Item(product)]),
            ]
        )
    nothing = Cell(0, [])
    if rest >= 0.005:
        shares += _number(f"{rest:.2f}")
        others = Cell(3, [Item("other words", Look.DIM)])
        rows.append([nothing, nothing, others, nothing, Cell(3, [Item(f"{rest:,.2f}")])])
    total = _gives(shares, loss_text(step.cost(id))).removeprefix("= ")
    label = [Item("Loss if removed:", Look.DIM), Item(id=id)]
    rows.append([nothing, nothing, Cell(3, label), nothing, Cell(3, [Item(total, Look.RESULT)])])
    titles = "Word", "Best path", "Best path without it", "Worse by", "Times its count"
    return WorkedView(step.snapshot, titles=titles, rows=rows, has_total=True)


def matching(snapshot: Snapshot, word: str) -> WorkedView:
    """List WordPiece's look-ups in a word. Each token that it finds is a step."""
    model = snapshot.model
    assert isinstance(model, WordPieceModel)
    searches: dict[int, list[Item]] = {}  # by where they start
    for start, end, id in model.attempts(word, snapshot.step):
        tried_text = visible(model.spelled(word, start, end))
        item = Item(tried_text, Look.MISS) if id is None else Item(id=id)
        searches.setdefault(start, []).append(item)
    rows = []
    for number, (start, tried) in enumerate(islice(searches.items(), _MOST_SEARCHES), 1):
        misses = [item for item in tried if item.id is None]
        if len(misses) > _MOST_MISSES:
            misses[_MOST_MISSES - 2 : -1] = [Item("…", Look.DIM)]
        found = tried[-1] if tried[-1].id is not None else Item("none", Look.DIM)
        rest = Cell(number if start else 0, [_written(word[start:])])
        rows.append([rest, Cell(number, misses), Cell(number, [found])])
    last = len(rows)
    if len(searches) > last:
        rows.append([Cell(last, [Item("…", Look.DIM)]), Cell(0, []), Cell(0, [])])
    result = [Item(id=id) for id in model.segment(word, snapshot.step, snapshot.unknown).ids]
    rows.append(
        [Cell(last, [Item("Result", Look.DIM)]), Cell(last, _as_read(word, result)), Cell(0, [])]
    )
    titles = "Left to cut", "Not in the vocabulary", "Longest match"
    return WorkedView(snapshot, _at_hand(snapshot), titles, rows, has_total=True)
