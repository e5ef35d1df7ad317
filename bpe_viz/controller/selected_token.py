"""The token that the user clicked, as the tokenizers on show know it."""

from dataclasses import dataclass

from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot


@dataclass(frozen=True)
class SelectedToken:
    snapshot: Snapshot  # whose id it is
    id: int

    @staticmethod
    def like(
        tokenizer: BaseTokenizer, id: int, final: Snapshot, prunes: bool
    ) -> "SelectedToken | None":
        """The token of the subject `final` that has the bytes of this one, if there is one."""
        other, among = as_snapshot(tokenizer), final.earlier(0) if prunes else final
        if other is None:
            return None
        if other.vocabulary is final.vocabulary and prunes:
            return SelectedToken(other, id)
        if other.vocabulary is final.vocabulary:
            return SelectedToken(final, other.lasting_id(id))
        found = among.model.ids.get((other.token(id), id in other.model.word_ends))
        return None if found is None else SelectedToken(among, found)

    @property
    def text(self) -> bytes:
        return self.snapshot.token(self.id)

    def id_in(self, pruned: Snapshot) -> int | None:
        """Pruning gives new ids at each step. None once the token is gone."""
        if self.id in self.snapshot.special_by_id:
            return self.id
        return pruned.model.ids.get((self.text, False))
