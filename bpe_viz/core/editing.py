"""Encoding a text again after an edit, by doing only the words around the edit."""

from bisect import bisect_left
from operator import itemgetter

import regex

from bpe_viz.core.encoding import Encoding, encode
from bpe_viz.core.snapshot import Snapshot

# Under these splits, a word ends at a space that follows anything but whitespace.
_SPLITS = ("gpt2", "gpt4", "gpt4o", "whitespace")
_NEXT_END, _LAST_END = regex.compile(r"\S "), regex.compile(r"(?r)\S ")


def shared_start(a: str, b: str) -> int:
    """How many characters both begin with."""
    at = 0
    for stride in (4096, 64, 1):
        while at + stride <= len(a) and a[at : at + stride] == b[at : at + stride]:
            at += stride
    return at


def changed_part(old: str, new: str) -> tuple[int, int]:
    """How many characters at the start, and at the end, an edit left alone."""
    head = shared_start(old, new)
    return head, shared_start(old[head:][::-1], new[head:][::-1])


def encode_edit(
    snapshot: Snapshot, old_text: str, old: Encoding, text: str, special: bool
) -> Encoding:
    vocabulary = snapshot.vocabulary
    reaching = any(s.lstrip or s.rstrip or " " in s.text for s in vocabulary.specials)
    if (
        vocabulary.splitter.name not in _SPLITS
        or vocabulary.prefix_space
        or vocabulary.marker
        or reaching
    ):
        return encode(snapshot, text, special)
    head, tail = changed_part(old_text, text)
    before, after = _LAST_END.search(text, 0, head), _NEXT_END.search(text, len(text) - tail)
    start, end = before.start() + 1 if before else 0, after.start() + 1 if after else len(text)
    middle, grown = encode(snapshot, text[start:end], special), len(text) - len(old_text)
    first, last = (bisect_left(old.spans, at, key=itemgetter(0)) for at in (start, end - grown))
    return Encoding(
        old.ids[:first] + middle.ids + old.ids[last:],
        old.spans[:first]
        + [(a + start, b + start) for a, b in middle.spans]
        + [(a + grown, b + grown) for a, b in old.spans[last:]],
    )
