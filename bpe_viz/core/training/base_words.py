"""Counting a corpus's words with the normalizer and split of the tokenizer that a run continues."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text import dna
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.counting.word_counts import count_words
from bpe_viz.core.text.words import Words, label_separators
from bpe_viz.core.tokenizer.pipeline import Pipeline

_BLOCK = 1 << 17
_WORD_END = regex.compile(rb"(?r)(?<=[0-9A-Za-z\x80-\xff])[ \n]")
# This is put before a slice, so that no normalizer takes the slice for the start of a text.
_LEAD = "a"


def _stretches(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Yield the text in slices that end after a word, each with whether its document ends there."""
    held: list[bytes] = []
    for block in blocks:
        for start in range(0, len(block), _BLOCK):
            *ended, rest = block[start : start + _BLOCK].split(SEPARATOR)
            for end in ended:
                yield b"".join([*held, end]), True
                held = []
            if cut := _WORD_END.search(rest):
                yield b"".join([*held, rest[: cut.start()]]), False
                held, rest = [], rest[cut.start() :]
            held.append(rest)
    yield b"".join(held), False


class _Normalizing:
    """Normalizes a corpus, and puts separators at special tokens and at the ends of documents."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        matched = (special for special in pipeline.specials.tokens if special.matched)
        self._kinds = {special.id: kind for kind, special in enumerate(matched, 1)}
        self._lead = len(pipeline.normalizer.normalized(_LEAD))
        self.separators: list[int] = []  # 0 for a document's end, n for the n-th special token
        self.text_bytes = 0

    def _separator(self, kind: int) -> bytes:
        if len(self.separators) < limits.WORDS_IN_ORDER:
            self.separators.append(kind)
        return SEPARATOR

    def blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        lead = ""
        for data, ends in _stretches(blocks):
            text, skipped = lead + data.decode(), self._lead if lead else 0
            self.text_bytes += len(data)
            for part in self._pipeline.parts(text, located=False):
                if part.special:
                    self.text_bytes -= len(part.special.text.encode())
                    yield self._separator(self._kinds.get(part.special.id, 0))
                else:
                    yield part.text[skipped:].encode()
                skipped = 0
            if ends:
                yield self._separator(0)
            lead = "" if ends else self._lead_after(text)

    def _lead_after(self, text: str) -> str:
        """DNA whose tag is still open goes on in the next slice."""
        is_open = self._pipeline.specials.reads_dna and text.rfind(dna.OPEN) > text.rfind(dna.CLOSE)
        return dna.OPEN if is_open else _LEAD


def words_under(pipeline: Pipeline, corpus: Corpus, progress: Progress, in_order: int = 0) -> Words:
    most_bytes, splitter = 4 * limits.SYMBOLS, pipeline.splitter
    if corpus.table is not None:
        # Its words are taken as they are, unless a normalizer may have made several of one.
        rows = tuple(
            (piece, count)
            for word, count in corpus.table
            for part in pipeline.parts(word, located=False)
            if not part.special
            for piece in (splitter.words(part.text) if pipeline.normalizer.steps else [part.text])
        )
        return count_words(
            replace(corpus, table=rows), splitter, (), progress, most_bytes=most_bytes
        )
    stage, read = _Normalizing(pipeline), corpus.read
    corpus = replace(corpus, read=lambda: stage.blocks(read()))
    words = count_words(corpus, splitter, (), progress, in_order=in_order, most_bytes=most_bytes)
    label_separators(words, stage.separators)
    return replace(words, text_bytes=stage.text_bytes)
