"""The transport and the keys, in a real browser."""

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings
from tests.support.pages import page_of, trained

RUN = trained("aaabdaaabac", Settings(merges=3))


@pytest.mark.slow
def test_the_windows_keys_move_through_the_rounds(open_page):
    page = open_page(page_of(RUN.timeline), reduced_motion="reduce")
    for keys, step in [
        ("ArrowRight ArrowRight", 0),
        ("PageDown", 1),
        ("Shift+ArrowRight", 2),
        ("ArrowLeft", 1),
        ("End ArrowRight", 3),
        ("Shift+ArrowLeft", 2),
        ("Home ArrowLeft", 0),
        ("Control+g 2 Enter", 2),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.get_by_role("slider")).to_have_value(str(step))
    expect(page.locator(".transport")).to_contain_text("7 tokens now · 11 at first · 5 at the end")


@pytest.mark.slow
def test_it_plays_to_the_end_and_stops(open_page):
    page = open_page(page_of(RUN.timeline))
    for key in "]]]] ":
        page.keyboard.press(key)
    expect(page.get_by_label("Speed")).to_have_value("10 rounds/s")
    expect(page.get_by_role("slider")).to_have_value("3")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


@pytest.mark.slow
def test_fields_and_lists_keep_their_own_keys(open_page):
    page = open_page(page_of(RUN.timeline), reduced_motion="reduce")
    slider, rows = page.get_by_role("slider"), page.get_by_role("listbox", name="Merges so far")
    page.keyboard.press("End")
    for part in ("textarea", ".go-to", ".strip", ".passage", ".rows"):
        for key in ("PageUp", "Home"):
            page.locator(part).press(key)
        expect(slider).to_have_value("3")
    rows.press("ArrowDown")
    expect(rows.get_by_role("option", selected=True)).to_contain_text("id 257")
    rows.press("Enter")
    expect(slider).to_have_value("2")
