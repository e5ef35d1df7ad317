"""Finding the seed and where its tokens fit, one length at a time for all starts at once."""

from typing import NamedTuple

import numpy as np

from bpe_viz.core.arrays import Array, sum_by
from bpe_viz.core.legality import DIGIT, Traits
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.unicode_scripts import ANY
from bpe_viz.core.unigram.compiled.text import Text


class Substrings(NamedTuple):
    """The distinct ones of one length, in the order of their texts."""

    counts: Array
    starts: Array  # of the occurrences
    numbers: Array  # which of them is at each start


def _numbered(keys: Array, bound: int) -> tuple[int, Array]:
    """How many distinct keys there are, and each key's rank among them."""
    if bound > 8 * len(keys):
        distinct, numbers = np.unique(keys, return_inverse=True)
        return len(distinct), numbers
    occurs = np.zeros(bound, bool)
    occurs[keys] = True
    return int(np.count_nonzero(occurs)), (np.cumsum(occurs, dtype=np.int32) - 1)[keys]


def _gains(levels: list[Substrings]) -> list[Array]:
    """Count times length, from length 2 on. A substring that occurs once has none."""
    longer = enumerate(levels[1:], 2)
    return [np.where(level.counts > 1, level.counts * length, 0) for length, level in longer]


def _least_gain(levels: list[Substrings], most: int) -> int:
    gains = np.concatenate([np.zeros(most + 1, np.int64), *_gains(levels)])
    return max(1, int(np.partition(gains, -most)[-most]))


def count_substrings(
    text: Text, traits: list[Traits], longest: int, most: int, monitor: Monitor
) -> list[Substrings]:
    """By length. A start drops out once it is illegal, or too rare to be among the `most` best."""
    scripts = np.array([ANY, *(character.script for character in traits)], np.int32)
    marks = np.array([0, *(character.marks for character in traits)], np.int32)
    starts, weights = np.flatnonzero(text.codes), text.counts[text.word_at]
    numbers, script, marked = np.zeros((3, len(starts)), np.int32)
    levels, size = list[Substrings](), 1
    for length in range(1, longest + 1):
        monitor.report("Finding substrings", length - 1, longest)
        codes = text.codes[starts + length - 1]
        added, marked = scripts[codes], marked + marks[codes]
        clash = (script != ANY) & (added != ANY) & (added != script)
        script = np.where(script == ANY, added, script)
        if length > 1:
            barred = clash | (script == DIGIT) | ((marked > 1) & (marked < length))
            kept = np.flatnonzero((codes > 0) & ~barred)
            starts, numbers, codes = starts[kept], numbers[kept], codes[kept]
            script, marked = script[kept], marked[kept]
        keys = numbers.astype(np.int64) * len(scripts) + codes
        size, numbers = _numbered(keys, size * len(scripts))
        counts = sum_by(numbers, weights[starts], size)
        levels.append(Substrings(counts, starts, numbers))
        promising = (counts > 1) & (counts * longest >= _least_gain(levels, most))
        if not len(kept := np.flatnonzero(promising[numbers])):
            break
        starts, numbers, script, marked = starts[kept], numbers[kept], script[kept], marked[kept]
    return levels


def best_substrings(levels: list[Substrings], whole: str, most: int) -> list[tuple[str, int]]:
    """Their texts and numbers, by gain and then by text. `whole` has a character a position."""
    least, found = _least_gain(levels, most), []
    for length, (level, gains) in enumerate(zip(levels[1:], _gains(levels), strict=True), 2):
        start_of = np.empty(len(gains), np.int64)
        start_of[level.numbers] = level.starts
        numbers = np.flatnonzero(gains >= least)
        columns = (column.tolist() for column in (gains[numbers], start_of[numbers], numbers))
        for gain, start, number in zip(*columns, strict=True):
            found.append((-gain, whole[start : start + length], number))
    return [(piece, number) for _, piece, number in sorted(found)[:most]]
