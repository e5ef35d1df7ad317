"""How many tokens a held-out text has at every step of a vocabulary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import ENCODING, Progress
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.snapshot import Snapshot


def lengths_by_encoding(snapshot: Snapshot, documents: Sequence[str], progress: Progress) -> Array:
    """Encode the documents anew at each step, which suits a model with few steps."""
    steps = map(snapshot.earlier, range(snapshot.step + 1))
    return np.array(
        [sum(len(at.encode_ids(text, progress=progress)) for text in documents) for at in steps]
    )


def bpe_lengths(snapshot: Snapshot, documents: Sequence[str], progress: Progress) -> Array:
    """Encode once, since encoding at step k is how encoding at any later step begins.

    It ends where the lowest rank that is left is k or more.
    """
    plain = Feature.BYTE_SPLIT not in snapshot.features
    if plain and (found := snapshot.pipeline.bulk_words(documents, True, progress)):
        total, saved = _savings_in_bulk(snapshot, found[0], progress)
        total += len(found[1])
    else:
        total, saved = _savings(snapshot, documents, progress)
    lengths: Array = total - np.cumsum(saved)
    if Feature.WHOLE_WORDS in snapshot.features:
        lengths[-1] = sum(len(snapshot.encode_ids(text, progress=progress)) for text in documents)
    return lengths


def wordpiece_lengths(snapshot: Snapshot, documents: Sequence[str], progress: Progress) -> Array:
    if not snapshot.step:
        return lengths_by_encoding(snapshot, documents, progress)
    model = cast(WordPieceModel, snapshot.model)
    words, changes = Counter[str](), [0] * (snapshot.step + 1)
    for text in documents:
        for part in snapshot.pipeline.parts(text, located=False):
            if part.special:
                changes[0] += 1
            else:
                words.update(snapshot.vocabulary.splitter.words(part.text))
    for word, count in words.items():
        progress.check()
        for step, change in length_changes(model, word, snapshot.step):
            changes[step] += change * count
    return np.cumsum(changes)


def _savings(snapshot: Snapshot, documents: Sequence[str], progress: Progress) -> tuple[int, Array]:
    """Return the length at step 0, and how many tokens each step saves."""
    model, last = snapshot.model, snapshot.step
    pieces = [piece for text in documents for piece in snapshot.pipeline.pieces(text)]
    words = Counter(piece.text for piece in pieces if not piece.special)
    total, saved = len(pieces) - words.total(), [0] * (last + 1)
    for word, count in words.items():
        progress.check()
        for ids in model.merging_parts(word, snapshot.unknown):
            total += len(ids) * count
            needed = 0
            for rank, _ in model.merge_one_by_one(ids, last):
                needed = max(needed, rank + 1)
                saved[needed] += count
    return total, np.array(saved, np.int64)


def _savings_in_bulk(snapshot: Snapshot, words: Words, progress: Progress) -> tuple[int, Array]:
    model = cast(BpeModel, snapshot.model)
    symbols = model.starting_symbols(words, snapshot.unknown, progress)
    return symbols.total, model.merge_table.savings(
        symbols.ids, symbols.offsets, symbols.counts, snapshot.step, progress.reporter(ENCODING)
    )


def length_changes(model: WordPieceModel, word: str, last: int) -> Iterator[tuple[int, int]]:
    """Yield (step, change in a word's length) for the steps that offer WordPiece a longer match."""
    if len(word) > model.longest_word:
        yield 0, 1
        return
    matches: dict[int, list[tuple[int, int]]] = {}  # (end, round), the longest first

    def matches_at(start: int) -> list[tuple[int, int]]:
        if start not in matches:
            ends = range(len(word), start, -1)
            ids = ((end, model.by_name.get(model.spelled(word, start, end))) for end in ends)
            matches[start] = [(end, model.rounds.get(id, 0)) for end, id in ids if id is not None]
        return matches[start]

    step = before = 0
    while step <= last:
        start, length, next_change = 0, 0, last + 1
        while start < len(word):
            for end, round in matches_at(start):
                if round <= step:
                    start, length = end, length + 1
                    break
                next_change = min(next_change, round)
            else:  # the whole word is unknown
                start, length = len(word), 1
        yield step, length - before
        step, before = next_change, length
