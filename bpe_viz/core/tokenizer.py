"""Text to ids and back, at any step of a vocabulary."""

from collections.abc import Iterable

from bpe_viz.core import bulk, encoding
from bpe_viz.core.encoding import Encoding
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.snapshot import Snapshot


class Tokenizer:
    """A split rule, tokens, ordered merges and special tokens.

    Get one from `Run.tokenizer` or `load`; the constructor is internal.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __repr__(self) -> str:
        return f"<Tokenizer: {self.vocab_size:,} tokens, {self.step:,} merges>"

    @property
    def step(self) -> int:
        """How many merges it applies."""
        return self._snapshot.step

    @property
    def vocab_size(self) -> int:
        """Base symbols + merged tokens + special tokens."""
        return self._snapshot.size

    @property
    def merges(self) -> list[tuple[bytes, bytes]]:
        tokens = self._snapshot.vocabulary.tokens
        return [(tokens[left], tokens[right]) for left, right, _ in self._snapshot.merges]

    @property
    def specials(self) -> dict[str, int]:
        return {special.text: special.id for special in self._snapshot.specials}

    def at_step(self, step: int) -> "Tokenizer":
        """The smaller tokenizer that has only the first `step` merges."""
        return Tokenizer(self._snapshot.earlier(step))

    def token(self, id: int) -> bytes:
        """A token's bytes, with an end-of-word marker spelled as its text."""
        return self._snapshot.token(id)

    def encode(self, text: str, *, special: bool = True, longest_match: bool = False) -> list[int]:
        """Without `special`, the text of a special token is ordinary text."""
        if longest_match:
            return encoding.encode_ids(self._snapshot, _checked(text), special, longest=True)
        return bulk.encode_ids(self._snapshot, _checked(text), special)

    def encode_with_spans(
        self, text: str, *, special: bool = True, longest_match: bool = False
    ) -> Encoding:
        """The ids, and for each the code points of `text` that it touches."""
        return encoding.encode(self._snapshot, _checked(text), special, longest_match)

    def decode(self, ids: Iterable[int]) -> str:
        """Bytes that form no whole character become U+FFFD; `decode_bytes` keeps them."""
        return encoding.as_text(self.decode_bytes(ids))

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        return encoding.decode(self._snapshot, ids)


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise BpeVizError(f"Only text can be encoded, not {type(text).__name__}.")
    return text


def snapshot_of(tokenizer: Tokenizer) -> Snapshot:
    """Internal: what stands behind the public face."""
    return tokenizer._snapshot
