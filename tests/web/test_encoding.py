"""The encoding that a page plays is Python's, beat by beat."""

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings
from bpe_viz.core.text.spelling import visible
from bpe_viz.story.encoding.stages import stages_of
from bpe_viz.story.moment import Beat, Moment
from tests.support.data import PROSE
from tests.support.pages import page_of, trained

SHOWN = """() => [
  [...document.querySelectorAll("[data-model] .chip")].map((chip) => chip.textContent),
  document.querySelector(".narration").textContent,
]"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        Settings(merges=40),
        Settings.preset("bert", merges=40),
        Settings.preset("unigram", vocab_size=90),
    ],
    ids=["bpe", "wordpiece", "unigram"],
)
def test_each_beat_shows_the_models_row_and_sentence(open_page, settings):
    timeline, text = trained(PROSE[:1500], settings).timeline, "the other keeper"
    stages = stages_of(timeline.final, text)
    page = open_page(page_of(timeline, try_it=text), width=390, reduced_motion="reduce")
    page.get_by_role("button", name="Encode").click()
    expect(page.locator(".narration")).not_to_be_empty()
    expect(page.locator("[data-result] .id").first).to_be_hidden()
    assert stages.timeline.steps > 2
    for moment in (Moment.after(n + 1, b) for n in range(stages.timeline.steps) for b in Beat):
        page.keyboard.press("ArrowRight")
        groups = [g for at in range(len(stages.columns)) for g in stages.timeline.row(at, moment)]
        rows = (g.becomes if g.becomes and moment.beat is Beat.MERGE else g.symbols for g in groups)
        texts = [s.text or stages.snapshot.token(s.id) for row in rows for s in row]
        assert page.evaluate(SHOWN) == [list(map(visible, texts)), stages.timeline.sentence(moment)]
    assert page.locator("[data-result] .id").all_inner_texts() == list(map(str, stages.ids))
    assert page.locator(".lattice").count() == bool(stages.timeline.lattices)
