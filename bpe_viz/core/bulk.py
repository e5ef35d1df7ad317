"""Encoding long texts: each distinct word is merged once, in compiled code when that pays."""

from collections import Counter

import numpy as np

from bpe_viz.core import encoding, kernels, limits
from bpe_viz.core.arrays import Array, sum_by
from bpe_viz.core.bpe.merging import merge_in_place
from bpe_viz.core.bpe.symbols import Symbols, spell_out
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.corpus import WALL, Corpus
from bpe_viz.core.text.words import count_words

COMPILED_FROM = 400_000  # characters


def _distinct_words(
    snapshot: Snapshot, text: str, special: bool, monitor: Monitor
) -> tuple[Symbols, Array, list[int]] | None:
    """Symbols, word order and special ids for the compiled path; None where it does not apply."""
    vocabulary = snapshot.vocabulary
    if len(text) < COMPILED_FROM or vocabulary.whole_words or vocabulary.prefix_space:
        return None
    found = encoding.stretches(snapshot, text, special)
    try:
        data = b"".join(WALL if token else text[a:b].encode() for a, b, token in found)
    except UnicodeEncodeError:
        return None
    kernels.load(monitor)
    corpus = Corpus(len(data), lambda: (data,))
    words = count_words(
        corpus, vocabulary.splitter, (), monitor, in_order=len(data), most_bytes=4 * limits.SYMBOLS
    )
    specials = [token.id for _, _, token in found if token]
    return spell_out(words, vocabulary, snapshot.unknown), words.order, specials


def encode_ids(
    snapshot: Snapshot, text: str, special: bool = True, monitor: Monitor | None = None
) -> list[int]:
    found = _distinct_words(snapshot, text, special, monitor or Monitor())
    if found is None:
        return encoding.encode_ids(snapshot, text, special)
    from bpe_viz.core.bpe.compiled.encoder import encode_in_order

    return encode_in_order(snapshot, *found)


def lengths_by_step(snapshot: Snapshot, text: str, monitor: Monitor) -> Array:
    """How many tokens the text has at each step up to this one, from a single encoding.

    Encoding at step k is the start of encoding at any later step: it ends where a rank of k or
    more is first the lowest.
    """
    vocabulary, last = snapshot.vocabulary, snapshot.step
    if found := _distinct_words(snapshot, text, True, monitor):
        from bpe_viz.core.bpe.compiled.encoder import merge_words

        symbols, _, specials = found
        total = symbols.total + len(specials)
        saved = sum_by(merge_words(snapshot, symbols)[1], symbols.weights(), last + 1)
        saved[0] = 0
    else:
        total, savings = 0, [0] * (last + 1)
        for piece, count in Counter(p for _, p in encoding.pieces(snapshot, text, True)).items():
            monitor.check()
            ids = encoding.base_symbols(snapshot, piece)[0] if isinstance(piece, str) else [0]
            total += len(ids) * count
            needed = 0
            for rank, _ in merge_in_place(ids, vocabulary.ranks, vocabulary.merges, last):
                needed = max(needed, rank + 1)
                savings[needed] += count
        saved = np.array(savings, np.int64)
    lengths: Array = total - np.cumsum(saved)
    if vocabulary.whole_words:
        lengths[-1] = len(encoding.encode_ids(snapshot, text))
    return lengths
