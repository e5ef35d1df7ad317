"""From normalized text to ids, for a line as for many megabytes.

The model segments each distinct word once, and the ids of the words met so far are kept for the
next text. So a corpus that is encoded line by line is not much slower than in one piece.
"""

from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, offsets_of, with_room
from bpe_viz.core.support.progress import ENCODING, Progress
from bpe_viz.core.text.counting.blocks import cut_safely, word_cuts
from bpe_viz.core.text.counting.scanning import scanned
from bpe_viz.core.text.counting.word_counts import (
    REGEX_BLOCK,
    SCANNED_BLOCK,
    WORDS_BETWEEN_CHECKS,
    words_and_separators,
)
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.text.words import Words

_MOST_KEPT = 4 * limits.MB  # between two texts; about 50,000 words
_MOST_REMEMBERED = 256 * limits.MB  # within one text
_ID = np.dtype(np.int32)
_SEPARATOR_ID = np.array(-1, _ID).tobytes()


class WordEncoder:
    """`segment_all` gives many words' ids end to end, and where each word's begin."""

    def __init__(self, splitter: Splitter, segment_all: Callable[..., tuple[Array, Array]]) -> None:
        self._splitter, self._segment_all = splitter, segment_all
        self._cuts = word_cuts(splitter)
        # A thread takes one out while it works, so that it never has to wait for another.
        self._idle: list[compiled.Rewriter] = []

    def __reduce__(self) -> tuple[object, ...]:
        return WordEncoder, (self._splitter, self._segment_all)

    def encode(self, text: bytes, specials: list[int], progress: Progress) -> list[int]:
        """Encode a normalized text, in which a separator stands for each of the special tokens."""

        def learn(data: bytes, offsets: Array) -> tuple[Array, Array]:
            words = Words(data, offsets, np.ones(len(offsets) - 1, np.int64), np.empty(0, _ID))
            ids, bounds = self._segment_all(words, progress=progress.without_progress())
            return ids.view(np.uint8), bounds * _ID.itemsize

        try:
            known = self._idle.pop()
        except IndexError:
            known = compiled.Rewriter(_SEPARATOR_ID)
        ids: Array = np.empty(len(text) // 2, _ID)  # enough for most texts
        size = done = 0
        for block, starts, ends in self._words(text, progress):
            if done:
                progress.report(ENCODING, done, len(text))
            if known.size > _MOST_REMEMBERED:
                known = compiled.Rewriter(_SEPARATOR_ID)
            found = known.rewrite(block, starts, ends, learn, progress.checkpoint).view(_ID)
            ids = with_room(ids, size + len(found))
            ids[size : size + len(found)], size = found, size + len(found)
            done += len(block)
        if known.size <= _MOST_KEPT:
            self._idle.append(known)
        ids = ids[:size]
        if specials:
            ids[ids < 0] = specials
        return compiled.as_list(ids, progress.checkpoint)

    def _words(self, text: bytes, progress: Progress) -> Iterator[tuple[bytes, Array, Array]]:
        """Yield blocks of text with their words' bounds. A separator is an empty word."""
        splitter, cuts = self._splitter, self._cuts
        if splitter.known:
            for block in cut_safely([text], cuts, SCANNED_BLOCK, progress):
                yield block, *scanned(block, splitter.known, progress.checkpoint)
            return
        blocks = cut_safely([text], cuts, REGEX_BLOCK, progress)
        words = chain.from_iterable(words_and_separators(blocks, splitter))
        while batch := [(word or "").encode() for word in islice(words, WORDS_BETWEEN_CHECKS)]:
            bounds = offsets_of(np.fromiter(map(len, batch), np.int64)).astype(np.int32)
            yield b"".join(batch), bounds[:-1], bounds[1:]
