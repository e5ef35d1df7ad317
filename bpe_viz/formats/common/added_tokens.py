"""Tokens that are looked for in a text as a whole, and the ids that they get when added."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import to_gpt2
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.structs import optional, take


@dataclass(frozen=True)
class AddedToken:
    """A token that is found in a text as a whole, as the tokenizers library describes it."""

    content: str
    special: bool = True
    normalized: bool | None = None  # if not given, only a token that is not special is
    lstrip: bool = False
    rstrip: bool = False
    single_word: bool = False

    @staticmethod
    def of(entry: object) -> "AddedToken":
        """Read a token's entry in a JSON file, which may be just its text."""
        if isinstance(entry, str):
            return AddedToken(entry)
        flags = ("special", "lstrip", "rstrip", "single_word")
        return AddedToken(
            take(entry, "content", str),
            normalized=optional(entry, "normalized", bool),
            **{flag: take(entry, flag, bool, False) for flag in flags},
        )

    @property
    def is_normalized(self) -> bool:
        return not self.special if self.normalized is None else self.normalized

    def entry(self, id: int) -> dict[str, Any]:
        return {
            "id": id,
            "content": self.content,
            "single_word": self.single_word,
            "lstrip": self.lstrip,
            "rstrip": self.rstrip,
            "normalized": self.is_normalized,
            "special": self.special,
        }

    def as_special(self, id: int, unknown: bool) -> Special:
        return Special(
            self.content,
            id,
            unknown=unknown,
            lstrip=self.lstrip,
            rstrip=self.rstrip,
            late=self.is_normalized,
            ordinary=not self.special,
        )


def numbered(
    tokens: Iterable[AddedToken], ids: Mapping[str, int], next_id: int
) -> dict[int, AddedToken]:
    """Give each token its id in `ids`, or else the next. A later entry replaces an earlier one."""
    found: dict[int, AddedToken] = {}
    new_ids: dict[str, int] = {}
    for token in tokens:
        if token.content in ids:
            found[ids[token.content]] = token
        elif token.content:
            found[new_ids.setdefault(token.content, next_id + len(new_ids))] = token
    return dict(sorted(found.items()))


def ids_by_text(vocabulary: Vocabulary) -> dict[str, int]:
    """Return the id of each token, by its spelling in tokenizer.json."""
    spell = to_gpt2 if vocabulary.model.alphabet.is_bytes else bytes.decode
    ids = {spell(data): id for id, data in vocabulary.tokens.items()}
    return ids | {special.text: special.id for special in vocabulary.specials}


def with_added(
    vocabulary: Vocabulary, tokens: Iterable[AddedToken], given: Mapping[str, int] | None = None
) -> Vocabulary:
    """Make these tokens special ones. New ones get their `given` id, or come after the highest."""
    if not (tokens := list(tokens)):
        return vocabulary
    if whole := next((token for token in tokens if token.single_word), None):
        raise BpeVizError(
            f"The token {shortened(whole.content)!r} is marked single_word, which can be followed "
            "only in a folder whose tokenizer_config.json names a tokenizer_class."
        )
    ids, unknown = ids_by_text(vocabulary), Snapshot.final(vocabulary).unknown
    taken = set(ids.values())
    for text, id in (given or {}).items():
        if ids.get(text, id) != id or (text not in ids and id in taken):
            raise BpeVizError(
                f"The files beside it give {shortened(text)!r} the id {id}, and its vocabulary "
                "has another id for that token, or another token for that id."
            )
        ids[text] = id
    specials = {special.id: special for special in vocabulary.specials}
    for id, token in numbered(tokens, ids, max(ids.values(), default=-1) + 1).items():
        specials[id] = token.as_special(id, unknown=id == unknown)
    in_order = tuple(special for _, special in sorted(specials.items()))
    vocabulary = replace(vocabulary, specials=in_order, specials_follow=False)
    model = vocabulary.model
    if not model.merges_apply or specials.keys().isdisjoint(model.tokens):
        return vocabulary
    # BPE can never make a token that is neither a base symbol nor part of a merge.
    needed = {id for merge in model.merges for id in merge}.union(
        model.fallback, model.symbol_ids.inner.values(), model.word_ends
    )
    return without_tokens(vocabulary, specials.keys() - needed)


def without_tokens(vocabulary: Vocabulary, ids: set[int]) -> Vocabulary:
    """Take these ids out of the model, so that they are special tokens and nothing else."""
    if ids.isdisjoint(vocabulary.tokens):
        return vocabulary
    tokens = {id: data for id, data in vocabulary.tokens.items() if id not in ids}
    return replace(vocabulary, model=replace(vocabulary.model, tokens=tokens))
