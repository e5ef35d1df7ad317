"""From a table of ranks to a merge list that encodes exactly as tiktoken does.

tiktoken joins the two neighbours whose bytes together have the lowest rank. Inside any word, a
token's bytes therefore merge just as they do alone, so only one of its splits can ever occur.
With the ranks `bc`, `ab`, `abc`, that is `a` + `bc`: `ab` never stands beside `c`.

A token whose bytes stop at three or more parts gets no merge. It occurs only as a whole word,
which tiktoken looks up before it merges.
"""

import numpy as np

from bpe_viz.core.arrays import offsets_of
from bpe_viz.core.bpe.model import BpeModel
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.kernels import compiled
from bpe_viz.core.model import check_size
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.pairs import Merge


def model_of_ranks(tokens: dict[int, bytes], monitor: Monitor) -> BpeModel:
    """Each token's id is its rank."""
    check_size(len(tokens), sum(map(len, tokens.values())))
    if len(set(tokens.values())) < len(tokens):
        raise BpeVizError("A token is listed under two ranks.")
    byte_ids = {data[0]: id for id, data in tokens.items() if len(data) == 1}
    if len(byte_ids) < 256:
        raise BpeVizError(f"It has only {len(byte_ids)} of the 256 bytes; it may be cut off.")

    longer = sorted(id for id, data in tokens.items() if len(data) > 1)
    texts = [tokens[id] for id in longer]
    ids = [*(byte_ids[value] for value in range(256)), *longer]
    found = [
        (ids[left], ids[right], ids[new])
        for left, right, new in _merges_of(texts, monitor)
        if new >= 0
    ]
    return BpeModel(tokens=tokens, merges=found, whole_words=len(found) < len(longer))


def _merges_of(texts: list[bytes], monitor: Monitor) -> list[Merge]:
    """One for each text, in symbols: a byte is its value, and a text 256 plus its rank."""
    offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
    merges = compiled.recover_merges(
        b"".join(texts), offsets, monitor.reporter("Recovering merges")
    )
    return list(zip(*merges.T.tolist(), strict=True))
