"""The public face of a tokenizer: text to ids and back, at any step of a vocabulary."""

from collections.abc import Iterable

from bpe_viz.core.encoding import Encoding
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.snapshot import Snapshot


class Tokenizer:
    """Special tokens, a normalizer, a split and a model.

    Get one from `Run.tokenizer` or `load`; the constructor is internal. The examples here use:

    >>> tokenizer = train("aaabdaaabac", Settings(merges=3, specials=["<s>"])).tokenizer()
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
        """The two halves of each merge, in the order they apply."""
        tokens = self._snapshot.vocabulary.tokens
        return [(tokens[left], tokens[right]) for left, right, _ in self._snapshot.merges]

    @property
    def specials(self) -> dict[str, int]:
        """The id of each special token, by its text."""
        return {special.text: special.id for special in self._snapshot.specials}

    def at_step(self, step: int) -> "Tokenizer":
        """A smaller tokenizer.

        Args:
            step: How many of the merges it keeps.

        >>> tokenizer.at_step(1).merges
        [(b'a', b'a')]
        """
        return Tokenizer(self._snapshot.earlier(step))

    def token(self, id: int) -> bytes:
        """A token's bytes, with an end-of-word marker spelled as its text.

        Args:
            id: The token's id.

        >>> tokenizer.token(258)
        b'aaab'
        """
        return self._snapshot.token(id)

    def encode(self, text: str, *, special: bool = True, longest_match: bool = False) -> list[int]:
        """A text's ids.

        Args:
            text: Any text.
            special: If false, the text of a special token is ordinary text.
            longest_match: Take the longest token each time, in place of the model's own rule.

        >>> tokenizer.encode("aaab<s>")
        [258, 259]
        """
        if longest_match:
            return self._snapshot.longest_match.encode_ids(_checked(text), special)
        return self._snapshot.encode_ids(_checked(text), special)

    def encode_with_spans(
        self, text: str, *, special: bool = True, longest_match: bool = False
    ) -> Encoding:
        """The ids, and for each the code points of the text that it touches.

        Args:
            text: Any text.
            special: As in `encode`.
            longest_match: As in `encode`.

        >>> tokenizer.encode_with_spans("aaabc").spans
        [(0, 4), (4, 5)]
        """
        if longest_match:
            return self._snapshot.longest_match.encode(_checked(text), special)
        return self._snapshot.encode(_checked(text), special)

    def decode(self, ids: Iterable[int]) -> str:
        """The text of some ids. Bytes that form no whole character become U+FFFD.

        Args:
            ids: Ids of this tokenizer.

        >>> tokenizer.decode([258, 99])
        'aaabc'
        """
        return self.decode_bytes(ids).decode("utf-8", "replace")

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        r"""The bytes of some ids, whether or not they form whole characters.

        Args:
            ids: Ids of this tokenizer.

        >>> tokenizer.decode_bytes([256, 195])
        b'aa\xc3'
        """
        return self._snapshot.decode(ids)


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise BpeVizError(f"Only text can be encoded, not {type(text).__name__}.")
    return text


def snapshot_of(tokenizer: Tokenizer) -> Snapshot:
    """Internal: what stands behind the public face."""
    return tokenizer._snapshot
