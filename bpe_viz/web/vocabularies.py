"""The vocabularies of a page, as vocabulary.js reads them. Each is stored once."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from bpe_viz.core.tokenizer.encoding import TokenKind
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.story.shades import shade_of
from bpe_viz.web.encoders import encoder_data

Data: TypeAlias = dict[str, Any]


def token_text(data: bytes) -> str:
    """Decode a token, turning a byte that is no whole character into U+DC00 plus its value."""
    return data.decode("utf-8", "surrogateescape")


class Vocabularies:
    def __init__(self) -> None:
        self._steps: dict[Vocabulary, set[int]] = {}

    def number(self, snapshot: Snapshot, steps: Iterable[int] = ()) -> int:
        """Add a vocabulary and return its number. If it prunes, only these steps are stored."""
        self._steps.setdefault(snapshot.vocabulary, set()).update((snapshot.step, *steps))
        return list(self._steps).index(snapshot.vocabulary)

    def data(self) -> list[Data]:
        return [_vocabulary(vocabulary, steps) for vocabulary, steps in self._steps.items()]


def _vocabulary(vocabulary: Vocabulary, steps: set[int]) -> Data:
    final = Snapshot.final(vocabulary)
    stored = {final.step, *(steps if vocabulary.earlier_models else ())}
    return {
        "title": vocabulary.model.title,
        "steps": final.step,
        "prunes": bool(vocabulary.earlier_models),
        "specials": [{"text": special.text, "id": special.id} for special in final.specials],
        "specialsFollow": vocabulary.specials_follow,
        "models": {step: _model(final.earlier(step)) for step in sorted(stored)},
        "encoder": encoder_data(final, sorted(stored)),
    }


def _model(snapshot: Snapshot) -> Data:
    tokens = snapshot.model.tokens
    ids = range(max(tokens, default=-1) + 1)
    return {
        "tokens": [token_text(tokens[id]) if id in tokens else None for id in ids],
        "shades": "".join(_shade(snapshot, id) for id in ids),
        "merges": [id for merge in snapshot.model.merges for id in merge],
    }


def _shade(snapshot: Snapshot, id: int) -> str:
    if id not in snapshot.model.tokens or snapshot.kind_of(id) is not TokenKind.LEARNED:
        return "b"
    return str(shade_of(snapshot, id))
