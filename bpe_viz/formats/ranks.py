"""From a table of ranks to a merge list that encodes exactly as tiktoken does.

tiktoken joins the two neighbours whose bytes together have the lowest rank. Inside any word, a
token's bytes therefore merge just as they do alone, so only one of its splits can ever occur.
With the ranks `bc`, `ab`, `abc`, that is `a` + `bc`: `ab` never stands beside `c`.

A token whose bytes stop at three or more parts gets no merge. It occurs only as a whole word,
which tiktoken looks up before it merges.
"""

from bpe_viz.core.bpe.merging import merge_word
from bpe_viz.core.bpe.model import BpeModel
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.model import check_size
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.pairs import Merge, Pair

_NO_MERGE = (-1, -1, -1)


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
    merges: list[Merge] = [_NO_MERGE] * len(longer)
    ranks: dict[Pair, int] = {}
    # Shortest first, since a token's parts are shorter than it, but can have higher ranks.
    for done, rank in enumerate(sorted(range(len(texts)), key=lambda rank: len(texts[rank]))):
        if done % 1024 == 0 or len(texts[rank]) > 1024:
            monitor.report("Recovering merges", done, len(texts))
        parts = merge_word([byte_ids[value] for value in texts[rank]], ranks, merges, len(texts))[0]
        if len(parts) == 2:
            ranks[parts[0], parts[1]] = rank
            merges[rank] = (parts[0], parts[1], longer[rank])
    found = [merge for merge in merges if merge is not _NO_MERGE]
    return BpeModel(tokens=tokens, merges=found, whole_words=len(found) < len(longer))
