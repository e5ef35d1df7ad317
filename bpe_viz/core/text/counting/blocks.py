"""Reshaping a corpus's byte stream into blocks that can be split independently."""

import re
from collections.abc import Iterable, Iterator, Sequence

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, separators_in
from bpe_viz.core.text.splitting import (
    BERT_PUNCTUATION,
    DIGIT,
    GPT_LIKE_SPLITS,
    SUPERWORDS,
    Splitter,
)

# Places where a word ends whatever lies further left or right. Searched from the right.
_GPT_CUT = regex.compile(r"(?r)(?<=\S) |(?<=[\p{L}\p{N}])[^\p{L}\p{N}\p{M}'\p{Cs}]")
_AFTER_DIGITS = regex.compile(r"(?r)(?<=\p{N})[^\p{N}\p{Cs}]")
# After digits, before two spaces, or after a whole run of several punctuation marks.
_SUPERWORD_CUT = regex.compile(
    rf"{_AFTER_DIGITS.pattern}|(?<=\S)  "
    r"|(?<=[\p{L} ][^\s\p{L}\p{N}\p{Cs}]{2,9})[\p{L} ]"
)
_CUTS = {
    SUPERWORDS: _SUPERWORD_CUT,
    **dict.fromkeys(GPT_LIKE_SPLITS, _GPT_CUT),
    "whitespace": regex.compile(r"(?r)\s"),
    "spaces": regex.compile(r"(?r)[ \r\n]"),
    "bert": regex.compile(rf"(?r)[\s{BERT_PUNCTUATION}]"),
    "marks": regex.compile("(?r)▁"),
    "before-spaces": regex.compile(r"(?r)(?<=[^\s\p{Cs}]) "),
    "mark-runs": regex.compile("(?r)(?<=[^▁])▁"),
}
_AFTER_DIGIT = regex.compile(r"(?r)(?<=\p{N})")
_TAIL = 4096


def separate(
    blocks: Iterable[bytes], specials: Sequence[str], separators: list[int]
) -> Iterator[bytes]:
    """Put a separator in place of each special token.

    `separators` learns what each one was: 0 for a document's end, n for the n-th special token.
    """
    kinds = {SEPARATOR: 0} | {text.encode(): n for n, text in enumerate(specials, 1)}
    texts = sorted((text.encode() for text in specials), key=len, reverse=True)
    # Without the separator among them, the specials often share a start, which `re` finds quickly.
    finder = re.compile(b"|".join(map(re.escape, texts or [SEPARATOR])))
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
        return SEPARATOR.join(parts), data[rest:]

    def note(part: bytes, *then: int) -> None:
        if len(separators) < limits.WORDS_IN_ORDER:
            separators.extend([0] * separators_in(part))
            separators.extend(then)

    carried = b""
    for block in blocks:
        block, carried = replaced(carried + block, len(carried) + len(block) - reach)
        yield block
    yield replaced(carried, len(carried))[0]


def word_cuts(splitter: Splitter) -> list[regex.Pattern[str]]:
    """Return patterns for places where a word surely ends. The first rule of a chain decides.

    The unsplit corpus and custom patterns have none, so they are only cut at separators.
    """
    known, first = splitter.known, splitter.rules[0]
    name = known.name if known else first.name
    cuts = [_CUTS[name]] if name in _CUTS else []
    if known and known.digits == DIGIT:
        cuts.append(_AFTER_DIGIT)
    elif first.cuts_out_digits or (known and known.digits):
        cuts.append(_AFTER_DIGITS)
    return cuts


def slices(blocks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Cut blocks to at most `size` bytes, since one call on a large block holds up the window."""
    for block in blocks:
        for start in range(0, len(block), size):
            yield block[start : start + size]


def cut_safely(
    blocks: Iterable[bytes], cuts: Sequence[regex.Pattern[str]], size: int, progress: Progress
) -> Iterator[bytes]:
    """Regroup a stream into blocks of about `size` bytes, which end at a separator or a cut."""
    held = bytearray()
    for part in slices(blocks, size):
        progress.check()
        # A run of letters, such as DNA, would be searched in vain.
        is_due = len(held) + len(part) >= size and not part.isalpha()
        if cut := _last_cut(part, cuts) if is_due else 0:
            yield b"".join([held, memoryview(part)[:cut]])
            held.clear()
        held += part[cut:]
        if len(held) > 4 * limits.SYMBOLS:
            raise BpeVizError(
                f"More than {4 * limits.SYMBOLS // 10**6} MB of text would have to be split "
                "in one piece, which is the limit. Use a built-in split, or several files."
            )
    if held:
        yield bytes(held)


def _last_cut(part: bytes, cuts: Sequence[regex.Pattern[str]]) -> int:
    """Find a late match of one of `cuts`, or else the last separator's end, or else 0."""
    separator = part.rfind(SEPARATOR) + 1
    if cuts:
        for start in (max(separator, len(part) - _TAIL), separator):
            while start < len(part) and part[start] & 0xC0 == 0x80:
                start += 1
            text = part[start:].decode("utf-8", "surrogateescape")
            for cut in cuts:
                if match := cut.search(text):
                    return start + len(text[: match.start()].encode("utf-8", "surrogateescape"))
    return separator
