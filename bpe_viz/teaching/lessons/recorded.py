"""A published tokenizer's tokens for a lesson's own texts, so that they need no download."""

from collections.abc import Iterable, Sequence

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, Encoding, TokenKind
from bpe_viz.project.importing.hub_address import PREFIX
from bpe_viz.project.importing.opening import WELL_KNOWN

_LOOSE_BYTE = regex.compile(rb"\\x([89a-f][0-9a-f])")  # as `bpe-viz encode --json` writes one


class RecordedTokenizer(BaseTokenizer):
    """Knows only the texts and the ids that the lesson's file lists."""

    def __init__(self, address: str) -> None:
        self.name = WELL_KNOWN.get(address, address.removeprefix(PREFIX))
        self.texts: dict[str, list[int]] = {}
        self.tokens: dict[int, bytes] = {}

    def record(self, text: str | None, ids: list[int], tokens: Sequence[str]) -> None:
        """Take in one `[[recorded]]` table."""
        if len(ids) != len(tokens):
            raise BpeVizError("Give one token for each id.")
        for id, written in zip(ids, tokens, strict=True):
            token = _LOOSE_BYTE.sub(lambda match: bytes([int(match[1], 16)]), written.encode())
            if self.tokens.setdefault(id, token) != token:
                raise BpeVizError(f"The id {id} is recorded with two different tokens.")
        if text is not None:
            self.texts[text] = ids

    def has_texts(self, texts: Iterable[str]) -> bool:
        return all(text in self.texts for text in texts)

    @property
    def size(self) -> int:
        return len(self.tokens)

    @property
    def unknown(self) -> int:
        return -1

    @property
    def limitation(self) -> str:
        return "the lesson holds only its tokens for a few texts"

    def token(self, id: int) -> bytes:
        return self.tokens[id]

    def kind_of(self, id: int) -> TokenKind:
        return TokenKind.BASE if len(self.tokens[id]) == 1 else TokenKind.LEARNED

    def encode(self, text: str, special: bool = True) -> Encoding:
        if text not in self.texts:
            raise BpeVizError(f"No [[recorded]] has the tokens of {self.name} for {text!r}.")
        return Encoding(self.texts[text], [])

    def decode(self, ids: Iterable[int], as_text: bool = False) -> bytes:
        return b"".join(map(self.token, ids))
