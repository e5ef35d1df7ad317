"""A little of a corpus, for trying a tokenizer on."""

from collections.abc import Sequence
from typing import TypeVar

from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.splitting import SPACE_MARK
from bpe_viz.core.text.words import Words

T = TypeVar("T")

_WORDS, _LONGEST_WORD, _OPENING_BYTES = 600, 100, 6000


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """Pick at most this many, at even distances."""
    return items[:: len(items) // most + 1]


def sample_of(words: Words, corpus: Corpus | None = None) -> list[str]:
    """Return some distinct words, and the start of the corpus before it was normalized."""
    picked = [words[index][:_LONGEST_WORD] for index in spread(range(len(words)), _WORDS)]
    if corpus and corpus.table is None:
        picked += next(iter(corpus.read()), b"")[:_OPENING_BYTES].split(SEPARATOR)
    return [data.decode(errors="ignore").replace(SPACE_MARK, " ") for data in picked]
