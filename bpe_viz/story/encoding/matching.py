"""WordPiece at work: each round tries ever shorter matches, and takes one or gives the word up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, cast

from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.models.wordpiece import Attempt, WordPieceModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import Mark, Symbol, WordColumn, as_symbols
from bpe_viz.story.encoding.timeline import EncodingTimeline, Group, Option, settled
from bpe_viz.story.encoding.word_story import Sentence, StoryLine, WordStory
from bpe_viz.story.moment import Beat, Moment

_RULE = "From the left, ever shorter pieces are tried, and the first that is a token is taken."


class Search(NamedTuple):
    """The look-ups that it takes to find one token. A word that is too long gets none."""

    column: int
    found: tuple[Symbol, ...]  # the tokens found earlier in the word
    attempts: list[Attempt]

    @property
    def match(self) -> int | None:
        return self.attempts[-1].id if self.attempts else None

    def so_far(self, moment: Moment) -> list[Attempt]:
        count = int(moment.through(Beat.COUNT) * len(self.attempts)) + 1
        return self.attempts[:count]


class MatchingTimeline(EncodingTimeline):
    title, hint = "Longest match", _RULE
    options_title, figure_title = "Pieces tried", ""
    no_options = "There is nothing to try."
    has_contrast = False

    def __init__(
        self, snapshot: Snapshot, columns: Sequence[WordColumn], model: WordPieceModel
    ) -> None:
        super().__init__(snapshot, columns)
        self._model = model
        self._searches: list[Search] = []
        self._of_column: list[range] = []
        for at, column in enumerate(columns):
            first, search = len(self._searches), Search(at, (), [])
            for attempt in model.attempts(column.word, snapshot.step):
                search.attempts.append(attempt)
                if attempt.id is not None:
                    self._searches.append(search)
                    search = Search(at, (*search.found, Symbol(attempt.id)), [])
            if search.attempts or (column.word and not search.found):
                self._searches.append(search)
            self._of_column.append(range(first, len(self._searches)))

    @property
    def steps(self) -> int:
        return len(self._searches)

    def _tried(self, search: Search, attempt: Attempt, mark: Mark) -> Symbol:
        word = self.columns[search.column].word
        return Symbol(text=self._model.spelled(word, attempt.start, attempt.end), mark=mark)

    def _outcome(self, search: Search) -> tuple[Symbol, ...]:
        if search.match is not None:
            return *search.found, Symbol(search.match)
        unknown = self.snapshot.unknown
        return as_symbols([unknown] if unknown >= 0 else [], unknown)

    def row(self, column: int, moment: Moment) -> Sequence[Group]:
        word, searches = self.columns[column].word, self._of_column[column]
        if not word:
            return settled(self.columns[column].tokens)
        if moment.round > searches.stop:
            return settled(self._outcome(self._searches[searches[-1]]))
        if moment.round <= searches.start:
            return settled([Symbol(text=utf8(word))])
        search = self._searches[moment.round - 1]
        if not search.attempts:
            return [Group((Symbol(text=utf8(word)),), self._outcome(search))]
        attempt = search.so_far(moment)[-1]
        rest = [Symbol(text=left)] if (left := self._model.letters(word, attempt.end)) else []
        if moment.beat is Beat.COUNT:
            return settled([*search.found, self._tried(search, attempt, Mark.TRIED), *rest])
        if search.match is None:
            failed = self._tried(search, attempt, Mark.UNKNOWN)
            return [Group((*search.found, failed, *rest), self._outcome(search))]
        match = (Symbol(search.match),)
        return [*settled(search.found), Group(match, match), *settled(rest)]

    def widest_rows(self, column: int) -> Iterable[Sequence[Symbol]]:
        word = self.columns[column].word
        for search in (self._searches[at] for at in self._of_column[column]):
            for attempt in search.attempts[-1:]:
                rest = Symbol(text=self._model.letters(word, attempt.end))
                yield *search.found, self._tried(search, attempt, Mark.TRIED), rest

    def options(self, moment: Moment) -> Sequence[Option]:
        if not self.steps:
            return []
        search = self._searches[moment.round - 1]
        return [
            Option((self._tried(search, attempt, Mark.NONE),), "not a token")
            if attempt.id is None
            else Option((Symbol(attempt.id),), f"id {attempt.id}", moment.beat is Beat.PICK)
            for attempt in search.so_far(moment)
        ]

    def sentence(self, moment: Moment) -> str:
        if not self.steps:
            return "There is no word to look up."
        search, model = self._searches[moment.round - 1], self._model
        letter = "byte" if model.alphabet.is_bytes else "character"
        trying = f"Look the word up. If it is not a token, drop its last {letter} and try again."
        if search.found:
            marked = f", with {model.prefix} before it" if model.prefix else ""
            trying = f"Do the same with the rest of the word{marked}."
        if search.match is not None:
            picked = f"This is the longest token that fits. Try {len(search.attempts):,} found it."
            is_whole = search.attempts[-1].end == model.length_of(self.columns[search.column].word)
            taken = "The word is done." if is_whole else "It is taken for good, whatever follows."
            return (trying, picked, taken)[moment.beat]
        picked = "Not even one character fits here."
        if not search.attempts:
            trying = picked = f"A word of over {model.longest_word:,} characters is not looked up."
        fate = "becomes the unknown token" if self.snapshot.unknown >= 0 else "is dropped"
        return (trying, picked, f"WordPiece gives up: the whole word {fate}.")[moment.beat]

    def focus(self, moment: Moment) -> tuple[int, float] | None:
        if not self.steps:
            return None
        search = self._searches[moment.round - 1]
        start = search.attempts[0].start if search.attempts else 0
        return search.column, start / self._model.length_of(self.columns[search.column].word)


@dataclass(frozen=True, eq=False)
class MatchingStory(WordStory):
    rule = _RULE

    @property
    def _model(self) -> WordPieceModel:
        return cast(WordPieceModel, self.snapshot.model)

    @cached_property
    def _attempts(self) -> list[Attempt]:
        return list(self._model.attempts(self.word, self.snapshot.step))

    def _tried(self, attempt: Attempt) -> bytes:
        return self._model.spelled(self.word, attempt.start, attempt.end)

    def lines(self) -> Iterator[StoryLine]:
        for _, group in groupby(self._attempts, lambda attempt: attempt.start):
            attempts = list(group)
            tried = [
                Symbol(text=self._tried(a)) if a.id is None else Symbol(a.id) for a in attempts
            ]
            label = "1 try" if len(tried) == 1 else f"{len(tried):,} tries"
            yield StoryLine(label, tried, made=tried[-1].id, is_word=False)

    def ending(self) -> Sentence:
        fate = f"so the whole word {self.fate_of_unseen}."
        if not self._attempts:
            return [f"A word of over {self._model.longest_word:,} characters is not tried, {fate}"]
        if (last := self._attempts[-1]).id is None:
            return ["Not even ", (Symbol(text=self._tried(last)),), f" is a token, {fate}"]
        if len(self._attempts) == 1:
            return ["The whole word is a token, so the first try fits."]
        prefix = self._model.prefix
        marked = f" {prefix} marks a token that continues a word." if last.start and prefix else ""
        return [f"The last token reaches the end of the word, so it is done.{marked}"]

    def fields(self) -> dict[str, Any]:
        return {"attempts": [(self._tried(attempt), attempt.id) for attempt in self._attempts]}
