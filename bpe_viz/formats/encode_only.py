"""Tokenizers that our encoder cannot follow. The `tokenizers` library encodes for them."""

import json
from typing import Any

from bpe_viz.core import bulk
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.wording import shortened


class EncodeOnlyTokenizer:
    """Encode-only: ids and their names, without template tokens, padding or truncation."""

    def __init__(self, document: dict[str, Any], reason: str) -> None:
        from tokenizers import Tokenizer

        self.reason = reason
        self.document = document
        try:
            loaded = Tokenizer.from_str(
                json.dumps(document | {"padding": None, "truncation": None})
            )
            self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
            self.size: int = self._tokenizer.get_vocab_size()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            raise BpeVizError(
                f"The tokenizers library cannot load it: {shortened(str(error), 200)}."
            ) from None

    def encode(self, text: str) -> list[int]:
        try:
            ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise BpeVizError(
                f"The tokenizers library cannot encode this: {shortened(str(error), 200)}."
            ) from None
        return ids

    @property
    def unknown(self) -> int:
        """The id for what it has no token for; -1 if there is none."""
        model = self.document["model"]
        id = (
            self._tokenizer.token_to_id(name)
            if (name := model.get("unk_token"))
            else model.get("unk_id")
        )
        return -1 if id is None else int(id)

    def name(self, id: int) -> str:
        return self._tokenizer.id_to_token(id) or ""


def ids_of(tokenizer: Snapshot | EncodeOnlyTokenizer, text: str, monitor: Monitor) -> list[int]:
    if isinstance(tokenizer, EncodeOnlyTokenizer):
        return tokenizer.encode(text)
    return bulk.encode_ids(tokenizer, text, monitor=monitor)
