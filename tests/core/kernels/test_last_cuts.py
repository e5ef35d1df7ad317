"""The kernel finds a piece's halves where sentencepiece's own rule does."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.models.from_scores import joined_by_score, merges_from_scores

PIECES = st.text("aaab日é", min_size=1, max_size=3) | st.text("ab", min_size=2, max_size=6)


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
