"""What is trained on: a stream of text, or a table of words with their counts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from bpe_viz.core.support.errors import BpeVizError

# Stands between documents, and later in place of special tokens. UTF-8 never has this byte.
SEPARATOR = b"\xff"


@dataclass(frozen=True, eq=False)
class Corpus:
    """`read()` gives the UTF-8 text in blocks that end anywhere. A separator ends a document.

    With a `table`, the words are those and there is no text to read. With `languages`, it is
    trained with parity, and they are its parts.
    """

    size: int
    read: Callable[[], Iterable[bytes]]
    table: tuple[tuple[str, int], ...] | None = None
    languages: tuple["Language", ...] = ()

    @staticmethod
    def of_text(text: str) -> "Corpus":
        data = strict_utf8(text)
        return Corpus(len(data), lambda: (data,))

    @staticmethod
    def of_counts(rows: Iterable[tuple[str, int]]) -> "Corpus":
        table = tuple(rows)
        for word, count in table:
            if not isinstance(word, str) or type(count) is not int or count < 1:
                raise BpeVizError(f"{word!r}: {count!r} is not a word with a count of 1 or more.")
        return Corpus(sum(len(strict_utf8(word)) * count for word, count in table), tuple, table)


@dataclass(frozen=True)
class Language:
    """One source of a corpus, with its side of a text that says the same in every language."""

    name: str
    corpus: Corpus
    side: Corpus


def separators_in(data: bytes) -> int:
    """Count them with numpy, which does that several times as fast as `bytes.count`."""
    if SEPARATOR not in data:
        return 0
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(SEPARATOR)))


def strict_utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise BpeVizError(
            f"The text has half a surrogate pair at character {error.start + 1:,}, "
            "which UTF-8 cannot hold."
        ) from None
