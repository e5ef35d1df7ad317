"""The tokens that a merge list does not make of their own text."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from bpe_viz.core.support.arrays import offsets_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.models.model import Model

_TOKENS_AT_ONCE = 4096  # Python spells them, and other threads wait meanwhile


def _spelled(model: Model, id: int) -> list[int]:
    """Return a token's base symbols, with -1 for any that the model lacks."""
    text, base = model.bare(id), model.base
    codes = text if model.alphabet.is_bytes else list(map(ord, text.decode()))
    symbols = [base.inner.get(code, -1) for code in codes]
    if id in model.word_ends and base.marker is not None:
        symbols.append(base.marker)
    elif id in model.word_ends and codes:
        symbols[-1] = base.final.get(codes[-1], -1)
    return symbols


def unreachable_parts(
    model: Model, step: int, progress: Progress, among: Iterable[int] | None = None
) -> dict[int, list[int]]:
    """By id, the tokens at which the merges stop instead; none if the text cannot be spelled.

    A token's text merges inside any word just as it does alone, so no merge ever makes these.
    """
    ids = list(model.tokens if among is None else among)
    if step < len(model.merges):
        ids = [id for id in ids if model.has(id, step)]
    ids = [id for id in ids if id not in model.fallback_bytes]
    found: dict[int, list[int]] = {}
    for low in range(0, len(ids), _TOKENS_AT_ONCE):
        progress.check()
        found |= _unreachable_among(model, step, ids[low : low + _TOKENS_AT_ONCE], progress)
    return found


def _unreachable_among(
    model: Model, step: int, ids: Sequence[int], progress: Progress
) -> dict[int, list[int]]:
    words = [_spelled(model, id) for id in ids]
    words = [[] if -1 in word else word for word in words]
    offsets = offsets_of(np.fromiter(map(len, words), np.int64, len(words)))
    symbols = np.fromiter(chain.from_iterable(words), np.int32, offsets[-1])
    merged, bounds = model.merge_table.merge_words(symbols, offsets, step, progress.checkpoint)
    is_reached = (np.diff(bounds) == 1) & (np.append(merged, -1)[bounds[:-1]] == ids)
    return {
        ids[at]: merged[bounds[at] : bounds[at + 1]].tolist()
        for at in np.flatnonzero(~is_reached).tolist()
    }
