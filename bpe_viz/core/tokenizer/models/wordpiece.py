"""Models that take the longest token that fits: WordPiece, and RWKV's on bytes.

WordPiece spells the tokens inside a word with a prefix, `##`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import ENCODING, Progress
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.encoding import Encoding
from bpe_viz.core.tokenizer.models.model import Alphabet, Model

NO_LIMIT = 1 << 30  # for `longest_word`


class Attempt(NamedTuple):
    """One look-up of the word's letters `start:end`."""

    start: int
    end: int
    id: int | None


@dataclass(frozen=True, eq=False, kw_only=True)
class WordPieceModel(Model):
    alphabet: Alphabet = field(default_factory=lambda: Alphabet("chars"))
    prefix: str = "##"
    longest_word: int = 100  # in characters; a longer one is unknown
    # llama.cpp puts this mark before each word. So one that is typed is taken for a word's start.
    word_mark: str = ""

    kind, title = "wordpiece", "WordPiece"

    @property
    def options(self) -> dict[str, Any]:
        marked = {"word_mark": self.word_mark} if self.word_mark else {}
        return {"prefix": self.prefix, "longest_word": self.longest_word, **marked}

    def with_special_pieces(self, pieces: Mapping[int, bytes]) -> Model:
        names = set(self.tokens.values())
        new = {id: data for id, data in pieces.items() if data not in names}
        return replace(self, tokens={**new, **self.tokens})

    def unreachable(
        self,
        words: Mapping[int, str],
        partial: Sequence[int],
        step: int,
        unknown: int,
        progress: Progress,
    ) -> Iterable[int]:
        # The longest match of a token's text is that token, unless no match is tried at all.
        return [id for id, text in words.items() if len(text) > self.longest_word]

    @cached_property
    def by_name(self) -> dict[bytes, int]:
        return {data: id for id, data in sorted(self.tokens.items())}

    @cached_property
    def _longest_token(self) -> int:
        """Its length in letters."""
        return max((len(data.decode()) for data in self.by_name), default=1)

    @cached_property
    def _trie_at(self) -> Callable[[int], compiled.Trie]:
        """A function from a step to the trie of its tokens, which remembers the last two."""
        return lru_cache(maxsize=2)(lambda step: self.trie_of(self.tokens_at(step))[0])

    def length_of(self, word: str) -> int:
        """Count a word's letters, which here are its characters."""
        return len(word)

    def letters(self, word: str, start: int, end: int | None = None) -> bytes:
        return utf8(word[start:end])

    def spelled(self, word: str, start: int, end: int) -> bytes:
        """Return the name under which these letters of a word are looked up."""
        if self.word_mark and 0 < start < end - 1 and word[start] == self.word_mark:
            return self.letters(word, start + 1, end)
        return (self.prefix.encode() if start else b"") + self.letters(word, start, end)

    def attempts(self, word: str, step: int) -> Iterator[Attempt]:
        """Try ever shorter matches until one fits. If the last fails, the whole word is unknown."""
        start, end = 0, (length := self.length_of(word))
        while start < end and len(word) <= self.longest_word:
            end = min(end, start + self._longest_token + len(self.word_mark))
            id = self.by_name.get(self.spelled(word, start, end))
            if id is not None and self.has(id, step):
                yield Attempt(start, end, id)
                start, end = end, length
            else:
                yield Attempt(start, end, None)
                end -= 1

    def segment(self, word: str, step: int, unknown: int) -> Encoding:
        found = [(id, (a, b)) for a, b, id in self.attempts(word, step) if id is not None]
        if not found or found[-1][1][1] < len(word):
            found = [(unknown, (0, len(word)))] if unknown >= 0 else []
        return Encoding([id for id, _ in found], [span for _, span in found])

    def bearing_on_unseen(self, word: str, step: int) -> Iterable[int]:
        # Without the matches that led into a dead end, shorter ones might get through.
        return [id for _, _, id in self.attempts(word, step) if id is not None]

    def longest_match(self, word: str, step: int, unknown: int) -> Encoding:
        return self.segment(word, step, unknown)

    def segment_all(
        self, words: Words, step: int, unknown: int, progress: Progress
    ) -> tuple[Array, Array]:
        if self.word_mark and self.word_mark.encode() in words.data:
            return super().segment_all(words, step, unknown, progress)
        prefix, longest = self.prefix.encode(), min(self.longest_word, len(words.data))
        trie, report = self._trie_at(step), progress.reporter(ENCODING)
        return trie.longest_matches(words.data, words.offsets, prefix, longest, unknown, report)

    def _symbols_inside_words(self) -> dict[int, int]:
        inside = (id for id in self.unmerged if self.continues_word(id) and not self.is_learned(id))
        return {ord(self.text_of(id).decode()): id for id in inside}

    def base_symbols(self, word: str, unknown: int) -> tuple[list[int], list[int]]:
        owners = list(range(len(word)))
        ids = [self.by_name.get(self.spelled(word, at, at + 1), -1) for at in owners]
        return self.with_unseen_replaced(word, ids, owners, unknown)

    def continues_word(self, id: int) -> bool:
        data, prefix = self.tokens.get(id, b""), self.prefix.encode()
        return data.startswith(prefix) and data != prefix

    def text_of(self, id: int) -> bytes:
        return self.without_prefix(id)

    def space_before(self, id: int) -> bool:
        return not self.continues_word(id)

    def is_learned(self, id: int) -> bool:
        return len(self.text_of(id).decode()) > 1

    def features(self, step: int) -> frozenset[Feature]:
        return super().features(step) | {Feature.WORDPIECE}

    def prepare(self) -> None:
        super().prepare()
        _ = self._longest_token


@dataclass(frozen=True, eq=False, kw_only=True)
class ByteMatchModel(WordPieceModel):
    """RWKV's model. Its letters are bytes, and each has a token, so it never gives a word up."""

    alphabet: Alphabet = field(default_factory=Alphabet)
    prefix: str = ""
    longest_word: int = NO_LIMIT

    title = "RWKV"

    @cached_property
    def _longest_token(self) -> int:
        return max(map(len, self.by_name), default=1)

    def length_of(self, word: str) -> int:
        return len(utf8(word))

    def letters(self, word: str, start: int, end: int | None = None) -> bytes:
        return utf8(word)[start:end]

    def segment(self, word: str, step: int, unknown: int) -> Encoding:
        ids = self.segment_all(Words.of([utf8(word)]), step, unknown, Progress())[0].tolist()
        starts = list(accumulate((len(self.tokens[id]) for id in ids[:-1]), initial=0))
        return Encoding(ids, self.spans_of(starts, self.base_symbols(word, unknown)[1], len(word)))

    def base_symbols(self, word: str, unknown: int) -> tuple[list[int], list[int]]:
        return Model.base_symbols(self, word, unknown)

    def _symbols_inside_words(self) -> dict[int, int]:
        return self.symbol_ids.inner

    def continues_word(self, id: int) -> bool:
        return False

    def space_before(self, id: int) -> bool:
        return False

    def is_learned(self, id: int) -> bool:
        return len(self.tokens[id]) > 1

    def features(self, step: int) -> frozenset[Feature]:
        return super().features(step) | {Feature.LONGEST_MATCH_ON_BYTES}
