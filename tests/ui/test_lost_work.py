"""Typed text and files that must survive."""

import gzip
import json

import pytest
from PySide6.QtWidgets import QApplication

from bpe_viz import save, train
from bpe_viz.corpus.document import Document
from bpe_viz.corpus.files import open_corpus
from bpe_viz.project import project_file
from bpe_viz.project.project_file import Project
from bpe_viz.ui.shell import app as application
from tests.support.data import PROSE


def test_a_huge_paste_over_typed_text_can_be_undone(app):
    app.enter(app.corpus.editor, "typed by hand")
    for undo in (lambda: app.press("Ctrl+Z"), lambda: app.click(app.window.toolbar.action)):
        app.corpus.editor.setFocus()
        QApplication.clipboard().setText("x" * 20_001)
        app.press("Ctrl+A", "Ctrl+V")
        assert app.corpus.editor.isReadOnly()
        undo()
        assert (app.corpus.editor.text, app.corpus.editor.isReadOnly()) == ("typed by hand", False)


def test_what_a_lessons_page_replaces_can_be_brought_back(app):
    app.lesson("ties")
    app.click(app.window.lesson.explore)
    app.enter(app.corpus.editor, "my corpus")
    app.enter(app.window.try_it.field, "my sentence")
    app.press("Ctrl+Right")
    app.click(app.window.lesson.action)
    assert (app.corpus.editor.text, app.window.try_it.field.text) == ("my corpus", "my sentence")
    app.click(app.window.toolbar.resume)
    app.click(app.window.lesson.leave)
    app.press("Ctrl+Q")
    assert "my corpus" in app.dialog_text
    app.answer("Cancel")
    app.menu("Edit", "Bring back typed text", "Corpus: my corpus")
    assert app.corpus.editor.text == "my corpus"


def test_quitting_during_a_lesson_asks_about_what_was_typed_in_it(app, tmp_path):
    app.lesson("ties")
    app.click(app.window.lesson.explore)
    app.enter(app.window.try_it.field, "my sentence")
    app.press("Ctrl+Q")
    app.answer("Save a copy…")
    app.pick(tmp_path / "copy.bpeviz")
    assert json.loads((tmp_path / "copy.bpeviz").read_bytes())["try_it"] == "my sentence"
    assert not app.window.isVisible()


def test_a_project_changed_by_another_window_gets_a_question(app, tmp_path):
    app.press("Ctrl+S")
    app.pick(path := tmp_path / "a.bpeviz")
    path.write_bytes(theirs := path.read_bytes().replace(b"sailor", b"jailor"))
    app.enter(app.corpus.editor, "mine")
    app.press("Ctrl+S")
    assert "Another window or program" in app.dialog_text
    assert path.read_bytes() == theirs
    app.answer("Overwrite")
    assert b'"mine"' in path.read_bytes()


DIALOGS = {
    "export": lambda app: (app.press("Ctrl+E"), app.settle(), app.answer("Export…")),
    "picture": lambda app: (app.press("Ctrl+P"), app.answer("Save…")),
    "project": lambda app: app.press("Ctrl+Shift+S"),
    "worksheet": lambda app: (app.menu("Learn", "Make a worksheet"), app.answer("Save…")),
}


@pytest.mark.slow
@pytest.mark.parametrize("dialog", DIALOGS)
@pytest.mark.parametrize("name", ["corpus.txt", "other.json", "held.txt"])
def test_no_dialog_writes_over_an_input(app, tmp_path, text_file, dialog, name):
    save(train("aaab").tokenizer(), tmp_path / "other.json")
    app.drop(text_file(PROSE))
    app.session.importer.open(tmp_path / "other.json", show=False)
    app.session.opener.texts([text_file("held out", "held.txt")])
    app.settle()
    before = (tmp_path / name).read_bytes()
    DIALOGS[dialog](app)
    app.pick(tmp_path / name)
    assert "is one of the inputs" in app.dialog_text
    assert (tmp_path / name).read_bytes() == before


def test_a_corpus_saved_under_a_gz_name_is_gzip(app, text_file):
    app.drop(path := text_file(gzip.compress(b"one"), "a.txt.gz"))
    app.enter(app.corpus.editor, "two")
    app.menu("File", "Save corpus")
    app.pick(path)
    assert gzip.decompress(path.read_bytes()) == b"two"


def test_letters_that_the_corpuss_encoding_lacks_are_offered_as_utf8(app, text_file):
    app.drop(path := text_file("café".encode("cp1252")))
    app.answer("Open")
    app.enter(app.corpus.editor, "café да")
    app.menu("File", "Save corpus")
    app.pick(path)
    app.answer("Save as UTF-8")
    assert path.read_text("utf-8") == "café да"
    assert not app.window.isWindowModified()


def leave_autosave(home, name, document):
    path = home / "state/autosave" / f"{name}.bpeviz"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(project_file.to_bytes(Project(document=document), path))


@pytest.mark.slow
def test_the_work_of_every_killed_window_is_offered(app, home):
    for text in ("first", "second"):
        leave_autosave(home, text, Document("typed", text))
    application.start(app.window, None, None)
    app.settle()
    recovered = [app.corpus.editor.text]
    assert "Another window left unsaved work" in app.notice
    app.click(app.window.toolbar.action)
    app.answer("Discard")
    assert sorted([*recovered, app.corpus.editor.text]) == ["first", "second"]


@pytest.mark.slow
def test_recovery_offers_to_find_a_corpus_that_has_moved(app, home, text_file, tmp_path):
    leave_autosave(home, "big", open_corpus([path := text_file("ab" * 20_000)]))
    path.rename(tmp_path / "moved.txt")
    application.start(app.window, None, None)
    app.answer("Cancel")
    app.menu("File", "Recover unsaved work", "Left")
    app.answer("Find the file…")
    app.pick(tmp_path / "moved.txt")
    assert app.workspace.stage.frame.facts.count == 20_000


@pytest.mark.slow
def test_closing_the_window_keeps_the_try_it_text_without_a_question(windows):
    for text in ("first window", "नमस्ते 🦊"):
        app = windows()
        app.enter(app.window.try_it.field, text)
        app.lesson("ties")
        app.press("Ctrl+Q")
        assert not app.window.isVisible()
    app = windows()
    assert app.window.try_it.field.text == "नमस्ते 🦊"
    assert not app.window.isWindowModified()
    app.menu("Edit", "Bring back typed text", "Try it: first window")
    assert app.window.try_it.field.text == "first window"


@pytest.mark.slow
def test_work_typed_in_a_lesson_is_recovered_with_the_lesson(windows, home):
    app = windows()
    app.lesson("ties")
    app.session.lessons.turn_to(1)
    app.click(app.window.lesson.explore)
    app.enter(app.corpus.editor, "my corpus")
    app.session.autosave.write()
    app.settle()
    [path] = (home / "state/autosave").glob("*.bpeviz")
    left = path.read_bytes()
    app.window.leave()
    path.write_bytes(left)  # as a kill leaves it

    app = windows()
    application.start(app.window, None, None)
    app.settle()
    lessons = app.session.lessons
    assert (lessons.lesson.name, lessons.index) == ("ties", 1)
    assert app.workspace.training.document.raw == "my corpus"
    app.session.autosave.write()
    app.settle()
    assert b"my corpus" in path.read_bytes()
    app.press("Ctrl+Q")
    assert "during the lesson is not saved" in app.dialog_text
