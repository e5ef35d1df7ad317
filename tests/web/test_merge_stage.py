"""The stage of rounds that merge shows, in a real browser, what Python recorded."""

from collections import Counter
from itertools import pairwise

import pytest

from bpe_viz import Settings, save, train
from bpe_viz.core.support.errors import Cancelled
from bpe_viz.core.support.progress import Progress
from bpe_viz.files.paths import resource
from bpe_viz.project.importing.opening import with_base_opened
from bpe_viz.story.merging.standings import short_score_text
from bpe_viz.story.merging.timeline import ImportTimeline
from bpe_viz.story.merging.trace import trace
from bpe_viz.web.merge_rounds import trained_rounds
from tests.support.data import translation
from tests.support.pages import page_of, trained

HARBOUR = resource("samples", "harbour.txt").read_text("utf-8")
LONG = HARBOUR * 40 + "quiz jazz fuzz " * 30

SHOWN = """(beats) => {
  playback.seek(beats);
  const all = (selector) => [...document.querySelectorAll(`.merge-stage ${selector}`)];
  const text = ".merge-text > .passage";
  const ids = (selector) => all(selector).map((chip) => Number(chip.dataset.id));
  const texts = (selector) => all(selector).map((node) => node.textContent);
  return {
    chips: ids(`${text} .chip`),
    swept: ids(`${text} .chip:not(.unswept)`),
    lines: all(`${text} .line`).map((line) => line.firstChild.dataset.place),
    lefts: all(`${text} .chip`).map((chip) => parseFloat(chip.style.left)),
    rings: texts(`${text} .ring`),
    over: texts(`${text} .over`),
    elsewhere: ids(".elsewhere .chip.lit"),
    bars: all(".pair-bars li").map((row) => [
      row.dataset.pair, row.querySelector(".count").textContent
    ]),
    scores: texts(".pair-bars .score"),
    passed: texts(".pair-bars .passed .remark"),
    merges: texts(".merge-list .number"),
    sentence: texts(".sentence")[0],
  };
}"""


@pytest.fixture
def stage_of(open_page):
    """Gives a function from a time to what is shown then. No control can stop in mid-beat."""

    def open_(timeline, rounds=None):
        made = "const playback = new Playback(timeline);"
        html = page_of(timeline, rounds).replace(made, f"{made} window.playback = playback;")
        page = open_page(html, height=1000)
        return lambda beats: page.evaluate(SHOWN, beats)

    return open_


def words_at(timeline, step):
    words = []
    for token in timeline.passage().tokens(0, step):
        if not token.joined:
            words.append([])
        words[-1].append(token.id)
    return words


def ids_at(timeline, step):
    return [id for word in words_at(timeline, step) for id in word if id >= 0]


def as_bars(leaders):
    return [[f"{left},{right}", f"{count:,}"] for (left, right), count in leaders]


def tally_of(words, tokens):
    counts = Counter()
    for word in words:
        counts.update(pairwise(word[: max(tokens, 0)]))
        tokens -= len(word)
    return counts


@pytest.mark.slow
def test_chips_bars_and_sentences_are_pythons_at_every_beat(stage_of):
    timeline = trained(HARBOUR).timeline
    at = stage_of(timeline)
    for round in (1, 6, 20, timeline.steps):
        frame, start = timeline.frame(round), 3 * round - 3
        for progress in (0.4, 0.75):
            shown = at(start + progress)
            assert 0 < len(shown["swept"]) < len(shown["chips"])
            tally = tally_of(words_at(timeline, round - 1), len(shown["swept"]))
            assert all(bar in as_bars(tally.items()) for bar in shown["bars"])
            assert [int(n) for _, n in shown["bars"]] == [n for _, n in tally.most_common(10)]
        picked, merged = at(start + 2), at(start + 3)
        assert picked["chips"] == ids_at(timeline, round - 1)
        assert picked["bars"] == as_bars(frame.counted[:10])
        assert picked["rings"] == [str(n + 1) for n in range(frame.facts.count)]
        assert (picked["sentence"], merged["sentence"]) == frame.sentences[1:]
        assert merged["chips"] == ids_at(timeline, round)
        assert merged["bars"] == as_bars(timeline.history.top_pairs(round, 10))
        assert merged["lines"] == picked["lines"]
        assert merged["merges"][-1] == str(round)
        assert at(start + 2.3)["bars"] == picked["bars"]
        assert at(start + 2.7)["bars"] == merged["bars"]


@pytest.mark.slow
def test_an_excerpt_has_the_true_counts_and_finds_its_winner(stage_of):
    timeline = trained(LONG, Settings(split="none", merges=120)).timeline
    at = stage_of(timeline, range(3, 121))
    for round in (3, 30, 60):
        shown, frame = at(3 * round - 1), timeline.frame(round)
        assert shown["bars"] == as_bars(frame.counted[:10])
        assert shown["rings"]

    timeline = trained(LONG).timeline
    round = next(n for n in range(1, 200) if timeline.history.round(n).left == b"z")
    shown = stage_of(timeline)(3 * round - 1)
    assert not shown["rings"]
    assert tuple(shown["elsewhere"][:2]) == timeline.frame(round).pair


@pytest.mark.slow
def test_a_table_is_tallied_by_its_counts_and_scored_by_the_ratio(stage_of):
    table = "hug 10\npug 5\npun 12\nbun 4\nhugs 5\n"
    timeline = trained(table, Settings.preset("wordpiece"), counts=True).timeline
    at, frame = stage_of(timeline), timeline.frame(1)
    assert at(0.2)["bars"] == as_bars([(tuple(ids_at(timeline, 0)[:2]), 10)])
    assert at(1)["bars"] == as_bars(frame.counted)
    assert at(2)["bars"] == as_bars(frame.bars)
    assert at(2)["scores"] == [short_score_text(ratio) for ratio in frame.scores.values()]


@pytest.mark.slow
def test_a_pair_that_is_passed_over_says_why(stage_of):
    timeline = trained("a1 a1 a1 a1 bc bc\n", Settings.preset("sentencepiece")).timeline
    at = stage_of(timeline)
    for beats in (0.8, 2):
        assert at(beats)["passed"] == ["passed over: two scripts"]


@pytest.mark.slow
def test_an_import_acts_on_its_text_in_any_script(stage_of):
    final, text = trained(translation("ru")[:2000] + HARBOUR).final, "שלום\nthe sailor, вода"
    timeline = ImportTimeline(trace(final, text))
    at = stage_of(timeline)
    assert "".join(at(0)["over"]) == "שלוםвода"
    assert at(0)["lefts"][:8] == sorted(at(0)["lefts"][:8], reverse=True)
    for round in (*timeline.stops[::3], timeline.steps):
        assert at(3 * round - 1)["sentence"] == timeline.frame(round).sentences[1].replace(
            "your text", "the saved text"
        )
        assert "your" not in at(3 * round - 1)["sentence"] + at(3 * round - 2)["sentence"]
        shown = at(3 * round)
        assert shown["chips"] == list(final.earlier(round).encode(text).ids)
        assert str(round) in shown["merges"]
        assert len(shown["merges"]) < 30 < timeline.steps


@pytest.mark.slow
def test_a_continued_run_starts_from_the_old_tokens(stage_of, tmp_path):
    base = train(HARBOUR, Settings(merges=10)).tokenizer()
    save(base, tmp_path / "base.json")
    settings, _ = with_base_opened(Settings(base=tmp_path / "base.json", merges=5), Progress())
    timeline = trained(HARBOUR, settings).timeline
    at = stage_of(timeline)
    assert at(0)["chips"] == base.encode(HARBOUR)
    assert at(15)["chips"] == ids_at(timeline, 5)
    assert at(15)["merges"] == list("12345")


@pytest.mark.slow
def test_without_rounds_there_is_a_sentence(stage_of, open_page):
    timeline = trained("abc").timeline
    shown = stage_of(timeline)(0)
    assert shown["chips"] == list(b"abc")
    assert shown["sentence"].startswith("Nothing to merge")
    pieces = trained(HARBOUR, Settings.preset("unigram")).final.finished()
    for timeline, said in [
        (trained("").timeline, "The corpus is empty."),
        (ImportTimeline(trace(pieces.alone(), "the")), "not how they were learned"),
    ]:
        page = open_page(page_of(timeline))
        assert said in page.locator(".player").inner_text()
        assert not page.locator(".merge-stage").count()


def test_the_text_that_is_given_away_is_described():
    small = trained_rounds(trained(HARBOUR).timeline, range(5, 9), Progress())["corpusText"]
    assert small == {"whole": True, "characters": len(HARBOUR), "preview": HARBOUR}
    timeline = trained(LONG).timeline
    early = trained_rounds(timeline, range(1, 3), Progress())["corpusText"]
    assert early == {"whole": False, "characters": 2000, "preview": LONG[:2000]}
    whole_run = trained_rounds(timeline, range(1, timeline.steps + 1), Progress())["corpusText"]
    assert whole_run["characters"] > 2000 + len("quiz jazz fuzz")


def test_recording_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        trained_rounds(trained(HARBOUR).timeline, range(1, 9), progress)
