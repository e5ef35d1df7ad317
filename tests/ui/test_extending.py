from dataclasses import replace

import pytest

from bpe_viz import Settings, load, save, train
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.controller.subject import OwnRun
from bpe_viz.core.text.splitting import PATTERNS
from bpe_viz.core.tokenizer.base import Base
from tests.support.data import PROSE, makers_file, translation


def start_from(app, path):
    app.drop(path)
    (entry,) = app.workspace.library.entries
    app.choose(app.settings.alphabet, f"open:{entry.name}")


@pytest.mark.network
def test_an_open_tokenizer_is_continued_shown_in_every_tab_and_left_again(app):
    path = makers_file("mistral_common/data/tokenizer.model.v1")
    base, text = load(path), translation("ru")[:900] + " ᚠᚢ"
    app.enter(app.corpus.editor, text)
    start_from(app, path)
    assert isinstance(app.workspace.subject, OwnRun) and not app.settings.split.isVisible()
    app.train.stage.viewport().repaint()
    as_split = " ".join(base.token(id).decode() for id in base.encode(text))
    assert len(app.staged) > 9 and " ".join(app.staged[:2]) in as_split
    expected = train(text, Settings(base=base)).tokenizer()
    app.enter(app.window.try_it.field, text[:40])
    assert app.ids == expected.encode(text[:40]) != base.encode(text[:40])
    app.press("End")
    for tab in ("encode", "vocabulary", "measure", "compare", "train"):
        app.tab(tab).grab()
    app.choose(app.settings.alphabet, "value")
    assert app.workspace.training.settings == Settings()
    assert app.settings.split.isVisible()


@pytest.mark.slow
def test_a_project_keeps_its_base_even_if_that_was_closed_and_deleted(app, tmp_path):
    save(train(PROSE, Settings(merges=9)).tokenizer(), tmp_path / "base.json")
    start_from(app, tmp_path / "base.json")
    merges = app.workspace.subject.final.finished().merges
    for is_open in (True, False):
        if not is_open:
            app.workspace.library.remove(app.workspace.library.entries[0])
            (tmp_path / "base.json").unlink()
        app.press("Ctrl+Shift+S")
        app.pick(tmp_path / f"{is_open}.bpeviz")
        app.choose(app.settings.alphabet, "value")
        app.press("Ctrl+Shift+S")
        app.pick(tmp_path / "other.bpeviz")
        app.drop(tmp_path / f"{is_open}.bpeviz")
        assert app.settings.alphabet.currentText() == "base.json"
        assert app.workspace.subject.final.finished().merges == merges


@pytest.mark.slow
def test_a_role_typed_twice_leaves_one_special_token(app):
    app.click(app.settings.more)
    for text in ("<e>", "<end>"):
        app.enter(app.settings.controls["eos"], text)
    app.enter(app.settings.controls["pad_to"], "64")
    assert app.workspace.training.settings == Settings(eos="<end>", pad_to=64)
    assert app.workspace.subject.final.finished().size % 64 == 0


def test_a_long_pattern_can_be_read_without_scrolling(app):
    app.choose(app.settings.split, "pattern")
    pattern = app.settings.pattern
    assert pattern.text == PATTERNS["gpt2"]
    assert pattern.document().size().height() > 1
    assert pattern.verticalScrollBar().maximum() == 0


@pytest.mark.slow
def test_the_tabs_set_a_continued_run_against_its_base(app, text_file):
    base = train("low low", Settings(specials=["<s>"])).tokenizer()
    app.drop(text_file("zip\nzip\nlow"))
    training = app.workspace.training
    training.ask(
        settings=replace(training.settings, base=Base.of("old", snapshot_of(base)), pad_to=8)
    )
    app.workspace.library.texts.append(HeldOut.of("held", "zip low"))
    app.settle()
    panel = app.tab("vocabulary")
    assert (
        panel.sum.text()
        == "258 from old + 2 merges + 1 special = 261 tokens, and 3 reserved on export"
    )
    assert [panel.table.listing.cell(row, "uses") for row in (0, 1)] == ["2", "0"]
    app.click(panel.sides.buttons["findings"])
    app.settle()
    assert (panel.findings.counts["unused"], panel.findings.shares) == (1, {"Latin": 2})
    app.click(panel.with_base)
    app.settle()
    assert panel.findings.counts["unused"] > 250
    app.choose(panel.filter, "new")
    listing = panel.table.listing
    assert sorted(map(listing.lasting_id, range(len(listing.rows)))) == [259, 260]
    cells = app.tab("measure").readout.cells[1]
    assert {column.title: cell for column, cell in cells.items()} == {
        "Text": "held",
        "Before": "5",
        "Tokens": "3",
        "Change": "−40.0%",
        "Chars/token": "2.33",
        "Tokens/word": "1.50",
        "Rényi": "0.197",
        "In use": "1.1%",
        "Lost": "0",
        "Unknown": "0",
    }
    compare = app.tab("compare")
    app.click(compare.views.buttons["vocabularies"])
    app.settle()
    assert (compare.vocabularies.only_first.count, compare.vocabularies.only_second.count) == (0, 2)
