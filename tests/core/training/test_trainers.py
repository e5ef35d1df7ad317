"""The trainer against the textbook's, and both against a recount."""

from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import Settings, train
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging import trainer as compiled_trainer
from bpe_viz.core.training.merging import training
from bpe_viz.core.training.merging.training import train_corpus
from tests.support import naive
from tests.support.data import PROSE, translated_text
from tests.support.readings import weights
from tests.support.strategies import all_settings, corpora
from tests.support.textbook_trainer import TextbookTrainer

TRAINERS = [TextbookTrainer, compiled_trainer.Trainer]


def run_with(trainer, text, settings, progress=None, **options):
    progress = progress or Progress()
    words = training.words_of(Corpus.of_text(text), settings, progress)
    with patch.object(training, "Trainer", trainer):
        return training.train_words(words, settings, progress, **options)


def assert_same(a, *others):
    for b in others:
        assert a.record.rounds.tolist() == b.record.rounds.tolist()
        assert a.stop == b.stop
        assert np.array_equal(a.record.joined_at, b.record.joined_at)
        assert log_entries(a) == log_entries(b)
        for step in range(a.steps + 1):
            assert a.top_pairs(step, None) == b.top_pairs(step, None)


def log_entries(history):
    """Within a step, their order is free."""
    log = history.record.log
    steps = np.searchsorted(log.ends, np.arange(len(log.pair)), "right")
    return sorted(np.column_stack((steps, log.pair, log.count, log.first, log.until)).tolist())


@given(corpora, all_settings())
def test_both_trainers_give_the_same_run(text, settings):
    assert_same(*(run_with(trainer, text, settings) for trainer in TRAINERS))


@given(corpora, all_settings(), st.data())
def test_both_trainers_follow_a_forced_pair(text, settings, data):
    greedy = run_with(TextbookTrainer, text, settings)
    step = data.draw(st.integers(0, greedy.steps))
    pairs = greedy.top_pairs(step, None)
    forced = {step + 1: data.draw(st.sampled_from(pairs))[0] if pairs else (0, 0)}
    runs = [run_with(trainer, text, settings, forced=forced) for trainer in TRAINERS]
    assert_same(*runs)
    if pairs and step < settings.merges:
        assert runs[0].round(step + 1).pair == forced[step + 1]
        assert runs[0].forced_rounds == [step + 1]


@pytest.mark.slow
@pytest.mark.parametrize("tie", ["first", "largest"])
def test_trainers_agree_on_a_large_alphabet_while_arrays_grow(tie, monkeypatch):
    monkeypatch.setattr(compiled_trainer, "BUDGET", 30)
    settings = Settings(alphabet="chars", tie=tie, merges=150)
    runs = [run_with(trainer, translated_text(1500), settings) for trainer in TRAINERS]
    assert runs[0].base_size > 512
    assert_same(*runs)


@given(corpora, all_settings(), st.sampled_from(TRAINERS))
def test_every_step_equals_encoding_and_a_recount(text, settings, trainer):
    history = run_with(trainer, text, settings)
    final = Snapshot.final(history.vocabulary)
    for step in range(history.steps + 1):
        snapshot, recount, uses = final.earlier(step), Counter(), Counter()
        for index, weight in enumerate(history.words.counts.tolist()):
            state = [id for _, id in history.segmentation.word(index, step)]
            assert state == snapshot.pipeline.segment(history.words[index].decode()).ids
            for pair in pairwise(state):
                recount[pair] += weight
            for id in state:
                uses[id] += weight
        ranked = history.top_pairs(step, None)
        assert dict(ranked) == recount
        assert history.top_pairs(step, 3) == ranked[:3]
        assert history.lengths[step] == uses.total()
        assert {id: n for id, n in enumerate(history.uses(step).tolist()) if n} == uses
        for pair, count in ranked[:4]:
            assert history.count(pair, step) == history.counts_over_time(pair)[step] == count
            assert weights(history.symbols)[history.occurrences(pair, step)].sum() == count
        if step < history.steps:
            round = history.round(step + 1)
            assert (round.pair, round.count) == ranked[0]
            assert round.tied == list(recount.values()).count(round.count)


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("tie", ["first", "smallest", "largest", "lowest-id"])
def test_merges_equal_a_naive_trainers(trainer, tie):
    history = run_with(trainer, PROSE, Settings(tie=tie, merges=120))
    found = [(r.left, r.right) for r in map(history.round, range(1, 121))]
    assert found == naive.train(naive.split(PROSE), 120, tie)


@pytest.mark.parametrize("trainer", TRAINERS)
def test_previews_stay_true_and_cancel_keeps_the_rounds(trainer, monkeypatch):
    monkeypatch.setattr(compiled_trainer, "BUDGET", 1)
    monkeypatch.setattr(training, "FIRST_PREVIEW_SECONDS", -1)
    progress, previews = Progress(lambda now: now.done == 30 and progress.cancel()), []
    cancelled = run_with(trainer, PROSE, Settings(), progress, preview=previews.append)
    whole = run_with(trainer, PROSE, Settings(merges=60))
    assert (cancelled.steps, cancelled.stop) == (30, "cancelled")
    assert previews[0].stop is None
    for partial in (previews[0], cancelled):
        assert partial.top_pairs(partial.steps, 20) == whole.top_pairs(partial.steps, 20)


@pytest.mark.parametrize("trainer", TRAINERS)
def test_training_stops_at_the_token_text_limit(trainer, monkeypatch):
    monkeypatch.setattr(training.limits, "TOKEN_TEXT", 256 + 2 + 3 + 4)
    history = run_with(trainer, "abcdefgh", Settings(min_count=1))
    assert (history.steps, history.stop) == (3, "text-limit")


@pytest.mark.parametrize(
    ("text", "settings", "reason", "rounds"),
    [
        ("aaabdaaabac", Settings(merges=2), "merges", 2),
        ("aaabdaaabac", Settings(vocab_size=259, specials=["<s>"]), "vocab-size", 2),
        ("aaabdaaabac", Settings(), "min-count", 3),
        ("moss", Settings(min_count=1), "no-pairs", 3),
        ("", Settings(alphabet="chars"), "no-pairs", 0),
    ],
)
def test_a_run_says_why_it_stopped(text, settings, reason, rounds):
    run = train(text, settings)
    assert (run.stop_reason, len(run.rounds)) == (reason, rounds)


def test_very_long_tokens_are_found_at_every_step():
    text = "b" + "a" * 5000 + "cd" * 900
    history = train_corpus(Corpus.of_text(text), Settings(split="none", min_count=1))
    final = Snapshot.final(history.vocabulary)
    for step in range(history.steps + 1):
        found = final.earlier(step).encode(text)
        starts = [start for start, _ in found.spans]
        assert list(history.segmentation.word(0, step)) == list(zip(starts, found.ids, strict=True))
        assert history.segmentation.token_start(4000, step) == max(s for s in starts if s <= 4000)


@given(corpora, all_settings())
def test_a_run_without_its_steps_has_the_same_rounds(text, settings):
    whole = run_with(TextbookTrainer, text, settings)
    bare = run_with(compiled_trainer.Trainer, text, settings, keeps_steps=False)
    assert (bare.record.rounds.tolist(), bare.stop) == (whole.record.rounds.tolist(), whole.stop)
    assert bare.vocabulary.tokens == whole.vocabulary.tokens
    assert len(bare.record.log.pair) == 0


def test_counts_beyond_32_bits_merge_as_small_ones_do():
    def rounds(scale):
        counts = {"hug": 7 * scale, "pug": 2 * scale, "hugs": 3 * scale, "bun": scale}
        history = train_corpus(Corpus.of_counts(counts.items()), Settings(min_count=1))
        return history.vocabulary.merges, [
            count / scale for count in history.vocabulary.model.counts
        ]

    assert rounds(1) == rounds(2**30) == rounds(2**40)
