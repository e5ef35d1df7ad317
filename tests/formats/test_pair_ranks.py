from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from bpe_viz.core.support.progress import Progress
from bpe_viz.formats.tiktoken import ranks

TEXTS = st.one_of(st.text("ab", min_size=2, max_size=most) for most in (2, 3, 4, 7))


@given(st.lists(TEXTS, unique=True, min_size=5, max_size=60), st.integers(1, 3))
def test_merges_are_recovered_alike_in_arrays_and_one_by_one(texts, fewest):
    tokens = dict(enumerate([*map(str.encode, texts), *(bytes([value]) for value in range(256))]))
    with patch.object(ranks, "_LONGEST_IN_BULK", 0):
        expected = ranks.model_of_ranks(tokens, Progress())
    with patch.multiple(ranks, _FEWEST_IN_BULK=fewest, _BATCH=5):
        found = ranks.model_of_ranks(tokens, Progress())
    assert (found.merges, found.whole_words) == (expected.merges, expected.whole_words)
