"""A merge list for SentencePiece's BPE, whose files hold only pieces and their scores.

sentencepiece joins the neighbours whose joined text has the best score, the leftmost of equals.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import islice, pairwise, product

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.progress import Progress, let_others_run
from bpe_viz.core.tokenizer.pairs import Merge

_NONE = float("-inf")
_MOST_PROBES = 3000


def joined_by_score(text: str, scores: Mapping[str, float], until: int = 1) -> list[str]:
    parts = list(text)
    pending = [scores.get(left + right, _NONE) for left, right in pairwise(parts)]
    while len(parts) > until and (best := max(pending)) > _NONE:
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


def merges_from_scores(
    ids: Mapping[str, int], scores: Mapping[str, float], progress: Progress
) -> list[Merge]:
    """List the merges. A piece with a unique score gets one, and a tied piece one for each cut."""
    tied, merges = set(_tied(scores)), []
    pieces = sorted((piece for piece in scores if piece[1:]), key=lambda p: (-scores[p], ids[p]))
    for done, piece in enumerate(pieces):
        if done % 1024 == 0:
            progress.report("Recovering merges", done, len(pieces))
        if piece in tied:
            ways = [[piece[:at], piece[at:]] for at in range(1, len(piece))]
        else:
            ways = [joined_by_score(piece, scores, until=2)]
        for way in ways:
            if len(way) == 2 and way[0] in scores and way[1] in scores:
                merges.append((ids[way[0]], ids[way[1]], ids[piece]))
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
