"""What a file leaves open is asked in the window, and settled by a flag on the command line."""

import json
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QListWidget

from bpe_viz.ui.dialogs.encodings import EncodingChooser
from bpe_viz.ui.shell import app as application
from bpe_viz.ui.widgets.controls import Choice
from tests.support.old_projects import unpack

RECORD = json.dumps({"source": "web", "q": {"text": "abab"}, "a": {"text": "abcd"}})


@pytest.mark.slow
def test_the_flag_is_repeatable(tmp_path):
    (path := tmp_path / "f.jsonl").write_text(RECORD)
    flags = ["--field", "q.text", "--field", "a.text", "--steps"]
    command = [sys.executable, "-m", "bpe_viz", "train", path, *flags]
    steps = subprocess.run(command, check=True, capture_output=True).stdout
    assert json.loads(steps.splitlines()[0])["count"] == 3


@pytest.mark.slow
def test_the_window_asks_and_takes_several(app, tmp_path):
    (path := tmp_path / "f.jsonl").write_text(RECORD)
    app.drop(path)
    assert "q.text" in app.dialog_text
    kind, boxes = app.dialog.findChild(Choice), app.dialog.findChild(QListWidget)
    assert not boxes.isVisible()
    app.choose(kind, kind.itemData(kind.findText("Several fields")))
    assert not app.button("Reopen").isEnabled()
    boxes.setCurrentRow(0)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Space) * 2:
        QTest.keyClick(boxes, key)
    app.answer("Reopen")
    assert app.workspace.training.document.raw.split() == ["abab", "abcd"]

    app.click(app.corpus.reopen)
    assert app.dialog.findChild(Choice).currentText() == "Several fields"
    app.answer("Reopen")
    assert app.workspace.training.document.options.fields == ("q.text", "a.text")


@pytest.mark.slow
def test_an_encoding_is_chosen_beside_a_live_preview(app, text_file):
    app.drop(text_file("Привет, мир".encode("cp1251")))
    assert "not UTF-8: line 1" in app.dialog_text
    chooser = app.dialog.findChild(EncodingChooser)
    assert chooser.preview.text == "Ïðèâåò, ìèð"
    app.press("Down", "Down")
    assert chooser.preview.text == "Привет, мир"
    app.press("Return")
    app.settle()
    assert app.corpus.editor.text == "Привет, мир"

    app.activate()
    app.click(app.corpus.reopen)
    chooser = app.dialog.findChild(EncodingChooser)
    assert chooser.encoding == "cp1251"
    QTest.keyClick(chooser.names, Qt.Key.Key_Up)
    app.answer("Reopen")
    assert app.corpus.editor.text == "Привет, мир".encode("cp1251").decode("cp1250")


def test_an_old_windows_table_costs_one_click(app, text_file):
    app.drop(text_file("café;5\r\nthé;2\r\n".encode("cp1252"), "words.csv"))
    app.answer("Open")
    assert app.workspace.training.document.corpus()[0].table == (("café", 5), ("thé", 2))


def test_a_doubtful_header_is_asked_about_and_can_be_changed(app, text_file):
    app.drop(text_file("apple\npear\nplum\n", "fruit.csv"))
    app.answer("It is a record")
    assert app.corpus.editor.text.split() == ["apple", "pear", "plum"]
    app.click(app.corpus.reopen)
    app.click(next(box for box in app.dialog.findChildren(QCheckBox) if "first row" in box.text()))
    app.answer("Reopen")
    assert app.corpus.editor.text.split() == ["pear", "plum"]


def test_a_doubtful_total_is_asked_about_in_a_file_and_as_it_is_typed(app, text_file):
    def words():
        return len(app.workspace.training.result.history.words)

    app.drop(text_file("sub 3\nsum 2\nlow 1\ntotal 6\n"))
    app.answer("It is the sum")
    assert words() == 3
    app.drop(text_file("a 1\nb 2\n", "other.txt"))
    app.enter(app.corpus.editor, "sub 3\nsum 2\ntotal 5\n")
    assert app.corpus.problem.text().endswith("or the sum of the other rows.")
    app.click(app.corpus.total_is_word)
    app.settle()
    assert (words(), app.corpus.problem.isVisible()) == (3, False)


@pytest.mark.slow
@pytest.mark.parametrize("is_autosave", [False, True])
def test_an_old_project_asks_for_its_encoding_and_keeps_the_rest(app, home, tmp_path, is_autosave):
    folder = home / "state/autosave" if is_autosave else tmp_path
    folder.mkdir(parents=True, exist_ok=True)
    path = unpack("7641316 windows", folder)
    application.start(app.window, None if is_autosave else str(path), None)
    app.answer("Open")
    assert app.corpus.editor.text.split() == ["für", "Die", "schönen", "Mädchen"]
    assert (app.window.try_it.field.text, app.workspace.training.forced) == ("typed", {1: (97, 98)})
