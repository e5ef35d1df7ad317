"""Reshaping a corpus's byte stream into blocks that can be split independently."""

import re
from collections.abc import Iterable, Iterator, Sequence

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.text.splitting import BERT_PUNCTUATION, DIGIT, GPT_LIKE_SPLITS, Splitter

# Places where a word ends whatever lies further left or right. Searched from the right.
_GPT_CUT = regex.compile(r"(?r)(?<=\S) |(?<=[\p{L}\p{N}])[^\p{L}\p{N}\p{M}'\p{Cs}]")
_CUTS = {
    **dict.fromkeys(GPT_LIKE_SPLITS, _GPT_CUT),
    "whitespace": regex.compile(r"(?r)\s"),
    "spaces": regex.compile(r"(?r)[ \r\n]"),
    "bert": regex.compile(rf"(?r)[\s{BERT_PUNCTUATION}]"),
    "marks": regex.compile("(?r)▁"),
    "mark-runs": regex.compile("(?r)(?<=[^▁])▁"),
}
_AFTER_DIGIT = regex.compile(r"(?r)(?<=\p{N})")
_AFTER_DIGITS = regex.compile(r"(?r)(?<=\p{N})[^\p{N}\p{Cs}]")
_TAIL = 4096


def wall_off(blocks: Iterable[bytes], specials: Sequence[str], walls: list[int]) -> Iterator[bytes]:
    """Put a wall in place of each special token.

    `walls` learns what the walls were, in order: 0 for a document's end, n for the n-th special.
    """
    kinds = {WALL: 0} | {text.encode(): n for n, text in enumerate(specials, 1)}
    texts = sorted((text.encode() for text in specials), key=len, reverse=True)
    # Without the wall among them, the specials often share a start, which `re` finds quickly.
    finder = re.compile(b"|".join(map(re.escape, texts or [WALL])))
    reach = max(map(len, kinds)) - 1

    def replaced(data: bytes, settled: int) -> tuple[bytes, bytes]:
        parts, done = [], 0
        for match in finder.finditer(data):
            if match.start() >= settled:  # a longer special may go on in the next block
                break
            parts.append(data[done : match.start()])
            done = match.end()
            note(parts[-1], kinds[match[0]])
        rest = max(done, settled)
        parts.append(data[done:rest])
        note(parts[-1])
        return WALL.join(parts), data[rest:]

    def note(part: bytes, *then: int) -> None:
        if len(walls) < limits.WORDS_IN_ORDER:
            walls.extend([0] * part.count(WALL) if WALL in part else ())
            walls.extend(then)

    carried = b""
    for block in blocks:
        block, carried = replaced(carried + block, len(carried) + len(block) - reach)
        yield block
    yield replaced(carried, len(carried))[0]


def _cuts_of(splitter: Splitter) -> list[regex.Pattern[str]]:
    """Where the first rule of a chain ends a word, so does the chain."""
    known, first = splitter.known, splitter.rules[0]
    name = known.name if known else first.name
    cuts = [_CUTS[name]] if name in _CUTS else []
    if known and known.digits == DIGIT:
        cuts.append(_AFTER_DIGIT)
    elif first.cuts_out_digits or (known and known.digits):
        cuts.append(_AFTER_DIGITS)
    return cuts


def cut_safely(
    blocks: Iterable[bytes], splitter: Splitter, size: int, monitor: Monitor
) -> Iterator[bytes]:
    """Blocks of about `size` bytes whose words, taken in order, are the whole text's words.

    The unsplit corpus and custom patterns can only be cut at walls.
    """
    held: list[bytes] = []
    held_size, cuts = 0, _cuts_of(splitter)
    for block in blocks:
        for start in range(0, len(block), size):
            monitor.check()
            part = block[start : start + size]
            # A run of letters, such as DNA, would be searched in vain.
            is_due = held_size + len(part) >= size and not part.isalpha()
            cut = last_cut(part, cuts) if is_due else 0
            if cut:
                yield b"".join([*held, part[:cut]])
                held, held_size = [], 0
            held.append(part[cut:])
            held_size += len(part) - cut
            if held_size > 4 * limits.SYMBOLS:
                raise BpeVizError(
                    f"More than {4 * limits.SYMBOLS // 10**6} MB of text would have to be split "
                    "in one piece, which is the limit. Use a built-in split, or several files."
                )
    if held_size:
        yield b"".join(held)


def last_cut(part: bytes, cuts: Sequence[regex.Pattern[str]]) -> int:
    """A late place where one of `cuts` matches, or else the end of the last wall, or else 0."""
    wall = part.rfind(WALL) + 1
    if cuts:
        for start in (max(wall, len(part) - _TAIL), wall):
            while start < len(part) and part[start] & 0xC0 == 0x80:
                start += 1
            text = part[start:].decode("utf-8", "surrogateescape")
            for cut in cuts:
                if match := cut.search(text):
                    return start + len(text[: match.start()].encode("utf-8", "surrogateescape"))
    return wall
