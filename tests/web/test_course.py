"""`render --course`, and a student's way through the site that it writes."""

import html

import pytest
from playwright.sync_api import expect

from bpe_viz.cli.main import main
from tests.support.pages import served

HOSTILE = "</title><img src=x onerror=alert(1)>"
OWN = f"""
title = "{HOSTILE}"
group = "{HOSTILE}"
corpus = "cat cats cats hat hats"
try_it = "cats"
question = "Why?"
answer = "Because."
pages = [
    {{ text = "One", round = 1, beat = "pick" }},
    {{ text = "Two", show = "text", try_it = "hats" }},
]
"""


@pytest.fixture
def site(tmp_path):
    (tmp_path / "Index.toml").write_text(OWN, "utf-8")
    lessons = [str(tmp_path / "Index.toml"), "wikipedia"]
    assert main(["render", "--course", *lessons, "-o", str(tmp_path / "new" / "site")]) == 0
    return tmp_path / "new" / "site"


def caption(page):
    return page.locator(".words p").first


def take_the_first_lesson(page):
    page.get_by_role("button", name="Dark theme").click()
    page.get_by_role("link", name="Start the course").click()
    for _ in range(2):
        page.get_by_role("button", name="Next", exact=True).click()
    page.get_by_role("button", name="Answer").dblclick()
    expect(page.locator(".answer")).to_have_text("Because.")
    page.locator(".ending").get_by_role("link", name="Next lesson: Wikipedia").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2. Wikipedia")
    page.get_by_role("link", name="All lessons").click()
    expect(page.get_by_role("status")).to_have_text("1 of 2 lessons done")
    expect(page.get_by_role("link", name="Wikipedia")).to_contain_text("1 of ")
    expect(page.get_by_role("button", name="Light theme")).to_be_visible()


@pytest.mark.slow
def test_lessons_lead_to_each_other_and_the_index_shows_progress(open_page, site):
    page = open_page(site / "index.html")
    expect(page.get_by_role("heading", level=2)).to_have_text([HOSTILE, "Course examples"])
    assert page.locator("img").count() == 0
    take_the_first_lesson(page)
    page.get_by_role("link", name="Continue").click()
    expect(page).to_have_url(f"{(site / 'wikipedia.html').as_uri()}#page=2")
    page.get_by_role("link", name="Previous lesson").click()
    expect(caption(page)).to_have_text("One")
    page.locator("textarea").fill("private")
    page.get_by_role("link", name="All lessons").click()
    page.get_by_role("button", name="Forget my progress").click()
    expect(page.get_by_role("status")).to_have_text("0 of 2 lessons done")
    assert "private" not in page.evaluate("JSON.stringify(localStorage)")


@pytest.mark.slow
def test_the_address_holds_the_page_and_typed_text_stays(open_page, site):
    page, address = open_page(site / "index-2.html"), (site / "index-2.html").as_uri()
    field = page.locator("textarea")
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(f"{address}#page=2")
    expect(field).to_have_value("hats")
    field.fill("my own")
    field.press("PageDown")
    page.reload()
    expect(caption(page)).to_have_text("Two")
    expect(field).to_have_value("my own")
    page.go_back()
    expect(caption(page)).to_have_text("One")
    expect(field).to_have_value("my own")
    page.get_by_role("button", name="Use the page's text").click()
    expect(field).to_have_value("cats")
    for asked, given in [("page=99", 3), ("page=-1", 1), ("page=x&carried=[", 1)]:
        page.goto(f"{address}#{asked}")
        expect(page).to_have_url(f"{address}#page={given}")


@pytest.mark.slow
def test_after_playing_on_there_is_a_way_back_to_the_caption(open_page, site):
    page = open_page(site / "index-2.html")
    back = page.get_by_role("button", name="Return to the caption")
    expect(back).to_be_hidden()
    page.get_by_role("button", name="End").click()
    back.click()
    expect(page.locator(".merge-heading h2")).to_contain_text("Round 1 ")
    expect(page.get_by_role("button", name="2 Pick", pressed=True)).to_be_visible()
    expect(back).to_be_hidden()


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["", 'sandbox="allow-scripts"'], ids=["plain", "no-storage"])
def test_the_course_works_in_a_frame_on_a_web_host(browser, site, sandbox):
    frame = f'<iframe {sandbox} src="site/index.html" width="800" height="600"></iframe>'
    (site.parent / "outer.html").write_text(f'<link rel="icon" href="data:,">{frame}')
    with served(site.parent) as address, browser.new_context() as context:
        page, faults, asked = context.new_page(), [], []
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: asked.append(sent.url.removeprefix(address)))
        page.goto(f"{address}outer.html")
        take_the_first_lesson(page.frame_locator("iframe"))
    pages = ["index", "index-2", "wikipedia", "index"]
    assert (faults, asked) == ([], ["outer.html", *(f"site/{name}.html" for name in pages)])


def test_only_a_courses_own_pages_are_replaced(site, capsys):
    assert html.escape(HOSTILE) in (site / "index.html").read_text("utf-8")
    assert main(["render", "--course", "wikipedia", "-o", str(site)]) == 0
    (site / "index.html").write_text("My home page")
    for line, cause in [
        (["minbpe", "-o", site], "index.html was not made by bpe-viz"),
        (["minbpe", "-o", site / "a.html"], "A course is a folder"),
        (["minbpe", "--merges", "3", "-o", site], "takes only lessons"),
        (["missing.toml", "-o", site], "There is no lesson file"),
    ]:
        assert main(["render", "--course", *map(str, line)]) == 2
        assert cause in capsys.readouterr().err
    assert (site / "index.html").read_text() == "My home page"
    assert not (site / "minbpe.html").exists()
