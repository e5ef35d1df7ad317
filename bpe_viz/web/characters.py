"""Sets of characters, as patterns.js reads them, so that no browser's Unicode version decides."""

import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from string import ascii_lowercase

import numpy as np
import regex

from bpe_viz.core.text.normalizers import Lowercase


def packed(codes: Iterable[int]) -> str:
    """The lengths of the gaps and the runs in turn. `2n` is 2 × 26 + 13, so A to Z is `2n1a`."""
    edges: list[int] = []
    for code in sorted(codes):
        if edges and edges[-1] == code:
            edges[-1] += 1
        else:
            edges += code, code + 1
    lengths = (divmod(edge - last, 26) for last, edge in zip([0, *edges], edges, strict=False))
    return "".join(f"{high or ''}{ascii_lowercase[low]}" for high, low in lengths)


def _all_characters() -> str:
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


def matching(pattern: str) -> list[int]:
    runs = regex.finditer(f"{pattern}+", _all_characters())
    return [code for run in runs for code in range(*run.span())]


@cache
def character_class(pattern: str) -> str:
    return packed(matching(pattern))


@cache
def unknown_to_unicodedata() -> str:
    """A browser may normalize these, and Python does not. New emoji are never normalized."""
    others = matching(r"[^\p{Extended_Pictographic}]")
    return packed(code for code in others if unicodedata.category(chr(code)) == "Cn")


@cache
def lowercase_shifts() -> dict[int, str]:
    """The capitals by how far away their small letters are. İ, which becomes two, is left out."""
    shifts = defaultdict(list)
    for capital in filter(str.istitle, _all_characters()):
        if len(small := Lowercase().normalized(capital)) == 1 and small != capital:
            shifts[ord(small) - ord(capital)].append(ord(capital))
    return {shift: packed(codes) for shift, codes in shifts.items()}
