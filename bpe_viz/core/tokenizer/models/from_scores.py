"""A merge list for SentencePiece's BPE, whose files hold only pieces and their scores.

sentencepiece joins the neighbours whose joined text has the best score, the leftmost of equals.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import islice, pairwise, product

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.arrays import offsets_of
from bpe_viz.core.support.progress import Progress, let_others_run
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.pairs import Merge

_NONE = float("-inf")
_MOST_PROBES = 3000


def joined_by_score(text: str, scores: Mapping[str, float]) -> list[str]:
    parts = list(text)
    pending = [scores.get(left + right, _NONE) for left, right in pairwise(parts)]
    while pending and (best := max(pending)) > _NONE:
        at = pending.index(best)
        parts[at] += parts.pop(at + 1)
        del pending[at]
        if at:
            pending[at - 1] = scores.get(parts[at - 1] + parts[at], _NONE)
        if at < len(pending):
            pending[at] = scores.get(parts[at] + parts[at + 1], _NONE)
    return parts


def _tied(scores: Mapping[str, float]) -> list[str]:
    sharing = Counter(score for piece, score in scores.items() if piece[1:])
    return [piece for piece, score in scores.items() if piece[1:] and sharing[score] > 1]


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
    tied, merges, cuts = set(_tied(scores)), [], _last_cuts(scores, progress)
    for piece in sorted((p for p in scores if p[1:]), key=lambda p: (-scores[p], ids[p])):
        progress.check()
        for at in range(1, len(piece)) if piece in tied else [cuts[piece]]:
            left, right = piece[:at], piece[at:]
            if at > 0 and left in scores and right in scores:
                merges.append((ids[left], ids[right], ids[piece]))
    return merges


def text_that_differs(
    ids: Mapping[str, int], scores: Mapping[str, float], merges: list[Merge]
) -> str | None:
    """Look for a text on which the merges and the scores disagree, as tied scores can cause."""
    tied, table = _tied(scores), compiled.MergeTable(merges, let_others_run)
    overlapping = (a + b[skip:] for a, b in product(tied[:40], repeat=2) for skip in (0, 1))
    for text in islice(dict.fromkeys([*tied, *overlapping]), _MOST_PROBES):
        listed = table.merge_word([ids.get(c, -1) for c in text], len(merges))[0]
        if listed != [ids.get(part) for part in joined_by_score(text, scores)]:
            return text
    return None
