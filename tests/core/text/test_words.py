"""Splitting: `regex` on the whole text is the authority for the scanner."""

from collections import Counter
from unittest.mock import patch

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.counting import word_counts as counting
from bpe_viz.core.text.splitting import KNOWN_PATTERNS, Splitter
from bpe_viz.formats.common.patterns import matching_everything
from tests.support.data import awkward_strings, translated_text
from tests.support.strategies import awkward, specials


def expected_items(documents, split, specials):
    items, pattern = [], matching_everything(Splitter.of(split).rules[0])
    cutter = "(" + "|".join(map(regex.escape, sorted(specials, key=len, reverse=True))) + ")"
    for document in documents:
        for at, part in enumerate(regex.split(cutter, document) if specials else [document]):
            items += [-2 - specials.index(part)] if at % 2 else regex.findall(pattern, part)
        items.append(-1)
    return items[:-1]


def assert_counts(documents, split, specials, read_size, block_size):
    data = SEPARATOR.join(document.encode() for document in documents)
    corpus = Corpus(
        len(data), lambda: (data[a : a + read_size] for a in range(0, len(data), read_size))
    )
    with patch.object(counting, "SCANNED_BLOCK", block_size):
        words = counting.count_words(
            corpus, Splitter.of(split), specials, Progress(), in_order=10**7
        )
    items = expected_items(documents, split, specials)
    distinct = [words[index].decode() for index in range(len(words))]
    assert [distinct[n] if n >= 0 else n for n in words.order.tolist()] == items
    counted = Counter(item for item in items if isinstance(item, str))
    assert list(zip(distinct, words.counts.tolist(), strict=True)) == list(counted.items())


@pytest.mark.parametrize("split", KNOWN_PATTERNS)
@given(
    st.lists(
        awkward | st.text(max_size=20) | st.text("▁▂a ./\n1", max_size=20), min_size=1, max_size=3
    ),
    specials,
    st.integers(1, 90),
    st.integers(1, 90),
)
def test_blocks_of_any_size_give_regexs_words(split, documents, specials, read, block):
    assert_counts(documents, split, specials, read, block)


@pytest.mark.slow
@pytest.mark.parametrize("split", KNOWN_PATTERNS)
def test_the_scanner_on_real_text_and_every_kind_of_character(split):
    characters = "".join(
        chr(code) for code in range(0, 0x110000, 13) if not 0xD800 <= code < 0xE000
    )
    assert_counts([translated_text(), characters], split, (), 70_001, 50_000)
    assert_counts(awkward_strings(), split, (), 70_001, 997)


@pytest.mark.parametrize("split", KNOWN_PATTERNS)
def test_a_split_knows_whether_its_words_end_at_spaces(split):
    words = Splitter.of(split).words
    ends = all(
        [*words(text[: space.start()]), *words(text[space.start() :])] == words(text)
        for text in awkward_strings()
        for space in regex.finditer(r"(?<=\S) ", text)
    )
    assert Splitter.of(split).ends_words_at_spaces == ends


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"\d+", ["ab ", "12", " c"]),
        (r"\d*", ["ab ", "12", " c"]),
        (r"(\d)(\d)", ["ab ", "12", " c"]),
        (r"x", ["ab 12 c"]),
    ],
)
def test_a_custom_pattern_loses_nothing(pattern, words):
    assert list(Splitter.custom(pattern).words("ab 12 c")) == words


@pytest.mark.slow
def test_a_custom_pattern_goes_on_past_each_megabyte():
    text = "abcdefg " * 300_000
    assert Counter(Splitter.custom(r"(?<= )\w+").words(text)) == {
        "abcdefg ": 1,
        "abcdefg": 299_999,
        " ": 299_999,
    }


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pattern": "("}, "not valid"),
        ({"pattern": "(a{9999}){9999}"}, "repeats multiply"),
        ({"end_of_word": "_"}, "needs the chars alphabet"),
        ({"attach_marker": True}, "no end-of-word marker"),
        ({"merges": 1, "vocab_size": 300}, "not both"),
        ({"merges": -1}, "0 or more"),
        ({"vocab_size": 500_001}, "500,000"),
        ({"min_count": 0}, "1 or more"),
        ({"tie": "random"}, "choose from"),
        ({"specials": [""]}, "not empty"),
        ({"specials": "<s>"}, "list"),
    ],
)
def test_impossible_settings_are_explained(changes, message):
    with pytest.raises(BpeVizError, match=message):
        Settings(**changes)


@given(
    st.lists(st.tuples(st.text("aé中😀<>", max_size=3), st.integers(1, 9)), max_size=6),
    st.sampled_from([(), ("<>",)]),
)
def test_a_table_gives_each_word_once_with_the_sum_of_its_counts(rows, specials):
    expected = Counter()
    for word, count in rows:
        for part in filter(None, word.split("<>") if specials else [word]):
            expected[part.encode()] += count
    corpus = Corpus.of_counts(rows)
    words = counting.count_words(corpus, Splitter.of("none"), specials, Progress())
    assert [(words[at], words.counts[at]) for at in range(len(words))] == list(expected.items())


@pytest.mark.parametrize("split", KNOWN_PATTERNS)
def test_the_scanner_follows_the_pattern_around_every_ascii_character(split):
    texts = ["{0}a{0}{0} {0}1 '{0} {0}".format(chr(code)) for code in range(128)]
    assert_counts(texts, split, (), 70_001, 997)


def test_a_table_is_refused_just_when_its_counts_could_overflow():
    def counted(count):
        corpus = Corpus.of_counts([("a", count), ("long", 1)])
        return counting.count_words(corpus, Splitter.of("none"), (), Progress())

    most = (2**62 - 17) // 5
    assert counted(most).counts.tolist() == [most, 1]
    for count in (most + 1, 10**30):
        with pytest.raises(BpeVizError, match="do not fit in 64 bits"):
            counted(count)
