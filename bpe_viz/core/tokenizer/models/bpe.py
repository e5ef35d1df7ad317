"""BPE as a model: spell a word in base symbols, then apply merges by rank."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.support.progress import ENCODING, Progress, let_others_run
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.spelling import to_gpt2, utf8
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.text.words import Words, too_many_symbols
from bpe_viz.core.tokenizer.encoding import Encoding
from bpe_viz.core.tokenizer.models.from_scores import contested_texts
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.models.symbols import Symbols, spell_out
from bpe_viz.core.tokenizer.pairs import Pair


@dataclass(frozen=True, eq=False, kw_only=True)
class BpeModel(Model):
    whole_words: bool = False  # at the last step, a word that is a token skips the merges
    # A second split, of the word as GPT-2 spells its bytes. It can cut inside a character.
    byte_splitter: Splitter | None = None

    kind, title = "bpe", "BPE"
    merges_apply = True

    @property
    def options(self) -> dict[str, Any]:
        return {"byte_split": self.byte_splitter} if self.byte_splitter else {}

    @cached_property
    def merge_table(self) -> compiled.MergeTable:
        return compiled.MergeTable(self.merges, let_others_run, self.priorities)

    @cached_property
    def ties_matter(self) -> bool:
        """Whether some text was found that the ranks alone would encode otherwise."""
        if not self.shared_scores:
            return False
        by_rank, step = compiled.MergeTable(self.merges, let_others_run), len(self.merges)
        words = (self.base_symbols(text, -1)[0] for text in contested_texts(self))
        return any(
            by_rank.merge_word(w, step) != self.merge_table.merge_word(w, step) for w in words
        )

    def _looks_words_up(self, step: int) -> bool:
        return self.whole_words and step == len(self.merges)

    def features(self, step: int) -> frozenset[Feature]:
        own = {Feature.WHOLE_WORDS} if self._looks_words_up(step) else set()
        if self.byte_splitter:
            own.add(Feature.BYTE_SPLIT)
        if self.ties_matter:
            own.add(Feature.TIED_MERGES)
        return super().features(step) | own

    def is_learned(self, id: int) -> bool:
        return id in self.rounds or (self.whole_words and len(self.tokens[id]) > 1)

    @cached_property
    def halves(self) -> Mapping[int, Pair]:
        merges, ways = self.merges, Counter(merge[2] for merge in self.merges)
        found = {id: merges[round - 1][:2] for id, round in self.rounds.items()}
        # An imported list may have several merges for a token. Only one of them ever applies.
        for id in (id for id, count in ways.items() if count > 1):
            for rank, _ in self.merge_one_by_one(_spelled(self, id), len(merges)):
                if merges[rank][2] == id:
                    found[id] = merges[rank][:2]
        return found

    def merging_parts(self, word: str, unknown: int) -> list[list[int]]:
        symbols = self.base_symbols(word, unknown)[0]
        if not self.byte_splitter:
            return [symbols]
        data, known = utf8(word), self.symbol_ids.inner
        # A byte that has no token may have been dropped, so the symbols before each are counted.
        before = list(accumulate((unknown >= 0 or byte in known for byte in data), initial=0))
        return [symbols[before[a] : before[b]] for a, b in self.byte_splitter.spans(to_gpt2(data))]

    def starting_symbols(self, words: Words, unknown: int, progress: Progress) -> Symbols:
        """Spell many words as they stand before the first merge."""
        return spell_out(words, self, unknown, progress)

    def merge_parts(self, parts: list[list[int]], step: int) -> tuple[list[int], list[int]]:
        """Merge each part on its own. Return the tokens, and the symbol at which each starts."""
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

    def longest_match(self, word: str, step: int, unknown: int) -> Encoding:
        if (whole := self.whole_word(word, step)) is not None:
            return Encoding([whole], [(0, len(word))])
        return super().longest_match(word, step, unknown)

    def unreachable(
        self,
        words: Mapping[int, str],
        partial: Sequence[int],
        step: int,
        unknown: int,
        progress: Progress,
    ) -> Iterable[int]:
        if not (self._looks_words_up(step) or self.byte_splitter):
            return unreachable_parts(self, step, progress, [*partial, *words])
        missed = (id for id, text in words.items() if self.segment(text, step, unknown).ids != [id])
        return [*missed, *unreachable_parts(self, step, progress, partial)]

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
        symbols = self.starting_symbols(words, unknown, progress)
        report = progress.reporter(ENCODING)
        ids, offsets = self.merge_table.merge_words(symbols.ids, symbols.offsets, step, report)
        if self._looks_words_up(step):
            return self._with_whole_words(words, ids, offsets)
        return ids, offsets

    @cached_property
    def _seams(self) -> Array:
        """Mark each pair of bytes that no merge can join, since no token holds both in a row."""
        is_seam = np.zeros((256, 256), np.uint8)
        # A byte without a token may be dropped, and then its two neighbours would meet.
        known = list(self.symbol_ids.inner)
        is_seam[np.ix_(known, known)] = 1
        tokens = self.tokens
        is_seam[
            [tokens[left][-1] for left, _, _ in self.merges],
            [tokens[right][0] for _, right, _ in self.merges],
        ] = 0
        return is_seam.ravel()

    def segment_in_pieces(
        self, words: Words, unknown: int, progress: Progress
    ) -> tuple[Array, Array]:
        """Segment words as the last step does, also if they are much longer than any token.

        Such words hardly repeat. But the pieces between their seams do, and are merged only once.
        """
        step, report = len(self.merges), progress.checkpoint
        if not self.alphabet.is_bytes:
            return self.segment_all(words, step, unknown, progress)
        bounds, firsts = compiled.cut_at_seams(words.data, words.offsets, self._seams, report)
        table = compiled.WordTable()
        pieces = table.add(words.data, bounds[:-1], bounds[1:], None, report)
        text, starts, _ = table.contents()
        spelled = self.speller.spell(text, starts.astype(np.int64), unknown, report)
        merged = self.merge_table.merge_words(*spelled, step, report)
        ids, offsets = compiled.join_pieces(pieces, firsts, *merged, report)
        if len(ids) > limits.SYMBOLS:
            raise too_many_symbols()
        return self._with_whole_words(words, ids, offsets) if self.whole_words else (ids, offsets)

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
        _ = self.merge_table, self.ties_matter


_TOKENS_AT_ONCE = 4096  # Python spells them, and other threads wait meanwhile


def _spelled(model: BpeModel, id: int) -> list[int]:
    """Return a token's base symbols, with -1 for any that the model lacks."""
    text, known = model.bare(id), model.symbol_ids
    codes = text if model.alphabet.is_bytes else list(map(ord, text.decode()))
    symbols = [known.inner.get(code, -1) for code in codes]
    if id in model.word_ends and known.marker is not None:
        symbols.append(known.marker)
    elif id in model.word_ends and codes:
        symbols[-1] = known.final.get(codes[-1], -1)
    return symbols


def unreachable_parts(
    model: BpeModel, step: int, progress: Progress, among: Iterable[int] | None = None
) -> dict[int, list[int]]:
    """Find the tokens that the merges do not make of their own text, with what they make instead.

    A token's text merges inside any word just as it does alone, so no word ever gets these tokens.
    The list is empty for a token whose text cannot even be spelled.
    """
    ids = list(model.tokens if among is None else among)
    if step < len(model.merges):
        ids = [id for id in ids if model.has(id, step)]
    ids = [id for id in ids if id not in model.fallback_bytes]
    found: dict[int, list[int]] = {}
    for low in range(0, len(ids), _TOKENS_AT_ONCE):
        progress.check()
        found |= _unreachable_among(model, step, ids[low : low + _TOKENS_AT_ONCE], progress)
    return found


def _unreachable_among(
    model: BpeModel, step: int, ids: Sequence[int], progress: Progress
) -> dict[int, list[int]]:
    words = [_spelled(model, id) for id in ids]
    words = [[] if -1 in word else word for word in words]
    offsets = offsets_of(np.fromiter(map(len, words), np.int64, len(words)))
    symbols = np.fromiter(chain.from_iterable(words), np.int32, offsets[-1])
    merged, bounds = model.merge_table.merge_words(symbols, offsets, step, progress.checkpoint)
    is_reached = (np.diff(bounds) == 1) & (np.append(merged, [-1])[bounds[:-1]] == ids)
    return {
        ids[at]: merged[bounds[at] : bounds[at + 1]].tolist()
        for at in np.flatnonzero(~is_reached).tolist()
    }
