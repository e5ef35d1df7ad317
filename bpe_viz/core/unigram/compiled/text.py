"""The words end to end, and long loops over them in slices.

Characters are numbered from 1 by code point, and a 0 follows each word. A position is the gap
before that entry, so a word of n characters has n + 1 positions of its own.

    words   ab, c
    codes   1 2 0 3 0
    word_at 0 0 0 1 1
    ends    2, 4
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.monitor import Monitor

SLICE = 1 << 16  # positions between two looks at the monitor


class Text(NamedTuple):
    codes: Array
    word_at: Array
    ends: Array  # by word, as are the counts
    counts: Array


def text_of(words: dict[str, int]) -> tuple[Text, list[str]]:
    """With the characters, in their order."""
    points = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    occurs = np.zeros(int(points.max(initial=0)) + 1, bool)
    occurs[points] = True
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    text = Text(
        codes=np.insert(np.cumsum(occurs, dtype=np.int32)[points], np.cumsum(lengths), 0),
        word_at=np.repeat(np.arange(len(words), dtype=np.int32), lengths + 1),
        ends=np.cumsum(lengths + 1) - 1,
        counts=np.fromiter(words.values(), np.int64, len(words)),
    )
    return text, list(map(chr, np.flatnonzero(occurs).tolist()))


def slices(size: int, monitor: Monitor, backwards: bool = False) -> Iterator[tuple[int, int]]:
    lows = range(0, size, SLICE)
    for low in reversed(lows) if backwards else lows:
        monitor.check()
        yield low, min(size, low + SLICE)
