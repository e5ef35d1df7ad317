"""A merge list for SentencePiece's BPE, whose files hold only pieces and their scores.

sentencepiece joins the neighbours whose joined text has the best score, the leftmost of equals.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.pairs import Merge

_RIVALS, _MOST_CONTESTED = 16, 50_000


def shared_scores(ids: Mapping[str, int], scores: Mapping[str, float]) -> dict[int, float]:
    """Return the scores that several merged pieces have, by the ids of those."""
    sharing = Counter(score for piece, score in scores.items() if len(piece) > 1)
    if not (shared := {score for score, pieces in sharing.items() if pieces > 1}):
        return {}
    return {ids[piece]: s for piece, s in scores.items() if s in shared and len(piece) > 1}


def _every_cut(pieces: Sequence[str], wanted: Array, progress: Progress) -> Array:
    """List all ways to make the wanted pieces of two others, by their places among `pieces`."""
    place_of = dict(zip(pieces, count())) if len(wanted) else {}
    found: list[Merge] = []
    for whole in wanted.tolist():
        progress.check()
        cuts = ((pieces[whole][:at], pieces[whole][at:]) for at in range(1, len(pieces[whole])))
        found += [
            (place_of[a], place_of[b], whole) for a, b in cuts if a in place_of and b in place_of
        ]
    return np.array(found, np.int64).reshape(-1, 3)


def merges_from_scores(
    ids: Mapping[str, int], scores: Mapping[str, float], progress: Progress
) -> list[Merge]:
    """List the merges. A piece with a unique score gets one, and a tied piece one for each cut."""
    pieces = sorted(scores)  # which sorts their bytes too
    texts, report = Words.of(list(map(utf8, pieces))), progress.reporter("Recovering merges")
    id_at = np.fromiter(map(ids.__getitem__, pieces), np.int64, len(pieces))
    score_at = np.fromiter(map(scores.__getitem__, pieces), np.float64, len(pieces))
    left, right = compiled.last_halves(texts.data, texts.offsets, score_at, report).T
    is_tied = np.isin(id_at, list(shared_scores(ids, scores)))
    unique = np.column_stack([left, right, np.arange(len(pieces))])
    unique = unique[~is_tied & (left >= 0) & (right >= 0)]
    merges = np.vstack([unique, _every_cut(pieces, np.flatnonzero(is_tied), progress)])
    made = merges[:, 2]
    best_first = merges[np.lexsort((id_at[made], -score_at[made]))]
    return list(zip(*id_at[best_first].T.tolist(), strict=True))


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
