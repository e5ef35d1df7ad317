"""Normalizing a corpus as it streams, with the normalizers that `--normalize` names.

The text is cut into clusters, which are characters with the accents that follow them. Python
normalizes each distinct cluster once, and a kernel puts the results together.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np
import regex

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR
from bpe_viz.core.text.counting.blocks import cut_safely
from bpe_viz.core.text.counting.scanning import character_classes
from bpe_viz.core.text.normalizing import Normalizers

# No normalizer looks across the start of a character that BEGINS, unless the one before it JOINS.
# Left out are the Hangul letters that NFKC makes composable, and U+FFFD, which BERT drops.
BEGINS = (
    r"[[\n\p{GCB=Other}\p{GCB=L}\p{GCB=LV}\p{GCB=LVT}]"
    r"--[\p{M}\p{Cn}\p{Co}\p{Cs}\p{Cf}\u3131-\u318e\uffa0-\uffdc\ufffd]]"
)
JOINS = r"[\r\p{GCB=Prepend}\p{GCB=ZWJ}\p{GCB=Extend}\p{GCB=L}]"
_CUT = regex.compile(rf"(?rV1)(?<=[^\p{{Cs}}{JOINS}]){BEGINS}|(?<=\n)|(?<=\p{{M}}) ")
BLOCK = 1 << 17
_MOST_REMEMBERED = 32 * limits.MB


@cache
def _classes() -> compiled.CharacterClasses:
    members = {"begins": BEGINS, "joins": JOINS, "character": r"[\s\S]"}
    return character_classes(
        {compiled.CLUSTER_FLAGS[name]: f"(?V1){members[name]}" for name in members}
    )


def _normalized(normalizer: Normalizers, text: bytes) -> bytes:
    return SEPARATOR.join(
        normalizer.normalized(part.decode()).encode() for part in text.split(SEPARATOR)
    )


def normalized_blocks(
    blocks: Iterable[bytes], normalizer: Normalizers, progress: Progress
) -> Iterator[bytes]:
    def learn(clusters: bytes, bounds: Array) -> tuple[bytes, Array]:
        results = []
        for start, end in pairwise(bounds.tolist()):
            progress.check()
            results.append(_normalized(normalizer, clusters[start:end]))
        return b"".join(results), offsets_of(np.array(list(map(len, results)), np.int64))

    rewriter, report = compiled.Rewriter(SEPARATOR), progress.checkpoint
    for text in cut_safely(blocks, [_CUT], BLOCK, progress):
        if text.isascii():  # which the normalizers translate byte by byte, with nothing to remember
            yield _normalized(normalizer, text)
            continue
        if rewriter.size > _MOST_REMEMBERED:
            rewriter = compiled.Rewriter(SEPARATOR)
        bounds = compiled.find_clusters(text, _classes(), report)
        yield rewriter.rewrite(text, bounds[:-1], bounds[1:], learn, report).tobytes()
