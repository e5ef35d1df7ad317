"""The built-in split patterns, written out as loops over UTF-8.

Invariant: `kinds[i]` is the class of the character that byte i belongs to, and 0 at a wall and
past the end. Every loop stops at 0, so none checks bounds. Each `_end` function takes a word's
first byte and gives the byte after its last, trying the pattern's alternatives in order.
"""

from functools import cache

import numpy as np
import regex

from bpe_viz.core.arrays import Array
from bpe_viz.core.jit import helper, kernel

LETTER, NUMBER, SPACE, OTHER, UPPER, LOWER, NEWLINE = (1 << bit for bit in range(7))
SPLITS = ("gpt2", "gpt4", "gpt4o", "whitespace")
PADDING = 4  # wall bytes after the text, as far as a contraction looks ahead


@cache
def character_classes(ascii_only: bool) -> Array:
    """Each code point's class, as the installed `regex` sees it."""
    size = 0x80 if ascii_only else 0x110000
    everything = np.arange(size, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.zeros(size, np.uint8)
    for bit, members in {
        LETTER: r"\p{L}",
        NUMBER: r"\p{N}",
        SPACE: r"\s",
        UPPER: r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]",
        LOWER: r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]",
        NEWLINE: r"[\r\n]",
    }.items():
        for match in regex.finditer(members + "+", everything, concurrent=True):
            classes[match.start() : match.end()] |= bit
    classes[classes & (LETTER | NUMBER | SPACE) == 0] |= OTHER
    return classes


@helper
def _run(kinds: Array, at: int, wanted: int) -> int:
    while kinds[at] & wanted:
        at += 1
    return at


@helper
def _next(text: Array, at: int) -> int:
    at += 1
    while text[at] & 0xC0 == 0x80:
        at += 1
    return at


@helper
def _contraction_end(text: Array, at: int, fold: int) -> int:
    """'s 't 'm 'd 're 've 'll, or `at` if there is none. A `fold` of 32 ignores case."""
    if text[at] != 39:
        return at
    a, b = text[at + 1] | fold, text[at + 2] | fold
    if a == 115 or a == 116 or a == 109 or a == 100:
        return at + 2
    if ((a == 114 or a == 118) and b == 101) or (a == 108 and b == 108):
        return at + 3
    if fold and text[at + 1] == 0xC5 and text[at + 2] == 0xBF:  # ſ folds to s
        return at + 3
    return at


@helper
def _space_end(text: Array, kinds: Array, at: int, end: int) -> int:
    r"""`\s+(?!\S)|\s+`, given where the whitespace ends."""
    if kinds[end] == 0:
        return end
    last = end - 1
    while text[last] & 0xC0 == 0x80:
        last -= 1
    return last if last > at else end


@helper
def _gpt2_end(text: Array, kinds: Array, at: int) -> int:
    end = _contraction_end(text, at, 0)
    if end > at:
        return end
    body = at + 1 if text[at] == 32 else at
    kind = kinds[body] & (LETTER | NUMBER | OTHER)
    if kind:
        return _run(kinds, body, kind)
    return _space_end(text, kinds, at, _run(kinds, at, SPACE))


@helper
def _wordless_end(text: Array, kinds: Array, at: int, is_gpt4o: bool) -> int:
    """Numbers, punctuation and whitespace, where gpt4 and gpt4o differ in two details."""
    if kinds[at] & NUMBER:
        for _ in range(3):
            if kinds[at] & NUMBER:
                at = _next(text, at)
        return at
    body = at + 1 if text[at] == 32 else at
    if kinds[body] & OTHER:
        end = _run(kinds, body, OTHER)
        while kinds[end] & NEWLINE or (is_gpt4o and text[end] == 47):
            end += 1
        return end
    end = _run(kinds, at, SPACE)
    if is_gpt4o or kinds[end]:
        for last in range(end - 1, at - 1, -1):
            if kinds[last] & NEWLINE:
                return last + 1
    return _space_end(text, kinds, at, end)


@helper
def _after_prefix(text: Array, kinds: Array, at: int) -> int:
    return at if kinds[at] & (NEWLINE | LETTER | NUMBER) else _next(text, at)


@helper
def _gpt4_end(text: Array, kinds: Array, at: int) -> int:
    end = _contraction_end(text, at, 32)
    if end > at:
        return end
    body = _after_prefix(text, kinds, at)
    if kinds[body] & LETTER:
        return _run(kinds, body, LETTER)
    return _wordless_end(text, kinds, at, False)


@helper
def _lower_end(kinds: Array, at: int) -> int:
    """`UPPER* LOWER+`, or 0. The classes overlap, so UPPER may have to give characters back."""
    end = _run(kinds, at, UPPER)
    if kinds[end] & LOWER:
        return _run(kinds, end, LOWER)
    while end > at and not kinds[end - 1] & LOWER:
        end -= 1
    return end if end > at else 0


@helper
def _gpt4o_end(text: Array, kinds: Array, at: int) -> int:
    body = _after_prefix(text, kinds, at)
    end = _lower_end(kinds, body)
    if not end:  # a combining mark can be the prefix or the word
        end = _lower_end(kinds, at)
    if not end and kinds[body] & UPPER:
        end = _run(kinds, body, UPPER)
    if end:
        return _contraction_end(text, end, 32)
    return _wordless_end(text, kinds, at, True)


@kernel
def scan(text: Array, classes: Array, split: int, kinds: Array, spans: Array) -> int:
    """Write each word's (start, end) to `spans`, an empty one for a wall. Returns how many."""
    at = 0
    while at < len(text):
        code = np.int64(text[at])
        if code < 0x80 or code == 0xFF:
            kinds[at] = classes[code] if code < 0x80 else 0
            at += 1
            continue
        size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0xFF >> (size + 1)
        for follower in range(at + 1, at + size):
            code = code << 6 | (text[follower] & 0x3F)
        kind = classes[code] if code < len(classes) else OTHER
        for byte in range(at, at + size):
            kinds[byte] = kind
        at += size

    at = found = 0
    while at < len(text) - PADDING:
        if kinds[at] == 0:
            end = at
        elif split == 0:
            end = _gpt2_end(text, kinds, at)
        elif split == 1:
            end = _gpt4_end(text, kinds, at)
        elif split == 2:
            end = _gpt4o_end(text, kinds, at)
        elif kinds[at] & SPACE:
            at += 1
            continue
        else:
            end = _run(kinds, at, LETTER | NUMBER | OTHER)
        spans[found, 0], spans[found, 1] = at, end
        found += 1
        at = max(end, at + 1)
    return found
