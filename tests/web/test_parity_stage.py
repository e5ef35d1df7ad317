"""The race of parity-aware BPE, in a real browser."""

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.project.training import train_document
from bpe_viz.teaching.lessons.samples import sample
from bpe_viz.web.pages import timeline_page
from tests.support.pages import page_of


@pytest.fixture(scope="module")
def timeline():
    return train_document(sample("parity"), Settings(merges=7), {}, Progress()).timeline


@pytest.mark.slow
def test_each_round_shows_its_race_and_its_winners_counts(open_page, timeline):
    page = open_page(page_of(timeline), reduced_motion="reduce")
    page.get_by_role("button", name="Code", exact=True).click()
    for round in range(1, 8):
        frame = timeline.frame(round)
        page.keyboard.press("ArrowRight")
        expect(page.locator(".race .tokens")).to_have_text(
            [str(n.before) for n in frame.race.lanes]
        )
        expect(page.locator(".race .wins .name")).to_have_text(frame.race.winner.name)
        expect(page.locator(".about")).to_contain_text(frame.race.winner.name)
        page.keyboard.press("ArrowRight")
        expect(page.locator(".pair-bars .wins .count")).to_have_text(str(frame.facts.count))
        page.keyboard.press("ArrowRight")
        expect(page.locator(".race .tokens")).to_have_text([str(n.after) for n in frame.race.lanes])


@pytest.mark.slow
def test_predict_goes_on_in_the_next_language(open_page, timeline):
    page = open_page(page_of(timeline, range(5, 8)), reduced_motion="reduce")
    page.get_by_role("button", name="Predict").click()
    for round in (5, 6):
        expect(page.locator(".pair-bars")).to_be_hidden()
        count = str(timeline.frame(round).facts.count)
        page.locator(".choices button", has=page.get_by_text(count, exact=True)).first.click()
        expect(page.locator(".predict p")).to_contain_text("Right!")
        page.get_by_role("button", name="Next round").click()


def test_a_page_holds_only_the_texts_of_languages_that_win_its_rounds(timeline):
    page = timeline_page("A run", timeline, range(1, 4), "", Progress())
    assert "νησί" in page.corpus_preview and "keeper" not in page.corpus_preview
    assert page.contents.startswith("an excerpt")
