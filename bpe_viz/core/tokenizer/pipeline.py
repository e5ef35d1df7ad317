"""The path from text to ids: special tokens → normalize → split into words → model."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from bpe_viz.core.support import limits
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.counting.word_counts import count_words
from bpe_viz.core.text.editing import words_around_edit
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.offsets import Offsets, Span
from bpe_viz.core.text.specials import Finder, Special, SpecialTokens
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.encoding import END, Encoding

_MEMO_WORDS = 100_000
_LONGEST_MEMO_WORD = 255
_UNMOVED = Offsets()
_SPANS: dict[Span, Span] = {}  # bounded by the longest word of the memo


class Piece(NamedTuple):
    """A word as the model gets it, or a special token as it was typed."""

    text: str
    span: Span  # in the typed text
    special: Special | None


class TextPart(NamedTuple):
    """A special token, or the normalized text between two."""

    text: str
    special: Special | None
    start: int
    offsets: Offsets  # they lead back to the typed text, counted from `start`

    def source(self, span: Span) -> Span:
        """Return where a span of this part stands in the typed text."""
        left, right = self.offsets.source(span)
        return self.start + left, self.start + right


@dataclass(frozen=True, eq=False)
class Pipeline:
    specials: SpecialTokens
    normalizer: Normalizers
    splitter: Splitter
    segment: Callable[[str], Encoding]  # the model, at one step
    # This replaces `segment` for a model whose choice in a word depends on the words before.
    segment_in_turn: Callable[[Iterable[str]], Iterator[Encoding]] | None = None
    _memo: dict[str, Encoding] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def _normalizers(self) -> tuple[Normalizers, Normalizers]:
        return self.normalizer.only(late=False), self.normalizer.only(late=True)

    @cached_property
    def _finders(self) -> dict[bool, tuple[Finder, Finder]]:
        finder, spelled = self.specials.finder, self._normalizers[0].added_token
        return {on: (finder(False, on), finder(True, on, spelled)) for on in (False, True)}

    def _loses_start(self, text: str) -> bool:
        """Whether the normalizer removes the text's start, so that nothing marks it as a start."""
        early, late = self._normalizers
        return bool(late.steps) and late != late.after_a_special and early.drops_start(text)

    def parts(self, text: str, special: bool = True, located: bool = True) -> Iterator[TextPart]:
        """Cut a text at special tokens and normalize the rest. `located` tracks the offsets."""

        def changed(normalizer: Normalizers, text: str) -> tuple[str, Offsets]:
            return normalizer.apply(text) if located else (normalizer.normalized(text), _UNMOVED)

        (early, late), (in_typed, in_normalized) = self._normalizers, self._finders[special]
        for start, end, token in in_typed.cut(text):
            if token:
                yield TextPart(text[start:end], token, start, Offsets())
                continue
            normalized, offsets = changed(early, text[start:end])
            for left, right, token in in_normalized.cut(normalized):
                part, later = normalized[left:right], _UNMOVED
                if late.steps and not token:
                    is_first = not (start or left or self._loses_start(text[:end]))
                    part, later = changed(late if is_first else late.after_a_special, part)
                if early.steps and located:
                    yield TextPart(
                        part, token, start, offsets.then(Offsets.shifted(left)).then(later)
                    )
                else:
                    yield TextPart(part, token, start + left, later)

    def pieces(self, text: str, special: bool = True) -> Iterator[Piece]:
        for part in self.parts(text, special):
            for span in [(0, len(part.text))] if part.special else self.splitter.spans(part.text):
                yield Piece(part.text[span[0] : span[1]], part.source(span), part.special)

    def segmented(self, words: Iterable[str]) -> Iterator[Encoding]:
        if self.segment_in_turn:
            return self.segment_in_turn(words)
        return map(self._segmented, words)

    def encode(self, text: str, special: bool = True) -> Encoding:
        ids: list[int] = []
        spans: list[Span] = []
        for part in self.parts(text, special):
            if part.special:
                ids.append(part.special.id)
                spans.append(part.source((0, len(part.text))))
                continue
            bounds, inner = list(self.splitter.spans(part.text)), list[Span]()
            words = self.segmented(part.text[left:right] for left, right in bounds)
            for (left, _), word in zip(bounds, words, strict=True):
                ids += word.ids
                inner += [(left + a, left + b) for a, b in word.spans]
            if part.offsets.passes:
                inner = [part.offsets.source(span) for span in inner]
            start = part.start
            spans += [(start + a, start + b) for a, b in inner] if start else inner
        return Encoding(ids, spans)

    def encode_ids(self, text: str, special: bool = True) -> list[int]:
        ids: list[int] = []
        for part in self.parts(text, special, located=False):
            if part.special:
                ids.append(part.special.id)
                continue
            for word in self.segmented(self.splitter.words(part.text)):
                ids += word.ids
        return ids

    @property
    def encodes_edits_alone(self) -> bool:
        """Whether no stage looks across the space after a word."""
        return (
            not (self.normalizer.steps or self.segment_in_turn)
            and self.splitter.ends_words_at_spaces
            and self.specials.stay_between_spaces
        )

    def encode_edit(self, old_text: str, old: Encoding, text: str, special: bool) -> Encoding:
        """Only the words around the edit are encoded again, where the stages allow that."""
        if not self.encodes_edits_alone:
            return self.encode(text, special)
        start, end = words_around_edit(old_text, text)
        middle, grown = self.encode(text[start:end], special), len(text) - len(old_text)
        first, last = (bisect_left(old.spans, at, key=itemgetter(0)) for at in (start, end - grown))
        return Encoding(
            old.ids[:first] + middle.ids + old.ids[last:],
            old.spans[:first]
            + [(a + start, b + start) for a, b in middle.spans]
            + [(a + grown, b + grown) for a, b in old.spans[last:]],
        )

    def separated(
        self, documents: Sequence[str], special: bool, marks_ends: bool = False
    ) -> tuple[bytes, list[int]] | None:
        """Return the normalized texts, with separators for special tokens, and those tokens' ids.

        With `marks_ends`, each text ends in one more separator, which has the id `END`.
        Return None if a text has half a surrogate pair, since it must then go word by word.
        """
        specials: list[int] = []

        def parts(text: str) -> Iterator[bytes]:
            for part in self.parts(text, special, located=False):
                if part.special:
                    specials.append(part.special.id)
                yield SEPARATOR if part.special else part.text.encode()
            if marks_ends:
                specials.append(END)
                yield SEPARATOR

        between = b"" if marks_ends else SEPARATOR
        try:
            return between.join(b"".join(parts(text)) for text in documents), specials
        except UnicodeEncodeError:
            return None

    def bulk_words(
        self, documents: Sequence[str], special: bool, progress: Progress
    ) -> tuple[Words, list[int]] | None:
        """Count the distinct words of what `separated` returns, and keep their order."""
        if (separated := self.separated(documents, special)) is None:
            return None
        data, specials = separated
        corpus, most = Corpus(len(data), lambda: (data,)), 4 * limits.SYMBOLS
        words = count_words(
            corpus, self.splitter, (), progress, in_order=len(data), most_bytes=most
        )
        return words, specials

    def _segmented(self, word: str) -> Encoding:
        if known := self._memo.get(word):
            return known
        found = self.segment(word)
        if len(word) <= _LONGEST_MEMO_WORD:
            if len(self._memo) > _MEMO_WORDS:
                self._memo.clear()
            # Equal spans are shared, or garbage collection would have to go through millions.
            shared = list(map(_SPANS.setdefault, found.spans, found.spans))
            self._memo[word] = Encoding(found.ids, shared)
        return found
