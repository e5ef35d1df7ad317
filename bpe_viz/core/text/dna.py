"""How the DNA models of the Carbon family read a text: DNA goes in groups of six bases.

DNA stands between two tags. A group is a token of its own, and is never merged. For example,
`<dna>acgtacgt</dna>` is the tokens `<dna>`, `ACGTAC`, `GT` and `</dna>`. Some of these models also
recognise DNA that has no tags, and then add the two tags themselves.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

OPEN, CLOSE = "<dna>", "</dna>"
UNKNOWN = "<oov>"  # for a group that has any other character than the four bases
GROUP = 6

# A closing tag without an opening one makes DNA of all that stands before it.
_TAGGED = regex.compile(
    rf"(?s)(?P<plain>.*?)(?:(?P<open>{OPEN})(?P<bases>.*?)(?:(?P<close>{CLOSE})|\Z)"
    rf"|(?P<stray>{CLOSE})|\Z)"
)
_WITHOUT_OUTER_SPACE = regex.compile(r"(?s)\S(?:.*\S)?")
# Bases are often printed in short groups with spaces between them.
_SPACED = regex.compile(r"(?<![A-Za-z])[ACGT]{1,5}+(?:[ \t]++[ACGT]{1,5}+(?![A-Za-z])){5,}")
_RUN = regex.compile("[ACGTRYSWKMBDHVNacgtryswkmbdhvn]{6,}")  # the rest stand for unsure bases
_BASE = regex.compile("[ACGTacgt]")
_LEAST_WHEN_UNSURE = 12


class DnaToken(NamedTuple):
    start: int
    end: int
    names: tuple[str, ...]  # the first of these that the vocabulary has is taken


def _groups(text: str, places: Sequence[int]) -> Iterator[DnaToken]:
    """A short last group is filled up with A, unless the vocabulary has a token for it."""
    for first in range(0, len(places), GROUP):
        group = places[first : first + GROUP]
        end = places[first + GROUP] if first + GROUP < len(places) else group[-1] + 1
        bases = "".join(text[at] for at in group)
        names = () if bases.strip("ACGTacgt") else (bases.upper(), bases.upper().ljust(GROUP, "A"))
        yield DnaToken(group[0], end, names)


def _between(text: str, start: int, end: int, opened: bool, closed: bool) -> Iterator[DnaToken]:
    """Cut `text[start:end]`, which tags enclose. The whitespace at its ends goes with them."""
    core = _WITHOUT_OUTER_SPACE.search(text, start, end)
    low, high = core.span() if core else (end, end)
    if opened:
        yield DnaToken(start - len(OPEN), low, (OPEN,))
    for group in _groups(text, range(low, high)):
        left = start if group.start == low and not opened else group.start
        yield group._replace(start=left, end=end if group.end == high and not closed else group.end)
    if closed:
        yield DnaToken(high if core or opened else start, end + len(CLOSE), (CLOSE,))


def _is_dna(run: str) -> bool:
    unsure = len(_BASE.sub("", run))
    return not unsure or (len(run) >= _LEAST_WHEN_UNSURE and 5 * unsure <= len(run))


def _untagged(text: str, start: int, end: int) -> Iterator[DnaToken]:
    plain = text[start:end]
    runs: list[Sequence[int]] = [range(*m.span()) for m in _RUN.finditer(plain) if _is_dna(m[0])]
    for spaced in _SPACED.finditer(plain):
        places = [at for at in range(*spaced.span()) if plain[at] not in " \t"]
        runs += [places] if len(places) >= _LEAST_WHEN_UNSURE else []
    for run in sorted(runs, key=min):
        yield DnaToken(start + run[0], start + run[0], (OPEN,))
        yield from _groups(text, [start + at for at in run])
        yield DnaToken(start + run[-1] + 1, start + run[-1] + 1, (CLOSE,))


def tokens_in(text: str, finds_untagged: bool) -> Iterator[DnaToken]:
    """Yield the tokens of all DNA in a text. What lies between them is ordinary text."""
    for match in _TAGGED.finditer(text):
        if match["stray"]:
            yield from _between(text, *match.span("plain"), opened=False, closed=True)
        elif finds_untagged:
            yield from _untagged(text, *match.span("plain"))
        if match["open"]:
            yield from _between(text, *match.span("bases"), True, closed=bool(match["close"]))
