"""The path from text to ids: special tokens → normalize → split into words → model."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from bpe_viz.core import limits
from bpe_viz.core.encoding import Encoding
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL, Corpus
from bpe_viz.core.text.editing import words_around_edit
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.specials import Special, SpecialTokens
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.text.word_counts import count_words
from bpe_viz.core.text.words import Words

_MEMO_WORDS = 100_000
_LONGEST_MEMO_WORD = 255
_SPANS: dict[Span, Span] = {}  # bounded by the longest word of the memo
BULK_FROM = 400_000  # characters


class Piece(NamedTuple):
    """A word as the model gets it, or a special token as it was typed."""

    text: str
    span: Span  # in the typed text
    special: Special | None


@dataclass(frozen=True, eq=False)
class Pipeline:
    specials: SpecialTokens
    normalizer: Normalizers
    splitter: Splitter
    segment: Callable[[str], Encoding]  # the model, at one step
    _memo: dict[str, Encoding] = field(default_factory=dict, init=False, repr=False)

    def pieces(self, text: str, special: bool = True) -> Iterator[Piece]:
        for start, end, token in self.specials.cut(text, special):
            if token:
                yield Piece(text[start:end], (start, end), token)
                continue
            normalized, offsets = self.normalizer.apply(text[start:end])
            for span in self.splitter.spans(normalized):
                left, right = offsets.source(span)
                yield Piece(normalized[span[0] : span[1]], (start + left, start + right), None)

    def encode(self, text: str, special: bool = True) -> Encoding:
        ids: list[int] = []
        spans: list[Span] = []
        for start, end, token in self.specials.cut(text, special):
            if token:
                ids.append(token.id)
                spans.append((start, end))
                continue
            normalized, offsets = self.normalizer.apply(text[start:end])
            inner: list[Span] = []
            for left, right in self.splitter.spans(normalized):
                word = self._segmented(normalized[left:right])
                ids += word.ids
                inner += [(left + a, left + b) for a, b in word.spans]
            if offsets.passes:
                inner = [offsets.source(span) for span in inner]
            spans += [(start + a, start + b) for a, b in inner] if start else inner
        return Encoding(ids, spans)

    def encode_ids(self, text: str, special: bool = True) -> list[int]:
        ids: list[int] = []
        for start, end, token in self.specials.cut(text, special):
            if token:
                ids.append(token.id)
                continue
            for word in self.splitter.words(self.normalizer.normalized(text[start:end])):
                ids += self._segmented(word).ids
        return ids

    def encode_edit(self, old_text: str, old: Encoding, text: str, special: bool) -> Encoding:
        """Only the words around the edit are encoded again, where the stages allow that."""
        if (
            self.normalizer.steps
            or not self.splitter.ends_words_at_spaces
            or not self.specials.stay_between_spaces
        ):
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

    def bulk_words(
        self, documents: Sequence[str], special: bool, monitor: Monitor
    ) -> tuple[Words, list[int]] | None:
        """The distinct words of long texts with their order, and their special tokens' ids.

        None where it is quicker, or only possible, to go word by word.
        """
        if sum(map(len, documents)) < BULK_FROM:
            return None
        specials: list[int] = []

        def parts(text: str) -> Iterator[bytes]:
            for start, end, token in self.specials.cut(text, special):
                if token:
                    specials.append(token.id)
                yield WALL if token else self.normalizer.normalized(text[start:end]).encode()

        try:
            data = WALL.join(b"".join(parts(text)) for text in documents)
        except UnicodeEncodeError:
            return None
        corpus, most = Corpus(len(data), lambda: (data,)), 4 * limits.SYMBOLS
        words = count_words(corpus, self.splitter, (), monitor, in_order=len(data), most_bytes=most)
        return words, specials

    def _segmented(self, word: str) -> Encoding:
        if known := self._memo.get(word):
            return known
        encoded = self.segment(word)
        if len(word) <= _LONGEST_MEMO_WORD:
            if len(self._memo) > _MEMO_WORDS:
                self._memo.clear()
            # Equal spans are shared, or garbage collection would have to go through millions.
            shared = list(map(_SPANS.setdefault, encoded.spans, encoded.spans))
            self._memo[word] = Encoding(encoded.ids, shared)
        return encoded
