"""What the files beside a model's tokenizer say: added tokens, roles, options, a chat template."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.text.specials import Special
from bpe_viz.formats.fields import optional, take
from bpe_viz.reading.literals import parse_json

SETTINGS, ROLES, ADDED = "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"
CHAT = "chat_template.jinja"
CONFIG_FILES = (SETTINGS, ROLES, ADDED, CHAT)
_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
_FLAGS = (
    "add_bos_token",
    "add_eos_token",
    "add_prefix_space",
    "do_lower_case",
    "strip_accents",
    "tokenize_chinese_chars",
    "legacy",
)
NO_ID = -1


@dataclass(frozen=True)
class Config:
    added: tuple[Special, ...] = ()  # one that is only named has `NO_ID`
    roles: Mapping[str, str] = field(default_factory=dict)
    flags: Mapping[str, bool] = field(default_factory=dict)
    chat: str | None = None
    tokenizer_class: str = ""
    extra_ids: int = 0  # T5's sentinels

    @property
    def token_texts(self) -> set[str]:
        return {token.text for token in self.added}


def parse_config(texts: Mapping[str, str]) -> Config:
    """From the text of each of `CONFIG_FILES` that exists."""
    found = _ConfigReader()
    readers = {ADDED: found.read_added, ROLES: found.read_names, SETTINGS: found.read_settings}
    for name, read in readers.items():
        try:
            document = parse_json(texts[name]) if name in texts else {}
            if not isinstance(document, dict):
                raise BpeVizError("It must be a JSON object.")
            read(document)
        except BpeVizError as error:
            raise BpeVizError(f"The {name} beside it is damaged. {error}") from None
    return Config(
        added=found.tokens(),
        roles=found.roles,
        flags=found.flags,
        chat=texts.get(CHAT) or found.chat,
        tokenizer_class=found.tokenizer_class,
        extra_ids=found.extra_ids,
    )


@dataclass
class _ConfigReader:
    ids: dict[str, int] = field(default_factory=dict)
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)  # each token's flags
    named: set[str] = field(default_factory=set)  # as special tokens
    roles: dict[str, str] = field(default_factory=dict)
    flags: dict[str, bool] = field(default_factory=dict)
    chat: str | None = None
    tokenizer_class: str = ""
    extra_ids: int = 0

    def read_added(self, document: dict[str, Any]) -> None:
        self.ids |= {text: take(document, text, int) for text in document}

    def read_names(self, document: dict[str, Any], overriding: bool = True) -> None:
        for role in _ROLES:
            entry = document.get(f"{role}_token")
            if entry and (overriding or role not in self.roles):
                self.roles[role] = self._name(entry)
        for key in ("additional_special_tokens", "extra_special_tokens"):
            table = document.get(key)
            entries = table.values() if isinstance(table, dict) else take(document, key, list, [])
            for entry in entries:
                self._name(entry)

    def _name(self, entry: Any) -> str:
        text = entry if isinstance(entry, str) else take(entry, "content", str)
        self.named.add(text)
        if isinstance(entry, dict):
            self.entries.setdefault(text, entry)
        return text

    def read_settings(self, document: dict[str, Any]) -> None:
        by_id = take(document, "added_tokens_decoder", dict, {})
        # As in transformers, special_tokens_map.json rules only where this table is missing.
        self.read_names(document, overriding=bool(by_id))
        for id, entry in by_id.items():
            if not (id.isdecimal() and len(id) <= 10):
                raise BpeVizError("The keys of 'added_tokens_decoder' must be ids.")
            text = take(entry, "content", str)
            self.ids[text], self.entries[text] = int(id), entry
        given = {name: optional(document, name, bool) for name in _FLAGS}
        self.flags = {name: value for name, value in given.items() if value is not None}
        self.tokenizer_class = take(document, "tokenizer_class", str, "")
        self.extra_ids = take(document, "extra_ids", int, 0)
        if isinstance(chats := document.get("chat_template"), list):
            by_name = {take(chat, "name", str): take(chat, "template", str) for chat in chats}
            self.chat = by_name.get("default") or next(iter(by_name.values()), None)
        else:
            self.chat = optional(document, "chat_template", str)

    def tokens(self) -> tuple[Special, ...]:
        tokens = []
        for text in filter(None, sorted({*self.ids, *self.named})):
            entry = self.entries.get(text, {})
            special = text in self.named or bool(entry.get("special"))
            tokens.append(
                Special(
                    text,
                    self.ids.get(text, NO_ID),
                    lstrip=bool(entry.get("lstrip")),
                    rstrip=bool(entry.get("rstrip")),
                    late=bool(entry.get("normalized", not special)),
                    ordinary=not special,
                )
            )
        return tuple(tokens)
