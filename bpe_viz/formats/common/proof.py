"""Texts on which an export must give the ids of the tokenizer that it was made from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from bpe_viz.analysis import probes
from bpe_viz.core.text.splitting import longest_first
from bpe_viz.core.text.words import spread
from bpe_viz.core.tokenizer.snapshot import Snapshot

Encode = Callable[[str], Sequence[int]]

_TOKENS, _NEWEST_TOKENS, _LONGEST_TOKEN = 400, 100, 100


def _token_texts(snapshot: Snapshot) -> list[str]:
    """Pick tokens from all over the vocabulary, and from its end, where new tokens are."""
    ids = list(snapshot.ordinary())
    chosen = dict.fromkeys([*spread(ids, _TOKENS), *ids[-_NEWEST_TOKENS:]])
    return [probes.typed(snapshot.model.text_of(id)[:_LONGEST_TOKEN]) for id in chosen]


@dataclass(frozen=True, eq=False)
class Proof:
    snapshot: Snapshot
    corpus: Sequence[str] = ()  # some of the text that it was trained on
    excused: tuple[str, ...] = ()  # tokens that the target's library must treat differently

    def _texts(self) -> Iterator[str]:
        yield from probes.AWKWARD
        yield from probes.around_specials(probes.special_names(self.snapshot))
        yield from probes.joined(_token_texts(self.snapshot))
        yield from probes.joined(self.corpus)

    @cached_property
    def expected(self) -> dict[str, list[int]]:
        texts = self._texts()
        return {t: self.snapshot.encode_ids(t) for t in texts if not self._is_excused(t)}

    def _is_excused(self, text: str) -> bool:
        spellings = text, self.snapshot.vocabulary.normalizer.normalized(text)
        return bool(self.excused) and any(map(longest_first(self.excused).search, spellings))

    def _differs(self, text: str, ours: list[int], encode: Encode) -> bool:
        theirs = list(encode(text))
        return theirs != ours and not self.snapshot.are_tied(ours, theirs)

    def counterexample(self, encode: Encode) -> str | None:
        """Return a short text that gets other ids, or None if all agree."""
        for text, ids in self.expected.items():
            if self._differs(text, ids, encode):
                words = sorted(regex.findall(r"\s*\S+", text), key=len)[:200]
                ours = self.snapshot.encode_ids
                return next((w for w in words if self._differs(w, ours(w), encode)), text)
        return None
