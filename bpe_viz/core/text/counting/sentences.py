"""A corpus as sentencepiece's trainer reads it: line by line, each normalized on its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import regex

from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.corpus import SEPARATOR
from bpe_viz.core.text.counting.blocks import slices
from bpe_viz.core.text.normalizing import Normalizers

BLANK = "\x1f"  # in place of a reserved piece's text. It never gets a token
_SLICE = 1 << 17
_RESERVED_CHARACTER = "▅".encode()
# A line that is cut here gives the same words, since each line gets a space in front.
_LAST_SPACE_BETWEEN_WORDS = regex.compile(r"(?r)(?<=\p{L}) (?=\p{L})")


class Sentences:
    """Every line is kept, unless `longest` asks for sentencepiece's own skipping."""

    def __init__(
        self, normalizer: Normalizers, reserved: Sequence[str], longest: int | None
    ) -> None:
        self._longest = longest
        self._first = Normalizers(normalizer.steps[:-1])
        self._last = cast(SentencePieceNormalizer, normalizer.steps[-1])
        texts = sorted((text.encode() for text in reserved), key=len, reverse=True)
        # They mostly begin with `<`, which `re` finds much faster than `regex` does.
        self._reserved = re.compile(b"|".join(map(re.escape, texts)))
        self._skipped = Counter[str]()
        self.text_bytes = 0

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(
            f"Training skipped {plural(count, 'line')} {why}, as sentencepiece does."
            for why, count in self._skipped.items()
            if count
        )

    def _not_skipped(self, lines: list[bytes]) -> list[bytes]:
        if self._longest is None:
            return lines
        short = [line for line in lines if len(line) <= self._longest]
        kept = [line for line in short if _RESERVED_CHARACTER not in line]
        self._skipped[f"of over {self._longest:,} bytes"] += len(lines) - len(short)
        self._skipped["with the character ▅"] += len(short) - len(kept)
        return kept

    def of_lines(self, lines: list[bytes]) -> bytes:
        """Return the normalized lines, with a separator after each."""
        kept = self._not_skipped(lines)
        self.text_bytes += sum(map(len, kept))
        if self._first.steps:
            kept = [self._first.normalized(line.decode()).encode() for line in kept]
        marked = self._last.normalized_lines(kept, SEPARATOR)
        return self._reserved.sub(BLANK.encode(), marked)

    def _lines_in(self, piece: bytes) -> list[bytes]:
        """Cut at line ends. A line that fills the piece is cut at a space, to keep calls short."""
        lines = piece.replace(SEPARATOR, b"\n").split(b"\n")
        if len(lines) == 1 and len(piece) == _SLICE and self._longest is None:
            text = piece.decode(errors="surrogateescape")
            if space := _LAST_SPACE_BETWEEN_WORDS.search(text):
                self.text_bytes += 1
                halves = text[: space.start()], text[space.end() :]
                return [half.encode(errors="surrogateescape") for half in halves]
        return lines

    def of_blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        begun: list[bytes] = []  # the pieces of a line that has not ended yet
        for piece in slices(blocks, _SLICE):
            *lines, rest = self._lines_in(piece)
            if lines:
                lines[0], begun = b"".join([*begun, lines[0]]), []
            begun.append(rest)
            yield self.of_lines(lines)
        yield self.of_lines([b"".join(begun)])
