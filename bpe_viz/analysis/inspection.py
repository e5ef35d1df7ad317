"""Answers about one pair or one token."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpe_viz.analysis.meanings import in_running_text
from bpe_viz.analysis.token_table import search_terms
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.tokenizer.pairs import Pair, packed, unpacked
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.constraints import Obstacle
from bpe_viz.core.training.merging.history import MergeHistory, Ratio


@dataclass(frozen=True)
class Example:
    """A distinct word, and how much it adds to some count."""

    word: int
    position: int  # of the first occurrence in it
    share: int


@dataclass(frozen=True, eq=False)
class PairReport:
    pair: Pair
    step: int
    count: int
    rank: int | None  # from 1, in the order they would win
    pairs: int
    words: int
    examples: list[Example]
    counts: Array  # at every step
    merged: int | None  # the round that merges it, if any does
    losses: list[tuple[int, int]]  # (later round, occurrences that it took), most first
    obstacle: Obstacle
    ratio: Ratio | None  # WordPiece's score, if that decides the winner


def examples(history: MergeHistory, positions: Array, most: int) -> tuple[list[Example], int]:
    """Return the words that hold these positions, largest share first, and how many there are."""
    holders = history.symbols.word_at(positions)
    words, first, inside = np.unique(holders, return_index=True, return_counts=True)
    shares = inside * history.symbols.counts[words]
    top = np.argsort(-shares, kind="stable")[:most]
    found = [Example(int(words[i]), int(positions[first[i]]), int(shares[i])) for i in top]
    return found, len(words)


def pair_report(history: MergeHistory, pair: Pair, step: int) -> PairReport:
    entries, pairs = history.ranked(step)
    place = np.flatnonzero(history.record.log.pair[entries] == packed(pair))
    counts = history.counts_over_time(pair)
    rank = history.vocabulary.model.ranks.get(pair)
    merged = None if rank is None else rank + 1
    drops = counts[:-1] - counts[1:]
    losses = [(int(at) + 1, int(drops[at])) for at in np.flatnonzero(drops > 0) if at >= step]
    found, words = examples(history, history.occurrences(pair, step), 40)
    return PairReport(
        pair=pair,
        step=step,
        count=int(counts[step]),
        rank=int(place[0]) + 1 if len(place) else None,
        pairs=pairs,
        words=words,
        examples=found,
        counts=counts,
        merged=merged,
        losses=sorted((loss for loss in losses if loss[0] != merged), key=lambda loss: -loss[1]),
        obstacle=history.obstacle(pair),
        ratio=history.ratio(pair, step) if history.by_ratio else None,
    )


def parents(snapshot: Snapshot, id: int) -> Pair | None:
    round = snapshot.round_of(id)
    return snapshot.vocabulary.merges[round - 1][:2] if round else None


def children(snapshot: Snapshot, id: int) -> list[int]:
    """List the tokens that are built directly from this one by the snapshot's step."""
    if id in snapshot.special_by_id:
        return []
    return [snapshot.model.merges[round - 1][2] for round in merges_using(snapshot, id)]


def search_pairs(history: MergeHistory, step: int, query: str) -> tuple[Array, Array]:
    """Return the ranks and log entries of the pairs whose joined text holds the query.

    Pairs that may not merge come last, with the rank -1.
    """
    log, legal = history.record.log, history.ranked(step)[0]
    others = np.setdiff1d(np.flatnonzero(log.holding(step)), legal, assume_unique=True)
    entries = np.append(legal, others[np.argsort(-log.count[others], kind="stable")])
    ranks = np.append(np.arange(len(legal)), np.full(len(others), -1))
    if not query:
        return ranks, entries
    model, terms = history.vocabulary.model, search_terms(query)
    token = Snapshot.final(history.vocabulary).token
    joined = (
        model.joined(a, b) if a in model.tokens and b in model.tokens else token(a) + token(b)
        for a, b in map(unpacked, log.pair[entries])
    )
    found = np.flatnonzero([any(term in text for term in terms) for text in joined])
    return ranks[found], entries[found]


def merges_using(snapshot: Snapshot, id: int) -> list[int]:
    """List the first round that builds each token which has this one as a half."""
    rounds: dict[int, int] = {}
    for round, (left, right, made) in enumerate(snapshot.merges, 1):
        if id in (left, right):
            rounds.setdefault(made, round)
    return list(rounds.values())


def holders(snapshot: Snapshot, id: int) -> list[int]:
    """List the longer tokens whose text holds this one's."""
    text = in_running_text(snapshot, id)
    # A look at the spelling first, which is much the quicker test.
    core = text.strip()
    found = (
        other
        for other, data in snapshot.model.tokens.items()
        if core in data and other not in snapshot.special_by_id
    )
    return [
        other
        for other in found
        if snapshot.has(other) and text in (own := in_running_text(snapshot, other)) and own != text
    ]


# A token can be megabytes long, so its tree ends somewhere.
_MOST_LEAVES = 256
_DEEPEST = 64


class MergeTree(NamedTuple):
    id: int
    parts: tuple["MergeTree", ...] = ()


def merge_tree(snapshot: Snapshot, id: int) -> MergeTree:
    leaves = 1

    def grow(id: int, level: int) -> MergeTree:
        nonlocal leaves
        pair = parents(snapshot, id)
        if pair is None or leaves >= _MOST_LEAVES or level >= _DEEPEST:
            return MergeTree(id)
        leaves += 1
        return MergeTree(id, tuple(grow(part, level + 1) for part in pair))

    return grow(id, 0)
