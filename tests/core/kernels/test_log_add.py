"""The kernel's sum of two logarithms has the bits of the readable one."""

import random

import pytest

from bpe_viz.algorithms.unigram import log_add
from bpe_viz.core.kernels.compiled import log_sum


@pytest.mark.parametrize("lowest", [0, -0.7, -5, -30, -1e6])
@pytest.mark.parametrize("widest", [0, 1, 8, 45])
def test_it_equals_the_librarys_to_the_last_bit(lowest, widest):
    draw = random.Random(widest)
    firsts = [draw.uniform(lowest, 0) for _ in range(5000)]
    pairs = [(first, first + draw.uniform(-widest, widest)) for first in firsts]
    assert [log_sum(*pair) for pair in pairs] == [log_add(*pair) for pair in pairs]
