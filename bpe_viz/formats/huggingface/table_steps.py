"""Making tokenizers apply SentencePiece's table of replacements as sentencepiece does.

sentencepiece replaces the longest text that the table lists. tokenizers goes cluster by cluster:
it can drop the accent of `Ａ́`, and does not join `ｶ` and `ﾞ` into `ガ`. So the file keeps all
characters apart while the table is applied, and leaves the joining to NFC:

    ｶﾞ  →  ｶ|ﾞ  →  カ|゙  →  ガ (two characters)  →  ガ (one)

The separator stays in the way of NFC wherever the table joins nothing, and is removed at the end.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from bpe_viz.core.text.charsmap import Precompiled, SentencePieceNormalizer
from bpe_viz.core.text.normalizers import Replace, UnicodeForm
from bpe_viz.core.text.normalizing import Normalizer
from bpe_viz.formats.common.patterns import BEFORE_COMBINING

_APART = "\ufdd0"  # a noncharacter: Unicode sets it aside for a program's own use
_LAST_COMPOSED, _LAST_COMPATIBLE = 0x11FFF, 0x1F2FF
_HANGUL = range(0xAC00, 0xD7A4)


@cache
def _separators_inside_a_character() -> str:
    """Return a pattern for the separators between parts that NFC joins into one character."""
    firsts: dict[str, set[str]] = defaultdict(set)  # by the parts that follow
    for code in range(0xC0, _LAST_COMPOSED + 1):
        parts = "" if code in _HANGUL else unicodedata.normalize("NFD", chr(code))
        if parts[1:] and unicodedata.normalize("NFC", parts) == chr(code):
            firsts[parts[1:]].add(parts[0])
    befores: dict[str, list[str]] = defaultdict(list)  # by the last part
    for rest, letters in sorted(firsts.items()):
        between = "".join(_APART + part for part in rest[:-1])
        befores[rest[-1]].append(f"(?<=[{''.join(sorted(letters))}]{between}{_APART})")
    ways = [f"(?={last})(?:{'|'.join(before)})" for last, before in befores.items()]
    ways.append(f"(?=[\u11a8-\u11c2])(?<=[\u1100-\u1112][\u1161-\u1175]{_APART})")
    return f"{_APART}(?:{'|'.join(ways)})"


@cache
def _separators_after_several() -> str:
    """The table joins nothing to a character that it drops, or that becomes several, as ﬁ does."""
    characters = map(chr, range(0xA0, _LAST_COMPATIBLE + 1))
    several = "".join(c for c in characters if len(unicodedata.normalize("NFKC", c)) > 1)
    return f"{_APART}(?<=[\\p{{Cc}}{several}]{_APART})"


def table_steps(step: SentencePieceNormalizer) -> Iterator[Normalizer]:
    yield Replace(BEFORE_COMBINING, _APART, is_regex=True)
    if joins := "\xe9" in step.normalized("e\u0301"):
        yield Replace(_separators_after_several(), 2 * _APART, is_regex=True)
    yield Precompiled(step.charsmap)
    if joins:
        yield Replace(_separators_inside_a_character(), "", is_regex=True)
        yield UnicodeForm("NFC")
    yield Replace(_APART, "")
