"""The page's stage for Unigram shows what Python's frames hold."""

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import signed
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.story.pruning.state import PRUNE, SPLIT, WEIGH, PruneState, loss_text, sums
from bpe_viz.web.prune_rounds import BAR_ROWS, MOST_WORDS, prune_rounds
from tests.support.data import PROSE
from tests.support.pages import page_of, trained

HUGS = "hug " * 10 + "pug " * 5 + "pun " * 12 + "bun " * 4 + "hugs " * 5

READ = """() => {
  const all = (query, root = document) => [...root.querySelectorAll(query)]
    .filter((node) => node.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
  const texts = (query, root) => all(query, root).map((node) => node.textContent);
  const path = (kind) => all(`.lattice .edge.${kind}`)
    .sort((a, b) => a.offsetLeft - b.offsetLeft).map((edge) => texts("span", edge));
  return {
    heading: texts(".prune-heading h2, .prune-sizes, .prune-beats [aria-pressed=true]"),
    sentence: texts(".prune-sentence p, .prune-stage [aria-live]"),
    arcs: document.querySelectorAll(".lattice path").length,
    best: path("best"),
    second: path("second"),
    sums: texts(".prune-sums span"),
    words: all(".prune-word").map((word) => texts(".small:first-child, .chip", word)),
    marked: all(".prune-word").map((word) => all(".after", word).length > 0),
    bars: all(".prune-bar").map((bar) => texts(".chip, .measure", bar)),
    removed: texts(".prune-removed .gone + span"),
    height: document.querySelector(".prune-stage").offsetHeight,
    fits: document.documentElement.scrollWidth <= innerWidth,
  };
}"""


def unigram(text, size):
    settings = Settings.preset("characters", algorithm="unigram", vocab_size=size)
    return trained(text, settings).timeline


@pytest.fixture(scope="module")
def large():
    return unigram(PROSE + " שלום שלומות </script><b> 你好世界你好" * 9, 120)


def expected(frame, beat, focus, most_words=None):
    state = PruneState(frame, Moment.after(frame.round, beat), focus)
    before, step = frame.before, frame.after if beat is PRUNE else frame.before
    best, words = step.best_path(focus.word.text), frame.words[:most_words]
    second = focus.second if beat is WEIGH else []
    bars = [[before.text(id), signed(before.model.scores[id], 2)] for id in before.likeliest(9)]
    if beat is not SPLIT:
        first, _, last, staying = frame.bars(BAR_ROWS - 1)
        bars = [[before.text(id), loss_text(before.cost(id))] for id in first + last + staying]
    pill = f"{beat + 1} {frame.timeline.beats[beat]}"
    done = map(frame.timeline.frame, range(1, state.moment.step + 1))
    return {
        "heading": [f"Round {frame.round}", state.sizes, pill],
        "sentence": [state.sentence] * 2,
        "arcs": len(step.model.lattice(focus.word.text)),
        "best": [[step.text(edge.id), signed(edge.score, 1)] for edge in best],
        "second": [[step.text(edge.id), signed(edge.score, 1)] for edge in second],
        "sums": sums(step, focus._replace(best=best, second=second)),
        "words": [
            [f"{word.times:,} ×", *(step.text(e.id) for e in step.best_path(word.text))]
            for word, _, _ in words
        ],
        "marked": [beat is PRUNE and staged.changes for staged in words],
        "bars": bars,
        "removed": [f"{each.before.size:,} → {each.after.size:,}" for each in done][-4:],
        "fits": True,
    }


def step_through(page, timeline, rounds, most_words=None):
    page.wait_for_selector(".lattice")
    heights = set()
    for frame in map(timeline.frame, rounds):
        for beat in Beat:
            page.keyboard.press("ArrowRight")
            shown = page.evaluate(READ)
            heights.add(shown.pop("height"))
            assert shown == expected(frame, beat, frame.focus, most_words)
    assert len(heights) == 1


@pytest.mark.slow
def test_a_small_run_is_there_whole_and_each_word_has_its_lattice(open_page):
    timeline = unigram(HUGS, 10)
    page = open_page(page_of(timeline), reduced_motion="reduce")
    step_through(page, timeline, [1, 2, 3])
    frame = timeline.frame(3)
    page.get_by_role("button", name="2 Weigh").click()
    expect(page.locator(".prune-bar[data-goes] + .prune-cut")).to_have_text("these 3 go")
    page.get_by_role("button", name="12 ×").click()
    shown = page.evaluate(READ)
    del shown["height"]
    assert shown == expected(frame, WEIGH, frame.focus_on_word(frame.words[2].word))
    expect(page.get_by_role("button", name="12 ×")).to_be_focused()


@pytest.mark.slow
def test_later_rounds_of_a_large_run_have_the_true_figures_on_a_phone(open_page, large):
    rounds = range(2, large.steps + 1)
    page = open_page(page_of(large, rounds), width=390, reduced_motion="reduce")
    step_through(page, large, rounds, MOST_WORDS)
    expect(page.locator(".prune-note")).to_contain_text(f"{MOST_WORDS} of {len(large.words)}")


@pytest.mark.slow
@pytest.mark.parametrize("text", ["", "a b", HUGS], ids=["empty", "characters", "words"])
def test_a_run_without_rounds_says_why(open_page, text):
    timeline = unigram(text, 1000)
    page = open_page(page_of(timeline))
    expect(page.get_by_role("heading", name="No rounds")).to_be_visible()
    shown = page.evaluate(READ)
    assert timeline.history.why_it_stopped in shown["sentence"][0]
    assert len(shown["words"]) == len(set(text.split()))
    assert bool(shown["best"]) == bool(text)


def test_corpus_text_is_what_the_rounds_give_away(large):
    def recorded(timeline):
        return prune_rounds(timeline, range(1, timeline.steps + 1), Progress())

    small = recorded(unigram(HUGS, 10))["corpusText"]
    assert (small["whole"], small["characters"]) == (True, 16)
    assert sorted(small["preview"].split()) == sorted(set(HUGS.split()))
    assert recorded(unigram("", 10))["corpusText"] == {
        "whole": True,
        "characters": 0,
        "preview": "",
    }
    assert not recorded(unigram("abc" * 20, 5))["corpusText"]["whole"]
    data = recorded(large)
    given = data["corpusText"]
    assert not given["whole"]
    assert given["characters"] == len(given["preview"].replace(" ", ""))
    assert all(text in given["preview"] for text, _ in data["tokens"])
