"""Normalizing a corpus as it streams, with the normalizers that `--normalize` names.

The text is cut into clusters, which are characters with those that lean on them. Python normalizes
each distinct cluster once, and a kernel puts the results together.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np
import regex

from bpe_viz.core.arrays import Array, offsets_of, with_room
from bpe_viz.core.kernels import compiled
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.blocks import last_cut
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.scanning import character_classes

# None of them looks across the start of a character that BEGINS, unless the one before it JOINS.
# Left out are the Hangul letters that NFKC makes composable, and U+FFFD, which BERT drops.
BEGINS = (
    r"[[\n\p{GCB=Other}\p{GCB=L}\p{GCB=LV}\p{GCB=LVT}]"
    r"--[\p{M}\p{Cn}\p{Co}\p{Cs}\p{Cf}\u3131-\u318e\uffa0-\uffdc\ufffd]]"
)
JOINS = r"[\r\p{GCB=Prepend}\p{GCB=ZWJ}\p{GCB=Extend}\p{GCB=L}]"
_CUT = regex.compile(rf"(?rV1)(?<=[^\p{{Cs}}{JOINS}]){BEGINS}|(?<=\n)|(?<=\p{{M}}) ")
BLOCK = 1 << 17
_MOST_REMEMBERED = 500_000


@cache
def _classes() -> compiled.CharacterClasses:
    members = {"begins": BEGINS, "joins": JOINS, "character": r"[\s\S]"}
    return character_classes(
        {compiled.CLUSTER_FLAGS[name]: f"(?V1){members[name]}" for name in members}
    )


class _ClusterMemo:
    """The clusters met so far, each with what the normalizer makes of it."""

    def __init__(self, normalizer: Normalizers, monitor: Monitor) -> None:
        self.clusters = compiled.WordTable()
        self._normalizer, self._monitor = normalizer, monitor
        self._results = bytearray()
        self._offsets: Array = np.zeros(1, np.int64)

    def normalized(self, text: bytes) -> bytes:
        known, report = len(self.clusters), self._monitor.checkpoint
        bounds = compiled.find_clusters(text, _classes(), report)
        numbers = self.clusters.add(text, bounds[:-1], bounds[1:], None, report)
        self._learn(known)
        return compiled.concatenate(
            numbers, self._results, self._offsets[: len(self.clusters) + 1], report
        )

    def _learn(self, known: int) -> None:
        pool, bounds, _ = self.clusters.contents()
        results = []
        for start, end in pairwise(bounds[known:].tolist()):
            self._monitor.check()
            parts = pool[start:end].tobytes().split(WALL)
            changed = (self._normalizer.normalized(part.decode()).encode() for part in parts)
            results.append(WALL.join(changed))
        ends = len(self._results) + offsets_of(np.array(list(map(len, results)), np.int64))
        self._offsets = with_room(self._offsets, len(bounds))
        self._offsets[known : len(bounds)] = ends
        self._results += b"".join(results)


def _stretches(blocks: Iterable[bytes]) -> Iterator[bytes]:
    held: list[bytes] = []
    for block in blocks:
        for start in range(0, len(block), BLOCK):
            part = block[start : start + BLOCK]
            if cut := last_cut(part, [_CUT]):
                yield b"".join([*held, part[:cut]])
                held = []
            held.append(part[cut:])
    yield b"".join(held)


def normalized_blocks(
    blocks: Iterable[bytes], normalizer: Normalizers, monitor: Monitor
) -> Iterator[bytes]:
    memo = _ClusterMemo(normalizer, monitor)
    for text in _stretches(blocks):
        monitor.check()
        if len(memo.clusters) > _MOST_REMEMBERED:
            memo = _ClusterMemo(normalizer, monitor)
        yield memo.normalized(text)
