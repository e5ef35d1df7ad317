"""Tokenizers that our encoder cannot follow. The `tokenizers` library encodes for them."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.encoding import Encoding, ExternalTokenizer, TokenKind
from bpe_viz.core.tokenizer.models.model import rows_for


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise BpeVizError(
            f"The tokenizers library cannot {action}: {shortened(str(error), 200)}."
        ) from None


def _check_ids(document: dict[str, Any]) -> None:
    """The library ends the whole process if it cannot get the memory for its table of ids."""
    model = document.get("model")
    if isinstance(model, dict) and isinstance(vocab := model.get("vocab"), dict):
        rows_for((id for id in vocab.values() if isinstance(id, int)), "The tokenizers library")


class EncodeOnlyTokenizer(ExternalTokenizer):
    """Gives ids and their names, without padding or truncation."""

    def __init__(self, document: dict[str, Any], reason: str) -> None:
        from tokenizers import Tokenizer

        _check_ids(document)
        self._reason = reason
        self.document = document
        # Our own reason names the stage at fault, which tokenizers 0.23 does not.
        with _explained(f"load it ({reason})"):
            loaded = Tokenizer.from_str(
                json.dumps(document | {"padding": None, "truncation": None})
            )
            self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
            self._size: int = self._tokenizer.get_vocab_size()

    @property
    def size(self) -> int:
        return self._size

    @property
    def limitation(self) -> str:
        return self._reason

    @property
    def special_ids(self) -> dict[str, int]:
        texts = (entry["content"] for entry in self.document.get("added_tokens") or ())
        return {text: self._tokenizer.token_to_id(text) for text in texts}

    def _ids(self, text: str, special: bool, template: bool) -> list[int]:
        options = {"add_special_tokens": template}
        if hasattr(self._tokenizer, "encode_special_tokens"):  # tokenizers 0.23
            self._tokenizer.encode_special_tokens = not special
        else:
            options["encode_special_tokens"] = not special
        with _explained("encode this"):
            return list(self._tokenizer.encode(text, **options).ids)

    def encode(self, text: str, special: bool = True) -> Encoding:
        return Encoding(self._ids(text, special, template=False), [])

    def encode_in_template(self, text: str, special: bool) -> list[int]:
        return self._ids(text, special, template=True)

    def decode(self, ids: Iterable[int], as_text: bool = False) -> bytes:
        listed = list(ids)
        for id in listed:
            self.token(id)  # the library would skip an id that it does not have
        with _explained("decode this"):
            return utf8(self._tokenizer.decode(listed, skip_special_tokens=False))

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
        name = self._tokenizer.id_to_token(id) if 0 <= id < 1 << 32 else None
        if name is None:
            raise BpeVizError(f"No token has the id {id} in this vocabulary of {self.size:,}.")
        return utf8(name)

    def kind_of(self, id: int) -> TokenKind:
        return TokenKind.OPAQUE
