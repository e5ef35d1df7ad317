"""Typed access to JSON that may be damaged, with messages that name the field."""

from typing import Any, TypeVar

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.settings import Settings

T = TypeVar("T")

_REQUIRED: Any = object()
_KINDS = {
    str: "a text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def take(source: object, name: str, kind: type[T], default: T = _REQUIRED) -> T:
    """A field that is absent or null gives the default, if there is one."""
    value = optional(source, name, kind)
    if value is None and default is _REQUIRED:
        raise BpeVizError(f"The field {name!r} is missing.")
    return default if value is None else value


def optional(source: object, name: str, kind: type[T]) -> T | None:
    if not isinstance(source, dict):
        raise BpeVizError(f"Expected an object with the field {name!r}.")
    value = source.get(name)
    if value is not None and type(value) is not kind and (kind, type(value)) != (float, int):
        raise BpeVizError(f"The field {name!r} must be {_KINDS[kind]}.")
    return value


def take_list(source: object, name: str, kind: type[T]) -> list[T]:
    items = take(source, name, list, [])
    if any(type(item) is not kind for item in items):
        raise BpeVizError(f"Every entry of {name!r} must be {_KINDS[kind]}.")
    return items


def check_version(document: object, newest: int) -> None:
    version = take(document, "version", int)
    if version > newest:
        raise BpeVizError(
            f"It was saved by a newer bpe-viz (format version {version}; this one reads up to "
            f"{newest}). Update bpe-viz to open it."
        )
    if version < 1:
        raise BpeVizError(f"There is no format version {version}.")


# In the order they are written. Each is a public field of `Settings`, so none can be renamed.
_STORED_SETTINGS = (
    "alphabet",
    "split",
    "pattern",
    "end_of_word",
    "attach_marker",
    "tie",
    "byte_order",
    "merges",
    "vocab_size",
    "min_count",
    "specials",
)


# Written only where they are not the default.
_LATER_SETTINGS = (
    "algorithm",
    "score",
    "normalize",
    "split_digits",
    "max_token_length",
    "byte_fallback",
    "coverage",
    "base",
    "bos",
    "eos",
    "pad",
    "pad_to",
    "max_line_bytes",
)

OLD_LINE_LIMIT = 4192  # bytes


def _later_settings(settings: Settings) -> list[str]:
    usual = Settings()
    return [name for name in _LATER_SETTINGS if getattr(settings, name) != getattr(usual, name)]


def settings_to_json(settings: Settings) -> dict[str, Any]:
    names = (*_STORED_SETTINGS, *_later_settings(settings))
    stored = {name: getattr(settings, name) for name in names}
    return stored if settings.base is None else stored | {"base": str(settings.base)}


def settings_from_json(stored: dict[str, Any]) -> Settings:
    names = (*_STORED_SETTINGS, *_LATER_SETTINGS)
    return Settings(**{name: stored[name] for name in names if name in stored})


def upgraded_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """Return what the settings in a file of version 1 or 2 mean today.

    Under the `sentencepiece` split, such a run always skipped long lines.
    """
    if stored.get("split") != "sentencepiece":
        return stored
    return {"max_line_bytes": OLD_LINE_LIMIT} | stored
