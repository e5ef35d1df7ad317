"""A tokenizer whose stages we cannot follow, so that another library encodes for it."""

from abc import abstractmethod
from collections.abc import Iterable

from bpe_viz.core.encoding import BaseTokenizer


class ExternalTokenizer(BaseTokenizer):
    """It has ids and their names, but no spans, steps or merges."""

    @property
    @abstractmethod
    def special_ids(self) -> dict[str, int]: ...

    @abstractmethod
    def encode_in_template(self, text: str, special: bool) -> list[int]: ...

    @abstractmethod
    def decode(self, ids: Iterable[int], as_text: bool = False) -> bytes: ...


def encode_only(name: str, reason: str, consequence: str) -> str:
    return f"{name} is encode-only, since {reason}. So {consequence}."
