"""The compiled WordPiece and Unigram encoders, against the plain ones."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.counting.word_counts import count_words
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel

TEXTS = st.text("ab#é\0水", min_size=1, max_size=4)


@pytest.mark.slow
@settings(max_examples=200, deadline=None)
@given(
    st.lists(TEXTS, unique=True),
    st.lists(TEXTS | st.text("ab", min_size=1), unique=True),
    st.data(),
)
def test_the_twins_agree(names, words, data):
    tokens = dict(enumerate(map(str.encode, [*names, *(f"##{name}" for name in names[::2])]), 1))
    scores = {id: float(-data.draw(st.integers(1, 4))) for id in tokens}
    counted = count_words(
        Corpus.of_counts((word, 1) for word in words), Splitter.of("none"), (), Progress()
    )
    for model in (
        WordPieceModel(tokens=tokens, longest_word=9),
        UnigramModel(tokens=tokens, scores=scores),
    ):
        ids, offsets = model.segment_all(counted, 0, 0, Progress())
        compiled = [ids[start:stop].tolist() for start, stop in pairwise(offsets)]
        assert compiled == [model.segment(word, 0, 0).ids for word in words]
