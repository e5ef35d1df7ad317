"""The page's Code view lights Python's lines, with Python's values."""

from collections import Counter
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import visible
from bpe_viz.story.code.encoding import follow_encoding
from bpe_viz.story.code.following import follow_frame
from bpe_viz.story.encoding.stages import stages_of
from bpe_viz.story.moment import Moment
from bpe_viz.teaching.lessons import lessons
from bpe_viz.web.lesson_pages import lesson_page
from bpe_viz.web.pages import import_timeline
from tests.support.pages import page_of, trained

HUGS, TEXT = "hug " * 10 + "pug " * 5 + "pun " * 12 + "bun " * 4 + "hugs " * 5, "hugs pug"
SHOWN = """() => [
  [...document.querySelectorAll(".listing [aria-current]")].map((e) => +e.dataset.line).sort(),
  Object.fromEntries([...document.querySelectorAll(".now dd")].map((value) => [
    value.dataset.name, [...value.querySelectorAll(".entry")].map((entry) => entry.textContent),
  ])),
]"""


def open_code(page):
    page.get_by_role("button", name="Code", exact=True).click()
    page.locator(".listing details").evaluate_all("all => all.forEach((e) => (e.open = true))")


def expected(state):
    def spelled(entry):
        texts = (t if isinstance(t, bytes) else state.snapshot.token(t) for t in entry.tokens)
        return "".join(map(visible, texts)) + entry.figure

    variables = state.variables([call.function for call in state.calls])
    lines = sorted(state.lines, key=str)
    return [lines, {each.name: list(map(spelled, each.entries)) for each in variables}]


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        Settings(merges=3),
        Settings.preset("wordpiece", merges=3),
        Settings.preset("characters", algorithm="unigram", vocab_size=10),
    ],
    ids=["bpe", "wordpiece", "unigram"],
)
def test_it_follows_each_beat_of_training_and_of_encoding(open_page, settings):
    timeline = trained(HUGS, settings).timeline
    page = open_page(page_of(timeline, try_it=TEXT), reduced_motion="reduce")
    open_code(page)
    for moment in map(Moment, range(1, 10)):
        page.keyboard.press("ArrowRight")
        assert page.evaluate(SHOWN) == expected(follow_frame(timeline.frame(moment.round), moment))
    page.get_by_role("button", name="Encode").click()
    open_code(page)
    encoding = stages_of(timeline.final, TEXT).timeline
    for moment in map(Moment, range(1, 4)):
        page.keyboard.press("ArrowRight")
        assert page.evaluate(SHOWN) == expected(follow_encoding(encoding, moment))


@pytest.mark.slow
def test_count_pairs_moves_with_the_sweep_and_predict_hides_its_counts(open_page):
    made = "const playback = new Playback(timeline);"
    html = page_of(trained("that cat sat").timeline)
    page = open_page(html.replace(made, f"{made} window.playback = playback;"))
    open_code(page)
    page.evaluate("playback.seek(0.73)")
    swept = "".join(page.locator(".passage .chip:not(.unswept)").all_text_contents())
    assert swept == "that·cat"
    counts = Counter("".join(pair) for word in ("that", "·cat") for pair in pairwise(word))
    values = page.evaluate(SHOWN)[1]
    assert (values["word"], values["pair"]) == (["·cat"], ["at"])
    assert sorted(values["counts"]) == sorted(f"{pair}{n}" for pair, n in counts.items())
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("[data-name=counts]")).to_have_count(0)


@pytest.mark.slow
def test_an_opened_tokenizer_shows_how_its_merges_apply(open_page):
    timeline = import_timeline(trained(HUGS).final, TEXT)
    page = open_page(page_of(timeline), reduced_motion="reduce")
    open_code(page)
    page.keyboard.press("ArrowRight")
    moment = Moment(3 * timeline.stops[0] - 1)
    assert page.evaluate(SHOWN) == expected(follow_frame(timeline.frame(moment.round), moment))


@pytest.mark.slow
def test_a_lessons_page_shows_the_code_with_its_helper_open(open_page):
    source = """
    title = "Code"
    corpus = "that cat sat"
    pages = [
        { text = "In", show = "code", focus = "count_pairs", round = 1, beat = "count" },
        { text = "Out", show = "stage" },
    ]
    """
    page = open_page(lesson_page(lessons.from_source(source, "a", Progress()), Progress()).html())
    expect(page.locator("details[open] [aria-current]")).to_have_text("return counts")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".code")).to_have_count(0)
