"""Shrinking an opened tokenizer and checking a copy of it, from its panel."""

import json

import pytest

from bpe_viz import Settings, load, save, shrink, train
from bpe_viz.controller.navigation import Tab
from bpe_viz.ui.sidebar.facts import FactsPanel
from tests.support.data import PROSE


@pytest.fixture
def big(app, tmp_path):
    save(train(PROSE, Settings(merges=200, specials=["</s>"])).tokenizer(), tmp_path / "big.json")
    app.drop(tmp_path / "big.json")
    return load(tmp_path / "big.json")


@pytest.mark.slow
def test_from_the_plot_to_a_project_and_an_export(app, big, text_file, tmp_path):
    app.click(app.window.findChild(FactsPanel).shrink)
    dialog, text = app.dialog, PROSE[:600]
    app.click(dialog.files)
    app.pick(text_file(text))
    assert dialog.size_field.value() == shrink(big, text).vocab_size
    assert f"the same {len(big.encode(text))} tokens" in dialog.outcome.text()
    sizes, lengths = (axis.tolist() for axis in dialog.chart.curves[0])
    assert lengths == [len(shrink(big, text, vocab_size=size).encode(text)) for size in sizes]
    app.click_chart(dialog.chart, 290)
    assert dialog.size_field.value() == 290
    app.fill(app.dialog.size_field, "300")
    app.answer("Shrink")
    wanted = shrink(big, text, vocab_size=300)
    assert app.ids == wanted.encode(app.workspace.try_it.text)

    app.press("Ctrl+S")
    app.pick(tmp_path / "work.bpeviz")
    app.drop(tmp_path / "work.bpeviz")
    assert app.workspace.library.active.name == "Shrunk to 300: big.json"
    app.press("Ctrl+E")
    app.settle()
    assert 'weights[json.load(file)["old_ids"]]' in app.dialog.loader.text
    app.answer("Export…")
    app.pick(tmp_path / "tokenizer.json")
    written = json.loads((tmp_path / "tokenizer.json.id_map.json").read_bytes())
    assert written["old_ids"] == wanted.old_ids


def test_without_a_corpus_and_with_a_file_that_cannot_be_read(app, big, text_file):
    app.menu("File", "Shrink vocabulary")
    dialog = app.dialog
    app.click(dialog.files)
    app.pick(text_file(b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "picture.png"))
    assert "picture.png" in dialog.chart.message.text()
    assert not dialog.start.isEnabled()
    app.choose(dialog.corpus, "No corpus")
    app.fill(app.dialog.size_field, "270")
    app.press("Return")
    app.settle()
    assert list(app.workspace.subject.final.vocabulary.old_ids) == [*range(269), 456]


def test_checking_a_copy_judges_it_against_the_opened_one(app, big, tmp_path):
    save(big, tmp_path / "copy.tiktoken")
    app.click(app.window.findChild(FactsPanel).check)
    app.pick(tmp_path / "copy.tiktoken")
    verdict = app.window.tabs.panel(Tab.COMPARE).verdict
    assert verdict.isVisible()
    assert verdict.text.text().startswith("big.json and copy.tiktoken agree")


def test_after_shrinking_twice_the_map_still_leads_to_the_original(app, big):
    for size in ("300", "280"):
        app.menu("File", "Shrink vocabulary")
        app.fill(app.dialog.size_field, size)
        app.answer("Shrink")
    twice = app.workspace.subject.final
    assert twice.size == 280
    before = [big.token(id) for id in twice.vocabulary.old_ids]
    assert before == [twice.token(id) for id in range(280)]
