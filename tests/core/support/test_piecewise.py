"""Work that is done in pieces gives what one call would."""

from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import Settings, train
from bpe_viz.core.support import piecewise
from bpe_viz.core.support.arrays import offsets_of, sum_by
from bpe_viz.core.tokenizer.models import symbols


@given(st.text(), st.binary(max_size=5))
def test_a_character_may_lie_across_two_slices(text, damage):
    data = text.encode() + damage + text.encode()
    with patch.object(piecewise, "_SLICE", 3):
        assert piecewise.encoded(text) == text.encode()
        assert piecewise.encoded(text, "utf-32-le") == text.encode("utf-32-le")
        assert piecewise.decoded(text.encode()) == text
        assert piecewise.decoded(data, "ignore") == data.decode(errors="ignore")


def test_characters_train_alike_when_the_words_fill_several_slices():
    text, settings = "low lower löwe löwen новый новее", Settings.preset("characters", merges=5)
    expected = train(text, settings).rounds
    with patch.object(piecewise, "_SLICE", 3):
        assert train(text, settings).rounds == expected


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 2**40))))
def test_weights_add_up_across_parts(words):
    lengths, counts = np.array(words, np.int64).reshape(-1, 2).T
    ids = np.arange(lengths.sum()) % 3
    spelled = symbols.Symbols(ids, offsets_of(lengths), counts)
    with patch.object(symbols, "_POSITIONS_AT_ONCE", 4):
        assert spelled.weighed_sums(ids, 3).tolist() == sum_by(ids, spelled.weights(), 3).tolist()
