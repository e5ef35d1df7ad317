"""Forward-backward, Viterbi and removal losses, over the positions of a `Text`.

No lattice is stored. The tokens that start at a position are the longest one and those that begin
it: with h, hu and hug, `hugs` has the chain hug, hu, h at 0. Likewise for those that end there.

Floats are added in the textbook's order, so that the sums are equal to the last bit.
"""

import math
from typing import NamedTuple

from bpe_viz.core.arrays import Array
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.unigram.compiled.text import Text


class Chains(NamedTuple):
    """-1 ends a chain."""

    longest: Array  # by position, among the whole seed
    kept: Array  # by token: itself, or the next in its chain that was not pruned. Ends with a -1
    shorter: Array  # by token: the next that was not pruned
    lengths: Array  # by token


class Paths(NamedTuple):
    """By position: the best path from its word's start."""

    sums: Array
    last: Array  # its last token, or -1 at the start
    following: Array  # the next position with the same last token, in whichever word
    on_path: Array  # whether the whole word's best path comes by
    needed: Array  # whether that path takes the same last token, here or later


@helper
def _first(chains: Chains, position: int) -> int:
    token: int = chains.kept[chains.longest[position]]
    return token


@kernel
def sum_paths(chains: Chains, weights: Array, step: int, sums: Array, low: int, high: int) -> None:
    """The log probability of all paths to each position: forwards if `step` is 1, else -1."""
    for done in range(high - low):
        position = low + done if step > 0 else high - 1 - done
        token, total = _first(chains, position), 0.0
        if token >= 0:
            total = sums[position - step * chains.lengths[token]] + weights[token]
            token = chains.shorter[token]
        while token >= 0:
            other = sums[position - step * chains.lengths[token]] + weights[token]
            total = max(total, other) + math.log1p(math.exp(-abs(total - other)))
            token = chains.shorter[token]
        sums[position] = total


@kernel
def add_shares(
    text: Text,
    starting: Chains,
    weights: Array,
    sums: tuple[Array, Array],
    expected: Array,
    low: int,
    high: int,
) -> None:
    before, after = sums
    for start in range(low, high):
        word, token = text.word_at[start], _first(starting, start)
        count, whole = text.counts[word], before[text.ends[word]]
        while token >= 0:
            share = before[start] + weights[token] + after[start + starting.lengths[token]] - whole
            expected[token] += count * math.exp(share)
            token = starting.shorter[token]


@kernel
def find_paths(ending: Chains, scores: Array, paths: Paths, low: int, high: int) -> None:
    """Viterbi. A chain starts with its longest token, which so wins a tie."""
    for end in range(low, high):
        token, best, last = _first(ending, end), 0, -1
        while token >= 0:
            total = paths.sums[end - ending.lengths[token]] + scores[token]
            if last < 0 or total > best:
                best, last = total, token
            token = ending.shorter[token]
        paths.sums[end], paths.last[end] = best, last


@kernel
def trace_paths(
    text: Text,
    lengths: Array,
    paths: Paths,
    by_token: tuple[Array, Array, Array],
    low: int,
    high: int,
) -> None:
    """Backwards. Each token has its uses, and the position and the word where it was last met."""
    uses, met_at, used_in = by_token
    for end in range(high - 1, low - 1, -1):
        word, token = text.word_at[end], paths.last[end]
        if token < 0:
            continue
        if paths.on_path[end] or end == text.ends[word]:
            paths.on_path[end - lengths[token]], used_in[token] = True, word
            uses[token] += text.counts[word]
        paths.following[end], met_at[token] = met_at[token], end
        paths.needed[end] = used_in[token] == word and lengths[token] > 1


@helper
def _loss_without(
    ending: Chains, scores: Array, paths: Paths, lost: Array, widest: int, end: int, stop: int
) -> tuple[int, int]:
    """For the last token at `end`, its first such place in the word. Also gives the work done.

    `lost` is how much worse the best path to a position gets. Once that has been the same for
    `widest` positions, it stays so until the token is next a last token, and the search jumps
    there. So a long word costs time only around the token's occurrences.
    """
    without, upcoming, resumed = paths.last[end], end, end
    settled = latest = steady = work = 0  # `settled` stands for `lost` before `resumed`
    while end <= stop:
        token, best, found = _first(ending, end), 0, False
        while token >= 0:
            start = end - ending.lengths[token]
            total = paths.sums[start] + scores[token]
            total -= lost[start] if start >= resumed else settled
            if token != without and (not found or total > best):
                best, found = total, True
            token, work = ending.shorter[token], work + 1
        lost[end] = paths.sums[end] - best
        steady, latest = steady + 1 if lost[end] == latest else 1, lost[end]
        if end == upcoming:
            upcoming = paths.following[end]
        end += 1
        if steady >= widest:
            settled, resumed, end = latest, upcoming, upcoming
    return latest, work


@kernel
def add_costs(
    text: Text,
    ending: Chains,
    scores: Array,
    paths: Paths,
    scratch: tuple[Array, Array],
    widest: int,
    costs: Array,
    end: int,
    budget: int,
) -> int:
    """From the position `end` on, until the budget is spent. Returns where to go on."""
    lost, weighed_in = scratch
    while end < len(text.codes) and budget > 0:
        word, token = text.word_at[end], paths.last[end]
        if paths.needed[end] and weighed_in[token] != word:
            loss, work = _loss_without(ending, scores, paths, lost, widest, end, text.ends[word])
            costs[token] += text.counts[word] * loss
            weighed_in[token], budget = word, budget - work
        end, budget = end + 1, budget - 1
    return end
