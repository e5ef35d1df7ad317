"""The token, the pair or the word that the user clicked."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.navigation import Navigation, Tab
from bpe_viz.controller.subject import Subject
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.story.encoding.why import AskedWord, TypedWord
from bpe_viz.story.typed_text import TryItResult


class _Token(NamedTuple):
    snapshot: Snapshot  # the tokenizer in which the token has this id
    id: int


class Selection(QObject):
    changed = Signal()
    word_changed = Signal()

    def __init__(self, subject: Subject, navigation: Navigation, parent: QObject) -> None:
        super().__init__(parent)
        self.subject, self._navigation = subject, navigation
        self._token: _Token | None = None
        self.pair: Pair | None = None
        self.inspecting = False  # whether the side column shows the pair inspector
        self.word: AskedWord | None = None  # the word whose story is on show
        navigation.changed.connect(self.close_word)

    @property
    def _ids_shift(self) -> bool:
        """Merging keeps a token's id for good, but pruning renumbers the tokens at each step."""
        return self.subject.run is not None and self.subject.history is None

    @property
    def numbering(self) -> Snapshot:
        """The tokenizer whose ids `token` and `select_token` use."""
        if self._ids_shift:
            return self._navigation.snapshot_in(Tab.VOCABULARY)
        return self.subject.final

    @property
    def token(self) -> int | None:
        """The id of the selected token, or None if there is none or it has been pruned."""
        if self._token is None:
            return None
        snapshot, id = self._token
        if not self._ids_shift or id in snapshot.special_by_id:
            return id
        return self.numbering.model.ids.get((snapshot.token(id), False))

    @property
    def revealed_token(self) -> int | None:
        """The same as `token`, unless that would give away a round that is being predicted."""
        id, last = self.token, self._navigation.last_revealed_step
        return None if id is None or self.subject.final.round_of(id) > last else id

    @property
    def token_text(self) -> bytes | None:
        """The bytes of the selected token, by which it is found in other tokenizers."""
        return self._token.snapshot.token(self._token.id) if self._token else None

    @property
    def can_force(self) -> bool:
        """Whether the inspected pair could take the next round from its winner."""
        history, pair, step = self.subject.history, self.pair, self._navigation.snapshot.step
        if not (history and pair and step < history.steps):
            return False
        is_possible = history.counted_at(step).count(pair, step) > 0 and not history.obstacle(pair)
        return is_possible and pair != history.round(step + 1).pair

    def select_token(self, id: int | None) -> None:
        self._token = None if id is None else _Token(self.numbering, id)
        self.changed.emit()

    def select_like(self, tokenizer: BaseTokenizer, id: int) -> None:
        """Select the subject's token that has the same bytes as a token of any tokenizer."""
        other = as_snapshot(tokenizer)
        self._token = self._find(other, id) if other else None
        self.changed.emit()

    def _find(self, other: Snapshot, id: int) -> _Token | None:
        final = self.subject.final
        if other.vocabulary is final.vocabulary:
            return _Token(other, id) if self._ids_shift else _Token(final, other.lasting_id(id))
        largest = final.earlier(0) if self._ids_shift else final
        found = largest.model.ids.get((other.token(id), id in other.model.word_ends))
        return None if found is None else _Token(largest, found)

    def ask_why(self, word: AskedWord | None) -> None:
        if word != self.word:
            self.word = word
            self.word_changed.emit()

    def ask_why_token(self, result: TryItResult, index: int) -> None:
        """Ask about the word that a token of Try it is in. A template's token is in none."""
        own = range(len(result.template.before), len(result.spans) - len(result.template.after))
        if result.tokenizer.limitation:  # it has no spans, and the story's place will say so
            self.ask_why(TypedWord(0))
        elif index in own:
            self.ask_why(TypedWord(result.spans[index][0], result.ids[index]))
        else:
            self.close_word()

    def close_word(self) -> None:
        self.ask_why(None)

    def inspect(self, inspecting: bool, pair: Pair | None = None) -> None:
        """Open or close the pair inspector. Without a pair, it lists all pairs."""
        self.inspecting, self.pair, self._token = inspecting, pair, None
        self.close_word()
        self.changed.emit()

    def forget(self) -> None:
        """Drop the token and the pair, whose ids would mean other tokens under a new subject."""
        self._token = self.pair = None
        self.close_word()
