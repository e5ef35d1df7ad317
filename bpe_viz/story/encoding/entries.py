"""The stages of an encoding as plain data."""

from collections.abc import Iterable
from typing import Any

from bpe_viz.core.tokenizer.models.bpe import BpeModel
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
    """List (round, left, right) for each place where BPE applies a merge to a word."""
    model = snapshot.model
    if not (word and isinstance(model, BpeModel)):
        return []
    return [
        (rank + 1, model.tokens[model.merges[rank][0]], model.tokens[model.merges[rank][1]])
        for rank in model.applied_ranks(word, snapshot.step, snapshot.unknown)
    ]
