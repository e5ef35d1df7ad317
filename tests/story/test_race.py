"""What the rounds of parity-aware BPE and of SuperBPE say, on the stage and in the Code view."""

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.core.training.merging import training
from bpe_viz.corpus.document import LanguageTexts
from bpe_viz.corpus.parallel import parallel_document
from bpe_viz.project.training import train_document
from bpe_viz.story.code.following import follow_frame
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.race import MOST_LANES, QUESTION
from bpe_viz.story.moment import Moment
from tests.support.pages import trained


def run_of(*languages, preview=None):
    document = parallel_document("corpus", [LanguageTexts(*each) for each in languages])
    return train_document(document, Settings(), {}, Progress(), preview=preview)


def test_the_caption_says_why_a_language_won():
    timeline = run_of(("A", "ab ab", "abxxxx"), ("B", "cd cd efg efg", "cdcdcd")).timeline
    first, second, third = (timeline.frame(round) for round in (1, 2, 3))
    assert first.sentences[0].startswith("A is the first of those that need the most tokens")
    assert first.sentences[2].endswith("goes from 6 to 5 tokens.")
    assert second.sentences[0].startswith("B needs the most tokens for the same text, 6,")
    assert third.sentences[0].startswith("Of the languages with a pair left, B needs")
    assert third.sentences[2].endswith("lacks the pair, and stays at 3 tokens.")
    assert [lane.is_out for lane in third.race.lanes] == [True, False]
    assert StageState(first, Moment(0.1), first.passage).sentence == QUESTION


def test_of_very_many_languages_the_longest_are_shown():
    race = run_of(*((str(n), "ab ab", "x" * n) for n in range(1, 31))).timeline.frame(1).race
    assert [lane.before for lane in race.lanes] == list(range(31 - MOST_LANES, 31))
    assert race.title.endswith(f"{MOST_LANES} of 30 languages")


def test_a_run_with_nothing_to_merge_has_no_race():
    frame = run_of(("A", "ab", "a"), ("B", "", "bb")).timeline.frame(1)
    assert (frame.race, frame.pair) == (None, None)


def test_a_preview_plays_the_same_races_as_the_finished_run(monkeypatch):
    monkeypatch.setattr(training, "FIRST_PREVIEW_SECONDS", -1)
    previews = []
    run = run_of(("A", "a" * 300_000, "aaaa"), ("B", "bc" * 9, "bcb"), preview=previews.append)
    assert 0 < previews[0].history.steps < run.history.steps
    assert previews[0].timeline.frame(1).race == run.timeline.frame(1).race


def test_the_code_view_says_what_the_plain_code_lacks():
    def notes(timeline):
        return " ".join(follow_frame(timeline.frame(1), Moment(1)).notes)

    assert "wins the race" in notes(run_of(("A", "ab ab", "ab")).timeline)
    base = Base.of("the base", trained("a b a b", Settings(merges=1)).final)
    continued = trained("a b a b a b", Settings(base=base, split="superwords"))
    assert "across spaces" in notes(continued.timeline)
