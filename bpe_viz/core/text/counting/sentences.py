"""A corpus as sentencepiece's trainer reads it: line by line, each normalized on its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import regex

from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.corpus import SEPARATOR, separators_in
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

    def _not_skipped(self, lines: list[bytes], longest: int) -> list[bytes]:
        short = [line for line in lines if len(line) <= longest]
        kept = [line for line in short if _RESERVED_CHARACTER not in line]
        self._skipped[f"of over {longest:,} bytes"] += len(lines) - len(short)
        self._skipped["with the character ▅"] += len(short) - len(kept)
        return kept

    def of_lines(self, lines: bytes) -> bytes:
        """Normalize lines that separators part. Each line of the result has one after it."""
        if self._longest is not None:
            lines = SEPARATOR.join(self._not_skipped(lines.split(SEPARATOR), self._longest))
        self.text_bytes += len(lines) - separators_in(lines)
        if self._first.steps:
            texts = (self._first.normalized(line.decode()) for line in lines.split(SEPARATOR))
            lines = SEPARATOR.join(map(str.encode, texts))
        return self._reserved.sub(BLANK.encode(), self._last.normalized_lines(lines))

    def _cut(self, piece: bytes) -> tuple[bytes, bytes, bytes]:
        """Cut at the last line end, as `partition` does.

        A line that fills the piece is cut at a space, to keep calls short.
        """
        parts = piece.replace(b"\n", SEPARATOR).rpartition(SEPARATOR)
        if not parts[1] and len(piece) == _SLICE and self._longest is None:
            text = piece.decode(errors="surrogateescape")
            if space := _LAST_SPACE_BETWEEN_WORDS.search(text):
                self.text_bytes += 1
                at = len(text[: space.start()].encode(errors="surrogateescape"))
                return piece[:at], SEPARATOR, piece[at + 1 :]
        return parts

    def of_blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        begun: list[bytes] = []  # the pieces of a line that has not ended yet
        for piece in slices(blocks, _SLICE):
            lines, end, rest = self._cut(piece)
            if end:
                lines, begun = b"".join([*begun, lines]), []
            begun.append(rest)
            yield self.of_lines(lines)
        yield self.of_lines(b"".join(begun))
