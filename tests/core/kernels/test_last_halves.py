"""The kernel finds a piece's halves where sentencepiece's own rule does."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.from_scores import merges_from_scores, shared_scores
from bpe_viz.core.tokenizer.models.model import Alphabet

PIECES = st.text("aaab日é", min_size=1, max_size=3) | st.text("ab", min_size=2, max_size=6)


def joined_by_score(text, scores):
    """sentencepiece's rule: join the neighbours with the best score, the leftmost of equals."""
    parts = list(text)
    while fitting := [at for at, (a, b) in enumerate(pairwise(parts)) if a + b in scores]:
        at = max(fitting, key=lambda at: scores[parts[at] + parts[at + 1]])
        parts[at] += parts.pop(at + 1)
    return parts


@settings(max_examples=300)
@given(st.dictionaries(PIECES, st.integers(-40, 0).map(float), min_size=8, max_size=40))
def test_a_piece_with_a_score_of_its_own_gets_the_merge_that_joining_ends_in(scores):
    scores = dict.fromkeys("ab日", -99.0) | scores
    ids = {piece: id for id, piece in enumerate(scores)}
    merges = merges_from_scores(ids, scores, Progress())
    joinable = [score for piece, score in scores.items() if piece[1:]]
    for piece, score in scores.items():
        if piece[1:] and joinable.count(score) == 1:
            others = {other: scores[other] for other in scores if other != piece}
            parts = [ids.get(part) for part in joined_by_score(piece, others)]
            expected = [parts] if len(parts) == 2 and None not in parts else []
            assert [[left, right] for left, right, made in merges if made == ids[piece]] == expected


@given(
    st.dictionaries(PIECES, st.integers(-3, 0).map(float), min_size=8, max_size=40),
    st.lists(st.text("ab日", min_size=1, max_size=12), min_size=5, max_size=10),
)
def test_merges_with_shared_scores_encode_as_joining_does(scores, words):
    scores = dict.fromkeys("ab日é", -99.0) | scores
    ids = {piece: id for id, piece in enumerate(scores)}
    model = BpeModel(
        tokens={id: piece.encode() for piece, id in ids.items()},
        alphabet=Alphabet("chars"),
        merges=merges_from_scores(ids, scores, Progress()),
        shared_scores=shared_scores(ids, scores),
    )
    for word in words:
        expected, symbols = (
            [ids[part] for part in joined_by_score(word, scores)],
            list(map(ids.get, word)),
        )
        assert model.segment(word, len(model.merges), -1).ids == expected
        list(model.merge_one_by_one(symbols, len(model.merges)))
        assert [id for id in symbols if id >= 0] == expected
