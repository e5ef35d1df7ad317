"""The readable algorithms run their worked examples, and the kernels give what they give."""

import ast
import doctest
import inspect
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import Settings, train
from bpe_viz.algorithms import bpe, unigram, wordpiece
from bpe_viz.core.tokenizer import snapshot_of
from tests.support.strategies import corpora

letters = st.text("abcé", min_size=1, max_size=9)
word_counts = st.dictionaries(letters, st.integers(1, 9), min_size=1, max_size=8)
lines = st.lists(letters, min_size=1, max_size=12).map(" ".join)


@pytest.mark.parametrize("module", [bpe, wordpiece, unigram])
def test_each_file_stands_alone_and_its_examples_hold(module):
    failed, tried = doctest.testmod(module)
    assert failed == 0 < tried
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert getattr(node, "module", node.names[0].name) in sys.stdlib_module_names


@given(corpora, corpora, st.integers(0, 30), st.integers(1, 3))
def test_the_kernels_equal_bpe(corpus, text, rounds, min_count):
    merges = bpe.train(bpe.count_words(corpus), rounds, min_count)
    ours = train(
        bpe.count_words(corpus), Settings(merges=rounds, min_count=min_count, split="none")
    )
    tokenizer = ours.tokenizer()
    assert tokenizer.merges == merges
    ids = bpe.encode(text, merges)
    assert [id for word in bpe.split(text) for id in tokenizer.encode(word)] == ids
    assert bpe.decode(ids, merges) == text


@given(word_counts, lines, st.integers(0, 20))
def test_the_kernels_equal_wordpiece(counts, text, rounds):
    merges = wordpiece.train(counts, rounds)
    tokenizer = train(counts, Settings.preset("wordpiece", merges=rounds)).tokenizer()
    assert [(left.decode(), right.decode()) for left, right in tokenizer.merges] == merges
    tokens = wordpiece.vocabulary(counts, merges)
    ids = wordpiece.encode(text, tokens)
    assert tokenizer.encode(text) == ids
    assert tokenizer.decode(ids) == wordpiece.decode(ids, tokens)


@given(lines, st.integers(0, 12))
def test_the_kernels_equal_unigram(corpus, longer):
    counts = unigram.count_words(corpus)
    scores = unigram.train(counts, len(Counter("".join(counts))) + longer)
    settings = Settings.preset("characters", algorithm="unigram", merges=longer)
    tokenizer = train(counts, settings).tokenizer()
    ours = snapshot_of(tokenizer).model.scores
    assert {tokenizer.token(id).decode(): score for id, score in ours.items()} == scores
    assert list(map(tokenizer.token, range(len(scores) + 1))) == [
        token.encode() for token in unigram.vocabulary(scores)
    ]
    ids = unigram.encode(corpus, scores)
    assert [id for word in corpus.split() for id in tokenizer.encode(f"▁{word}")] == ids
    assert unigram.decode(ids, scores) == corpus
