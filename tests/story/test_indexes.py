"""What makes a jump quick gives the same answers as going through the whole corpus."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import pytest

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.training import train_words
from bpe_viz.story.merging import occurrences, passage
from bpe_viz.story.merging.occurrences import WinnerOccurrences
from bpe_viz.story.merging.timeline import MergeTimeline
from bpe_viz.story.pruning.steps import WordIndex
from tests.support.data import LANGUAGES, PROSE

TEXT = f"{PROSE[:900]} aaaaa<s>{LANGUAGES['Hindi']} aaa {PROSE[400:1200]}"
SETTINGS = {
    "split": Settings(merges=160, min_count=1, specials=["<s>"]),
    "unsplit": Settings(merges=160, min_count=1, split="none"),
    "llama2": Settings.preset("llama2", vocab_size=520),
}


@cache
def history_of(name):
    words = words_of(Corpus.of_text(TEXT), SETTINGS[name], Progress(), 10**6)
    return train_words(words, SETTINGS[name], Progress())


@pytest.mark.parametrize("name", SETTINGS)
def test_the_leaders_are_the_start_of_the_whole_ranking(name):
    history = history_of(name)
    for step in range(history.steps + 1):
        leaders, total = history.ranked(step, 16)
        assert leaders.tolist() == history.ranked(step)[0][:16].tolist()
        assert total == history.record.log.holding(step).sum()


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("distinct", [False, True])
def test_a_winner_looked_for_bit_by_bit_is_found_wherever_it_stands(name, distinct, monkeypatch):
    monkeypatch.setattr(occurrences, "_FIRST_BOUND", 5)
    monkeypatch.setattr(passage, "RARE", 2)
    monkeypatch.setattr(occurrences, "RARE", 2)
    monkeypatch.setattr("bpe_viz.core.training.merging.indexes._MOST_INDEXED", 3)
    timeline = MergeTimeline.of(replace(history_of(name)))
    shown = timeline.passage(distinct)
    assert timeline.history.is_indexed(timeline.steps)
    assert not timeline.history.is_indexed(1)
    for round in range(1, timeline.steps + 1, 4):
        frame = timeline.frame(round)
        hits = [
            (a.place, a.weight or 1)
            for a, b in pairwise(shown.tokens(0, round - 1))
            if b.joined and (a.id, b.id) == frame.pair
        ]
        places = [place for place, _ in hits]
        found = WinnerOccurrences(shown, frame)
        assert found.first == places[0]
        assert [found.following(place + 1) for place in places] == [*places[1:], None]
        assert WinnerOccurrences(shown, frame).preceding(shown.length - 1) == places[-1]
        before = sum(count for _, count in hits[:-1])
        assert WinnerOccurrences(shown, frame).count_before(places[-1]) == before


def test_words_of_equal_count_keep_the_order_of_the_corpus():
    index = WordIndex({"b": 1, "cc": 5, "ab": 1, "d": 5})
    assert [word.text for word in index.first(3)] == ["cc", "d", "b"]
    assert [word.text for word in index.holding("b", 9)] == ["b", "ab"]
