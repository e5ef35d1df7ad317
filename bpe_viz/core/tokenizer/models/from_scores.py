"""A merge list for SentencePiece's BPE, whose files hold only pieces and their scores.

sentencepiece joins the neighbours whose joined text has the best score, the leftmost of equals.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.arrays import offsets_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.pairs import Merge

_RIVALS, _MOST_CONTESTED = 16, 50_000


def shared_scores(ids: Mapping[str, int], scores: Mapping[str, float]) -> dict[int, float]:
    """Return the scores that several merged pieces have, by the ids of those."""
    merged = {piece: score for piece, score in scores.items() if len(piece) > 1}
    sharing = Counter(merged.values())
    return {ids[piece]: score for piece, score in merged.items() if sharing[score] > 1}


def _last_cuts(scores: Mapping[str, float], progress: Progress) -> dict[str, int]:
    """Find where each piece is cut before its last join, or -1 if it is never two parts."""
    pieces = sorted(scores)  # which sorts their bytes too
    texts = list(map(utf8, pieces))
    offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
    ordered = np.fromiter(map(scores.__getitem__, pieces), np.float64, len(pieces))
    report = progress.reporter("Recovering merges")
    cuts = compiled.last_cuts(b"".join(texts), offsets, ordered, report)
    return dict(zip(pieces, cuts.tolist(), strict=True))


def merges_from_scores(
    ids: Mapping[str, int], scores: Mapping[str, float], progress: Progress
) -> list[Merge]:
    """List the merges. A piece with a unique score gets one, and a tied piece one for each cut."""
    tied, merges, cuts = shared_scores(ids, scores), [], _last_cuts(scores, progress)
    for piece in sorted((p for p in scores if p[1:]), key=lambda p: (-scores[p], ids[p])):
        progress.check()
        for at in range(1, len(piece)) if ids[piece] in tied else [cuts[piece]]:
            left, right = piece[:at], piece[at:]
            if at > 0 and left in scores and right in scores:
                merges.append((ids[left], ids[right], ids[piece]))
    return merges


def contested_texts(model: Model) -> Iterator[str]:
    """Yield texts in which two pieces with the same score want the same characters."""
    tokens = model.tokens
    shared = {tokens[id].decode(): s for id, s in model.shared_scores.items() if id in tokens}
    starting = defaultdict[tuple[str, float], list[str]](list)
    for piece, score in shared.items():
        for end in range(1, len(piece) + 1):
            starting[piece[:end], score].append(piece)
    texts = (
        piece[:at] + rival
        for piece, score in shared.items()
        for at in range(len(piece))
        for rival in starting.get((piece[at:], score), [])[:_RIVALS]
    )
    return iter(dict.fromkeys(islice(texts, _MOST_CONTESTED)))
