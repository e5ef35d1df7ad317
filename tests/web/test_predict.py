"""Predict, in a real browser."""

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings
from bpe_viz.story.pruning.state import verdict
from tests.support.pages import page_of, trained

HUGS = "hug 10\npug 5\npun 12\nbun 4\nhugs 5\n"


def predicting(open_page, timeline):
    page = open_page(page_of(timeline), reduced_motion="reduce")
    page.get_by_role("button", name="Predict").click()
    return page, page.locator(".predict p"), page.locator(".choices button")


@pytest.mark.slow
def test_the_winner_is_hidden_until_it_is_guessed(open_page):
    timeline = trained("that cat sat on that hat", Settings(merges=3)).timeline
    page, said, choices = predicting(open_page, timeline)
    assert choices.all_text_contents() == ["·c", "·o", "·s", "at", "ca", "ha", "sa", "th"]
    expect(page.locator(".pair-bars")).to_be_hidden()
    page.keyboard.press("Space")
    expect(said).to_contain_text("Make a guess first")
    expect(page.locator(".equation")).to_be_hidden()
    choices.filter(has_text="ha").click()
    expect(said).to_have_text("Not quite: ha occurs 3 times, but at occurs 5 times.")
    expect(page.locator(".equation")).to_be_visible()
    page.get_by_role("button", name="Next round").click()
    for token in ("h", "at"):
        page.locator(".merge-text > .passage").get_by_text(token, exact=True).first.click()
    expect(said).to_have_text("Right! hat occurs 3 times, and no pair beats that.")
    expect(page.locator(".predict")).to_contain_text("Score: 1 of 2")
    page.get_by_role("button", name="End").click()
    expect(page.locator(".equation")).to_be_hidden()
    page.get_by_role("button", name="Show me").click()
    expect(page.locator(".equation")).to_be_visible()
    expect(page.locator(".predict")).to_contain_text("Score: 1 of 2")


@pytest.mark.slow
def test_any_pair_with_the_best_score_is_right(open_page):
    timeline = trained(HUGS, Settings.preset("wordpiece"), counts=True).timeline
    page, said, choices = predicting(open_page, timeline)
    choices.filter(has_text="20 / (36 × 20)").click()
    expect(said).to_have_text("Not quite: ##u##g scores 1/36, but ##g##s scores 1/20.")
    page.get_by_role("button", name="Next round").click()
    choices.filter(has_text="p##u").click()
    expect(said).to_contain_text("Right! p##u scores 1/36, as does h##u")


@pytest.mark.slow
def test_unigram_asks_for_the_cheapest_token(open_page):
    settings = Settings.preset("characters", algorithm="unigram", vocab_size=10)
    timeline = trained(HUGS, settings, counts=True).timeline
    page, said, choices = predicting(open_page, timeline)
    frame = timeline.frame(1)
    ids = frame.choices(choices.count())
    assert choices.all_text_contents() == [frame.before.text(id) for id in ids]
    choices.nth(2).click()
    expect(said).to_have_text(verdict(frame, ids[2])[1])
    expect(page.get_by_text("Loss if removed")).to_be_visible()


@pytest.mark.slow
def test_try_it_does_not_give_the_answer_away(open_page):
    timeline = trained("that cat sat on that hat", Settings(merges=3)).timeline
    page = open_page(page_of(timeline), reduced_motion="reduce")
    page.get_by_role("textbox", name="Try it").fill("that")
    final, counts = (
        page.get_by_role("button", name="Final vocabulary"),
        page.locator("#try-it-counts"),
    )
    final.click()
    expect(counts).to_contain_text("1 token ")
    page.get_by_role("button", name="Predict").click()
    expect(final).to_be_disabled()
    expect(counts).to_contain_text("4 tokens")
    page.get_by_role("button", name="Predict").click()
    expect(final).to_be_enabled()
    expect(counts).to_contain_text("1 token ")
