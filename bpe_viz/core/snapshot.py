"""A vocabulary as it stands at one step. Making one copies nothing, so scrubbing is free."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.vocabulary import Merge, Special, Vocabulary


def check_step(step: int, last: int) -> None:
    if not 0 <= step <= last:
        raise BpeVizError(f"There is no step {step}: the steps run from 0 to {last}.")


@dataclass(frozen=True, eq=False)
class Snapshot:
    vocabulary: Vocabulary
    step: int
    # Encoded words, by text. Belongs to `encoding`.
    memo: dict[str, Any] = field(default_factory=dict, repr=False)

    @staticmethod
    def final(vocabulary: Vocabulary) -> "Snapshot":
        return Snapshot(vocabulary, len(vocabulary.merges))

    def earlier(self, step: int) -> "Snapshot":
        check_step(step, self.step)
        return self if step == self.step else Snapshot(self.vocabulary, step)

    def alone(self) -> "Snapshot":
        """The same tokenizer, in a vocabulary that ends at this step."""
        whole = self.vocabulary
        if self.is_final:
            return self
        tokens = self.ordinary()
        return Snapshot.final(
            replace(
                whole,
                tokens=tokens,
                merges=self.merges,
                specials=self.specials,
                word_ends=whole.word_ends.intersection(tokens),
                counts=whole.counts and whole.counts[: self.step],
            )
        )

    @property
    def merges(self) -> Sequence[Merge]:
        return self.vocabulary.merges[: self.step]

    @property
    def is_final(self) -> bool:
        return self.step == len(self.vocabulary.merges)

    @cached_property
    def special_by_id(self) -> dict[int, Special]:
        vocabulary = self.vocabulary
        shift = len(vocabulary.merges) - self.step if vocabulary.specials_follow else 0
        return {s.id - shift: replace(s, id=s.id - shift) for s in vocabulary.specials}

    @property
    def specials(self) -> tuple[Special, ...]:
        return tuple(self.special_by_id.values())

    @cached_property
    def unknown(self) -> int:
        """The id for unseen symbols; -1 if they are dropped."""
        return next((special.id for special in self.specials if special.unknown), -1)

    @property
    def merged_count(self) -> int:
        """Fewer than `step` only where an imported list makes one token in two ways."""
        if len(self.vocabulary.rounds) == len(self.vocabulary.merges):
            return self.step
        return len(set(map(itemgetter(2), self.merges)))

    @property
    def size(self) -> int:
        return len(self.vocabulary.unmerged) + self.merged_count + len(self.vocabulary.specials)

    def has(self, id: int) -> bool:
        """Whether this is an ordinary token that exists by now."""
        return id in self.vocabulary.tokens and self.vocabulary.rounds.get(id, 0) <= self.step

    def ordinary(self) -> dict[int, bytes]:
        """All but the special tokens, by rising id."""
        tokens = self.vocabulary.tokens
        return {id: tokens[id] for id in sorted(tokens) if self.has(id)}

    def token(self, id: int) -> bytes:
        if id in self.special_by_id:
            return self.special_by_id[id].text.encode()
        if not self.has(id):
            raise BpeVizError(f"No token has the id {id} in this vocabulary of {self.size:,}.")
        return self.vocabulary.tokens[id]

    def round_of(self, id: int) -> int:
        """The round that made a token; 0 for base symbols and special tokens."""
        return 0 if id in self.special_by_id else self.vocabulary.rounds.get(id, 0)

    def lasting_id(self, id: int) -> int:
        """The id that a token has at the final step."""
        if id in self.special_by_id and self.vocabulary.specials_follow:
            return id + len(self.vocabulary.merges) - self.step
        return id
