"""Normalizing a corpus as it streams, with the normalizers that `--normalize` names."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import numpy as np
import regex

from bpe_viz.core import kernels
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.blocks import last_cut
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.text.normalizing import Normalizers

# None of them looks across the start of a character that BEGINS, unless the one before it JOINS.
# Left out are the Hangul letters that NFKC makes composable, and U+FFFD, which BERT drops.
BEGINS = (
    r"[[\n\p{GCB=Other}\p{GCB=L}\p{GCB=LV}\p{GCB=LVT}]"
    r"--[\p{M}\p{Cn}\p{Co}\p{Cs}\p{Cf}\u3131-\u318e\uffa0-\uffdc\ufffd]]"
)
JOINS = r"[\r\p{GCB=Prepend}\p{GCB=ZWJ}\p{GCB=Extend}\p{GCB=L}]"
_CUT = regex.compile(rf"(?rV1)(?<=[^\p{{Cs}}{JOINS}]){BEGINS}|(?<=\n)|(?<=\p{{M}}) ")
BLOCK = 1 << 17
# With less than this share of other bytes, the normalizers' shortcuts for ASCII are the quicker.
LEAST_NOT_ASCII = 0.1


def _normalized(normalizer: Normalizers, data: bytes) -> bytes:
    return WALL.join(normalizer.normalized(part.decode()).encode() for part in data.split(WALL))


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
    blocks: Iterable[bytes], normalizer: Normalizers, compiled: bool, monitor: Monitor | None = None
) -> Iterator[bytes]:
    plainly = partial(_normalized, normalizer)

    @cache
    def by_clusters() -> Callable[[bytes], bytes]:
        kernels.load(kernels.CLUSTERS, monitor or Monitor())
        from bpe_viz.core.text.compiled.clusters import ClusterRewriter

        return ClusterRewriter(plainly, BEGINS, JOINS).rewritten

    done, size = list[bytes](), 0
    for data in _stretches(blocks):
        others = np.count_nonzero(np.frombuffer(data, np.int8) < 0)
        change = by_clusters() if compiled and others > LEAST_NOT_ASCII * len(data) else plainly
        done.append(change(data))
        size += len(data)
        if size > 6 * BLOCK:  # larger blocks are counted faster
            yield b"".join(done)
            done, size = [], 0
    yield b"".join(done)
