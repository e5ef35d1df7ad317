"""The Encode tab, with each family of model."""

import json

import pytest

from bpe_viz.controller.navigation import Tab
from bpe_viz.story.encoding.stages import Stage
from tests.support.data import PROSE, hub_file
from tests.support.peers import library_tokenizer


@pytest.fixture
def tab(alone):
    return alone(Tab.ENCODE)


def drawn_in(view, stage):
    view.viewport().repaint()
    row = view.rows()[stage]
    chips = sorted(chip for chips in view.painted for chip in chips.drawn)
    return [id for _, y, id in chips if row.top() <= y < row.bottom()]


def test_encode_is_the_second_tab_from_the_start(app):
    bar = app.window.tabs.bar
    assert (bar.tabText(1), bar.isTabVisible(1)) == ("Encode", True)


def test_the_speed_keys_and_menu_drive_the_playback_on_show(app):
    app.workspace.typing.type_try_it("the painter")
    panel = app.tab("encode")
    app.press("]", "]", "[")
    assert panel.controls.speed.currentText() == "2×"
    app.menu("Play", "Speed", "8×")
    assert (panel.controls.speed.currentText(), app.playback.speed.title) == ("8×", "1×")


@pytest.mark.network
@pytest.mark.parametrize(
    ("repository", "options"),
    [("google-bert/bert-base-uncased", "Attempts"), ("google-t5/t5-small", "Best paths so far")],
)
def test_other_models_play_to_the_ids_of_their_library(tab, repository, options):
    path, text = hub_file(repository), "Unhug a🦊"
    tab.open(path)
    tab.type(text)
    panel = tab.panel
    tab.session.stepper.playback.toggle()
    for _ in range(60):
        tab.advance(0.5)
        panel.view.viewport().repaint()
    ids = library_tokenizer(path).encode(text, add_special_tokens=False).ids
    assert panel.options_title.text() == options
    assert drawn_in(panel.view, Stage.TOKENS) == ids
    assert panel.ids.text() == "ids: " + " ".join(map(str, ids))


def test_a_long_text_scrolls_to_the_merge_and_paints_only_what_is_in_sight(tab):
    tab.type("0 " * 1000 + PROSE)
    panel = tab.panel
    assert "first 3,000 characters" in panel.ids.text()
    for _ in range(2):
        tab.session.stepper.playback.next_beat()
    tab.advance()
    assert panel.view.horizontalScrollBar().value() > 10 * panel.view.width()
    drawn = drawn_in(panel.view, Stage.MODEL)
    assert {
        symbol.id for symbol in panel.view.stages.timeline.options(panel.view.moment)[0][0]
    } <= set(drawn)
    assert len(drawn) < 100


@pytest.mark.network
def test_an_encode_only_tokenizer_says_why_it_shows_no_steps(tab, tmp_path):
    document = json.loads(hub_file("google-bert/bert-base-uncased").read_bytes())
    vocab = document["model"]["vocab"]
    document["model"] = {"type": "WordLevel", "vocab": vocab, "unk_token": "[UNK]"}
    (tmp_path / "words.json").write_text(json.dumps(document))
    tab.open(tmp_path / "words.json")
    tab.type("hug")
    panel = tab.panel
    assert panel.view.stages is None
    assert "WordLevel" in panel.view.empty
    assert not panel.controls.buttons["play"].isEnabled()
