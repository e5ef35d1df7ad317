"""Kernels trust nothing. test_bounds.py runs these again with every index checked."""

import math
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.core.kernels import compiled
from bpe_viz.core.support import limits
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR
from bpe_viz.core.text.counting.scanning import count_blocks
from bpe_viz.core.text.splitting import DIGIT, DIGITS, KNOWN_PATTERNS, KnownSplit
from bpe_viz.core.tokenizer.models.unigram import Summing, UnigramModel
from tests.support.damage import damaged
from tests.support.data import PROSE

PARTS = [
    b"a",
    b"A",
    b" ",
    b"\n",
    b"1",
    b"'",
    b"\x80",
    b"\xa0",
    b"\xc2",
    b"\xe2\x96",
    b"\xf7",
    SEPARATOR,
]
ANY_BYTES = st.lists(st.sampled_from(PARTS) | st.binary(max_size=2), max_size=30).map(b"".join)
TEXT = PROSE[:200] + " é水🙂 <s> ##a\0"


def int32s(*numbers):
    return np.array(numbers, np.int32)


def int64s(*numbers):
    return np.array(numbers, np.int64)


def trainer(ids, offsets, counts, **changes):
    rules = {"merges": 1, "tie": "first", "min_count": 1, "most_text": 9, "by_ratio": False}
    tokens = compiled.TokenTable([b"a"])
    return compiled.MergeTrainer(
        ids, offsets, counts, tokens, **rules | changes, forced={}, keeps_steps=True, report=None
    )


def racer(**changes):
    return trainer(int32s(0, 0), int64s(0, 2), int64s(1), **{"in_race": True} | changes)


def trie():
    return compiled.Trie(b"a", int64s(0, 1), int32s(0), None)


def chains(*seed, starting=False):
    text = compiled.CodedWords(int32s(1, 0, 1, 0), int64s(1, 1), 2)
    return compiled.Chains(text, np.array(list(seed), compiled.SUBSTRING), starting, None)


REFUSED = {
    "an id without a token": lambda: trainer(int32s(0, 1), int64s(0, 2), int64s(1)),
    "a negative id": lambda: trainer(int32s(0, -1), int64s(0, 2), int64s(1)),
    "offsets past the end": lambda: trainer(int32s(0, 0), int64s(0, 3), int64s(1)),
    "offsets that fall": lambda: trainer(int32s(0, 0), int64s(0, 9, 2), int64s(1, 1)),
    "no offsets": lambda: trainer(int32s(), int64s(), int64s()),
    "too few counts": lambda: trainer(int32s(0, 0), int64s(0, 1, 2), int64s(1)),
    "a count of 0": lambda: trainer(int32s(0, 0), int64s(0, 2), int64s(0)),
    "counts that overflow": lambda: trainer(int32s(0, 0), int64s(0, 2), int64s(2**62)),
    "a language without a side": lambda: compiled.ParityTrainer([racer()], [], racer()),
    "a trainer that races twice": lambda: compiled.ParityTrainer([r := racer()], [r], racer()),
    "another goal": lambda: compiled.ParityTrainer([racer()], [racer(merges=0)], racer()),
    "a lone trainer": lambda: compiled.ParityTrainer([racer()], [racer(in_race=False)], racer()),
    "too few seams": lambda: compiled.cut_at_seams(b"ab", int64s(0, 2), b"1", None),
    "a piece without ids": lambda: compiled.join_pieces(
        int32s(1), int64s(0, 1), int32s(0), int64s(0, 1), None
    ),
    "a merge with a negative id": lambda: compiled.MergeTable([(0, 0, -1)], None),
    "a word outside the text": lambda: compiled.WordTable().add(
        b"a", int32s(0), int32s(2), None, None
    ),
    "too few replacements": lambda: compiled.Rewriter(b"").rewrite(
        b"a", int32s(0), int32s(1), lambda *_: (b"", int64s(0)), None
    ),
    "unsorted tokens": lambda: compiled.Trie(b"ba", int64s(0, 1, 2), int32s(0, 1), None),
    "a piece without a score": lambda: compiled.last_halves(b"a", int64s(0, 1), np.zeros(0), None),
    "too few priorities": lambda: compiled.MergeTable([(0, 0, 1), (1, 1, 2)], None, [0]),
    "too few scores": lambda: compiled.BestPaths(trie(), np.zeros(0), 0, "plamo", ()),
    "too few fallback tokens": lambda: compiled.BestPaths(trie(), np.zeros(1), 0, "plamo", [1]),
    "a class of 0": lambda: compiled.CharacterClasses(lambda start, stop: bytes(stop - start)),
    "a word without an end": lambda: compiled.CodedWords(int32s(0, 1), int64s(1), 2),
    "a token outside the corpus": lambda: chains((3, 5, 1)),
    "a token across two words": lambda: chains((0, 3, 1)),
    "a token outside the seed": lambda: chains((0, 1, 1)).keep(int32s(1), int64s(0)),
    "a character without a token": lambda: compiled.removal_losses(chains((0, 1, 1)), False, None),
}


@pytest.mark.parametrize("name", REFUSED)
def test_bad_arguments_are_refused(name):
    with pytest.raises(ValueError, match="bad arguments"):
        REFUSED[name]()


@pytest.mark.parametrize("split", KNOWN_PATTERNS)
@given(ANY_BYTES, st.sampled_from([None, DIGIT, DIGITS]), st.booleans())
def test_bytes_that_are_not_utf8_give_words_of_those_bytes(split, text, digits, first):
    words = count_blocks([text], KnownSplit(split, digits, first), Progress(), 999, 999)
    found = Counter(b"".join(words[number] for number in words.order if number >= 0))
    assert found <= Counter(text)


def test_long_words_with_the_same_hash_stay_apart():
    """Each half of these words is added to the key and scrambled, so the second can cancel out."""

    def scrambled(group):
        number = len(group) * 2 + int.from_bytes(group, "little")
        return (number ^ number >> 29) * 0x2545F4914F6CDD1D

    starts = b"aaaaaaaa", b"bbbbbbbb", b"cccccccc"
    text = b"".join(start + (-scrambled(start) % 2**64).to_bytes(8, "little") for start in starts)
    bounds = np.arange(0, 97, 16, dtype=np.int32)
    numbers = compiled.WordTable().add(text * 2, bounds[:-1], bounds[1:], None, None)
    assert numbers.tolist() == [0, 1, 2] * 2


@given(st.lists(ANY_BYTES, max_size=8), st.lists(ANY_BYTES, max_size=4), st.data())
def test_tokens_and_words_of_any_bytes_are_covered_exactly(tokens, texts, data):
    tokens = sorted(tokens)
    scores = np.array([data.draw(st.floats()) for _ in tokens])
    ids = np.arange(256, 256 + len(tokens), dtype=np.int32)
    trie = compiled.Trie(b"".join(tokens), np.cumsum([0, *map(len, tokens)]), ids, None)
    words = b"".join(texts), np.cumsum([0, *map(len, texts)])
    by_id = [bytes([value]) for value in range(256)] + tokens

    def decoded(found, offsets):
        return [b"".join(by_id[id] for id in found[a:b]) for a, b in pairwise(offsets)]

    paths = compiled.BestPaths(
        trie, scores, -1, data.draw(st.sampled_from(get_args(Summing))), range(256)
    )
    assert decoded(*paths.encode(*words, -1, None)) == texts
    matched = decoded(*trie.longest_matches(*words, b"", 99, -1, None))
    assert all(word in (text, b"") for word, text in zip(matched, texts, strict=True))


@pytest.mark.parametrize("score", [math.nan, math.inf, -math.inf, -1e300])
@pytest.mark.parametrize("sums_like", ["sentencepiece", "tokenizers"])
def test_scores_that_are_no_numbers_and_huge_ids_still_give_a_path(score, sums_like):
    tokens = {1: b"a", 2: b"b", limits.HIGHEST_ID: b"ab"}
    model = UnigramModel(tokens=tokens, scores=dict.fromkeys(tokens, score), sums_like=sums_like)
    ids = model.encode_unsplit(b"abab", [], 0, Progress())
    assert ids == model.segment("abab", 0, 0).ids
    assert b"".join(map(tokens.get, ids)) == b"abab"


@cache
def trained(preset):
    return train(TEXT * 2, Settings.preset(preset, merges=12)).tokenizer()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "name"),
    [
        ("default", "a.tiktoken"),
        ("default", "tokenizer.json"),
        ("sennrich", "a.json"),
        ("llama2", "a.model"),
        ("llama2", "tokenizer.json"),
        ("bert", "vocab.txt"),
        ("bert", "tokenizer.json"),
        ("unigram", "a.model"),
        ("unigram", "tokenizer.json"),
    ],
)
def test_a_damaged_tokenizer_is_refused_or_encodes_as_plain_python_does(preset, name, tmp_path):
    path = tmp_path / name
    save(trained(preset), path)

    @given(damaged(path.read_bytes()))
    def check(data):
        path.write_bytes(data)
        with suppress(BpeVizError):
            tokenizer = load(path)
            assert tokenizer.encode(TEXT) == tokenizer.encode_with_spans(TEXT).ids

    check()
