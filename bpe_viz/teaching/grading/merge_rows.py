"""Merge lists that have a merge on each line. A text may fit several of these layouts."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.files.literals import literal, parse_python

Half: TypeAlias = bytes | str | int
_Found: TypeAlias = tuple[tuple[Half, Half], str]  # a line's pair, and the rest of the line
Lines: TypeAlias = list[tuple[int, str]]  # with their numbers

_QUOTED = r"""(?:b?'(?:[^'\\]|\\.)++'|b?"(?:[^"\\]|\\.)++")"""
_VALUE = rf"(?:{_QUOTED}|[0-9]++(?:\.0++)?+|[\[(][0-9, ]++[\])])"
_NUMBER = r"\s*(?:[A-Za-z]+ +)?#?[0-9][0-9,/]*[.:)]?(?: |\t| {2,})"
_LOGGED = [
    regex.compile(rf"""(?:"left": |[\[(] *)({_VALUE}), *(?:"right": )?({_VALUE}) *[\]),]"""),
    regex.compile(rf""""left": ({_VALUE}), "right": ({_VALUE})"""),
    regex.compile(rf"({_QUOTED})(?:\s*[+,]\s*|\s+and\s+|\s+)({_QUOTED})"),
]
_PLUS = regex.compile(r"(?<!\S)(\S++) \+ (\S+?)(?:,?\s|$)")
# As in `[97][116] -> [256]`, and in minbpe's `[a][t] -> [at] 256`.
_SIDE_BY_SIDE = regex.compile(r"\[(.+?)\]\[(.+?)\] -> |\[([0-9.]+)\] *\+? *\[([0-9.]+)\]")
_BASE_SYMBOL = regex.compile(r"\[.+\] [0-9]+")  # which minbpe lists above its merges
_WHOLE_NUMBER = regex.compile(r"(?<![\d.])([0-9]{1,9})(?:\.0+)?(?![\d]|\.\d)")
_BRACKETED = regex.compile(r"""\s*(?:\d+[.:)]?\s+)?[(\[](?:b?["']|\d).*,""")
_LONGEST = 200  # characters in a token that is written as it is
_SIDES = regex.compile(r"(?i)left|first"), regex.compile(r"(?i)right|second")
_MOST_PARSES = 16
_FIRST_BYTE_MERGE = 256


@dataclass(frozen=True)
class WrittenList:
    """Each merge's two halves as written: bytes, text in some spelling, or ids."""

    pairs: list[tuple[Half, Half]]
    spaced: bool = False  # a space divides the halves, and may also be part of one
    skipped: int = 0  # lines that name no merge
    beside: Sequence[str] = ()  # what else each merge's row holds, such as its new id


def in_order_of_ids(rows: WrittenList) -> list[WrittenList]:
    """Return the orders that the merges could be meant in, the likeliest first.

    Rows that carry their new id may stand in any order, as they do in a hash map.
    """
    numbers = [list(map(int, _WHOLE_NUMBER.findall(text))) for text in rows.beside]
    _refuse_missing_id(numbers)
    width = min(map(len, numbers), default=0)
    columns = {tuple(row[at] for row in numbers) for at in range(-width, width)}
    sure, likely, possible = [], [], []
    for column in sorted(columns, reverse=True):
        ids = sorted(set(column))
        if len(ids) < len(column) or tuple(ids) == column:
            continue
        by_id = dict(zip(column, rows.pairs, strict=True))
        ordered = replace(rows, pairs=[by_id[id] for id in ids])
        if ids[-1] - ids[0] >= len(ids):  # ids of which some are missing, or counts
            possible.append(ordered)
        elif ids[0] >= _FIRST_BYTE_MERGE and column != tuple(reversed(ids)):
            sure.append(ordered)
        else:  # ranks, or counts that happen to follow each other
            likely.append(ordered)
    return sure or [*likely, rows, *possible]


def _refuse_missing_id(numbers: list[list[int]]) -> None:
    """Refuse shuffled rows if one lacks its id, since they cannot be put in order."""
    ids = [row[-1] for row in numbers if row]
    if not len(set(ids)) == len(ids) == len(numbers) - 1 > 2 or ids == sorted(ids):
        return
    if min(ids) >= _FIRST_BYTE_MERGE and max(ids) - min(ids) <= len(ids):
        raise BpeVizError(f"Merge {numbers.index([]) + 1} has no id, so its place is unknown.")


def half_of(value: object) -> Half | None:
    if isinstance(value, list | tuple):
        are_bytes = value and all(type(v) is int and 0 <= v < 256 for v in value)
        return bytes(value) if are_bytes else None
    if isinstance(value, float) and value.is_integer():  # as pandas and spreadsheets write ids
        value = int(value)
    if isinstance(value, bytes | str):
        return value or None
    return value if type(value) is int and 0 <= value < 2**31 else None


def plain_pair(line: str, where: str) -> tuple[str, str]:
    """Read two tokens with a tab or a space between. The left one may start with spaces."""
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


def _logged_pair(line: str) -> _Found | None:
    for pattern in _LOGGED:
        if match := pattern.search(line):
            with suppress(BpeVizError):
                left, right = (half_of(literal(parse_python(half))) for half in match.groups())
                if left is not None and right is not None:
                    return (left, right), _around(match)
    return None


def _plus_pair(line: str) -> _Found | None:
    match = _PLUS.search(line)
    return ((match[1], match[2]), _around(match)) if match else None


def _side_by_side(line: str) -> _Found | None:
    match = _SIDE_BY_SIDE.search(line)
    return ((match[1] or match[3], match[2] or match[4]), _around(match)) if match else None


def _around(match: regex.Match[str]) -> str:
    return f"{match.string[: match.start()]} {match.string[match.end() :]}"


def names_a_merge(line: str) -> bool:
    return any(pair_in(line) for pair_in in (_logged_pair, _plus_pair, _side_by_side))


def _logs(lines: Lines) -> Iterator[WrittenList]:
    """Read a program's log. Other lines are passed over, unless they begin as the merges do."""

    def opening(line: str) -> str:
        return regex.sub(r"[0-9]+", "0", regex.findall(r"^\s*(\w*\W?\d*)", line)[0])

    for pair_in in (_logged_pair, _plus_pair, _side_by_side):
        found = [(line, pair_in(line)) for _, line in lines if line.strip()]
        pairs = [pair for _, pair in found if pair]
        openings = {opening(line) for line, pair in found if pair}
        others = [line for line, pair in found if not (pair or _BASE_SYMBOL.fullmatch(line))]
        is_log = len(pairs) > max(2, len(others) // 5) or len(pairs) > len(others)
        if is_log and openings.isdisjoint(map(opening, others)):
            yield WrittenList(
                [pair for pair, _ in pairs], False, len(others), [rest for _, rest in pairs]
            )


def _columns(lines: Lines) -> Iterator[WrittenList]:
    """Read a table. Beside the pair there may be a number, the new token, its id and a count."""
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
        rows = [list(map(_without_exponent, row)) for row in table[headed:]]
        if len({len(row) for row in rows}) != 1 or not 2 <= len(rows[0]) <= 6:
            continue
        starts = []
        if len(rows[0]) > 2 and all(
            regex.fullmatch(r"\[?[0-9]+(?:[.,]0+)?[.:)\]]?", row[0]) for row in rows
        ):
            starts.append(1)
        if len(rows[0]) == 2 or all(_follows_pair(row) for row in rows):
            starts.append(0)
        for at in starts:
            if all(row[at] and row[at + 1] for row in rows):
                beside = [" ".join([*row[:at], *row[at + 2 :]]) for row in rows]
                yield WrittenList([(row[at], row[at + 1]) for row in rows], beside=beside)


def named_columns(header: str, lines: list[str]) -> WrittenList | None:
    """Return a table's rows if its header names the two halves, in whichever columns they are."""
    delimiter = max("\t,;", key=header.count)
    try:
        names, *rows = filter(any, csv.reader([header, *lines], delimiter=delimiter))
    except csv.Error:
        return None
    places = [[at for at, name in enumerate(names) if side.search(name)] for side in _SIDES]
    if not rows or any(len(row) != len(names) for row in rows) or list(map(len, places)) != [1, 1]:
        return None
    (left,), (right,) = places
    rows = [[_without_exponent(cell) for cell in row] for row in rows]
    if not all(row[left] and row[right] for row in rows):
        return None
    beside = [" ".join(c for at, c in enumerate(row) if at not in (left, right)) for row in rows]
    return WrittenList([(row[left], row[right]) for row in rows], beside=beside)


def _without_exponent(cell: str) -> str:
    """A spreadsheet or numpy may write the id 97 as 9.7E+01."""
    is_id = regex.fullmatch(r"[0-9]\.[0-9]+[eE]\+0[0-8]", cell) and float(cell).is_integer()
    return str(int(float(cell))) if is_id else cell


def _follows_pair(row: list[str]) -> bool:
    is_number = regex.fullmatch(r" *\[?[0-9]+(?:[.,]0+)?\]? *", row[2])
    return bool(is_number) or row[2] in ("->", "→", "=", "=>") or row[2].startswith(row[0])


def by_known_tokens(lines: list[str]) -> Iterator[WrittenList]:
    """Read tokens that hold spaces or line ends: each must be a symbol or an earlier merge."""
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
        """Return each merge that could begin here, with the place where it ends."""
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
                yield WrittenList(list(pairs), spaced=True)
                found += 1
        elif pairs and found < _MOST_PARSES:
            choices.pop()
            known["".join(pairs.pop())] -= 1
        else:
            return


def rows_of(lines: list[str], above: int = 0) -> list[WrittenList]:
    """Read the lines in every layout that fits. If none does, the error names the line.

    `above` is the number of the file's lines that stand above these.
    """
    first = next((at for at, line in enumerate(lines) if line.strip("\t")), 0)
    has_header = lines[first].startswith("#version")
    start = first + 1 if has_header else 0
    filled = [
        (n, line) for n, line in enumerate(lines[start:], above + start + 1) if line.strip("\t")
    ]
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
            beside = [number[0] for number in numbers if number]
            found.append(WrittenList([plain_pair(line, "") for line in rest], True, beside=beside))
    if filled and not logs and _BRACKETED.match(filled[0][1]):
        for number, line in filled:
            if line.strip() and not _logged_pair(line):
                raise BpeVizError(
                    f"Line {number}, {shortened(line)!r}, is not a pair such as (b't', b'h')."
                )
    try:
        found.append(
            WrittenList([plain_pair(line, f"Line {n}") for n, line in filled], spaced=True)
        )
    except BpeVizError:
        if not found:
            raise
    return found
