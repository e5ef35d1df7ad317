"""The Encode tab, with each family of model."""

import json

import pytest

from bpe_viz import Settings
from bpe_viz.controller.navigation import Tab
from bpe_viz.story.encoding.stages import Stage
from bpe_viz.ui.encode import symbol_rows
from tests.support.data import PROSE, hub_file
from tests.support.peers import library_tokenizer


@pytest.fixture
def tab(alone):
    return alone(Tab.ENCODE)


def drawn_in(view, stage):
    view.viewport().repaint()
    rows, scrolled = [band.rows[stage] for band in view.bands], view.verticalScrollBar().value()
    chips = sorted((y + scrolled, x, id) for chips in view.painted for x, y, id in chips.drawn)
    return [id for y, _, id in chips if any(row.top() <= y < row.bottom() for row in rows)]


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
    [
        ("google-bert/bert-base-uncased", "Pieces tried"),
        ("google-t5/t5-small", "Best paths so far"),
    ],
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
    assert panel.view.verticalScrollBar().value() > 10 * panel.view.height()
    drawn = drawn_in(panel.view, Stage.MODEL)
    assert {
        symbol.id for symbol in panel.view.stages.timeline.options(panel.view.moment)[0][0]
    } <= set(drawn)
    assert len(drawn) < 200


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
    tab.workspace.selection.ask_why_token(tab.workspace.try_it.result, 0)
    assert panel.word.isVisible()
    assert "WordLevel" in panel.word.view.empty


@pytest.mark.parametrize("preset", ["default", "bert", "unigram"])
def test_words_wrap_and_so_does_one_that_is_wider_than_the_tab(alone, preset):
    tab = alone(Tab.ENCODE, (760, 4500))
    tab.train(PROSE[:900], Settings.preset(preset, merges=30))
    tab.type(f"the painter is waiting in the kitchen {'painter' * 9} again")
    view = tab.panel.view
    assert len(view.bands) > 2
    assert max(max(band.lines.values()) for band in view.bands) > 1
    assert drawn_in(view, Stage.TOKENS) == view.stages.ids
    assert view.horizontalScrollBar().maximum() == 0
    for chips in view.painted:
        assert all(chips.box(*each).right() <= view.box.right() for each in chips.drawn)


def test_characters_stand_over_their_bytes_which_run_the_way_they_are_read(tab, monkeypatch):
    written = []
    monkeypatch.setattr(symbol_rows, "paint_overline", lambda *given: written.append(given[2]))
    tab.type("אב")
    assert drawn_in(tab.panel.view, Stage.SYMBOLS) == list("אב".encode())[::-1]
    first, second = written[:2]
    assert (first.text, second.text) == ("א", "ב")
    assert second.right <= first.left
