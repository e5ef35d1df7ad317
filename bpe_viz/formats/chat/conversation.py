"""A chat as the user gives it, and as a template gets it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.tokenizer.vocabulary import Template
from bpe_viz.files.literals import parse_json

_EXAMPLE = '{"role": "user", "content": "Hello"}'
REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")
_DEEPEST = 64


def chats_of(template: Template) -> dict[str, str]:
    """Return a tokenizer's chat templates by name. The usual one is called `default`."""
    named = {"default": template.chat, **template.other_chats}
    return {name: source for name, source in named.items() if source}


def _plain(value: object, depth: int = 0) -> Any:
    """Copy a value as JSON's types, which are all that a template is given."""
    if depth > _DEEPEST:
        raise BpeVizError("The chat is nested too deeply.")
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise BpeVizError(f"A chat can hold only what JSON can, and not this {type(value).__name__}.")


def _as_templates_expect(message: Mapping[str, Any]) -> dict[str, Any]:
    """As in transformers, null counts as missing, and reasoning goes by both of its usual names."""
    given = {key: value for key, value in message.items() if value is not None}
    if key := next((key for key in REASONING_KEYS if key in given), None):
        return {"thinking": given[key], **given, "reasoning_content": given[key]}
    return given


def _named_tokens(template: Template) -> dict[str, str]:
    """Return `bos_token` and the like, also those that a model makes up, such as `image_token`."""
    extra = template.config.get("extra_special_tokens")
    entries = {key: value for key, value in template.config.items() if key.endswith("_token")}
    entries |= extra if isinstance(extra, dict) else {}
    entries |= {f"{role}_token": text for role, text in template.roles.items()}
    texts = {k: v.get("content") if isinstance(v, dict) else v for k, v in entries.items()}
    return {name: text for name, text in texts.items() if isinstance(text, str)}


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Mapping[str, Any], ...]
    tools: list[Any] | None = None
    generation_prompt: bool = True  # the text ends where the assistant's answer would begin
    template_name: str | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)  # such as `enable_thinking`

    @staticmethod
    def of(given: object) -> "Conversation":
        """Check a list of messages, or an object with the arguments of `apply_chat_template`."""
        given = _plain(given)
        rest = given if isinstance(given, dict) else {"messages": given}
        messages, tools = rest.pop("messages", None), rest.pop("tools", None)
        prompt, name = rest.pop("add_generation_prompt", True), rest.pop("chat_template", None)
        if not (isinstance(messages, list) and messages):
            raise BpeVizError(f"A chat needs a list of one or more messages, such as [{_EXAMPLE}].")
        for number, message in enumerate(messages, 1):
            if not (isinstance(message, dict) and isinstance(message.get("role"), str)):
                raise BpeVizError(f"Message {number:,} needs a role, as in {_EXAMPLE}.")
        is_listed = isinstance(tools, list) and all(isinstance(tool, dict) for tool in tools)
        if not (tools is None or is_listed):
            raise BpeVizError("The tools must be a list with a JSON schema for each.")
        if not isinstance(prompt, bool):
            raise BpeVizError("add_generation_prompt must be true or false.")
        if not isinstance(name, str | None):
            raise BpeVizError("chat_template must be the name of a template.")
        if rest.get("continue_final_message"):
            raise BpeVizError("continue_final_message is not supported.")
        # OpenAI-style servers take a template's variables under this key.
        if isinstance(rest.get("chat_template_kwargs"), dict):
            rest |= rest.pop("chat_template_kwargs")
        return Conversation(tuple(messages), tools, prompt, name, rest)

    @staticmethod
    def from_json(text: str) -> "Conversation":
        if len(text) > limits.CHAT_CHARACTERS:
            raise BpeVizError(f"A chat is limited to {limits.CHAT_CHARACTERS:,} characters.")
        return Conversation.of(parse_json(text))

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `of` reads."""
        options = {"tools": self.tools, "chat_template": self.template_name}
        given = {key: value for key, value in options.items() if value is not None}
        if not self.generation_prompt:
            given["add_generation_prompt"] = False  # type: ignore[assignment]
        return {"messages": self.messages, **given, **self.variables}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=2)

    def name_in(self, template: Template) -> str:
        """Return the name of the template to use. A chat with tools prefers `tool_use`."""
        chats = chats_of(template)
        if not chats:
            raise BpeVizError(
                "This tokenizer has no chat template. Open the folder or the GGUF file of a chat "
                "model, or add a template with convert --chat-template."
            )
        usual = "tool_use" if self.tools is not None and "tool_use" in chats else "default"
        if (name := self.template_name or usual) not in chats:
            raise BpeVizError(
                f"There is no chat template named {shortened(name)!r}. "
                f"Choose from: {shortened(', '.join(chats), 200)}."
            )
        return name

    def variables_for(self, template: Template) -> dict[str, Any]:
        return {
            **_named_tokens(template),
            "documents": None,
            **self.variables,
            "messages": list(map(_as_templates_expect, self.messages)),
            "tools": self.tools,
            "add_generation_prompt": self.generation_prompt,
        }
