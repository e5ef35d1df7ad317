"""A page holds, and offers, only the rounds that were chosen."""

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings
from bpe_viz.web.pages import import_timeline
from tests.support.pages import page_of, trained

# The name comes long after the excerpt, and only later rounds spell it.
CORPUS = "the cat sat on the mat. " * 400 + "Zyxwort " * 30


@pytest.mark.parametrize("pattern", [None, r" ?\w+"], ids=["encoding", "recorded"])
@pytest.mark.parametrize("is_opened", [False, True], ids=["run", "opened"])
def test_no_token_of_a_later_round_is_in_the_file(pattern, is_opened):
    timeline = trained(CORPUS, Settings(pattern=pattern)).timeline
    if is_opened:
        timeline = import_timeline(timeline.final, "the cat")
    assert "Zyxwort" in page_of(timeline)
    assert "Zy" not in page_of(timeline, range(1, 2)).partition('id="story"')[2].split("\n")[0]


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["default", "bert", "unigram", "opened"])
def test_the_controls_and_try_it_stop_at_the_last_round_held(open_page, preset):
    settings = Settings.preset("unigram", vocab_size=22) if preset == "unigram" else None
    timeline = trained(CORPUS, Settings.preset(preset) if preset == "bert" else settings).timeline
    final, text = timeline.final, "the cat sat [SEP] Zyxwort"
    if preset == "opened":
        timeline = import_timeline(final, text)
    page = open_page(page_of(timeline, range(1, 3), text))
    expect(page.get_by_role("button", name="After round 2", pressed=True)).to_be_visible()
    ids = page.locator("#try-it [data-id]").evaluate_all("all => all.map((e) => +e.dataset.id)")
    assert ids == final.earlier(2).encode_ids(text)
    expect(page.locator(".held")).to_contain_text(f"only rounds 1 to 2. There are {final.step} ")
    field = page.get_by_role("spinbutton", name="Rounds done")
    for typed, step in [("9", "2"), ("9", "2"), ("", "2"), ("0.6", "1"), ("-4", "0")]:
        field.fill(typed)
        field.press("Enter")
        expect(field).to_have_value(step)
    page.get_by_role("button", name="End").click()
    expect(page.locator(".player h2")).to_have_text("Round 2")
    assert page.locator(".merge-list li").count() == (0 if preset == "unigram" else 2)
