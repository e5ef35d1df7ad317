"""What a round of pruning shows must be what the trainer did."""

import pytest

from bpe_viz import Settings
from bpe_viz.algorithms import unigram
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.document import Document
from bpe_viz.project.training import train_document
from bpe_viz.story.pruning.state import sums, verdict
from bpe_viz.story.pruning.steps import LONGEST_WORD, WordIndex
from tests.support.data import PROSE
from tests.support.readings import exact_scores


@pytest.fixture(scope="module")
def timeline():
    settings = Settings.preset("unigram", vocab_size=150)
    return train_document(Document("", PROSE), settings, {}, Progress()).timeline


def frames(timeline):
    assert timeline.steps > 1
    return map(timeline.frame, range(1, timeline.steps + 1))


def test_words_take_the_trainers_paths(timeline):
    for frame in frames(timeline):
        before, after = (exact_scores(timeline.history, frame.round - ago) for ago in (1, 0))
        for word, old, new in frame.words:
            for path, step, scores in ((old, frame.before, before), (new, frame.after, after)):
                wanted = unigram.best_path(word.text, scores)[1]
                assert [step.text(edge.id) for edge in path] == wanted


@pytest.mark.parametrize("rows", [4, 7, 12])
def test_the_bars_are_both_ends_of_what_goes(timeline, rows):
    for frame in frames(timeline):
        bars, removed = frame.bars(rows), list(timeline.history.round(frame.round).removed)
        del removed[len(bars.first) : len(bars.first) + bars.skipped]
        assert [frame.before.text(id) for id in bars.first + bars.last] == removed
        ids = bars.first + bars.last + bars.staying
        assert len(ids) + bool(bars.skipped) <= rows
        assert ids == sorted(ids, key=frame.before.cost)
        assert not frame.goes[bars.staying].any()


def test_the_lattices_sums_add_up_to_the_bar(timeline):
    frame = timeline.frame(timeline.steps)
    step, id = frame.before, int(frame.before.cheapest[-1])
    total = 0
    for word in set(timeline.words.holding(step.text(id), 10_000)):
        focus = frame.focus_on_word(word, id)
        if focus.token == id:
            assert id not in [edge.id for edge in focus.second]
            assert len(sums(step, focus)) == 3
            total += word.times * (step.total(focus.best) - step.total(focus.second))
    assert total == pytest.approx(step.cost(id))
    assert not verdict(frame, id)[0]
    assert verdict(frame, int(frame.going[0]))[0]
    assert frame.going[0] in frame.choices(4)


def test_a_search_stays_within_words_and_takes_a_part_of_a_long_one():
    index = WordIndex({"xa": 3, "by": 2, "c" * 500 + "ab" + "c" * 500: 1})
    (word,) = index.holding("ab", 10)
    assert (len(word.text), word.is_part) == (LONGEST_WORD, True)
    assert "ab" in word.text
