"""Typing into the page's Try it, in a real browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings, load
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.text.normalizers import Lowercase, Replace
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.merging.timeline import ImportTimeline
from bpe_viz.story.merging.trace import trace
from bpe_viz.web.encoders import encoder_data
from tests.support.data import MULTILINGUAL, PROSE, hub_file
from tests.support.pages import page_of, trained

RUN = trained(MULTILINGUAL, Settings(merges=30, specials=["<s>"], normalize=["nfc"]))
HOSTILE = "</script><b>the</b><img src=x onerror=alert(1)>\u202e<!-- 🦊 مرحبا\n<s>\n"


def ids_on(page):
    return page.evaluate(
        "[...document.querySelectorAll('#try-it [data-id]')].map((each) => +each.dataset.id)"
    )


def scrub(page, step):
    page.get_by_role("slider").fill(str(step))


@pytest.mark.slow
def test_typing_gives_pythons_ids_at_the_chosen_step(open_page):
    final = RUN.timeline.final
    page = open_page(page_of(RUN.timeline, try_it=HOSTILE), width=390)
    field = page.locator("#try-it textarea")
    expect(field).to_have_value(HOSTILE)
    assert page.locator("#try-it b, #try-it img").count() == 0
    assert page.locator(".underlay").text_content() == HOSTILE + " "
    assert field.evaluate("(field) => field.scrollHeight === field.clientHeight")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("]")  # a speed is no move
    assert ids_on(page) == final.encode_ids(HOSTILE)

    field.fill("")
    assert ids_on(page) == []
    field.press_sequentially("the thé <s>")
    for key in "Home", "Delete", "T":
        field.press(key)
    text = "The thé <s>"
    assert ids_on(page) == final.encode_ids(text)
    expect(page.locator("#try-it-counts")).to_contain_text("11 characters")
    boxes = set(final.encode(text).spans)  # the two bytes of é share one
    expect(page.locator("#try-it .colours span")).to_have_count(len(boxes))

    scrub(page, 2)
    assert ids_on(page) == final.earlier(2).encode_ids(text) != final.encode_ids(text)
    expect(
        page.get_by_role("button", name="Follow the rounds (2 merges)", pressed=True)
    ).to_be_visible()
    page.get_by_role("button", name="Final vocabulary").click()
    scrub(page, 1)
    assert ids_on(page) == final.encode_ids(text)

    field.fill("the \U00050000")
    expect(page.locator("#try-it-note")).to_contain_text("U+50000")
    assert ids_on(page) == []
    field.fill(PROSE[:4000])
    expect(page.locator("#try-it-note")).to_be_hidden()
    assert ids_on(page) == final.encode_ids(PROSE[:4000])
    scrub(page, 3)
    page.get_by_role("button", name="Follow the rounds").click()
    assert ids_on(page) == final.earlier(3).encode_ids(PROSE[:4000])


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [Settings(merges=25), Settings.preset("unigram", vocab_size=150, split="gpt2", normalize=())],
    ids=["merging", "pruning"],
)
def test_a_custom_pattern_shows_the_recorded_tokens_and_says_why(open_page, settings):
    timeline = trained(PROSE[:1500], replace(settings, pattern=r"\w+", specials=["<s>"])).timeline
    text = "🦊 the other<s> then\nin the morning"
    page = open_page(page_of(timeline, try_it=text))
    expect(page.locator("#try-it textarea")).not_to_be_editable()
    expect(page.locator("#try-it-note")).to_contain_text("custom pattern")
    assert ids_on(page) == timeline.final.encode_ids(text)
    expect(page.locator("#try-it .colours span").first).to_be_visible()
    for step in timeline.steps // 2, 1, 0, timeline.steps:
        scrub(page, step)
        assert ids_on(page) == timeline.final.earlier(step).encode_ids(text)


@pytest.mark.network
def test_a_page_without_rounds_offers_no_steps(open_page):
    final = snapshot_of(load(hub_file("google-bert/bert-base-uncased")))
    page = open_page(page_of(ImportTimeline(trace(final, "Unaffable")), try_it="Unaffable"))
    assert ids_on(page) == final.encode_ids("Unaffable")
    expect(page.get_by_role("button", name="Final vocabulary")).to_be_hidden()


@pytest.mark.network
def test_gpt2_fits_in_two_megabytes(open_page):
    final, text = snapshot_of(load(hub_file("openai-community/gpt2"))), "Hello world"
    html = page_of(ImportTimeline(trace(final, text)), try_it=text)
    assert len(html.encode()) < 2_000_000
    page = open_page(html)
    assert ids_on(page) == [15496, 995]
    scrub(page, 1000)
    assert ids_on(page) == final.earlier(1000).encode_ids(text)


def test_a_stage_that_is_not_listed_is_a_limitation():
    class Other(Lowercase):
        pass

    vocabulary = RUN.timeline.final.vocabulary
    for stage, cause in [
        ({"normalizer": Normalizers((Other(),))}, "lacks its normalizer"),
        ({"normalizer": Normalizers((Replace(r"\w", "", True),))}, "custom pattern"),
        ({"model": replace(vocabulary.model, byte_splitter=Splitter.of("gpt2"))}, "in bytes"),
    ]:
        final = Snapshot.final(replace(vocabulary, **stage))
        assert cause in encoder_data(final, [final.step])["limitation"]
