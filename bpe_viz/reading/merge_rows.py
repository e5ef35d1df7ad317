"""Merge lists that have a merge on each line. A text may fit several of these layouts."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.wording import shortened
from bpe_viz.reading.literals import literal, parse_python

Part: TypeAlias = bytes | str | int
Lines: TypeAlias = list[tuple[int, str]]  # with their numbers

_QUOTED = r"""(?:b?'(?:[^'\\]|\\.)++'|b?"(?:[^"\\]|\\.)++")"""
_VALUE = rf"(?:{_QUOTED}|[0-9]++|[\[(][0-9, ]++[\])])"
_NUMBER = r"\s*(?:[A-Za-z]+ +)?#?[0-9][0-9,/]*[.:)]?(?: |\t| {2,})"
_LOGGED = [
    regex.compile(rf"""(?:"left": |[\[(] *)({_VALUE}), *(?:"right": )?({_VALUE}) *[\]),]"""),
    regex.compile(rf""""left": ({_VALUE}), "right": ({_VALUE})"""),
    regex.compile(rf"({_QUOTED})(?:\s*[+,]\s*|\s+and\s+|\s+)({_QUOTED})"),
]
_PLUS = regex.compile(r"(?<!\S)(\S++) \+ (\S+?)(?:,?\s|$)")
_BRACKETED = regex.compile(r"""\s*(?:\d+[.:)]?\s+)?[(\[](?:b?["']|\d).*,""")
_LONGEST = 200  # characters in a token that is written as it is
_MOST_PARSES = 16


@dataclass(frozen=True)
class Rows:
    """Each merge's two halves as written: bytes, text in some spelling, or ids."""

    pairs: list[tuple[Part, Part]]
    spaced: bool = False  # a space divides the halves, and may also be part of one
    skipped: int = 0  # lines


def part_of(value: object) -> Part | None:
    if isinstance(value, list | tuple):
        are_bytes = value and all(type(v) is int and 0 <= v < 256 for v in value)
        return bytes(value) if are_bytes else None
    if isinstance(value, bytes | str):
        return value or None
    return value if type(value) is int and 0 <= value < 2**31 else None


def plain_pair(line: str, where: str) -> tuple[str, str]:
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


def _logged_pair(line: str) -> tuple[Part, Part] | None:
    for pattern in _LOGGED:
        if match := pattern.search(line):
            with suppress(BpeVizError):
                left, right = (part_of(literal(parse_python(half))) for half in match.groups())
                if left is not None and right is not None:
                    return left, right
    return None


def _plus_pair(line: str) -> tuple[Part, Part] | None:
    match = _PLUS.search(line)
    return (match[1], match[2]) if match else None


def _logs(lines: Lines) -> Iterator[Rows]:
    """Lines without a merge are passed over, unless they begin as the merges do."""

    def opening(line: str) -> str:
        return regex.sub(r"[0-9]+", "0", regex.findall(r"^\s*(\w*\W?\d*)", line)[0])

    for pair_in in (_logged_pair, _plus_pair):
        found = [(line, pair_in(line)) for _, line in lines if line.strip()]
        pairs = [pair for _, pair in found if pair]
        openings = {opening(line) for line, pair in found if pair}
        others = [line for line, pair in found if not pair]
        is_log = len(pairs) > max(2, len(others) // 5) or len(pairs) > len(others)
        if is_log and openings.isdisjoint(map(opening, others)):
            yield Rows(pairs, skipped=len(others))


def _columns(lines: Lines) -> Iterator[Rows]:
    """Beside the pair there may be a number, the new token, its id and a count."""
    texts = [line for _, line in lines if line.strip()]
    records = [line for line in texts if not regex.fullmatch(",+|;+", line)]
    tables = [[line.split("\t") for line in texts]]
    tables.append([regex.findall(r"[^ \t]+", line) for line in texts])
    for delimiter in ",;":
        with suppress(csv.Error):
            tables.append(list(csv.reader(records, delimiter=delimiter)))
    for table in tables:
        headed = len(table) > 1 and all(regex.fullmatch(r"[\w #]{2,}|#", c) for c in table[0])
        headed = headed and any(regex.search(r"(?i)left|first|token|pair", c) for c in table[0])
        rows = table[1:] if headed else table
        if len({len(row) for row in rows}) != 1 or not 2 <= len(rows[0]) <= 6:
            continue
        starts = []
        if len(rows[0]) > 2 and all(regex.fullmatch(r"[0-9]+[.:)]?", row[0]) for row in rows):
            starts.append(1)
        if len(rows[0]) == 2 or all(_follows_pair(row) for row in rows):
            starts.append(0)
        for at in starts:
            if all(row[at] and row[at + 1] for row in rows):
                yield Rows([(row[at], row[at + 1]) for row in rows])


def _follows_pair(row: list[str]) -> bool:
    return row[2].strip().isdigit() or row[2] in ("->", "→", "=", "=>") or row[2].startswith(row[0])


def by_known_tokens(lines: list[str]) -> Iterator[Rows]:
    """Tokens with spaces and line ends in them: each half must be a symbol or an earlier merge."""
    if any("Ġ" in line for line in lines):  # GPT-2's spelling has neither
        return
    text = "\n".join(lines[1:] if lines[0].startswith("#version") else lines) + "\n"
    last = len(text.rstrip("\n"))
    known: Counter[str] = Counter()
    pairs: list[tuple[str, str]] = []

    def halves(at: int, end: str) -> Iterator[str]:
        stop = at
        while (stop := text.find(end, stop + 1, at + _LONGEST)) > 0:
            half = text[at:stop]
            if len(half) == 1 or known[half] or regex.fullmatch(r"\\x\w\w", half):
                yield half

    def merges(at: int) -> list[tuple[str, str, int]]:
        """Each that could begin here, and where the next would."""
        return [
            (left, right, at + len(left) + len(right) + 2)
            for left in halves(at, " ")
            for right in halves(at + len(left) + 1, "\n")
        ]

    # A line end may close a merge or belong to a token, so search with backtracking.
    choices, found = [merges(0)], 0
    for _ in range(4 * len(lines) + 2000):
        if choices[-1]:
            left, right, at = choices[-1].pop()
            pairs.append((left, right))
            known[left + right] += 1
            choices.append(merges(at))
            if at >= last:
                yield Rows(list(pairs), spaced=True)
                found += 1
        elif pairs and found < _MOST_PARSES:
            choices.pop()
            known["".join(pairs.pop())] -= 1
        else:
            return


def rows_of(lines: list[str]) -> list[Rows]:
    """Under every layout that fits. If none does, the error names the line."""
    first = next((at for at, line in enumerate(lines) if line.strip("\t")), 0)
    has_header = lines[first].startswith("#version")
    start = first + 1 if has_header else 0
    filled = [(n, line) for n, line in enumerate(lines[start:], start + 1) if line.strip("\t")]
    # In plain spelling, a line of spaces is a merge of spaces. GPT-2 writes them as Ġ.
    if any("Ġ" in line for line in lines):
        filled = [(number, line) for number, line in filled if line.strip(" ")]
    filled = [(number, line) for number, line in filled if line != " "]
    logs = list(_logs(filled))
    found = [*logs, *_columns(filled), *by_known_tokens(lines[first if has_header else 0 :])]
    numbers = [regex.match(_NUMBER, line) for _, line in filled]
    if filled and all(numbers):
        rest = [number.string[number.end() :] for number in numbers if number]
        with suppress(BpeVizError):
            found.append(Rows([plain_pair(line, "") for line in rest], spaced=True))
    if filled and not logs and _BRACKETED.match(filled[0][1]):
        for number, line in filled:
            if line.strip() and not _logged_pair(line):
                raise BpeVizError(
                    f"Line {number}, {shortened(line)!r}, is not a pair such as (b't', b'h')."
                )
    try:
        found.append(Rows([plain_pair(line, f"Line {n}") for n, line in filled], spaced=True))
    except BpeVizError:
        if not found:
            raise
    return found
