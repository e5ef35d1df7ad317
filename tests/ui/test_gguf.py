"""GGUF files in the window."""

import pytest
from PySide6.QtCore import QPointF

from bpe_viz import load, train
from bpe_viz.ui.widgets.controls import Choice
from tests.support.gguf import gguf, keys_of
from tests.support.gguf_kinds import KINDS


def test_the_window_asks_for_a_missing_split_by_name_and_guesses_none(app, text_file):
    app.drop(text_file(gguf(keys_of(train("123 123").tokenizer(), pre=None)), "old.gguf"))
    assert "old.gguf: Its header does not name its split" in app.dialog_text
    app.click(app.button("Open"))
    assert "Choose a split first" in app.dialog_text
    app.choose(app.dialog.findChild(Choice), "qwen2")
    app.answer("Open")
    assert app.workspace.subject.final.encode_ids("123") == list(b"123")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("rwkv", "ever shorter pieces"),
        ("dna anywhere", "groups of six bases"),
        ("pieces with one score", "among equal scores the leftmost"),
        ("plamo3", "highest sum"),
    ],
)
def test_a_rare_kind_plays_explains_itself_and_fills_every_tab(app, text_file, kind, said):
    path, text = text_file(gguf(KINDS[kind][0]()), "model.gguf"), "ACGTACGT the 中🦊 aaaaa"
    app.drop(path)
    app.enter(app.window.try_it.field, text)
    assert list(app.ids) == load(path).encode(text)
    panel = app.tab("encode")
    bar = app.window.sidebar.bar
    app.click(bar, QPointF(bar.tabRect(1).center()))
    playback = app.session.stepper.playback
    playback.toggle()
    for _ in range(30):
        playback.advance(0.3)
        app.window.repaint()
    assert playback.moment.step
    strip = app.window.try_it.strip
    strip.mark(1)
    strip.setFocus()
    app.press("Return")
    app.settle()
    assert said in panel.word.view.explanation.rule
    for tab in ("vocabulary", "measure", "compare"):
        app.tab(tab)
        app.window.repaint()
    assert not app.dialogs
