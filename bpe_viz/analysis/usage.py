"""How often each token stands in some documents, and in how many of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bpe_viz.analysis.documents import batches
from bpe_viz.core.support.arrays import Array, ranges
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.tokenizer.encoding import END
from bpe_viz.core.tokenizer.models.model import rows_for
from bpe_viz.core.tokenizer.snapshot import Snapshot

SAMPLE_BYTES = 50_000_000  # the window encodes at most this much of a corpus again
_BATCH = 4_000_000  # characters
_PART = 50_000  # words at a time, since numpy keeps other threads waiting for some of this


@dataclass(frozen=True, eq=False)
class Usage:
    uses: Array  # by id
    spread: Array  # by id: the documents that have the token
    documents: int  # 0 where the spread is not known


def first_documents(corpus: Corpus, progress: Progress) -> tuple[list[str], bool]:
    """Return the documents at the start of a corpus, and whether they are all of it."""
    blocks, size = [], 0
    for block in corpus.read():
        progress.check()
        blocks.append(block[: SAMPLE_BYTES - size])
        size += len(block)
        if size > SAMPLE_BYTES:
            break
    parts = b"".join(blocks).split(SEPARATOR)
    return [part.decode(errors="ignore") for part in parts if part], size <= SAMPLE_BYTES


def id_count(snapshot: Snapshot) -> int:
    """Return the length of an array that any of the tokenizer's ids can index."""
    return rows_for([*snapshot.model.tokens, *snapshot.special_by_id], "Counting the uses")


def usage_in_table(
    snapshot: Snapshot, rows: Iterable[tuple[str, int]], progress: Progress
) -> Usage:
    uses = np.zeros(id_count(snapshot), np.int64)
    for word, count in rows:
        progress.check()
        for id in snapshot.encode_ids(word):
            uses[id] += count
    return Usage(uses, np.zeros_like(uses), 0)


def usage_in(snapshot: Snapshot, documents: Iterable[str], progress: Progress) -> Usage:
    """Count each token's uses. A special token ends a document, as `<|endoftext|>` is meant to."""
    size = id_count(snapshot)
    uses, spread = np.zeros(size, np.int64), np.zeros(size, np.int64)
    # A document can go on in the next part, so each id remembers the last one that had it.
    last_document, ended, count = np.full(size, -1), 0, 0
    for batch in batches(documents, _BATCH):
        for ids in _ids_of(snapshot, batch, progress):
            progress.check()
            ends = ids == END
            numbers, ids = ended + np.cumsum(ends)[~ends], ids[~ends]
            ended += int(ends.sum())
            uses += np.bincount(ids, minlength=size)
            count += int(np.count_nonzero(np.diff(numbers, prepend=last_document.max(initial=-1))))
            keys = np.sort(numbers * size + ids)
            numbers, ids = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
            spread += np.bincount(ids[numbers > last_document[ids]], minlength=size)
            np.maximum.at(last_document, ids, numbers)
        ended += 1
    return Usage(uses, spread, count)


def _ids_of(snapshot: Snapshot, documents: Sequence[str], progress: Progress) -> Iterator[Array]:
    found = snapshot.segment_words(documents, True, progress)
    if found is None:
        ids = np.array(snapshot.encode_batch(documents, progress), np.int64)
        ids[np.isin(ids, [s.id for s in snapshot.specials if s.id != snapshot.unknown])] = END
        yield ids
        return
    words, ids, offsets, _ = found
    # One more word, of the one id `END`, stands for every separator.
    ids, sizes = np.append(ids, [END]), np.append(np.diff(offsets), [1])
    for first in range(0, len(words.order), _PART):
        rows = np.maximum(words.order[first : first + _PART], -1)
        yield ids.take(ranges(offsets[rows], sizes[rows]))
