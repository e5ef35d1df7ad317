"""Calls each kernel of this folder on a tiny input, which loads or compiles it."""

import numpy as np

from bpe_viz.core.text.compiled.counting import count_blocks
from bpe_viz.core.text.compiled.gather import ids_in_order


def warm_up() -> None:
    words = count_blocks([b"a"], "whitespace", 1, 1, threads=0)
    ids_in_order(words, np.zeros(1, np.int32), words.offsets, [])
