"""Taking a part of a source: whole documents or lines, spread evenly, the same on every run."""

from collections.abc import Iterable, Iterator

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import file_size
from bpe_viz.core.text.corpus import SEPARATOR, separators_in

# Neighbours are taken together, for speed, as long as the sample still has this many places.
_LEAST_PLACES = 10_000
_LONGEST_STRETCH = 4096


def nothing_fits(name: str, most: int) -> BpeVizError:
    return BpeVizError(
        f"No line or document of {name} fits into a sample of {file_size(most)}. Take a larger one."
    )


def _text_size(data: bytes) -> int:
    return len(data) - separators_in(data)


class Sampler:
    """Takes the next lines or documents whenever the sample falls behind its share of the text.

    With 100 lines of 10 bytes and room for 250, those are the lines 1, 5, 9 and so on. Whether one
    is taken does not depend on its own length, so long documents keep their share.
    """

    def __init__(self, most: int, total: int) -> None:
        self._most, self._total = most, total
        self._stretch = min(most // _LEAST_PLACES, _LONGEST_STRETCH)
        self._seen = 0
        self.taken = 0

    def of(self, blocks: Iterable[bytes], end: bytes) -> Iterator[bytes]:
        """Sample the source's next file. Each of its lines or documents closes with `end`."""
        held: list[bytes] = []
        held_size = 0
        for block in blocks:
            if held_size > self._most:  # this one cannot fit, so it is not kept in memory
                held, cut = [], block.find(end) + 1
                held_size += cut or len(block)
                if not cut:
                    continue
                self._seen += held_size
                block, held_size = block[cut:], 0
            if cut := block.rfind(end) + 1:
                yield self._part_of(b"".join([*held, block[:cut]]), end)
                held, held_size = [], 0
            held.append(block[cut:])
            held_size += len(block) - cut
        if held_size > self._most:
            self._seen += held_size
        elif held_size:
            yield self._part_of(b"".join(held), end)

    def _part_of(self, data: bytes, end: bytes) -> bytes:
        """Sample one block. Separators keep words from joining across what is left out."""
        parts, at, size = [], 0, _text_size(data)
        while size:
            due = (self.taken * self._total // self._most - self._seen) * len(data) // size
            if due > at:
                at = data.find(end, due - 1) + 1 or len(data)
            if at == len(data):
                break
            room = self._most - self.taken
            stop = data.rfind(end, at, at + min(self._stretch, room)) + 1
            stop = stop or data.find(end, at) + 1 or len(data)
            part, at = data[at:stop].removesuffix(SEPARATOR), stop
            if (length := _text_size(part)) <= room:
                parts.append(part + SEPARATOR)
                self.taken += length
        self._seen += size
        return b"".join(parts)
