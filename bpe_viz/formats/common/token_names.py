"""Naming tokens for the formats that know them by name, and finding them by that name."""

from collections.abc import Iterable, Mapping

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.core.tokenizer.pairs import Merge
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.formats.common.errors import CannotExport


def ids_by_name(names: Mapping[int, str]) -> dict[str, int]:
    ids: dict[str, int] = {}
    for id, name in sorted(names.items()):
        if ids.setdefault(name, id) != id:
            raise CannotExport(
                f"Tokens {ids[name]} and {id} would both be spelled {shortened(name)!r}."
            )
    return ids


def named_merges(snapshot: Snapshot, names: Mapping[int, str]) -> list[tuple[str, str]]:
    for rank, (left, right, _) in enumerate(snapshot.merges):
        if left not in names or right not in names:
            raise too_early(rank)
    return [(names[left], names[right]) for left, right, _ in snapshot.merges]


def checked_ids(vocab: object) -> dict[str, int]:
    if not isinstance(vocab, dict) or not set(map(type, vocab.values())) <= {int}:
        raise BpeVizError("The vocabulary must map each token to a whole number.")
    check_size(len(vocab), 0)
    if len(set(vocab.values())) < len(vocab):
        raise BpeVizError("Two tokens share one id.")
    return vocab


def merges_by_id(pairs: Iterable[tuple[str, str]], ids: Mapping[str, int]) -> list[Merge]:
    """A repeated pair takes its last place, as it does in tokenizers."""
    merges = []
    for number, (left, right) in enumerate(pairs, 1):
        try:
            merges.append((ids[left], ids[right], ids[left + right]))
        except KeyError as error:
            raise BpeVizError(
                f"Merge {number:,} needs the token {shortened(error.args[0])!r}, "
                "which is not in the vocabulary."
            ) from None
    return list(dict.fromkeys(reversed(merges)))[::-1]


def too_early(rank: int) -> CannotExport:
    return CannotExport(
        f"At this step, merge {rank + 1:,} uses a token that only a later merge makes."
    )
