"""A lesson's focus, worked examples and recorded tokens, in a real browser."""

import pytest
from playwright.sync_api import expect

from bpe_viz.core.support.progress import Progress
from bpe_viz.web.lesson_pages import lesson_page
from tests.support.course import built_in

pytestmark = pytest.mark.slow


@pytest.fixture
def open_at(open_page):
    def open_(name, number, **options):
        page = open_page(lesson_page(built_in(name), Progress()).html(), **options)
        page.evaluate(f"location.hash = 'page={number}'")
        expect(page.locator(".words h2")).to_have_text(built_in(name).pages[number - 1].heading)
        return page, page.locator(".lesson-view")

    return open_


def test_the_lattice_follows_each_pages_focus_and_comes_back_after_a_click(open_at):
    page, view = open_at("unigram", 8, reduced_motion="reduce")
    expect(view.locator(".prune-sentence:visible")).to_contain_text("No word's best path uses")
    page.keyboard.press("ArrowRight")
    lattice = view.locator(".prune-lattice .chip:visible")
    expect(lattice.get_by_text("me", exact=True)).to_be_visible()
    way_back = page.get_by_role("button", name="Return to the caption")
    expect(way_back).to_be_hidden()
    view.locator(".prune-corpus button:visible").last.click()
    expect(lattice.get_by_text("at", exact=True)).to_be_visible()
    way_back.click()
    expect(lattice.get_by_text("me", exact=True)).to_be_visible()
    expect(way_back).to_be_hidden()


def test_a_loss_is_uncovered_page_by_page_and_fits_a_phone(open_at):
    page, view = open_at("unigram", 5, width=390, height=720)
    for figure in ("= −11.07", "3 × 6.08 = 18.24"):
        expect(view.get_by_text(figure)).to_be_hidden()
        page.keyboard.press("ArrowRight")
        expect(view.get_by_text(figure)).to_be_visible()
    expect(view.get_by_text("≈ 24.3")).to_be_in_viewport(ratio=1)
    assert view.locator(".fitted").evaluate("(box) => box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize(("name", "token"), [("wordpiece", "[UNK]"), ("sennrich", "est</w>")])
def test_what_a_question_asks_for_is_withheld_until_its_answer(open_at, name, token):
    page, view = open_at(name, len(built_in(name).pages))
    asked_for = view.get_by_text(token, exact=True).last
    expect(asked_for).to_be_hidden()
    page.get_by_role("button", name="Answer").click()
    expect(asked_for).to_be_visible()


def test_gpt2_is_there_and_the_token_in_focus_is_ringed_on_its_page_only(open_at):
    page, view = open_at("trailing-space", 4)
    gpt2 = view.locator(".token-rows > div", has_text="GPT-2")
    expect(gpt2.locator(".with-ids").last.locator(".id")).to_have_text(
        ["1169", "20013", "318", "220"]
    )
    expect(page.get_by_text("app can put")).to_have_count(0)
    expect(gpt2.locator(".chip").last).to_have_css("outline-style", "solid")
    expect(gpt2.locator(".chip").first).to_have_css("outline-style", "none")
    page.keyboard.press("ArrowRight")
    expect(view.locator(".chip").last).to_have_css("outline-style", "none")
