"""Tokenizers that our encoder cannot follow. The `tokenizers` library encodes for them."""

import json
from typing import Any

from bpe_viz.core.encoding import BaseTokenizer, Encoding, TokenKind
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.spelling import utf8
from bpe_viz.core.wording import shortened


class EncodeOnlyTokenizer(BaseTokenizer):
    """Encode-only: ids and their names, without template tokens, padding or truncation."""

    def __init__(self, document: dict[str, Any], reason: str) -> None:
        from tokenizers import Tokenizer

        self._reason = reason
        self.document = document
        try:
            loaded = Tokenizer.from_str(
                json.dumps(document | {"padding": None, "truncation": None})
            )
            self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
            self._size: int = self._tokenizer.get_vocab_size()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            raise BpeVizError(
                f"The tokenizers library cannot load it: {shortened(str(error), 200)}."
            ) from None

    @property
    def size(self) -> int:
        return self._size

    @property
    def limitation(self) -> str:
        return self._reason

    def encode(self, text: str, special: bool = True) -> Encoding:
        try:
            ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise BpeVizError(
                f"The tokenizers library cannot encode this: {shortened(str(error), 200)}."
            ) from None
        return Encoding(ids, [])

    @property
    def unknown(self) -> int:
        model = self.document["model"]
        id = (
            self._tokenizer.token_to_id(name)
            if (name := model.get("unk_token"))
            else model.get("unk_id")
        )
        return -1 if id is None else int(id)

    def token(self, id: int) -> bytes:
        return utf8(self._tokenizer.id_to_token(id) or "")

    def kind_of(self, id: int) -> TokenKind:
        return TokenKind.OPAQUE
