"""Typed access to JSON that may be damaged, with messages that name the field."""

from typing import Any, TypeVar

from bpe_viz.core.support.errors import BpeVizError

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
