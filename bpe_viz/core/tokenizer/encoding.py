"""What encoding gives, and the interface that every kind of tokenizer meets."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.offsets import Span

END = -1  # among the ids of several texts, this marks the end of each


@dataclass(frozen=True)
class Encoding:
    """A text's tokens.

    Attributes:
        ids: The id of each token.
        spans: Each token's (start, end) in the text, in code points. A span covers every character
            that its token touches, so the fragments of one character overlap.
    """

    ids: list[int]
    spans: list[Span]

    # This is not a field, so that `Encoding(ids, spans)`, equality and `asdict` leave it out.
    @cached_property
    def tokens(self) -> list[bytes]:
        """Each id's bytes, as `Tokenizer.token` gives them. Empty if no tokenizer made this."""
        return []


class TokenKind(Enum):
    BASE = auto()
    LEARNED = auto()
    SPECIAL = auto()
    OPAQUE = auto()  # of an encode-only tokenizer: a name, whose bytes and origin are unknown


class BaseTokenizer(ABC):
    """What views and commands may ask of a tokenizer. A `Snapshot` can tell more."""

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    @abstractmethod
    def unknown(self) -> int:
        """The id for text that it has no token for, or -1 if such text is dropped."""

    @property
    def limitation(self) -> str:
        """Why this tokenizer gives only ids, with no spans or steps; empty if it gives all."""
        return ""

    @property
    def takes_linear_time(self) -> bool:
        """Whether encoding is sure to be quick. A pattern from a user or a file may backtrack."""
        return True

    @property
    def encodes_edits_alone(self) -> bool:
        """Whether `encode_edit` is quick however long the text."""
        return False

    @abstractmethod
    def token(self, id: int) -> bytes: ...

    @abstractmethod
    def kind_of(self, id: int) -> TokenKind: ...

    def round_of(self, id: int) -> int:
        """Return the round that made a token, or 0 if no round did."""
        return 0

    @abstractmethod
    def encode(self, text: str, special: bool = True) -> Encoding: ...

    def encode_ids(
        self, text: str, special: bool = True, progress: Progress | None = None
    ) -> list[int]:
        return self.encode(text, special).ids

    def encode_batch(self, texts: Sequence[str], progress: Progress) -> list[int]:
        """Encode each text by itself. Return the ids in one list, with `END` after each text."""
        return [id for text in texts for id in (*self.encode_ids(text, progress=progress), END)]

    @abstractmethod
    def decode(self, ids: Iterable[int], as_text: bool = False) -> bytes: ...

    def encode_edit(self, old_text: str, old: Encoding, text: str, special: bool) -> Encoding:
        """Encode a text as `encode` does, reusing what still holds of the text before the edit."""
        return self.encode(text, special)

    def lost(self, text: str, encoded: Encoding) -> list[Span]:
        """Find the parts of a text that decoding does not bring back, as dropped or unknown."""
        return []


class ExternalTokenizer(BaseTokenizer):
    """A tokenizer that another library runs for us. It gives ids, but no spans, steps or merges."""

    @property
    @abstractmethod
    def special_ids(self) -> dict[str, int]: ...

    @abstractmethod
    def encode_in_template(self, text: str, special: bool) -> list[int]: ...


def encode_only(name: str, reason: str, consequence: str) -> str:
    return f"{name} is encode-only, since {reason}. So {consequence}."
