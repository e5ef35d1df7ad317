"""The tokens that a merge list does not make of their own text."""

from collections.abc import Iterable
from itertools import chain, pairwise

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
    ids = list(model.tokens if among is None else among)
    if step < len(model.merges):
        ids = [id for id in ids if model.has(id, step)]
    is_many = len(ids) >= _COMPILED_FROM or kernels.is_loaded(kernels.BPE_ENCODING)
    if is_many and model.alphabet.is_bytes and not model.alphabet.marker:
        return _unreachable_bytes(model, step, ids, monitor)
    found, spelled = dict[int, list[int]](), dict[int, list[int]]()
    for done, id in enumerate(ids):
        if done % 4096 == 0:
            monitor.check()
        if id not in model.fallback_bytes:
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


def _unreachable_bytes(
    model: Model, step: int, ids: list[int], monitor: Monitor
) -> dict[int, list[int]]:
    """The same in arrays, for the byte-level vocabularies, which are the largest."""
    kernels.load(kernels.BPE_ENCODING, monitor)
    from bpe_viz.core.bpe.compiled.encoder import merge_words

    known = bytes(model.base.inner)
    texts = {id: model.tokens[id] for id in ids}
    found = {id: list[int]() for id, text in texts.items() if not text}
    if len(known) < 256:
        found |= {id: [] for id, text in texts.items() if text.translate(None, known)}
    for id in found:
        del texts[id]
    by_byte = np.array([model.base.inner.get(value, -1) for value in range(256)], np.int32)
    offsets = offsets_of(np.fromiter(map(len, texts.values()), np.int64, len(texts)))
    spelled = by_byte[np.frombuffer(b"".join(texts.values()), np.uint8)]
    merges = np.fromiter(chain.from_iterable(model.merges[:step]), np.int64).reshape(-1, 3)
    merged = merge_words(merges, Symbols(spelled, offsets, np.ones(len(texts), np.int64)))[0]
    own, standing = np.fromiter(texts, np.int64, len(texts)), merged[merged >= 0]
    bounds = offsets_of(merged >= 0)[offsets]
    for at in np.flatnonzero((np.diff(bounds) != 1) | (standing[bounds[:-1]] != own)):
        found[int(own[at])] = standing[bounds[at] : bounds[at + 1]].tolist()
    return found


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
