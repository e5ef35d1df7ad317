"""The distinct words of a corpus, with their counts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, offsets_of, ranges, sum_by
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.splitting import SPACE_MARK

T = TypeVar("T")

_WORDS, _LONGEST_WORD, _OPENING_BYTES = 600, 100, 6000


@dataclass(frozen=True, eq=False)
class Words:
    """Distinct words in the order they first appear, end to end in `data`.

    `order` lists the corpus as word numbers, as far as was asked for. There -1 is a document's
    end, -2 the first special token, and so on.
    """

    data: bytes
    offsets: Array
    counts: Array
    order: Array
    text_bytes: int = 0  # without special tokens, but with whitespace that the split dropped
    notices: tuple[str, ...] = ()  # of what was left out
    languages: tuple["LanguageWords", ...] = ()  # its parts, if it is trained with parity

    @staticmethod
    def of(words: Sequence[bytes]) -> "Words":
        """Put these words end to end, each with the count 1."""
        offsets = offsets_of(np.fromiter(map(len, words), np.int64, len(words)))
        return Words(b"".join(words), offsets, np.ones(len(words), np.int64), np.empty(0, np.int32))

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, index: int) -> bytes:
        return self.data[self.offsets[index] : self.offsets[index + 1]]


@dataclass(frozen=True)
class LanguageWords:
    name: str
    words: Words
    side: Words  # of the parallel text


def joined(parts: Sequence[Words], in_order: int, progress: Progress) -> Words:
    """Count several texts as one, in which each is a document, and keep `in_order` in order."""
    table, order = compiled.WordTable(), list[Array]()
    for part in parts:
        bounds = part.offsets.astype(np.int32)
        numbers = table.add(part.data, bounds[:-1], bounds[1:], part.counts, progress.checkpoint)
        if table.text_size > 4 * limits.SYMBOLS:
            raise too_many_symbols()
        renumbered, is_word = np.append(part.order, np.int32(-1)), part.order >= 0
        renumbered[:-1][is_word] = numbers[part.order[is_word]]
        order.append(renumbered)
    text, offsets, counts = table.contents()
    return Words(
        text.tobytes(),
        offsets.astype(np.int64),
        counts.copy(),
        np.concatenate(order)[:-1][:in_order],
        sum(part.text_bytes for part in parts),
        tuple(dict.fromkeys(notice for part in parts for notice in part.notices)),
    )


def label_separators(words: Words, separators: Sequence[int]) -> None:
    """Label each separator: 0 for a document's end, n for the n-th special token."""
    if separators:
        at_separators = np.flatnonzero(words.order < 0)[: len(separators)]
        words.order[at_separators] = -1 - np.array(separators[: len(at_separators)], np.int32)


def refined(words: Words, parts_of: Callable[[bytes], Iterable[bytes]]) -> Words:
    """Split these words once more, and count the parts."""
    numbers: dict[bytes, int] = {}
    parts, sizes = list[int](), list[int]()
    for index in range(len(words)):
        before = len(parts)
        parts += (numbers.setdefault(part, len(numbers)) for part in parts_of(words[index]))
        sizes.append(len(parts) - before)
    flat, lengths = np.array([*parts, 0], np.int32), np.array([*sizes, 1], np.int64)
    counts = sum_by(flat[:-1], np.repeat(words.counts, lengths[:-1]), len(numbers))
    rows = np.maximum(words.order, -1)  # a separator takes the last, and stays what it is
    starts, repeats = offsets_of(lengths)[:-1][rows], lengths[rows]
    order = flat[ranges(starts, repeats)]
    order[offsets_of(repeats)[:-1][rows < 0]] = words.order[rows < 0]
    offsets = offsets_of(np.array([len(part) for part in numbers], np.int64))
    return replace(words, data=b"".join(numbers), offsets=offsets, counts=counts, order=order)


def too_many_symbols() -> BpeVizError:
    return BpeVizError(
        f"The distinct words hold more than {limits.SYMBOLS:,} symbols, which is the limit. "
        "Use a split that makes shorter words, or a part of the corpus."
    )


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """Pick at most this many, at even distances."""
    return items[:: len(items) // most + 1]


def sample_of(words: Words, corpus: Corpus | None = None) -> list[str]:
    """Return some distinct words, and the start of the corpus before it was normalized."""
    picked = [words[index][:_LONGEST_WORD] for index in spread(range(len(words)), _WORDS)]
    if corpus and corpus.table is None:
        picked += next(iter(corpus.read()), b"")[:_OPENING_BYTES].split(SEPARATOR)
    return [data.decode(errors="ignore").replace(SPACE_MARK, " ") for data in picked]
