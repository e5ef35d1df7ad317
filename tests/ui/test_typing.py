"""The try-it field in the window: its room, its sample, and the ids that it gives."""

import pytest
from PySide6.QtWidgets import QApplication, QSplitter

from bpe_viz import train
from tests.support.data import AWKWARD
from tests.support.waiting import pump

SAMPLE = "The painter is waiting in the kitchen"
HINDI = "नाविक सुबह नाव चलाता है। चित्रकार रसोई में है।\n" * 5


def test_dragging_the_splitter_gives_the_room_to_the_field(app):
    panel = app.window.try_it
    splitter = panel.parent()
    assert isinstance(splitter, QSplitter)
    field, strip = panel.field.height(), panel.strip.height()
    splitter.moveSplitter(splitter.sizes()[0] - 200, 1)
    pump()
    for text in ("a\n" * 30, "a"):
        app.enter(panel.field, text)
        assert (panel.field.height(), panel.strip.height()) == (field + 200, strip)


def test_the_sample_follows_the_language_of_the_corpus(app, text_file):
    field, work = app.window.try_it.field, app.session.work
    for corpus, sample in (
        (HINDI, "नाविक सुबह नाव चलाता है।"),
        ("水手早上出海，画家在厨房里等着。他们", "水手早上出海，画家在厨房里等着。"),
        ("The cat and the dog sat in a café.", SAMPLE),
    ):
        app.drop(text_file(corpus))
        assert field.text == sample
        assert not work.modified
        assert not work.needs_autosave


def test_a_typed_text_stays_when_another_language_is_loaded(app, text_file):
    app.enter(app.window.try_it.field, SAMPLE)
    app.drop(text_file(HINDI))
    assert app.window.try_it.field.text == SAMPLE


def test_the_text_of_a_project_stays_when_another_language_is_loaded(app, text_file):
    app.session.work.replace_with(app.workspace.capture(), None, saved=True)
    app.drop(text_file(HINDI))
    assert app.window.try_it.field.text == SAMPLE


@pytest.mark.parametrize("text", ["किताब 🦊 كتاب 本", AWKWARD.replace("\r", "")])
def test_typed_text_is_encoded_exactly_and_every_token_is_coloured(app, text):
    field = app.window.try_it.field
    app.enter(field, text)
    assert app.ids == train(app.corpus.editor.text).tokenizer().encode(text)
    app.press("Ctrl+Shift+C")
    assert QApplication.clipboard().text().split() == [str(id) for id in app.ids]
    field.verticalScrollBar().setValue(0)
    field.viewport().repaint()
    assert {index for _, index in field.boxes} >= set(range(28))


def test_the_field_grows_with_its_text_and_gives_the_room_back(app):
    field = app.window.try_it.field
    height = app.train.height()
    app.enter(field, "one\ntwo\nthree")
    assert field.verticalScrollBar().maximum() == 0
    app.enter(field, "one")
    assert app.train.height() == height
