"""A corpus as sentencepiece's trainer reads it: line by line, each normalized on its own."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import regex

from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.wording import plural

LONGEST_LINE = 4192  # bytes
BLANK = "\x1f"  # in place of a reserved piece's text. It never gets a token
_SLICE, _SLICES_IN_A_BLOCK = 1 << 17, 8
_RESERVED_CHARACTER = "▅".encode()
_TOO_LONG = f"of over {LONGEST_LINE:,} bytes"


class Sentences:
    def __init__(self, normalizer: Normalizers, reserved: Sequence[str]) -> None:
        self._first = Normalizers(normalizer.steps[:-1])
        self._last = cast(SentencePieceNormalizer, normalizer.steps[-1])
        texts = sorted((text.encode() for text in reserved), key=len, reverse=True)
        self._reserved = regex.compile(b"|".join(map(regex.escape, texts)))
        self._skipped = Counter[str]()
        self.text_bytes = 0

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(
            f"Training skipped {plural(count, 'line')} {why}, as sentencepiece does."
            for why, count in self._skipped.items()
            if count
        )

    def of_lines(self, lines: list[bytes]) -> bytes:
        """With a wall after each."""
        short = kept = lines
        if max(map(len, lines), default=0) > LONGEST_LINE:
            short = kept = [line for line in lines if len(line) <= LONGEST_LINE]
        if _RESERVED_CHARACTER in b"".join(short):
            kept = [line for line in short if _RESERVED_CHARACTER not in line]
        self._skipped[_TOO_LONG] += len(lines) - len(short)
        self._skipped["with the character ▅"] += len(short) - len(kept)
        self.text_bytes += sum(map(len, kept))
        if self._first.steps:
            kept = [self._first.normalized(line.decode()).encode() for line in kept]
        marked = self._last.normalized_lines(kept, WALL)
        return self._reserved.sub(BLANK.encode(), marked)

    def of_blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        begun = b""
        for block in blocks:
            done = []
            for start in range(0, len(block), _SLICE):  # so that other threads get their turn
                text = begun + block[start : start + _SLICE]
                *lines, begun = text.replace(WALL, b"\n").split(b"\n")
                begun = begun[: LONGEST_LINE + 1]
                done.append(self.of_lines(lines))
                if len(done) == _SLICES_IN_A_BLOCK:  # larger blocks are counted faster
                    yield b"".join(done)
                    done = []
            yield b"".join(done)
        yield self.of_lines([begun])
