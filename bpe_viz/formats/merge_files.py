"""Files of `left right` lines: GPT-2's merges.txt and subword-nmt's codes look alike."""

from pathlib import Path

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.spelling import from_gpt2
from bpe_viz.formats.common.base import Match, TokenizerFile, file_among

VOCAB_NAMES = ("vocab.json", "encoder.json")
MERGES_NAMES = ("merges.txt", "vocab.bpe")
CODES_MARKER = "</w>"
SIGNATURE = rb"#version: 0\.[12]\b[^\n]*\n(?:[^ \n]+ [^ \n]+\n|\Z)"
_FIRST_COUNTED_MERGE = regex.compile(r"[^ \r\n] [^ \r\n](?:</w>)? [0-9]+(?:[\r\n]|\Z)")
_FIRST_MERGE = regex.compile(r"\s*[^ \r\n] [^ \r\n]?(?:</w>)? *(?:[\r\n]|\Z)")


def match_counted_codes(file: TokenizerFile) -> Match:
    """Recognise fastBPE's codes, which have each merge's count after it, and no header."""
    if not _FIRST_COUNTED_MERGE.match(file.text):
        return Match.NO
    return Match.SURE if regex.search(r"</w> [0-9]+\r?\n", file.text) else Match.POSSIBLE


def without_counts(lines: list[str]) -> list[str]:
    return [regex.sub(r"^([^ ]+ [^ ]+) [0-9]+ *$", r"\1", line) for line in lines]


def match_merge_lines(file: TokenizerFile) -> Match:
    if file.is_json:
        return Match.NO
    if file.text.startswith("#version"):
        return Match.SURE if file.text.startswith("#version: 0.") else Match.POSSIBLE
    if not _FIRST_MERGE.match(file.text):
        return Match.NO
    rows = regex.split(r"\r?\n", file.text, maxsplit=20)[:20][:-1]
    are_pairs = len(rows) > 2 and all(row.count(" ") == 1 for row in rows)
    are_word_counts = all(row[-1:].isdigit() for row in rows)
    return Match.SURE if are_pairs and not are_word_counts else Match.POSSIBLE


def are_codes(file: TokenizerFile) -> bool:
    """Tell subword-nmt's codes from merges.txt: they use `</w>` although no merge has made it."""
    if partner_of(file, MERGES_NAMES, VOCAB_NAMES):
        return False
    rows = (line.strip(" ").split(" ") for line in file.lines())
    pairs = [row for row in rows if len(row) == 2]
    made = {left + right for left, right in pairs}
    return (
        any(right.endswith(CODES_MARKER) and right not in made for _, right in pairs)
        or file.text.startswith("#version: 0.1")
        or any(from_gpt2(name) is None for name in made)
        or file.name.endswith(".codes")
    )


def partner_of(file: TokenizerFile, own: tuple[str, ...], other: tuple[str, ...]) -> Path | None:
    """Find the other of GPT-2's two files. `x-merges_9k.txt` goes with `x-vocab_9k.json`."""
    if file.path is None or str(file.path) == "-":
        return None
    for name in map(Path, own):
        before, stem, after = file.name.removesuffix(name.suffix).rpartition(name.stem)
        if stem and file.name.endswith(name.suffix):
            partners = (before + each.stem + after + each.suffix for each in map(Path, other))
            return file_among(file.path.parent, partners)
    return None


def merge_lines(lines: list[str]) -> list[tuple[str, str]]:
    """Read a pair from each line. `#` starts no comment, except in a header on the first line."""
    if len(lines) > 2 * limits.TOKENS:
        raise BpeVizError(f"There are more than {2 * limits.TOKENS:,} merges, the limit.")
    pairs = []
    for number, line in enumerate(lines, 1):
        parts = line.strip(" ").split(" ")
        if line.startswith("#version") and number == 1:
            continue
        if len(parts) == 2:
            pairs.append((parts[0], parts[1]))
        elif line.strip(" \t"):
            raise BpeVizError(
                f"Line {number}, {shortened(line)!r}, is not two tokens with a space between them."
            )
    return pairs
