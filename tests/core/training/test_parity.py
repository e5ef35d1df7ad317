"""Parity-aware BPE equals its plain version and tokenizers' trainer, and records each language."""

import doctest
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings, train
from bpe_viz.algorithms import bpe, parity
from bpe_viz.core.support.errors import Cancelled
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus, Language
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.training import train_words
from tests.support.data import LANGUAGES, PROSE
from tests.support.peers import with_tokenizers

texts = st.lists(st.text("abcé", min_size=1, max_size=7), min_size=1, max_size=9).map(" ".join)
languages = st.lists(st.tuples(texts, texts), min_size=1, max_size=4)


def history_of(pairs, settings, progress=None, **options):
    parts = [Language(str(n), *map(Corpus.of_text, pair)) for n, pair in enumerate(pairs)]
    words = words_of(Corpus(0, tuple, languages=tuple(parts)), settings, Progress(), 10**6)
    return train_words(words, settings, progress or Progress(), **options)


def test_the_plain_versions_example_holds():
    failed, tried = doctest.testmod(parity)
    assert failed == 0 < tried


@given(languages, st.integers(0, 40), st.integers(1, 3))
def test_the_kernels_equal_the_plain_version(pairs, rounds, min_count):
    counted = [[bpe.count_words(pair[at]) for pair in pairs] for at in (0, 1)]
    expected = parity.train(*counted, rounds, min_count)
    corpus, sides = ({str(n): pair[at] for n, pair in enumerate(pairs)} for at in (0, 1))
    run = train(corpus, Settings(merges=rounds, min_count=min_count), parallel=sides)
    assert run.tokenizer().merges == expected


RULES = [
    Settings(min_count=1),
    Settings(tie="largest", max_token_length=3),
    Settings.preset("sennrich"),
    Settings.preset("llama2", coverage=0.9),
    Settings.preset("sentencepiece", coverage=1.0),
]


@given(languages, st.sampled_from(RULES))
def test_the_record_is_true_at_every_step(pairs, settings):
    history = history_of(pairs, settings)
    for step in range(history.steps + 1):
        assert history.lengths[step] == sum(each.lengths[step] for each in history.languages)
        counts = Counter()
        for language in history.languages:
            counts.update(dict(language.top_pairs(step, None)))
        assert all(history.count(pair, step) == count for pair, count in counts.items())
        if step < history.steps:
            round, ranked = history.round(step + 1), history.top_pairs(step, None)
            assert ranked[0] == (round.pair, round.count)
            assert round.tied == sum(count == round.count for _, count in ranked)


@pytest.mark.parametrize("settings", RULES[:3])
def test_a_sides_length_is_what_the_tokenizer_makes_of_it(settings):
    """The sides hold characters that the corpus lacks."""
    pairs = [(PROSE[:600], LANGUAGES["German"]), (LANGUAGES["Russian"], "Ω дети идут к школе")]
    history = history_of(pairs, settings)
    corpus, sides = ({str(n): pair[at] for n, pair in enumerate(pairs)} for at in (0, 1))
    run = train(corpus, settings, parallel=sides)
    for step in (0, 20, history.steps):
        expected = [len(run.tokenizer(step).encode(side)) for side in sides.values()]
        assert history.side_lengths[step].tolist() == expected


def test_a_language_without_pairs_drops_out():
    history = history_of([("ab ab", "ab" * 50), ("xyz xyz", "x")], Settings())
    assert history.turns.tolist() == [0, 1, 1]
    assert history.stop == "min-count"


def test_a_forced_pair_must_occur_in_the_language_whose_turn_it_is():
    pairs = [("ab ab cd", "abcdabcd"), ("xy xy", "xy")]
    own = history_of(pairs, Settings(), forced={1: (ord("c"), ord("d"))})
    other = history_of(pairs, Settings(), forced={1: (ord("x"), ord("y"))})
    assert (own.round(1).left, own.forced_rounds) == (b"c", [1])
    assert (other.round(1).left, other.forced_rounds) == (b"a", [])


def test_a_tokenizer_can_be_continued_with_parity():
    base = train(PROSE, Settings(merges=200)).tokenizer()
    sides = {name: LANGUAGES[name] for name in ("English", "Greek")}
    corpus = {"English": PROSE, "Greek": LANGUAGES["Greek"] * 2}
    run = train(corpus, Settings(base=base, merges=30), parallel=sides)
    assert {round.source for round in run.rounds} == {1}
    assert run.tokenizer().merges[:200] == base.merges


def test_a_cancel_between_two_languages_keeps_whole_rounds():
    class Impatient(Progress):
        merging = 0

        def tell(self, report):
            self.merging += report.label == "Merging"

        def checkpoint(self, done, total):
            self.merging += bool(self.merging)
            if self.merging > 12:
                raise Cancelled

    pairs = [("a" * 500_000, "a" * 999), ("a" * 400_000 + "b", "a")]
    history = history_of(pairs, Settings(), Impatient())
    assert history.stop == "cancelled"
    assert {each.steps for each in history.languages} == {history.steps} == {len(history.turns)}
    assert history.lengths[-1] == sum(each.lengths[-1] for each in history.languages)


@pytest.mark.parametrize(
    ("sides", "settings", "message"),
    [
        ({"en": "a"}, None, "ru has no parallel text"),
        ({"en": "a", "ru": "b", "zh": "c"}, None, "parallel text of zh, which is not a source"),
        ({"en": "a", "ru": ""}, None, "The parallel text of ru has no words"),
        ({"en": "a", "ru": 1}, None, "parallel is a dict"),
        ({"en": "a", "ru": "b"}, Settings.preset("unigram"), "Only BPE"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(sides, settings, message):
    with pytest.raises(BpeVizError, match=message):
        train({"en": "aa", "ru": "bb"}, settings, parallel=sides)


_LIBRARY = """
tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
trainer = tokenizers.trainers.ParityBpeTrainer(num_merges=150, variant="base")
texts, sides = ([iter([text]) for text in each.values()] for each in given)
trainer.train_from_iterator(tokenizer, train_iterators=texts, dev_iterators=sides)
result = json.loads(tokenizer.to_str())["model"]["merges"]
"""


@pytest.mark.slow
def test_the_merges_are_those_of_tokenizers_own_trainer():
    """Its ties go to the largest pair as it is spelled, which on characters is our `largest`."""
    sides = {name: LANGUAGES[name] for name in ("English", "Russian", "Chinese")}
    corpus = {name: f"{text[::-1]} {text} {text[:40]}" for name, text in sides.items()}
    corpus["English"] += PROSE
    sides["Chinese"] *= 3
    settings = Settings.preset("characters", tie="largest", merges=150)
    run = train(corpus, settings, parallel=sides)
    assert {round.source for round in run.rounds} == {0, 1, 2}
    ours = [[left.decode(), right.decode()] for left, right in run.tokenizer().merges]
    assert ours == with_tokenizers("0.23", _LIBRARY, [corpus, sides])
