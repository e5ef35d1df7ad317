"""Merge lists as students hand them in."""

import ast
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.spelling import from_gpt2, utf8
from bpe_viz.core.wording import shortened
from bpe_viz.reading.literals import literal, parse_json, parse_python

Part: TypeAlias = bytes | str | int

_LITERAL = regex.compile(r"""\s*(?:\w+\s*=\s*)?(?:\[\s*[\[("'\]]|\{\s*["'(])""")
_TUPLE_LINE = regex.compile(r"""\s*(?:\d+[.:)]?\s+)?(\((?:b?["']|\d).*,.*\)),?\s*""")


@dataclass(frozen=True)
class MergeList:
    """Each merge's two halves as written: bytes, text in some spelling, or ids."""

    pairs: list[tuple[Part, Part]]

    def readings(self) -> list[list[tuple[bytes | int, bytes | int]]]:
        """The list under each spelling that it could be in; `Ġ` may be a space or itself."""
        found = []
        for spelling in (from_gpt2, utf8, _from_escapes):
            reading = _read_as(self.pairs, spelling)
            if reading is not None and reading not in found:
                found.append(reading)
        return found


def _from_escapes(text: str) -> bytes:
    return regex.sub(rb"\\x([89a-f][0-9a-f])", lambda match: bytes([int(match[1], 16)]), utf8(text))


def _read_as(
    pairs: list[tuple[Part, Part]], spelling: Callable[[str], bytes | None]
) -> list[tuple[bytes | int, bytes | int]] | None:
    """None if any token cannot be in this spelling."""
    reading = []
    for pair in pairs:
        left, right = (spelling(part) if isinstance(part, str) else part for part in pair)
        if left is None or right is None:
            return None
        reading.append((left, right))
    return reading


def parse_merge_list(text: str) -> MergeList:
    lines = regex.split(r"\r\n?|\n", text)
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip("\t")]
    first_line = next((line for _, line in filled), "")
    if lines[0].strip() == "minbpe v1":
        pairs = _from_minbpe(lines)
    elif _LITERAL.match(text) and not regex.fullmatch(r"\S{1,3} \S{1,3}", lines[0]):
        pairs = _from_literal(text)
    elif _TUPLE_LINE.fullmatch(first_line):
        pairs = [_tuple_line(number, line) for number, line in filled if line.strip()]
    else:
        has_header = first_line.startswith("#version")
        if has_header:
            filled = filled[1:]
        # In plain spelling, a line of spaces is a merge of spaces. GPT-2 writes them as Ġ.
        if has_header or "Ġ" in text:
            filled = [(number, line) for number, line in filled if line.strip(" ")]
        pairs = [_plain_line(line, f"Line {n}") for n, line in filled if line != " "]
    if not pairs:
        raise BpeVizError("The list has no merges.")
    return MergeList(pairs)


def _plain_line(line: str, where: str) -> tuple[Part, Part]:
    """Two tokens with a tab or a space between. The left one may itself start with spaces."""
    match = (
        regex.fullmatch(r"([^\t]+)\t([^\t]+)\t*", line)
        or regex.fullmatch(r"( *[^ ]+| +) ([^ ]+) *", line)
        or regex.fullmatch(r"( +) ( )", line)
    )
    if not match:
        raise BpeVizError(
            f"{where}, {shortened(line)!r}, is not two tokens with a space or a tab between them."
        )
    return match[1], match[2]


def _tuple_line(number: int, line: str) -> tuple[Part, Part]:
    match = _TUPLE_LINE.fullmatch(line)
    with suppress(BpeVizError):
        if match:
            return _pair(literal(parse_python(match[1])), where=f"Line {number}")
    raise BpeVizError(f"Line {number}, {shortened(line)!r}, is not a pair such as (b't', b'h').")


def _from_minbpe(lines: list[str]) -> list[tuple[Part, Part]]:
    if len(lines) < 3 or not regex.fullmatch(r"[0-9]{1,9}", lines[2].strip()):
        raise BpeVizError("Line 3 of a minbpe model must be the number of special tokens.")
    pairs: list[tuple[Part, Part]] = []
    header = 3 + int(lines[2])  # version, pattern, number of special tokens, and those
    for number, line in enumerate(lines[header:], header + 1):
        if match := regex.fullmatch(r"\s*([0-9]{1,9})\s+([0-9]{1,9})\s*", line):
            pairs.append((int(match[1]), int(match[2])))
        elif line.strip():
            raise BpeVizError(f"Line {number}, {shortened(line)!r}, is not two ids.")
    return pairs


def _from_literal(text: str) -> list[tuple[Part, Part]]:
    value: Any
    try:
        value = parse_json(text)
    except BpeVizError:
        if regex.match(r'\s*\{\s*"', text):
            raise
        node = parse_python(text)
        value = literal(node) if isinstance(node, ast.List | ast.Dict) else None
    if isinstance(value, dict):  # a tokenizer file, or minbpe's {(left, right): id}
        if "merges" not in value and isinstance(value.get("model"), dict):
            value = value["model"]
            if "merges" not in value:
                raise BpeVizError("This tokenizer file stores its tokens, but no merges.")
        value = value.get("merges", value)
    if not isinstance(value, Iterable) or isinstance(value, str):
        raise BpeVizError("Expected a list of pairs, such as [(b't', b'h'), (b'th', b'e')].")
    return [_pair(item, f"Merge {number}") for number, item in enumerate(value, 1)]


def _pair(item: object, where: str) -> tuple[Part, Part]:
    match item:
        case str():
            return _plain_line(item, where)
        case {"left": left, "right": right} | (left, right):
            left, right = _part(left), _part(right)
            if left is not None and right is not None:
                return left, right
    raise BpeVizError(f"{where} is not a pair of tokens.")


def _part(value: object) -> Part | None:
    if isinstance(value, list) and value and all(type(v) is int and 0 <= v < 256 for v in value):
        return bytes(value)
    if isinstance(value, bytes | str):
        return value or None
    return value if type(value) is int and 0 <= value < 2**31 else None
