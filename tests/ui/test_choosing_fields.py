"""Nested and several fields, from the command line and in the window's dialog."""

import json
import subprocess
import sys

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QListWidget

from bpe_viz.ui.widgets.controls import Choice

RECORD = json.dumps({"source": "web", "q": {"text": "abab"}, "a": {"text": "abcd"}})


def test_the_flag_is_repeatable(tmp_path):
    (path := tmp_path / "f.jsonl").write_text(RECORD)
    flags = ["--field", "q.text", "--field", "a.text", "--steps"]
    command = [sys.executable, "-m", "bpe_viz", "train", path, *flags]
    steps = subprocess.run(command, check=True, capture_output=True).stdout
    assert json.loads(steps.splitlines()[0])["count"] == 3


def test_the_window_asks_and_takes_several(app, tmp_path):
    (path := tmp_path / "f.jsonl").write_text(RECORD)
    app.drop(path)
    assert "q.text" in app.dialog_text
    kind, boxes = app.dialog.findChild(Choice), app.dialog.findChild(QListWidget)
    assert not boxes.isVisible()
    app.choose(kind, kind.itemData(kind.findText("Several fields")))
    assert not app.dialog.buttons["Reopen"].isEnabled()
    boxes.setCurrentRow(0)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Space) * 2:
        QTest.keyClick(boxes, key)
    app.answer("Reopen")
    assert app.workspace.training.document.raw.split() == ["abab", "abcd"]

    app.click(app.corpus.reopen)
    assert app.dialog.findChild(Choice).currentText() == "Several fields"
    app.answer("Reopen")
    assert app.workspace.training.document.options.fields == ("q.text", "a.text")
