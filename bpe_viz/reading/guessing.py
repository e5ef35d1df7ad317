"""Which older encoding a text that is not UTF-8 is in.

Each encoding reads the sample, and each language prices that reading: little for its frequent
letters, much for anything foreign to it. The cheapest reading wins. So `6d ec 73 74 ec` is Czech
"městě", although Windows-1252 can read it as "mìstì". A cost is roughly minus the logarithm of a
probability, which lets readings of one and of two bytes a character be compared.
"""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from math import inf, log
from typing import NamedTuple

import regex

from bpe_viz.reading.languages import LANGUAGES, SCRIPTS, Language, Script

SAMPLE_BYTES = 1 << 14

# Costs, each for one occurrence.
_CAPITAL = 1.5
_PUNCTUATION = 4.0
_SYMBOL = 7.0
_FOREIGN = 11.0
_INVALID = 25.0
_MISPLACED = 6.0
_ACCENT_AFTER_ACCENT = 1.5
_RARER_ENCODING = 1.5
_UNPAIRED = 2.0
_LONE_LETTER = 4.0
_NOT_WESTERN = 1.5
_FREQUENT_IDEOGRAPH = 4.5
_EVERYDAY_IDEOGRAPH = 7.5
_RARE_IDEOGRAPH = 14.0

_MARKS = frozenset("\xa0‘’‚“”„–—…«»¡¿€£°،؛؟")
_SYMBOLS = frozenset("•§©®™±×÷·½¼¾µºª²³¢¥´№\xad")
_WIDE_MARKS = regex.compile(r"[\u3000-\u301f！-～‘’“”…—―・·]")
_NOT_A_CHARACTER = regex.compile(r"[\ufffd\p{Cc}\p{Co}]")
_ODD_IN_A_WORD = regex.compile(
    r"(?<=\p{Ll})[^\P{Lu}A-Z]|[^\P{Ll}a-zß](?=\p{Lu})"  # a change of case
    r"|(?<=\p{L})[^\p{L}\p{M}\x00-\x7f’´–—…·\xa0\xad](?=\p{L})"
    r"|(?<=\d ?)[^\P{L}a-zA-Zà](?= ?\d)"  # as in 3 × 4
    r"|(?<=\p{L})[¡¿£§©±¥¾¼½µ]|[®™©±¾¼½²³¹»](?=\p{L})"
)
_TWO_ACCENTS = regex.compile(r"[^\P{L}a-zA-Z](?=[^\P{L}a-zA-Z])")
_MIXED_SCRIPTS = regex.compile(r"[a-zA-Z](?=[^\P{L}a-zA-Z])|[^\P{L}a-zA-Z](?=[a-zA-Z])")
_LONE_CHARACTER = regex.compile(r"(?<![^\x00-\x7f])[^\x00-\x7f](?![^\x00-\x7f])")
# A ruled line, in any encoding, says nothing about the language and would outweigh it.
_REPEATED = regex.compile(rb"([\x80-\xff][\x40-\xff])\1{3,}")
_DRAWING = regex.compile(r"[\u2190-\u21ff\u2460-\u26ff]")
_LONG_ASCII = regex.compile(rb"(?<![\x00-\x7f])([\x00-\x7f]{8})[\x00-\x7f]+([\x00-\x7f]{8})")


class _Reading(NamedTuple):
    cost: float  # of its characters, one by one
    pattern_cost: Callable[[], float]  # of where they stand
    is_foreign: bool  # much of it, to the language that priced it
    encoding: str


def extended_sample(sample: bytes, block: bytes) -> bytes:
    """Only repeats and the middles of ASCII stretches go, so only its end can cut a character."""
    for start in range(0, len(block), SAMPLE_BYTES):
        if len(sample) >= SAMPLE_BYTES:
            break
        part = _REPEATED.sub(rb"\1\1", block[start : start + SAMPLE_BYTES])
        sample += _LONG_ASCII.sub(rb"\1\2", part)
        sample = sample[-8:] if sample.isascii() else sample
    return sample


def guess_encoding(sample: bytes) -> str:
    """Searching for patterns is slow and only adds cost, so a dear reading is spared it."""
    priced, least = [], inf
    for rank, reading in sorted(enumerate(_readings(sample)), key=lambda each: each[1].cost):
        if reading.cost <= least:
            priced.append((reading.cost + reading.pattern_cost(), rank, reading))
            least = min(least, priced[-1][0])
    best = min(priced)[2]
    if best.is_foreign:  # so it is in no language that is described here
        return _by_library(sample) or best.encoding
    return best.encoding


def _readings(sample: bytes) -> Iterator[_Reading]:
    @cache
    def read(encoding: str) -> tuple[str, Counter[str]]:
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        text = decoder.decode(sample, final=len(sample) < SAMPLE_BYTES)
        return text, Counter({c: count for c, count in Counter(text).items() if not c.isascii()})

    @cache
    def found(pattern: regex.Pattern[str], encoding: str) -> int:
        return len(pattern.findall(read(encoding)[0]))

    def priced(
        encoding: str, costs: list[float], extra: float, pattern_cost: Callable[[], float]
    ) -> _Reading:
        counts = read(encoding)[1]
        pairs = list(zip(costs, counts.values(), strict=True))
        foreign = sum(count for cost, count in pairs if cost >= _FOREIGN)
        total = extra + sum(cost * count for cost, count in pairs)
        return _Reading(total, pattern_cost, foreign > max(30, 0.3 * counts.total()), encoding)

    def misplaced_letters(language: Language, encoding: str) -> float:
        cost = found(_ODD_IN_A_WORD, encoding) * _MISPLACED
        if language.is_latin:
            cost += found(_TWO_ACCENTS, encoding) * _ACCENT_AFTER_ACCENT
        else:
            cost += found(_MIXED_SCRIPTS, encoding) * _MISPLACED
            cost += found(_LONE_CHARACTER, encoding) * _LONE_LETTER
        if language.misspelt:
            cost += len(regex.findall(language.misspelt, read(encoding)[0].lower())) * _MISPLACED
        return cost

    def lone_ideographs(encoding: str) -> float:
        return found(_LONE_CHARACTER, encoding) * _MISPLACED

    for language in LANGUAGES.values():
        for rank, encoding in enumerate(language.encodings):
            counts = read(encoding)[1]
            extra = rank * _RARER_ENCODING + abs(counts["«"] - counts["»"]) * _UNPAIRED
            if encoding != "cp1252":
                extra += _NOT_WESTERN
            costs = [_letter_cost(c, language) for c in counts]
            yield priced(encoding, costs, extra, partial(misplaced_letters, language, encoding))
    for script in SCRIPTS.values():
        for rank, encoding in enumerate(script.encodings):
            extra = _NOT_WESTERN + rank * _RARER_ENCODING
            costs = [_ideograph_cost(c, script) for c in read(encoding)[1]]
            yield priced(encoding, costs, extra, partial(lone_ideographs, encoding))


@cache
def _letter_cost(character: str, language: Language) -> float:
    letters = language.letters
    small = character if character in letters else character.lower()
    if small in letters:
        # Each letter is taken to be a fixed factor rarer than the one before it.
        size = len(letters)
        cost = log(max(size, 8) / 3) + 3.5 * letters.index(small) / size
        return cost if small == character else cost + _CAPITAL
    if character in _MARKS:
        return _PUNCTUATION
    if character in _SYMBOLS:
        return _SYMBOL
    return _INVALID if _NOT_A_CHARACTER.match(character) else _FOREIGN


@cache
def _frequent(script: Script) -> regex.Pattern[str]:
    return regex.compile(script.frequent)


def _ideograph_cost(character: str, script: Script) -> float:
    if _frequent(script).match(character) or _WIDE_MARKS.match(character):
        return _FREQUENT_IDEOGRAPH
    if _DRAWING.match(character):
        return _SYMBOL
    first, last = script.everyday
    if first <= int.from_bytes(character.encode(script.standard, "ignore")) <= last:
        return _EVERYDAY_IDEOGRAPH
    return _INVALID if _NOT_A_CHARACTER.match(character) else _RARE_IDEOGRAPH


def _by_library(sample: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # It rules out an encoding for one half character, and no character holds a byte below "0".
    whole = regex.match(rb"(?s).*[\x00-\x2f]", sample)
    unicode_forms = ["utf_8", "utf_7", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
    best = from_bytes(
        whole[0] if whole else sample, cp_exclusion=unicode_forms, preemptive_behaviour=False
    ).best()
    return codecs.lookup(best.encoding).name if best else None
