"""Work that is done in pieces gives what one call would."""

import numpy as np

from bpe_viz import Settings, train
from bpe_viz.core.support.arrays import offsets_of, sum_by
from bpe_viz.core.tokenizer.models.symbols import Symbols
from tests.support.readings import weights


def test_characters_train_alike_on_a_long_text():
    line, settings = "low lower löwe löwen новый новее ", Settings.preset("characters", merges=5)
    short, long = (train(line * copies, settings).rounds for copies in (1, 50_000))
    assert [(r.pair, r.count) for r in long] == [(r.pair, 50_000 * r.count) for r in short]


def test_weights_add_up_across_parts():
    draw = np.random.default_rng(1)
    lengths, counts = draw.integers(0, 10, 200_000), draw.integers(1, 2**40, 200_000)
    ids = np.arange(lengths.sum()) % 3
    spelled = Symbols(ids, offsets_of(lengths), counts)
    assert spelled.weighed_sums(ids, 3).tolist() == sum_by(ids, weights(spelled), 3).tolist()
