"""Checking parsed JSON or TOML against a type, with messages that name the field."""

from typing import Any, TypeVar, cast

import msgspec
import regex

from bpe_viz.core.support.errors import BpeVizError

T = TypeVar("T")

_REQUIRED: Any = object()
_KINDS = {
    "str": "a text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "bytes": "base64",
}


def _explained(error: msgspec.ValidationError, name: str) -> str:
    problem, _, place = str(error).removesuffix("`").partition(" - at `$")
    path = (name + place).lstrip(".")
    subject = f"The field {path!r}" if path else "Its content"
    if missing := regex.match(r"Object missing required field `(.*?)`?$", problem):
        return f"The field {missing[1]!r} is missing{f' in {path!r}' if path else ''}."
    if wanted := regex.match(r"Expected `([\w |]+)`, got", problem):
        kinds = [_KINDS[kind] for kind in wanted[1].split(" | ") if kind in _KINDS]
        return f"{subject} must be {' or '.join(kinds)}."
    if regex.match(r"Expected `(int|float)` [<>]|Number out of range", problem):
        return f"{subject} is out of range."
    if unknown := regex.match(r"Invalid (?:enum )?value (.*)", problem):
        return f"{subject} cannot be {unknown[1]}."
    return f"{subject} is not valid: {problem[0].lower()}{problem[1:].replace('`', '')}."


def checked(value: object, kind: type[T], name: str = "") -> T:
    """Convert a value to a struct or any other type. `name` is the field that holds it."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise BpeVizError(_explained(error, name)) from None
    except UnicodeEncodeError:  # JSON can spell one, but msgspec cannot look at it
        subject = f"The field {name!r}" if name else "A field"
        raise BpeVizError(f"{subject} holds half a surrogate pair.") from None


def take(source: object, name: str, kind: type[T], default: T = _REQUIRED) -> T:
    """Read and check a single field. If it is absent or null, return the default."""
    if not isinstance(source, dict):
        raise BpeVizError(f"Expected an object with the field {name!r}.")
    value = source.get(name)
    if value is None and default is _REQUIRED:
        raise BpeVizError(f"The field {name!r} is missing.")
    if value is None or type(value) is kind:
        return default if value is None else value
    return checked(value, kind, name)


def optional(source: object, name: str, kind: type[T]) -> T | None:
    return take(source, name, kind, cast(T, None))


def check_version(document: object, newest: int) -> None:
    version = take(document, "version", int)
    if version > newest:
        raise BpeVizError(
            f"It was saved by a newer bpe-viz (format version {version}; this one reads up to "
            f"{newest}). Update bpe-viz to open it."
        )
    if version < 1:
        raise BpeVizError(f"There is no format version {version}.")


def json_line(value: object) -> bytes:
    """Write JSON on one line, with a space after each comma and colon."""
    try:
        return msgspec.json.format(msgspec.json.encode(value), indent=0)
    except UnicodeEncodeError:
        raise BpeVizError("It has half a surrogate pair, which UTF-8 cannot hold.") from None
