"""The texts in a record, and the paths that lead to them, such as `messages.content`."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from bpe_viz.core.wording import shortened

Record: TypeAlias = dict[str, Any]
Batches: TypeAlias = Iterator[list[Record]]

TEXT_NAMES = ("text", "content", "body", "document", "sentence", "article", "review", "message")
_CHAT_NAMES = ("messages", "conversations", "conversation")
ROLE_KEYS = ("role", "from", "speaker")
_SPEAKER_KEYS = (*ROLE_KEYS, "author", "sender")
SPEECH_KEYS = ("content", "value", "text", "parts", "message", "utterance")
_DEEPEST = 16
_MOST_NESTED_CHOICES = 100


def values_at(value: Any, path: str, depth: int = 0) -> Iterator[Any]:
    """A path passes through lists. A key that has a dot itself goes before a nested one."""
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        for item in value:
            yield from values_at(item, path, depth + 1)
    elif isinstance(value, dict) and path in value:
        yield value[path]
    elif isinstance(value, dict):
        for key, inner in value.items():
            if path.startswith(f"{key}."):
                yield from values_at(inner, path[len(key) + 1 :], depth + 1)


def texts_in(value: Any, depth: int = 0) -> Iterator[str]:
    """A text, or those of a list of texts, turns or parts. A part such as a picture has none."""
    if isinstance(value, str):
        if value:
            yield value
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from texts_in(item, depth + 1)
    elif isinstance(value, dict) and depth < _DEEPEST and (key := _speech_key(value)):
        yield from texts_in(value[key], depth + 1)


def texts_at(record: Record, path: str) -> list[str]:
    return [text for value in values_at(record, path) for text in texts_in(value)]


def _speech_key(turn: Record) -> str | None:
    return next((key for key in SPEECH_KEYS if turn.get(key) is not None), None)


def is_turn(value: Any) -> bool:
    has_speaker = isinstance(value, dict) and any(key in value for key in _SPEAKER_KEYS)
    return has_speaker and _speech_key(value) is not None


def _text_paths(
    value: Any, path: str | None = None, in_list: bool = False, depth: int = 0
) -> Iterator[tuple[str, bool]]:
    """Each path to a text, and whether that is what someone says in a chat."""
    if isinstance(value, str):
        yield path or "", False
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _text_paths(item, path, True, depth + 1)
    elif isinstance(value, dict) and depth < _DEEPEST:
        is_chat = in_list and (path in _CHAT_NAMES or _has_role(value))
        speech = _speech_key(value) if is_chat else None
        for key, inner in value.items():
            inner_path = key if path is None else f"{path}.{key}"
            if key == speech:
                yield inner_path, True
            else:
                yield from _text_paths(inner, inner_path, False, depth + 1)


def _has_role(turn: Record) -> bool:
    """An author alone makes no chat: comments under an article have one too."""
    return any(key in turn for key in ROLE_KEYS)


def top_level_fields(sample: Sequence[Record]) -> tuple[str, ...]:
    keys = (key for record in sample for key, value in record.items() if isinstance(value, str))
    return tuple(dict.fromkeys(keys))


def chat_fields(sample: Sequence[Record]) -> tuple[str, ...]:
    paths = (path for record in sample for path, is_chat in _text_paths(record) if is_chat)
    return tuple(dict.fromkeys(paths))[:_MOST_NESTED_CHOICES]


def text_fields(sample: Sequence[Record]) -> tuple[str, ...]:
    paths = dict.fromkeys(path for record in sample for path, _ in _text_paths(record))
    likely = (*chat_fields(sample), *top_level_fields(sample))
    return tuple(dict.fromkeys([*likely, *list(paths)[:_MOST_NESTED_CHOICES]]))


def listed(choices: Sequence[str]) -> str:
    return shortened(", ".join(choices), 300)


def spelled_as_in(choices: Sequence[str], name: str) -> str:
    """A field's name may be given in any case."""
    folded = {choice.strip().lower(): choice for choice in choices}
    return name if name in choices else folded.get(name.lower(), name)


def letters_in(sample: Sequence[Record], path: str) -> int:
    texts = (text for record in sample for text in texts_at(record, path))
    return sum(sum(map(str.isalpha, text[:500])) for text in texts)


def named_as_text(choices: Sequence[str]) -> list[str]:
    """Return those that are named like `text`, the likeliest name first."""
    return [c for name in TEXT_NAMES for c in choices if c.strip().lower() == name]
