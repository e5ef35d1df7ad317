"""Calls each kernel of this folder on a tiny input, which loads or compiles it."""

import numpy as np

from bpe_viz.core.text.compiled.clusters import find_clusters, join
from bpe_viz.core.text.compiled.counting import count_blocks
from bpe_viz.core.text.compiled.gather import ids_in_order
from bpe_viz.core.text.splitting import KnownSplit


def warm_up() -> None:
    words = count_blocks([b"a"], KnownSplit("whitespace"), 1, 1, threads=0)
    text = np.zeros(1, np.uint8)
    find_clusters(text, text, text.copy(), np.empty((1, 2), np.int32))
    join(np.zeros(1, np.int32), text, words.offsets, text.copy())
    ids_in_order(words, np.zeros(1, np.int32), words.offsets, [])
