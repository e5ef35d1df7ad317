"""Opening or typing a corpus and changing its settings trains a new run."""

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from tokenizers import Tokenizer

from bpe_viz import Settings, train
from bpe_viz.story.moment import Beat
from tests.support.data import cs336


def test_it_opens_on_a_trained_sample_with_colours(app):
    assert app.window.windowTitle() == "harbour.txt[*] – bpe-viz"
    assert app.ids == train(app.corpus.editor.text).tokenizer().encode(app.window.try_it.field.text)
    assert max(app.ids) > 255
    assert app.corpus.editor.verticalScrollBar().value() == 0
    app.press("Space")
    assert app.playback.playing
    assert max(app.ids) < 256  # the field now follows the timeline


def test_a_real_file_from_opening_to_export(app, tmp_path):
    path = cs336("corpus.en")
    app.press("Ctrl+O")
    app.pick(path)
    assert "corpus.en" in app.window.windowTitle()
    expected = train(path)
    assert f"{expected.rounds[0].count:,}" in app.workspace.stage.frame.sentences[Beat.PICK]
    app.press("End")
    app.enter(app.window.try_it.field, "the cement is ready")
    app.press("Ctrl+E")
    app.settle()
    app.answer("Export…")
    app.pick(tmp_path / "tokenizer.json")
    loaded = Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    loaded = loaded.compile() if hasattr(loaded, "compile") else loaded
    assert (
        loaded.encode("the cement is ready").ids
        == app.ids
        == expected.tokenizer().encode("the cement is ready")
    )


def test_an_edit_retrains_and_keeps_the_place(app):
    app.press(*["Shift+Right"] * 5)
    app.corpus.editor.setFocus()
    QTest.keyClicks(app.corpus.editor, "zz zz ")
    app.settle()
    assert app.workspace.navigation.snapshot.step == 5
    assert app.staged[:2] == ["z", "z"]
    assert app.window.isWindowModified()
    app.press("Ctrl+Z")
    app.settle()
    assert app.staged[0] == "T"


def test_a_file_dropped_on_an_editor_is_opened(app, text_file):
    for editor, text in ((app.corpus.editor, "one one"), (app.window.try_it.field, "two two")):
        app.drop(text_file(text), on=editor)
        assert app.corpus.editor.text == text


def test_word_counts(app):
    app.enter(app.corpus.editor, "low low lower")
    app.click(app.corpus.kind.buttons["counts"])
    app.settle()
    assert "ine 1" in app.corpus.problem.text()
    app.click(app.corpus.tabulate)
    app.settle()
    assert app.corpus.editor.text == "low\t2\nlower\t1\n"
    assert app.workspace.stage.frame.facts.count == 3
    assert "2 distinct words" in app.corpus.facts.text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("preset", "sennrich", Settings.preset("sennrich")),
        ("alphabet", "gpt2", Settings(byte_order="gpt2")),
        ("split", "none", Settings(split="none")),
        ("tie", "largest", Settings(tie="largest")),
        ("unit", "vocab_size", Settings(vocab_size=500)),
    ],
)
def test_a_setting_retrains(app, name, value, expected):
    app.choose(app.settings.controls.get(name, app.settings.unit), value)
    assert app.workspace.subject.history.settings == expected


def test_bad_settings_are_explained_and_the_last_run_stays(app):
    app.choose(app.settings.split, "pattern")
    good = app.workspace.subject.history
    app.enter(app.settings.pattern, "(a")
    assert "not valid" in app.settings.problems["pattern"].text()
    assert app.workspace.subject.history is good
    app.choose(app.settings.split, "gpt2")
    app.choose(app.settings.unit, "vocab_size")
    good = app.workspace.subject.history
    app.enter(app.settings.amount, "100")
    assert "needs at least 256" in app.settings.problems["merges"].text()
    assert app.workspace.subject.history is good
    app.enter(app.settings.amount, "260")
    assert not app.settings.problems["merges"].isVisible()
    assert app.workspace.subject.final.size == 260


def test_an_empty_corpus_and_an_empty_field(app):
    app.press("Ctrl+N")
    app.settle()
    app.enter(app.window.try_it.field, "")
    app.press("Space", "End")
    app.click(app.train.stage, QPointF(30, 30))
    assert "The corpus is empty" in app.sentence
    assert app.ids == []
