"""A corpus from texts in Python, which may come from a generator and so are read once."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.corpus import SEPARATOR, Corpus, strict_utf8
from bpe_viz.corpus.sampling import Sampler, nothing_fits
from bpe_viz.files.source import BLOCK

# Read ahead, to tell a small corpus from one that is worth the compiled code.
_BLOCKS_AHEAD = 4
# Multiples of the golden ratio spread evenly, and never keep step with a pattern in the data.
_GOLDEN, _TURN = 0x9E3779B97F4A7C15, 1 << 64


def _documents(items: Iterable[object]) -> Iterator[bytes]:
    for number, item in enumerate(items, 1):
        for text in item if isinstance(item, list | tuple) else (item,):
            if not isinstance(text, str):
                advice = " Pass the field that holds it." if isinstance(text, dict) else ""
                raise BpeVizError(
                    f"Item {number:,} of the corpus is {type(text).__name__}, not a text.{advice}"
                )
            try:
                data = strict_utf8(text)
            except BpeVizError as error:
                raise BpeVizError(f"Item {number:,} of the corpus: {error}") from None
            if data:
                yield data


def _blocks(documents: Iterable[bytes]) -> Iterator[bytes]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document)
        if size >= BLOCK:
            yield SEPARATOR.join(batch) + SEPARATOR
            batch, size = [], 0
    if batch:
        yield SEPARATOR.join(batch) + SEPARATOR


def _thinned(documents: Iterable[bytes], most: int) -> list[bytes]:
    """Sample a stream of unknown length evenly, down to about 2 to 4 times `most` bytes."""
    kept: list[tuple[int, bytes]] = []
    size, below, is_empty = 0, _TURN, True
    for number, document in enumerate(documents):
        key, is_empty = number * _GOLDEN % _TURN, False
        if key < below and len(document) <= most:
            kept.append((key, document))
            size += len(document)
        while size > 4 * most:
            below //= 2
            kept = [entry for entry in kept if entry[0] < below]
            size = sum(len(document) for _, document in kept)
    if not kept and not is_empty:
        raise nothing_fits("the corpus", most)
    return [document for _, document in kept]


def _sample(blocks: Iterable[bytes], end: bytes, most: int, total: int) -> Corpus:
    sampler = Sampler(most, total)
    held = list(sampler.of(blocks, end))
    if not sampler.taken:
        raise nothing_fits("the corpus", most)
    return Corpus(sampler.taken, held.copy)


def corpus_of_text(text: str, sample: int | None) -> Corpus:
    corpus = Corpus.of_text(text)
    if sample and corpus.size > sample:
        return _sample(corpus.read(), b"\n", sample, corpus.size)
    return corpus


def corpus_of_texts(items: Iterable[object], sample: int | None) -> Corpus:
    """Each text is a document. The corpus can be read once, and its size is a lower bound."""
    documents: Iterable[bytes] = _documents(items)
    if sample:
        documents = _thinned(documents, sample)
        if (total := sum(map(len, documents))) > sample:
            return _sample(_blocks(documents), SEPARATOR, sample, total)
    blocks = _blocks(documents)
    ahead = list(islice(blocks, _BLOCKS_AHEAD))
    if not ahead:
        raise BpeVizError("No file or text was given as the corpus. Is its generator used up?")
    return Corpus(sum(map(len, ahead)), lambda: chain(ahead, blocks))
