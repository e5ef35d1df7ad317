"""What a model expects around a text's tokens. Encoding adds it only when asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bpe_viz.core.tokenizer.settings import BERT_SPECIALS, Settings, roles_of


@dataclass(frozen=True)
class Template:
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    # As tokenizer.json has it, since it also says how to lay out a pair of texts.
    post_processor: Mapping[str, Any] | None = None
    roles: Mapping[str, str] = field(default_factory=dict)  # such as "eos": "</s>"
    chat: str | None = None  # Jinja source. It is kept, and never run
    other_chats: Mapping[str, str] = field(default_factory=dict)  # by name, such as "tool_use"
    # What tokenizer_config.json says beyond the tokenizer itself, such as `model_max_length`.
    config: Mapping[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self != Template()

    def with_roles_of(self, settings: Settings) -> "Template":
        return replace(self, roles={**self.roles, **roles_of(settings)})

    def around(self, ids: list[int]) -> list[int]:
        return [*self.before, *ids, *self.after]


def bert_template(ids: dict[str, int]) -> Template:
    roles = {text[1:-1].lower(): text for text in BERT_SPECIALS if text in ids}
    if "[CLS]" not in ids or "[SEP]" not in ids:
        return Template(roles=roles)
    ends = {role: [roles[role], ids[roles[role]]] for role in ("sep", "cls")}
    return Template((ids["[CLS]"],), (ids["[SEP]"],), {"type": "BertProcessing", **ends}, roles)
