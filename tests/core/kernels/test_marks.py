"""Many lines are normalized at once, just as sentencepiece normalizes each."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz.core.text.charsmap import SentencePieceNormalizer, nmt_nfkc_table
from bpe_viz.core.text.corpus import SEPARATOR

NORMALIZERS = {
    "plain": SentencePieceNormalizer(collapses_spaces=False),
    "table": SentencePieceNormalizer("nmt_nfkc", nmt_nfkc_table()),
    "kept": SentencePieceNormalizer("nmt_nfkc", nmt_nfkc_table(), kept=("<a>", "a\tb", "b  a")),
}
ASCII = [*map(chr, range(128)), *[" ", "  ", "a", "b", "abcdefgh", "a\tb", "b  a", "<a>"] * 16]


def lines_of(parts):
    return st.lists(st.lists(st.sampled_from(parts), max_size=12).map("".join), max_size=6)


@pytest.mark.parametrize("name", NORMALIZERS)
@given(lines_of(ASCII) | lines_of([*" a▁é\u3000", "ﬁ"]))
def test_each_line_is_what_the_normalizer_makes_of_it(name, lines):
    normalizer = NORMALIZERS[name]
    expected = (line.encode() + SEPARATOR for line in map(normalizer.normalized, lines) if line)
    assert normalizer.normalized_lines(SEPARATOR.join(map(str.encode, lines))) == b"".join(expected)
