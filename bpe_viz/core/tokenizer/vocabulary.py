"""The stages of a tokenizer, for all of its steps at once, and the template around a text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bpe_viz.core.text.decoders import Decoder
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Search, Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.pairs import Merge
from bpe_viz.core.tokenizer.settings import BERT_SPECIALS, Settings, roles_of


@dataclass(frozen=True)
class Template:
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    # This is kept as tokenizer.json has it, since it also says how to lay out a pair of texts.
    post_processor: Mapping[str, Any] | None = None
    roles: Mapping[str, str] = field(default_factory=dict)  # such as "eos": "</s>"
    chat: str | None = None  # Jinja source. It runs only when a chat is encoded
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Vocabulary:
    # A special token may be a token of the model too, which can then make it from ordinary text.
    specials: tuple[Special, ...] = ()
    special_search: Search = "leftmost"
    normalizer: Normalizers = field(default_factory=Normalizers)
    splitter: Splitter
    model: Model
    template: Template = field(default_factory=Template)
    decoder: Decoder | None = None  # without one, decoding undoes what the stages did
    # If set, the special tokens' ids come right after the last merge, and so move at every step.
    specials_follow: bool = False
    settings: Settings | None = None  # the settings that trained it, if we did
    # Pruning changes every score and id, so each step before the last has a model of its own.
    earlier_models: tuple[Model, ...] = ()
    first_new: int | None = None  # if it continues another tokenizer: the lowest id that it added
    old_ids: tuple[int, ...] = ()  # if it was shrunk from another: the id that each token had there

    @property
    def steps(self) -> int:
        return len(self.earlier_models) or len(self.model.merges)

    @property
    def tokens(self) -> Mapping[int, bytes]:
        return self.model.tokens

    @property
    def merges(self) -> Sequence[Merge]:
        return self.model.merges
