"""Finding the part of a text that an edit changed."""

import regex

from bpe_viz.core.text.offsets import Span

_NEXT_END, _LAST_END = regex.compile(r"\S "), regex.compile(r"(?r)\S ")


def shared_start(a: str, b: str) -> int:
    """Count the characters that both texts begin with."""
    at = 0
    for stride in (4096, 64, 1):
        while at + stride <= len(a) and a[at : at + stride] == b[at : at + stride]:
            at += stride
    return at


def changed_part(old: str, new: str) -> tuple[int, int]:
    """Count the characters at the start, and at the end, that an edit left alone."""
    head = shared_start(old, new)
    return head, shared_start(old[head:][::-1], new[head:][::-1])


def words_around_edit(old: str, new: str) -> Span:
    """Return the changed part of the new text, widened to whole words."""
    head, tail = changed_part(old, new)
    before, after = _LAST_END.search(new, 0, head), _NEXT_END.search(new, len(new) - tail)
    return before.start() + 1 if before else 0, after.start() + 1 if after else len(new)
