"""Merge lists as students hand them in."""

import ast
from collections.abc import Iterable
from typing import Any

import regex

from bpe_viz.analysis.checking.listed import Reading
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.wording import shortened
from bpe_viz.reading.literals import literal, parse_json, parse_python
from bpe_viz.reading.merge_rows import Part, Rows, by_known_tokens, part_of, plain_pair, rows_of
from bpe_viz.reading.merge_spellings import MARKED, SPELLINGS

_LITERAL = regex.compile(r"""\s*(?:\w+\s*=\s*)?(?:\[\s*[\[({"'\]]|\{\s*["'(\d])""")
_FIRST_MERGE = regex.compile(r"[^\s,]{1,3} \S{1,3}|\S \S \S+")  # such as "[ [", no Python
_FENCED = regex.compile(r"(?s)\s*```\w*\r?\n(.*\n)```\s*")  # pasted from Markdown
_ONLY_ROW = regex.compile(r"""\s*\[\s*(["']).+?\1,\s*(["']).+?\2\s*\]\s*""")
_ROW = regex.compile(
    r"""\s*(?:\[\s*["'].*,.*\]|\[\[[\d, ]+\], *\[[\d, ]+\]\]|\{.*"left".*\}),?\s*"""
)


def read_merge_list(text: str) -> list[Reading]:
    """The list under each layout and spelling that it could be in; `20` may be hex, or an id."""
    readings: list[Reading] = []
    fenced = _FENCED.fullmatch(text)
    layouts = _layouts(fenced[1] if fenced else text)
    if len(layouts) == 1:
        _check_ids(layouts[0])
    for rows in layouts:
        halves = [half for pair in rows.pairs for half in pair]
        own = {type(half) for half in halves}
        for name, spelling in SPELLINGS.items():
            parts = [spelling(half) if isinstance(half, str) else half for half in halves]
            read = [part for part in parts if part is not None]
            if not parts or len(read) < len(parts):
                continue
            pairs = list(zip(read[::2], read[1::2], strict=True))
            if not any(r.pairs == pairs and r.spaced >= rows.spaced for r in readings):
                named = name if str in own else "ids" if int in own else "bytes"
                readings.append(Reading(named, pairs, rows.spaced, rows.skipped, name == MARKED))
    if not readings:
        raise BpeVizError("The list has no merges.")
    return readings


def _check_ids(rows: Rows) -> None:
    """One spoiled cell would have a table of ids read as text, and called wrong from the start."""
    halves = [half for pair in rows.pairs for half in pair if isinstance(half, str)]
    others = [half for half in halves if SPELLINGS["ids"](half) is None]
    # A list in text begins with single symbols, and hex has no three digits.
    if (
        len(halves) > 20
        and len(others) == 1
        and sum(len(half) == 3 for half in halves[:6]) > 1
        and not rows.spaced
    ):
        number = next(n for n, pair in enumerate(rows.pairs, 1) if others[0] in pair)
        raise BpeVizError(f"Merge {number} has {shortened(others[0])!r} where an id should be.")


def _layouts(text: str) -> list[Rows]:
    lines = regex.split(r"\r\n?|\n", text)
    if lines[0].strip() == "minbpe v1":
        return [Rows(_from_minbpe(lines))]
    if not _LITERAL.match(text) or _FIRST_MERGE.fullmatch(lines[0]):
        return _rows_in(text, lines)
    # A first line that closes its own bracket is one row of many.
    if _ROW.fullmatch(lines[0]) and any(map(str.strip, lines[1:])):
        return rows_of(lines)
    try:
        return [Rows(_from_literal(text))]
    except BpeVizError:
        if _ONLY_ROW.fullmatch(text):
            return rows_of(lines)
        raise


def _rows_in(text: str, lines: list[str]) -> list[Rows]:
    """A carriage return may end a line, or be a token that was written as it is."""
    raw = list(by_known_tokens(text.split("\n"))) if "\r" in text else []
    try:
        return rows_of(lines) + raw
    except BpeVizError:
        if raw:
            return raw
        raise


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
    if isinstance(value, dict):  # the pair is the key, or else it is filed under its id
        value = [v if isinstance(v, list | tuple) else _unquoted(k) for k, v in value.items()]
    if not isinstance(value, Iterable) or isinstance(value, str):
        raise BpeVizError("Expected a list of pairs, such as [(b't', b'h'), (b'th', b'e')].")
    return [_pair(item, f"Merge {number}") for number, item in enumerate(value, 1)]


def _unquoted(key: object) -> object:
    """JSON cannot have a pair for a key, so people write "(97, 116)" or "97,116"."""
    if isinstance(key, str) and regex.fullmatch(r"\((?:b?['\"]|\d).*,.*\)|\d+, ?\d+", key):
        return literal(parse_python(key))
    return key


def _pair(item: object, where: str) -> tuple[Part, Part]:
    match item:
        case str():
            return plain_pair(item, where)
        case ((_, _) as pair, int()):  # with its id or count
            return _pair(pair, where)
        case {"pair": pair}:
            return _pair(pair, where)
        case {"left": left, "right": right} | (left, right) | (left, right, _):
            left, right = part_of(left), part_of(right)
            if left is not None and right is not None:
                return left, right
    raise BpeVizError(f"{where} is not a pair of tokens.")
