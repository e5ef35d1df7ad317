"""Digit rules and normalizers give in blocks what they give on a whole text."""

import sys
import unicodedata
from collections import Counter
from unittest.mock import patch

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz import Settings
from bpe_viz.core.support import limits
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.counting import normalized_blocks as streaming
from bpe_viz.core.text.counting import word_counts
from bpe_viz.core.text.splitting import DIGIT, DIGITS, KNOWN_PATTERNS, SplitRule, Splitter
from bpe_viz.core.tokenizer.settings import NORMALIZERS
from bpe_viz.core.tokenizer.stages import normalizer_of
from bpe_viz.formats.common.patterns import matching_everything
from tests.support.data import awkward_strings, translated_text
from tests.support.strategies import awkward

WITH_DIGITS = awkward | st.text("0123٣²Ⅷ𝟘 \n\r\t'sA.▁/\u0301", max_size=30)
LEANING = "aeAΣİ \r\n\0\u0301\u0323\u200d\u0600\ufffd¨ª©中，ｶﾞか\u3099가ㄱㅏ\u1100\u1161\u11a8कษำ्ো😀"


def chain(split, digits, first):
    rules = (*Splitter.of(split).rules, SplitRule(digits))
    return Splitter(rules[::-1] if first else rules)


def regex_words(splitter, text):
    words = [text]
    for rule in splitter.rules:
        if rule.pattern in (DIGIT, DIGITS):
            words = [p for word in words for p in regex.split(f"({rule.pattern})", word) if p]
        else:
            words = [p for word in words for p in regex.findall(matching_everything(rule), word)]
    return words


def assert_counts(documents, splitter, block):
    data = SEPARATOR.join(document.encode() for document in documents)
    with patch.multiple(word_counts, SCANNED_BLOCK=block, REGEX_BLOCK=block):
        corpus = Corpus(len(data), lambda: [data])
        words = word_counts.count_words(corpus, splitter, (), Progress(), in_order=10**7)
    items = [item for text in documents for item in (*regex_words(splitter, text), None)][:-1]
    distinct = [words[index].decode() for index in range(len(words))]
    assert [distinct[n] if n >= 0 else None for n in words.order.tolist()] == items
    counted = Counter(filter(None, items))
    assert list(zip(distinct, words.counts.tolist(), strict=True)) == list(counted.items())


@pytest.mark.slow
@pytest.mark.parametrize("split", KNOWN_PATTERNS)
@settings(max_examples=40)
@given(st.lists(WITH_DIGITS, min_size=1, max_size=3), st.integers(1, 60))
def test_digit_rules_give_regexs_words(split, documents, block):
    for digits in (DIGIT, DIGITS):
        for first in (False, True):
            splitter, text = chain(split, digits, first), documents[0]
            assert_counts(documents, splitter, block)
            assert [text[a:b] for a, b in splitter.spans(text)] == regex_words(splitter, text)


@given(WITH_DIGITS, st.permutations([KNOWN_PATTERNS["gpt2"], DIGIT, DIGITS]), st.integers(1, 30))
def test_longer_chains_are_cut_where_their_first_rule_allows(text, patterns, block):
    assert_counts([text], Splitter(tuple(map(SplitRule, patterns))), block)


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("split", ["gpt2", "gpt4", "whitespace"])
def test_digit_rules_leave_words_ending_at_spaces(split, first):
    splitter = chain(split, DIGIT, first)
    assert splitter.ends_words_at_spaces
    assert splitter.takes_linear_time
    for text in [*awkward_strings(), "a  1 2  b 3\n 4"]:
        for space in regex.finditer(r"(?<=\S) ", text):
            halves = text[: space.start()], text[space.start() :]
            assert [w for half in halves for w in splitter.words(half)] == splitter.words(text)


@pytest.mark.parametrize("split", ["gpt2", "whitespace", "none"])
def test_a_file_of_digits_is_not_held_in_one_piece(split, monkeypatch):
    monkeypatch.setattr(limits, "SYMBOLS", 500)
    assert_counts(["31415" * 2000], chain(split, DIGIT, False), 100)


def streamed(documents, names, block):
    normalizer = normalizer_of(Settings(normalize=names))
    data = SEPARATOR.join(text.encode() for text in documents)
    with patch.object(streaming, "BLOCK", block):
        blocks = list(streaming.normalized_blocks([data], normalizer, Progress()))
    assert b"".join(blocks) == SEPARATOR.join(normalizer.normalized(t).encode() for t in documents)
    return blocks


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.lists(awkward | st.text(LEANING, max_size=30), min_size=1, max_size=3),
    st.lists(st.sampled_from(NORMALIZERS), min_size=1, max_size=2),
    st.integers(1, 60),
)
def test_normalizing_in_blocks_changes_nothing(documents, names, block):
    streamed(documents, names, block)


@pytest.mark.parametrize("name", NORMALIZERS)
def test_text_without_spaces_streams(name):
    text = "".join(translated_text().split())[::3][:60_000] + "中文，ที่นี่" * 3000
    assert max(map(len, streamed([text], [name], 1000))) < 20_000


def test_no_character_that_begins_a_cluster_decomposes_into_one_that_leans():
    begins = regex.compile("(?V1)" + streaming.BEGINS)
    for character in begins.findall("".join(map(chr, range(sys.maxunicode + 1)))):
        assert begins.match(unicodedata.normalize("NFKD", character).lower()), character
