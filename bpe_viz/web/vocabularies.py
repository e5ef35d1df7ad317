"""The vocabularies of a page, as vocabulary.js reads them. Each is stored once."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from bpe_viz.core.tokenizer.encoding import BaseTokenizer, TokenKind
from bpe_viz.core.tokenizer.models.model import rows_for
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.story.shades import shade_of
from bpe_viz.web.encoders import encoder_data

Data: TypeAlias = dict[str, Any]

_MOST_BYTES = 128  # a token is cut to this, which is more than a chip shows


def token_text(data: bytes) -> str:
    """Decode a token, turning a byte that is no whole character into U+DC00 plus its value."""
    return data.decode("utf-8", "surrogateescape")


def token_data(tokenizer: BaseTokenizer, id: int) -> Data:
    """Describe a token for `chip`, the script's function that draws one."""
    data: Data = {"id": id, "text": token_text(tokenizer.token(id)[:_MOST_BYTES])}
    if tokenizer.kind_of(id) is TokenKind.SPECIAL:
        data["shade"] = "special"
    elif (shade := shade_of(tokenizer, id)) is not None:
        data |= {"shade": shade, "round": tokenizer.round_of(id)}
    return data


class Pool:
    """Stores each value once, for the page to refer to by its place."""

    def __init__(self) -> None:
        self.items: list[Any] = []
        self._places: dict[str, int] = {}

    def place(self, item: object) -> int:
        place = self._places.setdefault(repr(item), len(self.items))
        if place == len(self.items):
            self.items.append(item)
        return place


class Vocabularies:
    """Tokens can spell private text, so none is stored of a step after the last one asked for."""

    def __init__(self) -> None:
        self._steps: dict[Vocabulary, set[int]] = {}

    def number(self, snapshot: Snapshot, steps: Iterable[int]) -> int:
        """Add a vocabulary as it is at these steps, and return its number."""
        self._steps.setdefault(snapshot.vocabulary, set()).update(steps)
        return list(self._steps).index(snapshot.vocabulary)

    def furthest(self, final: Snapshot) -> Snapshot:
        """Return the tokenizer at the last step that is stored of it."""
        return final.earlier(max(self._steps[final.vocabulary]))

    def data(self) -> list[Data]:
        return [_vocabulary(vocabulary, steps) for vocabulary, steps in self._steps.items()]


def _vocabulary(vocabulary: Vocabulary, steps: set[int]) -> Data:
    final = Snapshot.final(vocabulary)
    stored = sorted(steps) if vocabulary.earlier_models else [max(steps)]
    return {
        "title": vocabulary.model.title,
        "steps": final.step,
        "last": max(steps),
        "prunes": bool(vocabulary.earlier_models),
        "specials": [{"text": special.text, "id": special.id} for special in final.specials],
        "specialsFollow": vocabulary.specials_follow,
        "models": {step: _model(final.earlier(step)) for step in stored},
        "encoder": encoder_data(final, stored),
    }


def _model(snapshot: Snapshot) -> Data:
    tokens = snapshot.model.tokens_at(snapshot.step)
    ids = range(rows_for(tokens, "A web page"))
    return {
        "tokens": [token_text(tokens[id]) if id in tokens else None for id in ids],
        "shades": "".join(_shade(snapshot, id) for id in ids),
        "merges": [id for merge in snapshot.merges for id in merge],
    }


def _shade(snapshot: Snapshot, id: int) -> str:
    if not snapshot.has(id) or snapshot.kind_of(id) is not TokenKind.LEARNED:
        return "b"
    return str(shade_of(snapshot, id))
