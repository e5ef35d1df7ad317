"""Merge lists as students hand them in."""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.files.decoding import read_text
from bpe_viz.files.literals import literal, parse_json, parse_python
from bpe_viz.files.questions import UnknownEncoding
from bpe_viz.files.source import Source
from bpe_viz.teaching.grading.listed import Reading
from bpe_viz.teaching.grading.merge_rows import (
    Half,
    WrittenList,
    by_known_tokens,
    half_of,
    in_order_of_ids,
    named_columns,
    names_a_merge,
    plain_pair,
    rows_of,
)
from bpe_viz.teaching.grading.merge_spellings import MARKED, SPELLINGS

_LITERAL = regex.compile(r"""\s*(?:\w+\s*=\s*)?(?:\[\s*[\[({"'\]]|\{\s*["'(\d])""")
_FIRST_MERGE = regex.compile(r"[^\s,]{1,3} \S{1,3}|\S \S \S+")  # such as "[ [", no Python
_FENCED = regex.compile(r"(?s)\s*```\w*\r?\n(.*\n)```\s*")  # pasted from Markdown
_ONLY_ROW = regex.compile(r"""\s*\[\s*(["']).+?\1,\s*(["']).+?\2\s*\]\s*""")
_ROW = regex.compile(
    r"""\s*(?:\[\s*["'].*,.*\]|\[\[[\d, ]+\], *\[[\d, ]+\]\]|\{.*"left".*\}),?\s*"""
)
# A list begins with single symbols, so a line that holds a word can be no first merge.
_WORD = regex.compile(r"(?<![\\\p{L}])(?![a-fA-F]+\b)\p{L}{4}|\p{Han}{2}|\bBPE\b|^# \p{L}{2}|^sep=")
_SPELLED_TOKEN = regex.compile(r"Ġ|▁|</w>|##\S|^#version|^```")
_MOST_TITLES = 5
# What `open(path, "w")` writes on Windows, by language. Latin-1 is raw bytes.
_ENCODINGS = ("cp1252", "latin-1", "cp1251", "cp1250", "gb18030", "cp932", "cp949", "utf-8")


def merge_list_texts(source: Source) -> list[str]:
    """Return a file's text or, if it is not UTF-8, its text in each usual encoding.

    Unlike a corpus, a merge list may be guessed at: the right run shows which reading holds.
    """
    try:
        return [read_text(source)[0]]
    except UnknownEncoding as error:
        encodings = dict.fromkeys((error.offered, *_ENCODINGS))
        return list(dict.fromkeys(read_text(source, encoding)[0] for encoding in encodings))


def read_merge_lists(texts: Sequence[str]) -> list[Reading]:
    """Return the readings of all texts that have one. If none has, the first one's error counts."""
    readings = []
    for text in texts:
        with suppress(BpeVizError):
            readings += read_merge_list(text)
    return readings or read_merge_list(texts[0])


def read_merge_list(text: str) -> list[Reading]:
    """Read a list in every layout and spelling that fits, since `20` may be hex or an id."""
    readings: list[Reading] = []
    for rows in (order for layout in _with_titles(text) for order in in_order_of_ids(layout)):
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


def _is_title(line: str) -> bool:
    is_merge = _SPELLED_TOKEN.search(line) or _LITERAL.match(line) or names_a_merge(line)
    is_merge = is_merge or sum(cell.strip().isdigit() for cell in regex.split(r"[,;\t]", line)) > 1
    return bool(_WORD.search(line)) and not is_merge and not line.rstrip().endswith(("[", "{"))


def _with_titles(text: str) -> list[WrittenList]:
    """Return the layouts of what is below a title or a header, and then those of the whole."""
    lines = regex.split(r"(?<=\n|\r(?!\n))", text, maxsplit=2 * _MOST_TITLES)
    above = next((at for at, s in enumerate(lines) if s.strip(",; \t\r\n") and not _is_title(s)), 0)
    titles = sum(map(_is_title, lines[:above]))
    if not 0 < titles <= _MOST_TITLES or lines[0].strip() == "minbpe v1":
        return _layouts(text)
    rest, header = "".join(lines[above:]), next(filter(_is_title, reversed(lines[:above])))
    if table := named_columns(header, regex.split(r"\r\n?|\n", rest)):
        _check_ids(table)
        return [replace(table, skipped=titles - 1)]
    below = _layouts(rest, above)
    layouts = [replace(rows, skipped=rows.skipped + titles) for rows in below]
    with suppress(BpeVizError):  # a list that continues a tokenizer may begin with long tokens
        layouts += _layouts(text)
    return layouts


def _check_ids(rows: WrittenList) -> None:
    """Refuse a table of ids with one spoiled cell, or it would be misread as text."""
    halves = [half for pair in rows.pairs for half in pair if isinstance(half, str)]
    others = [half for half in halves if SPELLINGS["ids"](half) is None]
    # A list in text begins with single symbols, and hex has no three digits.
    if (
        len(halves) >= 10
        and len(set(others)) == 1
        and len(others) <= 2
        and sum(len(half) == 3 for half in halves[:6]) > 1
        and not rows.spaced
    ):
        number = next(n for n, pair in enumerate(rows.pairs, 1) if others[0] in pair)
        raise BpeVizError(f"Merge {number} has {shortened(others[0])!r} where an id should be.")


def _layouts(text: str, above: int = 0) -> list[WrittenList]:
    fenced = _FENCED.fullmatch(text)
    layouts = _unfenced_layouts(fenced[1], above + 1) if fenced else _unfenced_layouts(text, above)
    if len(layouts) == 1:
        _check_ids(layouts[0])
    return layouts


def _unfenced_layouts(text: str, above: int) -> list[WrittenList]:
    lines = regex.split(r"\r\n?|\n", text)
    if lines[0].strip() == "minbpe v1":
        return [WrittenList(_from_minbpe(lines))]
    if not _LITERAL.match(text) or _FIRST_MERGE.fullmatch(lines[0]):
        return _rows_in(text, lines, above)
    # A first line that closes its own bracket is one row of many.
    if _ROW.fullmatch(lines[0]) and any(map(str.strip, lines[1:])):
        return rows_of(lines, above)
    try:
        return [_from_literal(text)]
    except BpeVizError:
        if _ONLY_ROW.fullmatch(text):
            return rows_of(lines, above)
        raise


def _rows_in(text: str, lines: list[str], above: int) -> list[WrittenList]:
    """A carriage return may end a line, or be a token that was written as it is."""
    raw = list(by_known_tokens(text.split("\n"))) if "\r" in text else []
    try:
        return rows_of(lines, above) + raw
    except BpeVizError:
        if raw:
            return raw
        raise


def _from_minbpe(lines: list[str]) -> list[tuple[Half, Half]]:
    if len(lines) < 3 or not regex.fullmatch(r"[0-9]{1,9}", lines[2].strip()):
        raise BpeVizError("Line 3 of a minbpe model must be the number of special tokens.")
    pairs: list[tuple[Half, Half]] = []
    header = 3 + int(lines[2])  # version, pattern, number of special tokens, and those
    for number, line in enumerate(lines[header:], header + 1):
        if match := regex.fullmatch(r"\s*([0-9]{1,9})\s+([0-9]{1,9})\s*", line):
            pairs.append((int(match[1]), int(match[2])))
        elif line.strip():
            raise BpeVizError(f"Line {number}, {shortened(line)!r}, is not two ids.")
    return pairs


def _from_literal(text: str) -> WrittenList:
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
        value = [_entry(key, inner) for key, inner in value.items()]
    if not isinstance(value, Iterable) or isinstance(value, str):
        raise BpeVizError("Expected a list of pairs, such as [(b't', b'h'), (b'th', b'e')].")
    merges = [_merge(item, f"Merge {number}") for number, item in enumerate(value, 1)]
    return WrittenList([pair for pair, _ in merges], beside=[str(rest) for _, rest in merges])


def _entry(key: object, value: object) -> object:
    if isinstance(value, list | tuple | dict):
        return {"pair": value, "id": key}
    return {"pair": _unquoted(key), "id": value}


def _unquoted(key: object) -> object:
    """JSON cannot have a pair for a key, so people write "(97, 116)" or "97,116"."""
    if isinstance(key, str) and regex.fullmatch(
        r"\((?:b?['\"]|\d).*,.*\)|[\d.]+, ?[\d.]+|\[\d+, ?\d+\]", key
    ):
        return literal(parse_python(key))
    return key


def _merge(item: object, where: str) -> tuple[tuple[Half, Half], object]:
    """Return an item's pair, and what else it holds, such as its id or its count."""
    rest: object = ""
    match item:
        case str():
            return plain_pair(item, where), rest
        case ((_, _) as pair, int() | float() as rest) | (int() as rest, (_, _) as pair):
            return _merge(pair, where)[0], rest
        case {"pair": pair, **others}:
            return _merge(pair, where)[0], list(others.values())
        case {"left": left, "right": right, **others}:
            rest = list(others.values())
        case (left, right, rest):
            pass
        case (left, right):
            pass
        case _:
            left = right = None
    left, right = half_of(left), half_of(right)
    if left is None or right is None:
        raise BpeVizError(f"{where} is not a pair of tokens.")
    return (left, right), rest
