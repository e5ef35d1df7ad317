"""An opened tokenizer is whole, and the left column speaks of it."""

import json

import pytest
from PySide6.QtWidgets import QPushButton

from bpe_viz import Settings, load, save, train
from bpe_viz.controller.navigation import Tab
from bpe_viz.core.text.splitting import PATTERNS
from bpe_viz.ui.widgets.editor import Editor
from tests.support.data import PROSE, hub_file


@pytest.fixture
def tokenizer(app, tmp_path):
    made = train(PROSE, Settings(merges=60, split="gpt4")).tokenizer()
    save(made, tmp_path / "prose.json")
    app.drop(tmp_path / "prose.json")
    return made


def tab_titles(app):
    bar = app.window.tabs.bar
    return [bar.tabText(at) for at in range(bar.count()) if bar.isTabVisible(at)]


def test_it_opens_on_encode_with_its_facts_and_the_run_comes_back(app, tokenizer):
    facts = app.window.sidebar.facts
    assert app.workspace.navigation.tab is Tab.ENCODE
    assert tab_titles(app) == ["Encode", "Vocabulary", "Measure", "Compare", "Merges"]
    assert (facts.isVisible(), app.settings.isVisible()) == (True, False)
    assert (facts.texts["Merges"].text(), facts.pattern.text) == ("60", PATTERNS["gpt4"])
    app.click(facts.back)
    assert (app.workspace.navigation.tab, tab_titles(app)[0]) == (Tab.TRAIN, "Train")
    assert (facts.isVisible(), app.settings.isVisible()) == (False, True)


@pytest.mark.slow
def test_replaying_its_merges_changes_no_other_tab(app, tokenizer):
    ids = tokenizer.encode(app.workspace.try_it.text)
    app.tab("merges")
    app.press("Shift+Right", "Space")
    assert len(app.staged) > len(ids)
    assert app.ids == ids
    assert not app.window.try_it.follows.isVisible()
    assert len(app.tab("vocabulary").table.listing.rows) == tokenizer.vocab_size
    moment = app.playback.moment
    app.press("Space", "End")
    assert (app.playback.playing, app.playback.moment) == (False, moment)
    assert app.tab("encode").view.stages.ids == ids
    assert app.tab("measure").size_field.value() == tokenizer.vocab_size
    assert app.window.status.size_text.text() == f"Vocabulary: {tokenizer.vocab_size} tokens"
    app.press("Ctrl+E")
    assert app.dialog.step.value == "final"


@pytest.mark.slow
def test_a_size_tried_in_measure_stays_there_and_can_be_exported(app, tokenizer):
    app.fill(app.tab("measure").size_field, "270")
    app.press("Return", "Esc")
    assert app.playback.moment.step == 0
    assert len(app.tab("vocabulary").table.listing.rows) == tokenizer.vocab_size
    assert app.tab("measure").size_field.value() == 270
    app.press("Ctrl+E")
    step = app.dialog.step
    assert step.buttons[step.value].text() == "Chosen in Measure: 270 tokens"


def test_extend_it_continues_it_with_the_users_corpus(app, tokenizer):
    app.click(app.window.sidebar.facts.extend)
    app.answer("Extend it")
    assert app.workspace.navigation.tab is Tab.TRAIN
    assert app.workspace.subject.final.earlier(0).size == tokenizer.vocab_size


@pytest.mark.network
def test_the_facts_of_a_chat_model_are_those_of_its_files(app):
    repository = "HuggingFaceTB/SmolLM2-135M-Instruct"
    config = json.loads(hub_file(repository, "tokenizer_config.json").read_bytes())
    app.drop(path := hub_file(repository))
    facts = app.window.sidebar.facts
    assert {title: value.text() for title, value in facts.texts.items()} == {
        "Algorithm": "BPE on bytes",
        "Vocabulary": "49,152 tokens",
        "Merges": "48,900",
        "Normalizer": "None",
        "Split": "Each digit, then GPT-2's pattern",
        "Special": "17 tokens",
        "Longest input": f"{config['model_max_length']:,} tokens",
    }
    end = load(path).specials[config["eos_token"]]
    assert facts.tokens["End of text"].accessibleDescription() == f"id {end}"
    app.click(facts.chat)
    assert app.dialog.findChild(Editor).text == config["chat_template"]


def test_the_view_menu_names_the_tab_that_it_leads_to(app, tokenizer):
    app.menu("View", "Merges")
    assert app.workspace.navigation.tab is Tab.TRAIN
    app.click(app.window.sidebar.facts.back)
    app.menu("View", "Train")
    assert tab_titles(app)[0] == "Train"


def test_its_facts_stay_in_a_window_that_is_too_narrow_for_the_corpus(app, tokenizer):
    sidebar = app.window.sidebar
    app.window.resize(1024, 640)
    app.settle()
    assert sidebar.facts.extend.isVisible()
    app.click(sidebar.facts.back)
    assert not sidebar.isVisible()


def test_extending_shows_the_gain_and_can_be_undone(app, tokenizer):
    workspace, facts = app.workspace, app.window.sidebar.facts
    app.click(facts.back)
    app.press("Shift+Right")
    before = workspace.training.settings
    app.click(app.window.tabs.subject.buttons["imported"])
    app.click(facts.extend)
    app.answer("Extend it")
    assert workspace.navigation.snapshot_in(Tab.MEASURE).size > tokenizer.vocab_size
    app.click(next(b for b in app.window.toolbar.findChildren(QPushButton) if b.text() == "Undo"))
    assert workspace.training.settings == before
