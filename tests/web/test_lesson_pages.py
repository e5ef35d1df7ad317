"""A lesson as a web page: what is recorded, and a walk through it in a real browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.teaching.lessons import lessons, samples
from bpe_viz.web.lesson_pages import lesson_page
from tests.support.course import built_in
from tests.support.pages import trained

HOSTILE = "</script><b>bold</b><img src=x onerror=alert(1)>"
EVERY_VIEW = f"""
title = "{HOSTILE}"
corpus = "that cat sat on that hat <b> שלום"
try_it = "that cat sat on a hat\\nשלום <b>"
question = "Why {{chip:at}}?"
answer = "Because {HOSTILE}"
settings = {{ merges = 3 }}
compare = [{{ name = "<b>Other", corpus = "on on on a a", settings = {{ merges = 2 }} }}]
pages = [
    {{ heading = "\\u202e{HOSTILE}", text = "\\u200f{HOSTILE}{{pair}}", round = 1, beat = "pick" }},
    {{ text = "Merged", round = 3 }},
    {{ text = "Rows", show = "text", round = 1, needs = "hf:openai-community/gpt2" }},
    {{ text = "Stages", show = "encoding", view = "longest", round = 3, needs = "" }},
    {{ text = "Tree", show = "tree" }},
    {{ text = "Chart", show = "chart", held_out = ["Hindi"] }},
    {{ text = "Text", show = "comparison" }},
    {{ text = "Texts", view = "texts" }},
    {{ text = "Vocabularies", view = "vocabularies" }},
]
"""


def own(source):
    return lessons.from_source(source, "own.toml", Progress())


def recorded(lesson):
    return lesson_page(lesson, Progress()).story["lesson"]


@pytest.mark.slow
@pytest.mark.parametrize("name", lessons.catalogue())
def test_a_built_in_lesson_is_small(name):
    page = lesson_page(built_in(name), Progress())
    assert len(page.html().encode()) < 300_000


def test_of_a_long_run_only_the_rounds_on_show_are_recorded():
    corpus = samples.sample("prose").raw * 20
    pages = ", ".join(f'{{ text = "x", round = {round} }}' for round in (0, 4, '"last"', 2))
    source = f"title = 't'\ncorpus = '''{corpus}'''\nsettings.merges = 200\npages = [{pages}]"
    page = lesson_page(own(source), Progress())
    story = page.story["lesson"]
    assert [(each["first"], each["last"]) for each in story["timelines"]] == [(1, 4), (200, 200)]
    assert [each["timeline"] for each in story["pages"]] == [0, 0, 1, 0]
    assert len(page.story["vocabularies"]) == 1
    assert len(page.html().encode()) < 300_000


def test_a_tokenizer_that_the_project_holds_is_shown_instead_of_offered():
    lesson = own(EVERY_VIEW)
    page = lesson.pages[2]
    held = NamedTokenizer("Held", trained("on on", Settings(merges=1)).final, page.needs)
    page = replace(page, project=replace(page.project, tokenizers=(held,)))
    story = recorded(replace(lesson, pages=(page,)))
    assert "offer" not in story["pages"][0]
    assert [column["title"] for column in story["views"][0]["columns"]][1:] == ["Held"]


def test_a_run_without_rounds_is_recorded_as_such():
    pages = '{ text = "a" }, { text = "b", show = "chart" }'
    story = recorded(own(f"title = 't'\ncorpus = 'a'\npages = [{pages}]"))
    assert [(each["first"], each["last"]) for each in story["timelines"]] == [(1, 0)]
    assert story["views"] == [{"kind": "empty", "note": "There are no rounds to measure."}]


@pytest.mark.slow
def test_a_reader_on_a_phone_walks_through_every_view(open_page):
    lesson = own(EVERY_VIEW)
    page = open_page(lesson_page(lesson, Progress()).html(), width=390)
    words, view = page.locator(".lesson-head .words"), page.locator(".lesson-view")
    final = trained(lesson.pages[0].project.document.raw, Settings(merges=3)).final

    def ids(step):
        lines = lesson.pages[0].project.try_it.split("\n")
        return [str(id) for line in lines for id in final.earlier(step).encode(line).ids]

    def turn(key, caption):
        page.keyboard.press(key)
        expect(words.locator("p").first).to_contain_text(caption)
        expect(page.locator("#try-it")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.locator("img, b:text('bold')").count() == 0

    turn("ArrowLeft", HOSTILE)
    assert words.locator("h2").text_content() == HOSTILE
    expect(words.locator("p")).to_have_css("direction", "ltr")
    expect(words.locator(".chip")).to_have_text(["a", "t"])
    slider = page.get_by_role("slider", name="Rounds done")
    slider.evaluate(
        """(slider) => {
            window.steps = new Set();
            new MutationObserver(() => steps.add(slider.value)).observe(slider, {attributes: true});
        }"""
    )
    for key in "]]]]":
        page.keyboard.press(key)
    turn("ArrowRight", "Merged")
    expect(slider).to_have_value("3")
    assert page.evaluate("[...steps]")[-2:] == ["2", "3"]  # it glides through the last round
    page.keyboard.press("Home")
    expect(slider).to_have_value("0")

    turn("PageDown", "Rows")
    expect(view.locator(".id")).to_have_text(ids(1))
    expect(view.locator(".with-ids").last).to_have_css("direction", "rtl")
    expect(page.get_by_text("app can put GPT-2 beside")).to_be_visible()
    turn("ArrowRight", "Stages")
    expect(view.get_by_role("rowheader").last).to_contain_text("Longest match")
    shown = view.locator("tr", has_text="with ids").locator(".id")
    expect(shown).to_have_text(list(map(str, final.encode(lesson.pages[0].project.try_it).ids)))
    expect(page.get_by_text("app can put")).to_have_count(0)
    turn("ArrowRight", "Tree")
    expect(view.locator(".chip")).to_have_text(["that", "t", "hat", "h", "at", "a", "t"])
    turn("ArrowRight", "Chart")
    expect(view.locator("li b")).to_have_text(["the corpus", "Hindi"])
    turn("ArrowRight", "Text")
    expect(view.locator(".name")).to_have_text(["Trained on this lesson's corpus", "<b>Other"])
    turn("ArrowRight", "Texts")
    expect(view.get_by_role("rowheader")).to_have_count(len(samples.languages()))
    turn("ArrowRight", "Vocabularies")
    expect(view).to_contain_text("They share 256 tokens")

    turn("ArrowRight", "Why at?")
    expect(page.get_by_role("img", name="Page 10 of 10")).to_be_visible()
    expect(words).not_to_contain_text("Because")
    page.get_by_role("button", name="Answer").click()
    turn("ArrowRight", "Why at?")
    expect(words.locator(".answer")).to_have_text(f"Because {HOSTILE}")
    turn("PageUp", "Why at?")
    expect(words).not_to_contain_text("Because")
    turn("ArrowRight", "Why at?")
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_role("img", name="Page 1 of 10")).to_be_visible()
