"""Unigram's sums: the twins, brute force, and the worked cases."""

import json
import math
import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz import Settings, train
from bpe_viz.algorithms import unigram as readable
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.pruning import training
from bpe_viz.core.training.pruning.estimator import Estimator
from bpe_viz.core.training.pruning.history import UNIT
from tests.support.data import PROSE, ROOT, translation
from tests.support.readings import exact_scores
from tests.support.textbook_estimator import TextbookEstimator

CASES = {c["id"]: c for c in json.loads((ROOT / "tests/cases/families.json").read_bytes())}
TWINS = [TextbookEstimator, Estimator]


def history_by(twin, corpus, rules, progress=None):
    corpus = Corpus.of_text(corpus) if isinstance(corpus, str) else Corpus.of_counts(corpus.items())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "Estimator", twin)
        return training.prune_words(
            words_of(corpus, rules, Progress()), rules, progress or Progress()
        )


def assert_twins_agree(corpus, rules):
    plain, *others = (history_by(twin, corpus, rules) for twin in TWINS)
    for other in others:
        assert other.pieces == plain.pieces
        for ours, expected in zip(other.by_step, plain.by_step, strict=True):
            for column in ("tokens", "scores", "uses", "costs"):
                assert getattr(ours, column).tolist() == getattr(expected, column).tolist(), column
            assert ours.loss == expected.loss
    return others[-1]


def unigram(preset="unigram", **rules):
    return Settings.preset(preset, **{"algorithm": "unigram"} | rules)


RULES = st.builds(
    unigram,
    st.sampled_from(["unigram", "llama2", "characters"]),
    max_token_length=st.sampled_from([None, 2, 4]),
    coverage=st.sampled_from([1, 0.9]),
    merges=st.none() | st.integers(0, 12),
)
TEXTS = st.lists(st.sampled_from([*"aaabb  1б\u0301.\n\0日🙂", "ab", "aba", "   "]), max_size=50)


@pytest.mark.slow
@settings(max_examples=200, deadline=None)
@given(TEXTS.map("".join), RULES)
def test_the_twins_agree(corpus, rules):
    assert_twins_agree(corpus, rules)


@pytest.mark.slow
@pytest.mark.parametrize("longest", [2, 3, 16])
@pytest.mark.parametrize(
    "parts", [["a", "b"], ["a"], list("acgt"), ["ab", "aab", "c", "dd", "a" * 20]]
)
def test_the_twins_agree_on_a_long_word(parts, longest):
    word = "".join(random.Random(longest).choices(parts, k=400))[:500]
    rules = unigram("characters", split="none", merges=6, max_token_length=longest)
    assert_twins_agree({word: 3, word[100:300]: 1}, rules)


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_the_twins_agree_on_real_text(language):
    corpus = (PROSE if language == "en" else translation(language))[:4000]
    assert assert_twins_agree(corpus, unigram(merges=40)).steps > 1


def test_the_twins_agree_on_huge_counts():
    assert_twins_agree({"hug": 2**33, "pug": 2**32 + 1, "hugs": 1}, unigram(merges=2))


@pytest.mark.parametrize("twin", TWINS)
@pytest.mark.parametrize("corpus", ["", " \n"])
def test_an_empty_corpus_leaves_the_special_tokens(twin, corpus):
    history = history_by(twin, corpus, unigram())
    assert (history.pieces, history.steps, history.lengths.tolist()) == ([], 0, [0])
    assert train(corpus, unigram()).tokenizer().encode("a") == [0]


def test_progress_counts_every_pass():
    told = []
    history = history_by(Estimator, PROSE, unigram(merges=20), Progress(told.append))
    passes = (history.steps + 1) * (training.EM_PASSES + 1)
    pruning = [(progress.done, progress.total) for progress in told if progress.label == "Pruning"]
    assert pruning == [(done, passes) for done in range(passes)]


def all_paths(word, tokens):
    if not word:
        return [[]]
    starts = [token for token in tokens if word.startswith(token)]
    return [[first, *rest] for first in starts for rest in all_paths(word[len(first) :], tokens)]


def by_brute_force(word, scores):
    """The best sum and its path. On a tie the longest last token wins, and so on backwards."""
    paths = [(sum(scores[token] for token in path), path) for path in all_paths(word, scores)]
    return max(paths, key=lambda found: (found[0], [len(token) for token in found[1][::-1]]))


def model_of(scores, sums_like="sentencepiece"):
    """Ids count from 1, after the unknown token."""
    return UnigramModel(
        tokens=dict(enumerate(map(str.encode, scores), 1)),
        scores=dict(enumerate(map(float, scores.values()), 1)),
        sums_like=sums_like,
    )


SCORE = st.integers(-6, -1)
SCORES = st.builds(
    dict.__or__,
    st.fixed_dictionaries({"a": SCORE, "é": SCORE}),
    st.dictionaries(st.text("aé", min_size=2, max_size=4), SCORE, max_size=10),
)
WORDS = st.text("aé", min_size=1, max_size=9)


@settings(deadline=None)
@given(WORDS, SCORES, st.sampled_from(["sentencepiece", "tokenizers"]))
def test_viterbi_equals_brute_force(word, scores, sums_like):
    total, path = by_brute_force(word, scores)
    assert readable.best_path(word, scores) == (total, path)
    model, ids = model_of(scores, sums_like), [list(scores).index(token) + 1 for token in path]
    assert model.segment(word, 0, 0).ids == ids
    assert model.encode_unsplit(word.encode(), [], 0, Progress()) == ids


@settings(deadline=None)
@given(WORDS, SCORES)
def test_expected_counts_equal_brute_force(word, scores):
    paths = [(math.exp(sum(map(scores.get, path))), path) for path in all_paths(word, scores)]
    whole = sum(weight for weight, _ in paths)
    expected = {
        t: 3 * sum(weight * path.count(t) for weight, path in paths) / whole for t in scores
    }
    assert readable.expected_counts({word: 3}, scores) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("twin", TWINS)
@settings(max_examples=30, deadline=None)
@given(st.dictionaries(st.text("abc", min_size=1, max_size=7), st.integers(1, 9), min_size=1))
def test_a_removals_loss_equals_a_recomputation(twin, words):
    def loss(scores):
        return -sum(count * by_brute_force(word, scores)[0] for word, count in words.items())

    history = history_by(twin, words, unigram("characters", merges=2))
    for step, losses in enumerate(history.by_step):
        scores = exact_scores(history, step)
        assert losses.loss == loss(scores)
        for token, cost in zip(scores, losses.costs.tolist(), strict=True):
            others = {t: score for t, score in scores.items() if t != token or len(t) == 1}
            assert cost == loss(others) - losses.loss


def test_the_courses_toy():
    case = CASES["unigram-course-toy"]
    counts, frequencies = readable.seed(case["counts"], 1000), case["frequencies"]
    assert {token: counts[token] for token in frequencies} == frequencies
    chances = {token: Fraction(count, case["total"]) for token, count in frequencies.items()}
    scores = {token: round(math.log(chance) * UNIT) for token, chance in chances.items()}
    loss = -sum(count * readable.best_path(w, scores)[0] for w, count in case["counts"].items())
    paths = readable.best_paths(case["counts"], scores)
    costs = readable.removal_losses(case["counts"], paths, scores)
    assert loss / UNIT == pytest.approx(case["loss"], abs=1e-4)
    removal = {token: costs[token] / UNIT for token in scores if len(token) > 1}
    assert removal == pytest.approx(case["removal_loss"], abs=1e-4)
    model = model_of({token: score / UNIT for token, score in scores.items()})
    for encoding in case["encodings"]:
        _, path = readable.best_path(encoding["text"], scores)
        assert path == encoding["by_tie_rule"]
        assert math.prod(map(chances.get, path)) == Fraction(encoding["probability"])
        ids = model.segment(encoding["text"], 0, 0).ids
        assert [model.tokens[id].decode() for id in ids] == encoding["sentencepiece"]


@pytest.mark.parametrize("sums_like", ["sentencepiece", "tokenizers"])
def test_ties_and_unknown_characters(sums_like):
    case = CASES["unigram-ties-unknown"]
    model = model_of(case["scores"], sums_like)
    assert model.lattice("q")[0].score == case["settings"]["unknown_score"]
    for encoding in case["encodings"]:
        marked = "▁" + encoding["text"].replace(" ", "▁")
        assert model.segment(marked, 0, 0).ids == encoding["ids"]
        assert model.encode_unsplit(marked.encode(), [], 0, Progress()) == encoding["ids"]
