"""From a table of ranks to a merge list that encodes exactly as tiktoken does.

tiktoken joins the two neighbours whose bytes together have the lowest rank. Inside any word, a
token's bytes therefore merge just as they do alone, so only one of its splits can ever occur.
With the ranks `bc`, `ab`, `abc`, that is `a` + `bc`: `ab` never stands beside `c`.

A token whose bytes stop at three or more parts gets no merge. It occurs only as a whole word,
which tiktoken looks up before it merges.
"""

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.merging import merge_word
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.core.tokenizer.pairs import Merge, Pair
from bpe_viz.formats.tiktoken.pair_ranks import PairRanks

_NO_MERGE = (-1, -1, -1)
_BATCH = 16_384
# Arrays pay off for many texts at once, and their work grows with the square of the length.
_FEWEST_IN_BULK, _LONGEST_IN_BULK = 200, 32


def model_of_ranks(tokens: dict[int, bytes], progress: Progress) -> BpeModel:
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
        for left, right, new in _merges_of(texts, progress)
        if new >= 0
    ]
    return BpeModel(tokens=tokens, merges=found, whole_words=len(found) < len(longer))


def _merges_of(texts: list[bytes], progress: Progress) -> list[Merge]:
    """One for each text, in symbols: a byte is its value, and a text 256 plus its rank."""
    by_length: dict[int, list[int]] = {}
    for rank, text in enumerate(texts):
        by_length.setdefault(len(text), []).append(rank)
    merges: list[Merge] = [_NO_MERGE] * len(texts)
    ranks: dict[Pair, int] = {}
    table, done = PairRanks(len(texts)), 0
    # Shortest first, since a token's parts are shorter than it, but can have higher ranks.
    for length, group in sorted(by_length.items()):
        for start in range(0, len(group), _BATCH):
            progress.report("Recovering merges", done + start, len(texts))
            batch = group[start : start + _BATCH]
            if length <= _LONGEST_IN_BULK and len(batch) >= _FEWEST_IN_BULK:
                found = table.halves(batch, b"".join([texts[rank] for rank in batch]))
            else:
                found = []
                for rank in batch:
                    progress.check()
                    parts = merge_word(texts[rank], ranks, merges, len(texts))[0]
                    if len(parts) == 2:
                        found.append((rank, parts[0], parts[1]))
            table.add(found)
            for rank, left, right in found:
                ranks[left, right] = rank
                merges[rank] = (left, right, 256 + rank)
        done += len(group)
    return merges
