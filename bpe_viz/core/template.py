"""What a model expects around a text's tokens. Encoding adds it only when asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Template:
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    # As tokenizer.json has it, since it also says how to lay out a pair of texts.
    post_processor: Mapping[str, Any] | None = None
    roles: Mapping[str, str] = field(default_factory=dict)  # such as "eos": "</s>"
    chat: str | None = None  # Jinja source. It is kept, and never run

    def __bool__(self) -> bool:
        return self != Template()

    def around(self, ids: list[int]) -> list[int]:
        return [*self.before, *ids, *self.after]
