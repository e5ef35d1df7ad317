"""BPE as a model: spell a word in base symbols, then apply merges by rank."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of
from bpe_viz.core.bpe.symbols import Symbols, spell_out
from bpe_viz.core.encoding import Encoding
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.model import Alphabet, Model, check_size
from bpe_viz.core.monitor import ENCODING, Monitor
from bpe_viz.core.pairs import Pair
from bpe_viz.core.settings import UNKNOWN, Settings, normalizer_of, splitter_of
from bpe_viz.core.spelling import GPT2_BYTE_ORDER, to_gpt2, utf8
from bpe_viz.core.template import Template
from bpe_viz.core.text.marks import BYTE_NAMES
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.text.words import Words
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wordpiece.model import WordPieceModel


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

    def starting_symbols(self, words: Words, unknown: int, monitor: Monitor) -> Symbols:
        """Many words as they stand before the first merge."""
        return spell_out(words, self, unknown, monitor)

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
        self, words: Words, step: int, unknown: int, monitor: Monitor
    ) -> tuple[Array, Array]:
        if self.byte_splitter:
            return super().segment_all(words, step, unknown, monitor)
        symbols, report = self.starting_symbols(words, unknown, monitor), monitor.reporter(ENCODING)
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


def base_vocabulary(settings: Settings, characters: Iterable[int] = ()) -> Vocabulary:
    """Step 0 of a run: ids in the order base symbols, then specials."""
    marker = (settings.end_of_word or "").encode()
    ends: Iterable[int] = ()
    fallback = range(0)
    if settings.alphabet == "bytes":
        order = GPT2_BYTE_ORDER if settings.byte_order == "gpt2" else range(256)
        tokens = [bytes([value]) for value in order]
        specials = []
    else:
        tokens = [chr(code).encode() for code in sorted(characters)]
        if settings.attach_marker:
            tokens = [form for token in tokens for form in (token, token + marker)]
            ends = range(1, len(tokens), 2)
        elif marker:
            ends = [len(tokens)]
            tokens.append(marker)
        if settings.byte_fallback:
            fallback = range(len(tokens), len(tokens) + 256)
            tokens += map(str.encode, BYTE_NAMES)
        specials = [Special(UNKNOWN, len(tokens), unknown=True, matched=False)]
    for text in settings.specials:
        specials.append(Special(text, len(tokens) + len(specials)))
    check_size(len(tokens) + len(specials), sum(map(len, tokens)))
    alphabet = Alphabet(settings.alphabet, settings.end_of_word, settings.attach_marker)
    return Vocabulary(
        specials=tuple(specials),
        normalizer=normalizer_of(settings),
        splitter=splitter_of(settings),
        model=BpeModel(
            tokens=dict(enumerate(tokens)),
            alphabet=alphabet,
            word_ends=frozenset(ends),
            fallback=tuple(fallback),
        ),
        template=Template().with_roles_of(settings),
        specials_follow=True,
        settings=settings,
    )


def extended(
    start: Vocabulary,
    pairs: Iterable[Pair],
    counts: Sequence[int] | None = None,
    first: int | None = None,
) -> Vocabulary:
    """The vocabulary after these merges. Their ids run from `first`, and later ones move up."""
    pairs, first = list(pairs), len(start.tokens) if first is None else first
    tokens = {id + len(pairs) if id >= first else id: data for id, data in start.tokens.items()}
    merges, ends = list(start.merges), set(start.model.word_ends)
    text = sum(map(len, tokens.values()))
    prefix = len(start.model.prefix) if isinstance(start.model, WordPieceModel) else 0
    for id, (left, right) in enumerate(pairs, first):
        if left not in tokens or right not in tokens:
            raise BpeVizError(f"Merge {len(merges) + 1:,} uses a token that no earlier one made.")
        text += len(tokens[left]) + len(tokens[right])
        check_size(id + 1, text)
        tokens[id] = tokens[left] + tokens[right][prefix:]
        merges.append((left, right, id))
        if right in ends:
            ends.add(id)
    specials = tuple(
        replace(s, id=s.id + len(pairs)) if s.id >= first else s for s in start.specials
    )
    model = replace(
        start.model, tokens=tokens, merges=merges, word_ends=frozenset(ends), counts=counts
    )
    return with_specials_as_pieces(replace(start, model=model, specials=specials))


def with_specials_as_pieces(vocabulary: Vocabulary) -> Vocabulary:
    """Let WordPiece match the special tokens that can still be in a word when it gets that.

    Those are an unknown token that is not looked for first, and any that a normalizer can make.
    Every library keeps them in the vocabulary, so no export could give other ids for them.
    """
    model = vocabulary.model
    if not isinstance(model, WordPieceModel) or vocabulary.splitter.name == "bert":
        return vocabulary
    names = set(model.tokens.values())
    pieces = {
        special.id: special.text.encode()
        for special in vocabulary.specials
        if (vocabulary.normalizer.steps or not special.matched)
        and special.text.encode() not in names
    }
    return replace(vocabulary, model=replace(model, tokens={**pieces, **model.tokens}))
