"""The built-in split patterns, written out as loops over UTF-8.

Invariant: `kinds[i]` is the class of the character that byte i belongs to, and 0 at a wall and
past the end. Every loop stops at 0, so none checks bounds. Each `_end` function takes a word's
first byte and gives the byte after its last, trying the pattern's alternatives in order.

For example, gpt2 on `it's 42`: at byte 0 a run of letters ends at 2, where the contraction `'s`
ends at 4, where a space and a run of numbers end at 7. The spans are (0, 2), (2, 4) and (4, 7).
"""

import sys
from functools import cache
from typing import Any

import numpy as np
import regex

from bpe_viz.core.arrays import Array
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.text.splitting import BERT_PUNCTUATION, SPACE_MARK

LETTER, NUMBER, SPACE, OTHER, UPPER, LOWER, NEWLINE, PUNCTUATION = (1 << bit for bit in range(8))
SPLITS = (
    "gpt2", "gpt4", "llama3", "qwen", "gpt4o", "tekken",
    "whitespace", "spaces", "bert", "marks", "mark-runs", "none",
)  # fmt: skip
GPT2, GPT4, LLAMA3, QWEN, GPT4O, TEKKEN, WHITESPACE, SPACES, BERT, MARKS, MARK_RUNS, NONE = range(
    len(SPLITS)
)
SINGLY, IN_RUNS = 1, 2  # how digits are cut out; 0 if they are not
PADDING = 8  # wall bytes after the text, as far as anything looks ahead

_WALL = 0xFF
_BLANK, _APOSTROPHE, _SLASH = b" '/"
_D, _E, _L, _M, _R, _S, _T, _V = b"delmrstv"
_LONG_S_LEAD, _LONG_S_FOLLOWER = "ſ".encode()  # an s, when case is ignored
_EXACT_CASE, _ANY_CASE = 0, 0x20  # setting this bit makes an ASCII letter lower case
_MOST_DIGITS = 3
_MARK_LEAD, _MARK_SECOND, _MARK_THIRD = SPACE_MARK.encode()
_MARK_SIZE = 3
# In UTF-8, a lead byte tells the character's size. The bytes that follow it are 10xxxxxx.
_ASCII_END, _TWO_BYTE_LEADS_END, _THREE_BYTE_LEADS_END = 0x80, 0xE0, 0xF0
_FOLLOWER_MASK, _FOLLOWER_TAG, _FOLLOWER_PAYLOAD = 0b11000000, 0b10000000, 0b00111111
_FOUR_BYTE_LEADS, _THREE_BYTE_CODES_END = range(0xF0, 0xF5), 0x10000
# Eight bytes are looked at as one number, the first in its lowest bits.
_GROUP, _LOW_BITS, _HIGH_BITS = 8, 0x0101010101010101, 0x8080808080808080 - (1 << 64)


def all_characters(below: int = sys.maxunicode + 1) -> str:
    return np.arange(below, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def classes_for(text: bytes) -> Array:
    """A table that is long enough. The whole one takes as long to make as 10 MB take to count."""
    if text.isascii():
        return _classes(_ASCII_END)
    needs_all = any(lead in text for lead in _FOUR_BYTE_LEADS)
    return _classes(sys.maxunicode + 1 if needs_all else _THREE_BYTE_CODES_END)


@cache
def _classes(below: int) -> Array:
    """Each code point's class, as the installed `regex` sees it."""
    everything = all_characters(below)
    classes = np.zeros(len(everything), np.uint8)
    for bit, members in {
        LETTER: r"\p{L}",
        NUMBER: r"\p{N}",
        SPACE: r"\s",
        UPPER: r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]",
        LOWER: r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]",
        NEWLINE: r"[\r\n]",
        PUNCTUATION: f"[{BERT_PUNCTUATION}]",
    }.items():
        for match in regex.finditer(members + "+", everything, concurrent=True):
            classes[match.start() : match.end()] |= bit
    classes[classes & (LETTER | NUMBER | SPACE) == 0] |= OTHER
    return classes


@helper
def _group(data: Array, at: int) -> Any:
    group = np.int64(0)
    for byte in range(_GROUP):  # unsigned indices let the compiler make one load of these
        group |= np.int64(data[np.uint64(at) + np.uint64(byte)]) << 8 * byte
    return group


@helper
def _run_end(kinds: Array, at: int, wanted: int) -> int:
    """A group at a time, since the processor cannot guess where a loop over bytes would end."""
    while True:
        matches = _group(kinds, at) & np.int64(wanted) * _LOW_BITS
        zeros = (matches - _LOW_BITS) & ~matches & _HIGH_BITS  # exact up to the first zero byte
        if zeros:
            up_to_first = (zeros - 1) & ~zeros & _LOW_BITS  # a 1 in each byte, that one included
            return at + (up_to_first * _LOW_BITS >> 56) - 1  # type: ignore[no-any-return]
        at += _GROUP


@helper
def _character_end(text: Array, at: int) -> int:
    at += 1
    while text[at] & _FOLLOWER_MASK == _FOLLOWER_TAG:
        at += 1
    return at


@helper
def _contraction_end(text: Array, at: int, case: int) -> int:
    """'s 't 'm 'd 're 've 'll, or `at` if there is none."""
    if text[at] != _APOSTROPHE:
        return at
    first, second = text[at + 1] | case, text[at + 2] | case
    if first in (_S, _T, _M, _D):
        return at + 2
    if (first in (_R, _V) and second == _E) or (first == _L and second == _L):
        return at + 3
    if case == _ANY_CASE and text[at + 1] == _LONG_S_LEAD and text[at + 2] == _LONG_S_FOLLOWER:
        return at + 3
    return at


@helper
def _space_end(text: Array, kinds: Array, at: int, end: int) -> int:
    r"""`\s+(?!\S)|\s+`, given where the whitespace ends."""
    if kinds[end] == 0:
        return end
    last = end - 1
    while text[last] & _FOLLOWER_MASK == _FOLLOWER_TAG:
        last -= 1
    return last if last > at else end


@helper
def _gpt2_end(text: Array, kinds: Array, at: int) -> int:
    end = _contraction_end(text, at, _EXACT_CASE)
    if end > at:
        return end
    body = at + 1 if text[at] == _BLANK else at
    kind = kinds[body] & (LETTER | NUMBER | OTHER)
    if kind:
        return _run_end(kinds, body, kind)
    return _space_end(text, kinds, at, _run_end(kinds, at, SPACE))


@helper
def _wordless_end(text: Array, kinds: Array, at: int, split: int) -> int:
    """Numbers, punctuation and whitespace, where gpt4 and its successors differ in details."""
    if kinds[at] & NUMBER:
        for _ in range(1 if split in (QWEN, TEKKEN) else _MOST_DIGITS):
            if kinds[at] & NUMBER:
                at = _character_end(text, at)
        return at
    body = at + 1 if text[at] == _BLANK else at
    if kinds[body] & OTHER:
        end = _run_end(kinds, body, OTHER)
        while kinds[end] & NEWLINE or (text[end] == _SLASH and split in (GPT4O, TEKKEN)):
            end += 1
        return end
    end = _run_end(kinds, at, SPACE)
    if split != GPT4 or kinds[end]:  # only gpt4 keeps a text's last whitespace whole
        for last in range(end - 1, at - 1, -1):
            if kinds[last] & NEWLINE:
                return last + 1
    return _space_end(text, kinds, at, end)


@helper
def _after_prefix(text: Array, kinds: Array, at: int) -> int:
    return at if kinds[at] & (NEWLINE | LETTER | NUMBER) else _character_end(text, at)


@helper
def _gpt4_end(text: Array, kinds: Array, at: int, split: int) -> int:
    end = _contraction_end(text, at, _ANY_CASE)
    if end > at:
        return end
    body = _after_prefix(text, kinds, at)
    if kinds[body] & LETTER:
        return _run_end(kinds, body, LETTER)
    return _wordless_end(text, kinds, at, split)


@helper
def _lower_end(kinds: Array, at: int) -> int:
    """`UPPER* LOWER+`, or 0. The classes overlap, so UPPER may have to give characters back."""
    end = _run_end(kinds, at, UPPER)
    if kinds[end] & LOWER:
        return _run_end(kinds, end, LOWER)
    while end > at and not kinds[end - 1] & LOWER:
        end -= 1
    return end if end > at else 0


@helper
def _gpt4o_end(text: Array, kinds: Array, at: int, split: int) -> int:
    body = _after_prefix(text, kinds, at)
    end = _lower_end(kinds, body)
    if not end:  # a combining mark can be the prefix or the word
        end = _lower_end(kinds, at)
    if not end and kinds[body] & UPPER:
        end = _run_end(kinds, body, UPPER)
    if end:
        return end if split == TEKKEN else _contraction_end(text, end, _ANY_CASE)
    return _wordless_end(text, kinds, at, split)


@helper
def _unspaced_end(text: Array, kinds: Array, at: int) -> int:
    while kinds[at] and text[at] != _BLANK and not kinds[at] & NEWLINE:
        at += 1
    return at


@helper
def _bert_end(text: Array, kinds: Array, at: int) -> int:
    if kinds[at] & PUNCTUATION:
        return _character_end(text, at)
    while kinds[at] and not kinds[at] & (SPACE | PUNCTUATION):
        at += 1
    return at


@helper
def _is_mark(text: Array, at: int) -> bool:
    return bool(
        text[at] == _MARK_LEAD and text[at + 1] == _MARK_SECOND and text[at + 2] == _MARK_THIRD
    )


@helper
def _marked_end(text: Array, kinds: Array, at: int, split: int) -> int:
    while _is_mark(text, at):
        at += _MARK_SIZE
        if split == MARKS:
            break
    while kinds[at] and not _is_mark(text, at):
        at += 1
    return at


@helper
def classify(text: Array, classes: Array, kinds: Array) -> None:
    at = 0
    while at < len(text):
        group = _group(text, at) if at + _GROUP <= len(text) else _HIGH_BITS
        if not group & _HIGH_BITS:  # all ASCII
            for byte in range(_GROUP):
                kinds[np.uint64(at) + np.uint64(byte)] = classes[group >> 8 * byte & 0x7F]
            at += _GROUP
            continue
        code = np.int64(text[at])
        if code < _ASCII_END or code == _WALL:
            kinds[at] = classes[code] if code < _ASCII_END else 0
            at += 1
            continue
        size = 2 if code < _TWO_BYTE_LEADS_END else 3 if code < _THREE_BYTE_LEADS_END else 4
        code &= 0xFF >> (size + 1)  # the lead byte's payload
        for follower in range(at + 1, at + size):
            code = code << 6 | (text[follower] & _FOLLOWER_PAYLOAD)
        kind = classes[code] if code < len(classes) else OTHER
        for byte in range(at, at + size):
            kinds[byte] = kind
        at += size


@helper
def _hidden_digits_end(text: Array, kinds: Array, at: int, split: int, digits: int) -> int:
    """What the split makes of digits that were cut out before it."""
    if digits == SINGLY or split in (QWEN, TEKKEN):
        return _character_end(text, at)
    left = _MOST_DIGITS if split in (GPT4, LLAMA3, GPT4O) else len(text)
    while left and kinds[at] == 0 and text[at] != _WALL:
        at, left = _character_end(text, at), left - 1
    return at


@helper
def _part_end(text: Array, kinds: Array, at: int, end: int, digits: int) -> int:
    """Of the first part of a word whose digits are cut out."""
    kind = kinds[at] & NUMBER
    if kind and digits == SINGLY:
        return _character_end(text, at)
    while at < end and kinds[at] & NUMBER == kind:
        at += 1
    return at


@helper
def _write_parts(
    text: Array, kinds: Array, at: int, end: int, digits: int, spans: Array, found: int
) -> tuple[int, int]:
    """All but the last. Returns where that begins, and how many spans there are now."""
    while True:
        cut = _part_end(text, kinds, at, end, digits)
        if cut >= end:
            return at, found
        spans[found, 0], spans[found, 1] = at, cut
        at = cut
        found += 1


@kernel
def scan(
    text: Array,
    classes: Array,
    split: int,
    digits: int,
    digits_first: bool,
    kinds: Array,
    spans: Array,
) -> int:
    """Write each word's (start, end) to `spans`, an empty one for a wall. Returns how many."""
    classify(text, classes, kinds)
    if digits_first:  # to the split, a digit then looks like the end of the text
        for at in range(len(kinds)):
            kinds[at] = 0 if kinds[at] & NUMBER else kinds[at]
    at = found = 0
    while at < len(text) - PADDING:
        if kinds[at] == 0:
            end = at if text[at] == _WALL else _hidden_digits_end(text, kinds, at, split, digits)
        elif split == GPT2:
            end = _gpt2_end(text, kinds, at)
        elif split in (GPT4, LLAMA3, QWEN):
            end = _gpt4_end(text, kinds, at, split)
        elif split in (GPT4O, TEKKEN):
            end = _gpt4o_end(text, kinds, at, split)
        elif split in (MARKS, MARK_RUNS):
            end = _marked_end(text, kinds, at, split)
        elif split == NONE:
            end = _run_end(kinds, at, LETTER | NUMBER | SPACE | OTHER)
        elif split == SPACES:
            end = _unspaced_end(text, kinds, at)
            if end == at:
                at += 1
                continue
        elif kinds[at] & SPACE:
            at += 1
            continue
        elif split == BERT:
            end = _bert_end(text, kinds, at)
        else:
            end = _run_end(kinds, at, LETTER | NUMBER | OTHER)
        if digits and not digits_first:
            at, found = _write_parts(text, kinds, at, end, digits, spans, found)
        spans[found, 0], spans[found, 1] = at, end
        found += 1
        at = max(end, at + 1)
    return found
