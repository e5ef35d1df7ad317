"""BPE as a model: spell a word in base symbols, then apply merges by rank."""

from dataclasses import dataclass

import numpy as np

from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.support.progress import ENCODING, Progress
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.spelling import to_gpt2, utf8
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.encoding import Encoding
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.models.symbols import Symbols, spell_out


@dataclass(frozen=True, eq=False, kw_only=True)
class BpeModel(Model):
    whole_words: bool = False  # at the last step, a word that is a token skips the merges
    # Cuts each word again as GPT-2 spells its bytes, so also inside a character.
    byte_splitter: Splitter | None = None

    title = "BPE"
    merges_apply = True

    def _looks_words_up(self, step: int) -> bool:
        return self.whole_words and step == len(self.merges)

    def features(self, step: int) -> frozenset[Feature]:
        own = {Feature.WHOLE_WORDS} if self._looks_words_up(step) else set()
        if self.byte_splitter:
            own.add(Feature.BYTE_SPLIT)
        return super().features(step) | own

    def is_learned(self, id: int) -> bool:
        return id in self.rounds or (self.whole_words and len(self.tokens[id]) > 1)

    def merging_parts(self, word: str, unknown: int) -> list[list[int]]:
        symbols = self.base_symbols(word, unknown)[0]
        if not self.byte_splitter:
            return [symbols]
        return [symbols[a:b] for a, b in self.byte_splitter.spans(to_gpt2(utf8(word)))]

    def starting_symbols(self, words: Words, unknown: int, progress: Progress) -> Symbols:
        """Many words as they stand before the first merge."""
        return spell_out(words, self, unknown, progress)

    def merge_parts(self, parts: list[list[int]], step: int) -> tuple[list[int], list[int]]:
        """Return the tokens of a word whose parts no merge joins, and the symbol at each start."""
        ids, starts, done = list[int](), list[int](), 0
        for part in parts:
            made, inside = self.merge_table.merge_word(part, step)
            ids += made
            starts += (done + start for start in inside)
            done += len(part)
        return ids, starts

    def _segment_in_parts(self, word: str, step: int, unknown: int) -> Encoding:
        ids, starts = self.merge_parts(self.merging_parts(word, unknown), step)
        return Encoding(ids, self.spans_of(starts, self.base_symbols(word, unknown)[1], len(word)))

    def whole_word(self, word: str, step: int) -> int | None:
        return self.ids.get((utf8(word), False)) if self._looks_words_up(step) else None

    def segment(self, word: str, step: int, unknown: int) -> Encoding:
        if (whole := self.whole_word(word, step)) is not None:
            return Encoding([whole], [(0, len(word))])
        if self.byte_splitter:
            return self._segment_in_parts(word, step, unknown)
        symbols, owners = self.base_symbols(word, unknown)
        ids, starts = self.merge_table.merge_word(symbols, step)
        return Encoding(ids, self.spans_of(starts, owners, len(word)))

    def segment_all(
        self, words: Words, step: int, unknown: int, progress: Progress
    ) -> tuple[Array, Array]:
        if self.byte_splitter:
            return super().segment_all(words, step, unknown, progress)
        symbols, report = (
            self.starting_symbols(words, unknown, progress),
            progress.reporter(ENCODING),
        )
        ids, offsets = self.merge_table.merge_words(symbols.ids, symbols.offsets, step, report)
        if self._looks_words_up(step):
            return self._with_whole_words(words, ids, offsets)
        return ids, offsets

    def _with_whole_words(self, words: Words, ids: Array, offsets: Array) -> tuple[Array, Array]:
        """Give each word that is a token that token alone, in place of what the merges made."""
        bounds, known, is_kept = words.offsets.tolist(), self.ids, np.ones(len(ids), bool)
        for word in np.flatnonzero(np.diff(offsets) > 1).tolist():
            whole = known.get((words.data[bounds[word] : bounds[word + 1]], False))
            if whole is not None:
                ids[offsets[word]], is_kept[offsets[word] + 1 : offsets[word + 1]] = whole, False
        return ids[is_kept], offsets_of(is_kept)[offsets]

    def prepare(self) -> None:
        super().prepare()
        _ = self.merge_table
