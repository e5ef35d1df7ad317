"""The files beside a model's tokenizer, read as transformers reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.vocabulary import Template
from bpe_viz.files.literals import parse_json
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common.added_tokens import AddedToken

SETTINGS, ROLES, ADDED = "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"
CHAT, OTHER_CHATS = "chat_template.jinja", "additional_chat_templates"
MODEL = "config.json"  # the model's own. Its type can decide the tokenizer's class
CONFIG_FILES = (SETTINGS, ROLES, ADDED, CHAT)
TABLE, EXTRA, ADDITIONAL = (
    "added_tokens_decoder",
    "extra_special_tokens",
    "additional_special_tokens",
)
USUAL_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
# An export writes these keys anew, or they only describe the files that were opened.
_OWNED = {
    "tokenizer_class", "auto_map", "chat_template", "add_bos_token", "add_eos_token", "vocab_size",
    "name_or_path", "backend", "is_local", "local_files_only", "init_inputs", TABLE,
    *(f"{role}_token" for role in USUAL_ROLES),
}  # fmt: skip


@dataclass(frozen=True)
class Config:
    settings: Mapping[str, Any] | None = None  # tokenizer_config.json, if there is one
    names: Mapping[str, Any] = field(default_factory=dict)  # special_tokens_map.json
    added: Mapping[str, int] = field(default_factory=dict)  # added_tokens.json
    model: Mapping[str, Any] = field(default_factory=dict)  # config.json
    chats: Mapping[str, str] = field(default_factory=dict)  # by name

    @property
    def is_for_transformers(self) -> bool:
        return self.settings is not None or bool(self.model)

    @cached_property
    def options(self) -> dict[str, Any]:
        """Return the settings. special_tokens_map.json counts only if they list no added tokens."""
        options = dict(self.settings or {})
        if ADDITIONAL in options and not options.get(EXTRA):
            options[EXTRA] = options.pop(ADDITIONAL)
        for key, value in self.names.items() if TABLE not in options else ():
            if key == EXTRA and isinstance(value, list):
                value = [*_listed(options.get(EXTRA)), *value]
            elif key != EXTRA and isinstance(value, dict):
                value = value | {"special": True}
            options[key] = value
        return options

    def flag(self, name: str, default: bool) -> bool:
        return take(self.options, name, bool, default)

    def roles(self, defaults: Mapping[str, AddedToken]) -> dict[str, AddedToken]:
        """Return the token of each role, such as `bos_token`.

        A null takes a class's default away.
        """
        found = {}
        for role in USUAL_ROLES:
            if entry := self.options.get(f"{role}_token"):
                found[role] = AddedToken.of(entry)
            elif f"{role}_token" not in self.options and role in defaults:
                found[role] = defaults[role]
        return found

    def _own_roles(self) -> list[AddedToken]:
        """Return the tokens of roles that a model makes up for itself, such as `image_token`."""
        usual = {f"{role}_token" for role in USUAL_ROLES}
        entries = [
            value
            for key, value in self.options.items()
            if key.endswith("_token") and key not in usual and isinstance(value, str | dict)
        ]
        entries.sort(key=lambda entry: isinstance(entry, str))
        if isinstance(named := self.options.get(EXTRA), dict):
            entries += named.values()
        return list(map(AddedToken.of, entries))

    def table(self, stored: Mapping[int, AddedToken]) -> dict[int, AddedToken]:
        """Return the added tokens by the ids that the files give.

        `stored` is tokenizer.json's list.
        """
        if TABLE in self.options:
            entries = take(self.options, TABLE, dict, {})
            if not all(id.isdecimal() and len(id) <= 10 for id in entries):
                raise BpeVizError(f"The keys of {TABLE!r} must be ids.")
            return {int(id): AddedToken.of(entry) for id, entry in entries.items()}
        named = [*self.roles({}).values(), *map(AddedToken.of, _listed(self.options.get(EXTRA)))]
        texts = {token.content for token in named}
        table = {
            id: AddedToken(text, special=text in texts, normalized=text not in texts)
            for text, id in self.added.items()
        }
        return table | dict(stored)

    def tokens_to_add(
        self,
        roles: Mapping[str, AddedToken],
        stored: Mapping[int, AddedToken],
        present: Sequence[AddedToken],
        unnamed: Sequence[AddedToken] | None = None,
    ) -> list[AddedToken]:
        """List them in the order in which they get their ids.

        Args:
            roles: The tokens with a usual role.
            stored: The added tokens of tokenizer.json.
            present: Those that the tokenizer has already.
            unnamed: Special tokens that come with a class, unless the settings list their own.
        """
        have = {tuple(token.entry(0).values()) for token in present}
        tokens = [token for _, token in sorted(self.table(stored).items())]
        tokens = [token for token in tokens if tuple(token.entry(0).values()) not in have]
        known = {token.content for token in (*present, *tokens)}
        named = [*roles.values(), *self._own_roles()]
        tokens += (token for token in (*named, *self.extras(unnamed)) if token.content not in known)
        texts = {token.content for token in named}
        return [replace(t, special=True) if t.content in texts else t for t in tokens]

    def named_tokens(self, roles: Mapping[str, AddedToken]) -> list[AddedToken]:
        return [*roles.values(), *self._own_roles(), *self.extras()]

    def extras(self, unnamed: Sequence[AddedToken] | None = None) -> list[AddedToken]:
        if EXTRA in self.options and not isinstance(self.options[EXTRA], dict):
            return list(map(AddedToken.of, _listed(self.options[EXTRA])))
        if unnamed is not None:
            return list(unnamed)
        return list(map(AddedToken.of, _listed(self.options.get(ADDITIONAL))))

    def described(self, template: Template, roles: Mapping[str, str]) -> Template:
        """Add the roles, the chat templates, and every setting that an export should keep."""
        kept = {
            key: value
            for key, value in (self.settings or {}).items()
            if key not in _OWNED and not key.endswith("_file")
        }
        chats = dict(self.chats)
        return replace(
            template,
            roles={**template.roles, **roles},
            chat=chats.pop("default", template.chat),
            other_chats=chats,
            config={**template.config, **kept},
        )


def _listed(value: object) -> list[Any]:
    if value is not None and not isinstance(value, list | dict):
        raise BpeVizError("Its extra special tokens must be a list.")
    return value if isinstance(value, list) else []


def _chats_in(settings: Mapping[str, Any]) -> dict[str, str]:
    chats = settings.get("chat_template")
    if isinstance(chats, list):
        return {take(chat, "name", str): take(chat, "template", str) for chat in chats}
    if isinstance(chats, dict):
        return {name: take(chats, name, str) for name in chats}
    chat = optional(settings, "chat_template", str)
    return {"default": chat} if chat else {}


def _with_file(config: Config, name: str, text: str) -> Config:
    document = parse_json(text)
    if not isinstance(document, dict):
        raise BpeVizError("It must be a JSON object.")
    if name == MODEL:
        names = ("model_type", "tokenizer_class")
        return replace(config, model={key: take(document, key, str, "") for key in names})
    if name == ADDED:
        return replace(config, added={token: take(document, token, int) for token in document})
    if name == SETTINGS:
        config = replace(config, settings=document, chats=_chats_in(document))
    else:
        config = replace(config, names=document)
    config.tokens_to_add(config.roles({}), {}, ())  # finds damage while the file can be named
    return config


def parse_config(texts: Mapping[str, str]) -> Config:
    """Read a folder's settings. `texts` has each file that exists, by its path in the folder."""
    config = Config()
    for name in (MODEL, ADDED, SETTINGS, ROLES):
        text = texts.get(name)
        # Many programs have a config.json, and only a model's is of interest.
        is_unrelated = name == MODEL and not any(
            key in (text or "") for key in ('"model_type"', '"tokenizer_class"')
        )
        if text is None or is_unrelated:
            continue
        try:
            config = _with_file(config, name, text)
        except BpeVizError as error:
            raise BpeVizError(f"The {name} beside it is damaged. {error}") from None
    chats = {
        "default" if name == CHAT else PurePath(name).stem: text
        for name, text in texts.items()
        if name.endswith(".jinja")
    }
    return replace(config, chats=chats or config.chats)
