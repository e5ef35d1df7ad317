"""The manual in the window, and files that the system asks the running app to open."""

import subprocess
import sys

import pytest
from PySide6.QtCore import QUrl

from bpe_viz.files.paths import manual_folder


@pytest.mark.parametrize("title", ["Tutorial", "User guide", "Glossary"])
def test_help_opens_each_page_of_the_manual(app, title):
    app.menu("Help", title)
    assert app.dialog.text.toPlainText().startswith(title)


def test_a_link_leads_to_its_heading_and_back_returns(app):
    app.menu("Help", "Tutorial")
    dialog = app.dialog
    dialog.text.anchorClicked.emit(QUrl("algorithm.md#limits"))
    app.settle()
    top = dialog.text.cursorForPosition(dialog.text.viewport().rect().topLeft())
    assert dialog.text.verticalScrollBar().value() > 0
    assert "Limits" in dialog.text.toPlainText()[top.position() :]
    app.click(dialog.back)
    assert dialog.text.toPlainText().startswith("Tutorial")


def test_typing_finds_a_word_and_a_link_to_code_does_nothing(app):
    app.menu("Help", "User guide")
    dialog = app.dialog
    app.fill(dialog.search, "lesson")
    assert dialog.text.textCursor().selectedText().lower() == "lesson"
    dialog.text.anchorClicked.emit(QUrl("../bpe_viz/algorithms/bpe.py"))
    assert dialog.text.source().toLocalFile() == (manual_folder() / "guide.md").as_posix()


_DOUBLE_CLICK = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from bpe_viz.ui.shell import app

def start(window, *_):
    def finish():
        if "double.txt" in window.windowTitle():
            os._exit(0)
    QTimer(window, timeout=finish).start(20)
    app.QApplication.sendEvent(app.QApplication.instance(), QFileOpenEvent(sys.argv[1]))

app.start = start
app.run(None, None, None)
"""


@pytest.mark.slow
def test_a_file_that_macos_hands_over_is_opened(text_file):
    path = text_file("low lower", "double.txt")
    subprocess.run([sys.executable, "-c", _DOUBLE_CLICK, path], check=True, timeout=60)
