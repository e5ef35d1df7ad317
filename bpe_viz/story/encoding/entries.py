"""The stages of an encoding as plain data."""

from collections.abc import Iterable
from typing import Any

from bpe_viz.core.tokenizer.models.merging import merge_in_place
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import Symbol, columns_of


def entries_of(snapshot: Snapshot, text: str, special: bool) -> list[dict[str, Any]]:
    def spelled(symbols: Iterable[Symbol]) -> list[bytes]:
        return [symbol.text if symbol.id < 0 else snapshot.token(symbol.id) for symbol in symbols]

    return [
        {
            "text": "".join(stretch.text for stretch in column.typed),
            "normalized": "".join(stretch.text for stretch in column.normalized),
            "word": column.word,
            "symbols": spelled(column.symbols),
            "merges": _merges(snapshot, column.word),
            "tokens": spelled(column.tokens),
            "ids": [token.id for token in column.tokens],
        }
        for column in columns_of(snapshot, text, special)
    ]


def _merges(snapshot: Snapshot, word: str) -> list[tuple[int, bytes, bytes]]:
    """One for each place where a merge applies. A word that is looked up whole has none."""
    model, step = snapshot.model, snapshot.step
    if not (word and model.merges_apply) or model.whole_word(word, step) is not None:
        return []
    ranks = [
        rank
        for ids in filter(None, model.merging_parts(word, snapshot.unknown))
        for rank, _ in merge_in_place(ids, model.ranks, model.merges, step, [0, len(ids)])
    ]
    halves = (model.merges[rank] for rank in ranks)
    return [
        (rank + 1, model.tokens[left], model.tokens[right])
        for rank, (left, right, _) in zip(ranks, halves, strict=True)
    ]
