"""A text's length at every step, from a single encoding."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.merging import merge_in_place
from bpe_viz.core.bpe.model import BpeModel
from bpe_viz.core.features import Feature
from bpe_viz.core.monitor import ENCODING, Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.words import Words
from bpe_viz.core.wordpiece.lengths import length_changes
from bpe_viz.core.wordpiece.model import WordPieceModel


def lengths_by_step(snapshot: Snapshot, documents: Sequence[str], monitor: Monitor) -> Array:
    """How many tokens the documents have at each step up to this one.

    Encoding at step k is the start of encoding at any later step: it ends where a rank of k or
    more is first the lowest.
    """
    if isinstance(snapshot.model, WordPieceModel) and snapshot.step:
        return _by_longest_match(snapshot, snapshot.model, documents, monitor)
    if not snapshot.model.merges_apply:  # few steps, each with a model of its own
        steps = map(snapshot.earlier, range(snapshot.step + 1))
        return np.array(
            [sum(len(at.encode_ids(text, monitor=monitor)) for text in documents) for at in steps]
        )
    plain = Feature.BYTE_SPLIT not in snapshot.features
    if plain and (found := snapshot.pipeline.bulk_words(documents, True, monitor)):
        total, saved = _savings_in_bulk(snapshot, found[0], monitor)
        total += len(found[1])
    else:
        total, saved = _savings(snapshot, documents, monitor)
    lengths: Array = total - np.cumsum(saved)
    if Feature.WHOLE_WORDS in snapshot.features:
        lengths[-1] = sum(len(snapshot.encode_ids(text, monitor=monitor)) for text in documents)
    return lengths


def _by_longest_match(
    snapshot: Snapshot, model: WordPieceModel, documents: Sequence[str], monitor: Monitor
) -> Array:
    words, changes = Counter[str](), [0] * (snapshot.step + 1)
    for text in documents:
        for part in snapshot.pipeline.parts(text, located=False):
            if part.special:
                changes[0] += 1
            else:
                words.update(snapshot.vocabulary.splitter.words(part.text))
    for word, count in words.items():
        monitor.check()
        for step, change in length_changes(model, word, snapshot.step):
            changes[step] += change * count
    return np.cumsum(changes)


def _savings(snapshot: Snapshot, documents: Sequence[str], monitor: Monitor) -> tuple[int, Array]:
    """The length at step 0, and the tokens that each step saves."""
    model, last = snapshot.model, snapshot.step
    pieces = [piece for text in documents for piece in snapshot.pipeline.pieces(text)]
    words = Counter(piece.text for piece in pieces if not piece.special)
    total, saved = len(pieces) - words.total(), [0] * (last + 1)
    for word, count in words.items():
        monitor.check()
        for ids in model.merging_parts(word, snapshot.unknown):
            total += len(ids) * count
            needed = 0
            for rank, _ in merge_in_place(ids, model.ranks, model.merges, last):
                needed = max(needed, rank + 1)
                saved[needed] += count
    return total, np.array(saved, np.int64)


def _savings_in_bulk(snapshot: Snapshot, words: Words, monitor: Monitor) -> tuple[int, Array]:
    model = cast(BpeModel, snapshot.model)
    symbols = model.starting_symbols(words, snapshot.unknown, monitor)
    return symbols.total, model.merge_table.savings(
        symbols.ids, symbols.offsets, symbols.counts, snapshot.step, monitor.reporter(ENCODING)
    )
