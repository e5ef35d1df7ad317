"""The tokens that a merge list does not make of their own text."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from bpe_viz.core import kernels
from bpe_viz.core.arrays import offsets_of
from bpe_viz.core.bpe.merging import merge_word
from bpe_viz.core.bpe.symbols import Symbols
from bpe_viz.core.model import Model
from bpe_viz.core.monitor import Monitor

_COMPILED_FROM = 60_000  # tokens; fewer are done before numba would have loaded


def _spelled(model: Model, id: int) -> list[int]:
    """A token's base symbols, with -1 for any that the model lacks."""
    text, base = model.bare(id), model.base
    codes = text if model.alphabet.is_bytes else list(map(ord, text.decode()))
    symbols = [base.inner.get(code, -1) for code in codes]
    if id in model.word_ends and base.marker is not None:
        symbols.append(base.marker)
    elif id in model.word_ends and codes:
        symbols[-1] = base.final.get(codes[-1], -1)
    return symbols


def unreachable_parts(
    model: Model, step: int, monitor: Monitor, among: Iterable[int] | None = None
) -> dict[int, list[int]]:
    """By id, the tokens at which the merges stop instead; none if the text cannot be spelled.

    A token's text merges inside any word just as it does alone, so no merge ever makes these.
    """
    found, spelled = dict[int, list[int]](), dict[int, list[int]]()
    for done, id in enumerate(model.tokens if among is None else among):
        if done % 4096 == 0:
            monitor.check()
        if model.has(id, step) and id not in model.fallback_bytes:
            symbols = _spelled(model, id)
            if not symbols or -1 in symbols:
                found[id] = []
            else:
                spelled[id] = symbols
    if len(spelled) < _COMPILED_FROM and not kernels.is_loaded(kernels.BPE_ENCODING):
        merged = [merge_word(word, model.ranks, model.merges, step)[0] for word in spelled.values()]
    else:
        merged = _merged_in_bulk(list(spelled.values()), model, step, monitor)
    return found | {id: parts for id, parts in zip(spelled, merged, strict=True) if parts != [id]}


def _merged_in_bulk(
    words: list[list[int]], model: Model, step: int, monitor: Monitor
) -> list[list[int]]:
    kernels.load(kernels.BPE_ENCODING, monitor)
    from bpe_viz.core.bpe.compiled.encoder import merge_words

    offsets = offsets_of(np.array([len(word) for word in words], np.int64))
    spelled = np.array([id for word in words for id in word], np.int32)
    symbols = Symbols(spelled, offsets, np.ones(len(words), np.int64))
    ids = merge_words(model.merges[:step], symbols)[0]
    standing, bounds = ids[ids >= 0].tolist(), offsets_of(ids >= 0)[offsets].tolist()
    return [standing[start:stop] for start, stop in pairwise(bounds)]
