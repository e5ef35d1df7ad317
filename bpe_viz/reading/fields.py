"""Finding the text in a record: by a path such as `messages.content`, or without being told."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.wording import shortened

Record: TypeAlias = dict[str, Any]

TEXT_NAMES = ("text", "content", "body", "document", "sentence", "article", "review", "message")
_CHAT_NAMES = ("messages", "conversations", "conversation")
_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender")
_SPEECH_KEYS = ("content", "value", "text", "parts", "message", "utterance")
_DEEPEST = 16
_MOST_NESTED_CHOICES = 100


class UnclearField(BpeVizError):
    """The records cannot be read as they are; the user may choose fields, or plain text."""

    def __init__(self, message: str, choices: tuple[str, ...]) -> None:
        super().__init__(message)
        self.choices = choices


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
    if isinstance(text := record.get(path), str):  # the usual case, and much faster
        return [text] if text else []
    return [text for value in values_at(record, path) for text in texts_in(value)]


def _speech_key(turn: Record) -> str | None:
    return next((key for key in _SPEECH_KEYS if turn.get(key) is not None), None)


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
    return any(key in turn for key in ("role", "from", "speaker"))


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


def _unclear(choices: Sequence[str]) -> UnclearField:
    message = f"Which field holds the text? Choose one or more of: {listed(choices)}."
    return UnclearField(message, tuple(choices))


def _named_as_text(choices: Sequence[str]) -> str | None:
    names = (spelled_as_in(choices, name) for name in TEXT_NAMES)
    return next((name for name in names if name in choices), None)


def obvious_among(sample: Sequence[Record], choices: Sequence[str]) -> str:
    """The one that is named like a text, or else has twice the letters of any other."""
    if not choices:
        raise BpeVizError("No record has a text field.")
    if (named := _named_as_text(choices)) is not None:
        return named
    letters = {choice: letters_in(sample, choice) for choice in choices}
    best, *others = sorted(letters, key=letters.__getitem__, reverse=True)
    if others and letters[best] < 2 * letters[others[0]]:
        raise _unclear(choices)
    return best


def obvious_field(sample: Sequence[Record], choices: Sequence[str]) -> str:
    """Chat, or a field at the top. Other nested text is only read when it is asked for."""
    chats = chat_fields(sample)
    if not chats:
        best = obvious_among(sample, choices)
        if not any(best in record for record in sample):
            raise _unclear(choices)
        return best
    letters = {choice: letters_in(sample, choice) for choice in choices}
    chat, named = max(chats, key=letters.__getitem__), _named_as_text(choices)
    if named is not None:  # such as the same chat, with a template applied
        in_all = all(texts_at(record, named) for record in sample if texts_at(record, chat))
        if in_all and 2 * letters[named] >= letters[chat]:
            return named
        raise _unclear(choices)
    # However short a chat is, labels such as its source and its roles do not rival it.
    prose = (choice for choice in choices if _is_prose(sample, choice))
    if len(chats) > 1 or any(letters[choice] > 2 * letters[chat] for choice in prose):
        raise _unclear(choices)
    return chat


def _is_prose(sample: Sequence[Record], path: str) -> bool:
    texts = {text for record in sample for text in texts_at(record, path)}
    return sum(map(len, texts)) > 80 * len(texts)
