"""From the tokens of the distinct words back to the whole text's.

With the words `ab` → [7] and `c` → [2, 3], the order 0, 1, wall, 0 and the special id 9 give
7 2 3 9 7.
"""

import numpy as np

from bpe_viz.core.arrays import Array, as_list
from bpe_viz.core.jit import kernel
from bpe_viz.core.text.words import Words


@kernel
def _gather(ids: Array, offsets: Array, order: Array, specials: Array, out: Array) -> None:
    at = special = 0
    for word in order:
        if word < 0:
            out[at] = specials[special]
            at, special = at + 1, special + 1
        else:
            for source in range(offsets[word], offsets[word + 1]):
                out[at] = ids[source]
                at += 1


def ids_in_order(words: Words, ids: Array, offsets: Array, specials: list[int]) -> list[int]:
    """Word `w` has the tokens `ids[offsets[w] : offsets[w + 1]]`."""
    out = np.empty(np.diff(offsets) @ words.counts + len(specials), np.int32)
    _gather(ids, offsets, words.order, np.array(specials, np.int32), out)
    return as_list(out)


def warm_up() -> None:
    ids, offsets = np.zeros(1, np.int32), np.arange(2, dtype=np.int64)
    ids_in_order(Words(b"a", offsets, np.ones(1, np.int64), ids), ids, offsets, [])
