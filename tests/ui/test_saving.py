"""Files as people have them, and work that is never lost."""

import errno
import os
import subprocess
import sys
import threading

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpe_viz import save, train
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.controller.training import TRAIN_JOB
from bpe_viz.core.support import limits
from bpe_viz.core.training.merging import training
from bpe_viz.paint.theme import theme
from bpe_viz.ui.dialogs.encodings import EncodingChooser
from bpe_viz.ui.shell import app as application
from tests.support.data import PROSE, ROOT
from tests.support.peers import KILLED


def save_project(app, path):
    app.press("Ctrl+S")
    app.pick(path)


@pytest.mark.slow
def test_a_project_brings_everything_back_in_another_window(app, windows, tmp_path, text_file):
    save(train(PROSE).tokenizer(), tmp_path / "other.json")
    app.session.importer.open(tmp_path / "other.json", show=False)
    app.session.opener.texts([text_file("held out")])
    app.choose(app.settings.controls["tie"], "largest")
    app.click_bar(b"i", b"n")
    app.click(app.window.sidebar.inspector.force)
    app.enter(app.window.try_it.field, "sailing")
    app.press("Shift+Right", "Shift+Right", "Left")
    save_project(app, tmp_path / "class.bpeviz")
    assert not app.window.isWindowModified()
    app.press("End", "Home", "Space")
    assert not app.window.isWindowModified()

    other = windows()
    other.menu("File", "Open recent", str(tmp_path / "class.bpeviz"))
    workspace = other.workspace
    assert workspace.subject.final.merges == app.workspace.subject.final.merges
    assert workspace.subject.history.forced_rounds == [1]
    assert (workspace.try_it.text, other.playback.moment.beats) == ("sailing", 5)
    assert workspace.library.compared[1].tokenizer.step == train(PROSE).tokenizer().step
    assert workspace.library.texts == [HeldOut.of("corpus.txt", "held out")]
    assert not other.window.isWindowModified()


def test_the_stored_project_of_version_1_opens(app):
    app.drop(ROOT / "tests/stored/project-v1.bpeviz")
    workspace = app.workspace
    assert app.corpus.editor.text == "low\t5\nlower\t2\nnewest\t6\nwidest\t3\n"
    assert (
        workspace.subject.history.settings.end_of_word,
        workspace.subject.history.forced_rounds,
    ) == (
        "</w>",
        [2],
    )
    assert (workspace.try_it.text, app.playback.moment.beats) == ("lowest", 8)
    assert [entry.name for entry in workspace.library.entries] == ["Pinned", "GPT-4"]
    assert workspace.library.texts == [HeldOut.of("held.txt", "slower")]
    assert "Compare tab can fetch it" in app.notice


def test_a_question_comes_before_work_is_discarded(app, text_file, tmp_path):
    app.enter(app.corpus.editor, "mine mine")
    app.drop(text_file(PROSE))
    app.answer("Cancel")
    app.press("Ctrl+Q")
    app.answer("Cancel")
    assert (app.window.isVisible(), app.corpus.editor.text) == (True, "mine mine")
    app.drop(text_file(PROSE))
    app.answer("Save")
    app.pick(tmp_path / "mine.bpeviz")
    assert app.corpus.editor.text == PROSE
    assert "mine mine" in (tmp_path / "mine.bpeviz").read_text()


def test_a_large_corpus_is_previewed_and_found_again_after_a_move(app, text_file, tmp_path):
    path = text_file("ab " * 7000 + "qz" * 9000)
    app.drop(path)
    assert app.corpus.editor.isReadOnly()
    assert len(app.corpus.editor.text) == limits.EDITABLE_LINE
    assert app.workspace.stage.frame.facts.count == 9000
    save_project(app, tmp_path / "big.bpeviz")
    path.rename(moved := tmp_path / "moved.txt")
    moved.write_text("ab " * 7000)
    app.drop(tmp_path / "big.bpeviz")
    assert "is not at" in app.dialog_text
    app.answer("Find the file…")
    app.pick(moved)
    assert "has changed since the project was saved" in app.notice


def test_a_paste_too_large_to_edit_is_still_trained_on(app):
    app.enter(app.corpus.editor, "xy" * 15000)
    assert app.corpus.editor.isReadOnly()
    assert app.workspace.stage.frame.facts.count == 15000


def test_too_long_a_paste_into_try_it_is_refused(app):
    app.enter(app.window.try_it.field, "a" * (limits.TRY_IT_CHARACTERS + 1))
    assert "200,000 characters" in app.notice


def test_editing_and_saving_a_corpus_alters_only_what_was_touched(app, text_file, tmp_path):
    raw = "caf\xe9 cr\xe8me\xa0br\xfbl\xe9e\r\nd\xe9j\xe0 vu\r\n".encode("cp1252")
    app.drop(text_file(raw))
    app.answer("Open")
    assert "Windows-1252" in app.corpus.reopen.text()
    app.corpus.editor.setFocus()
    app.press("X")
    app.menu("File", "Save corpus")
    app.pick(tmp_path / "copy.txt")
    assert (tmp_path / "copy.txt").read_bytes() == b"x" + raw


def test_reopening_with_another_encoding(app, text_file):
    app.drop(text_file("да да".encode("koi8-r")))
    app.answer("Open")
    app.click(app.corpus.reopen)
    QTest.keyClicks(app.dialog.findChild(EncodingChooser).names, "Russian")
    app.answer("Reopen")
    assert app.corpus.editor.text == "да да"


def test_a_pdf_is_refused_by_name(app, text_file):
    app.drop(text_file(b"%PDF-1.7\n\0\0", "R&D.pdf"))
    assert "is a PDF" in app.dialog_text
    assert app.workspace.training.document.name == "harbour.txt"


def test_a_full_disk_leaves_the_old_project_whole(app, tmp_path, monkeypatch):
    save_project(app, path := tmp_path / "a.bpeviz")
    old = path.read_bytes()
    app.enter(app.corpus.editor, "new new")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    app.press("Ctrl+S")
    assert "no space left on device" in app.dialog_text
    assert path.read_bytes() == old
    assert app.window.isWindowModified()


@pytest.mark.slow
def test_work_comes_back_after_a_kill(windows):
    script = """
import os
from bpe_viz.ui.shell.app import application
from tests.support.driver import Driver
qt, app = application(), Driver()
app.enter(app.corpus.editor, "typed before the kill")
app.until(lambda: not app.session.autosave.timer.isActive() and not app.workspace.jobs.busy)
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == KILLED
    app = windows()
    application.start(app.window, None, None)
    app.settle()
    assert app.corpus.editor.text == "typed before the kill"
    assert app.window.isWindowModified()


@pytest.mark.slow
def test_two_windows_keep_their_own_autosaves(windows, home):
    for text in ("first first", "second second"):
        app = windows()
        application.start(app.window, None, None)
        app.settle()
        assert app.workspace.training.document.name == "harbour.txt"
        assert not app.window.isWindowModified()
        app.enter(app.corpus.editor, text)
        app.session.autosave.write()
        app.settle()
    saved = [path.read_text() for path in home.rglob("*.bpeviz")]
    assert sorted("first first" in text for text in saved) == [False, True]


def test_an_error_in_a_job_shows_details_and_the_work_survives(app):
    app.workspace.jobs.submit("faulty", lambda _: 1 / 0, print)
    app.answer("Copy details")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    app.answer("Close")
    app.crashes.clear()
    app.press("End")
    assert app.workspace.navigation.snapshot.step == 38


@pytest.mark.slow
def test_layout_and_theme_persist(windows):
    app = windows()
    app.menu("View", "Theme", "Dark")
    app.press("Ctrl+=")
    app.window.sidebar.parentWidget().setSizes([420, 900])
    width = app.window.sidebar.width()
    app.window.close()
    again = windows()
    assert (again.window.appearance.style.theme, again.window.appearance.zoom) == (
        theme("dark"),
        1.1,
    )
    assert again.window.sidebar.width() == width


@pytest.mark.slow
def test_cancelling_a_training_keeps_the_last_run(app, text_file):
    app.choose(app.settings.split, "pattern")
    app.enter(app.settings.pattern, "(a|aa)+$|.")
    before = app.workspace.subject.final
    app.drop(text_file("a" * 33 + "b"), wait=False)
    app.until(lambda: app.workspace.jobs.current(TRAIN_JOB))  # a slow read has a Cancel too
    app.until(app.window.status.cancel.isVisible)
    app.click(app.window.status.cancel)
    assert "cancelled" in app.notice
    assert app.workspace.subject.final is before


def test_an_error_in_a_slot_shows_details(app, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    application.catch_errors(app.window)
    app.playback.moved.connect(lambda: [][0])
    app.press("End")
    assert "Your work is still here" in app.dialog_text


def test_quitting_asks_while_a_file_is_being_saved(app, tmp_path):
    release = threading.Event()
    app.workspace.jobs.save(tmp_path / "a.gif", lambda _: release.wait(60), lambda _: None)
    app.press("Ctrl+Q")
    assert "still being saved" in app.dialog_text
    release.set()
    app.answer("Wait")
    assert app.window.isVisible()


def test_rounds_are_watched_while_later_ones_train_and_cancel_keeps_them(
    app, text_file, monkeypatch, round_by_round
):
    go_on, advance = threading.Event(), training.Trainer.advance

    def held_at_round_5(trainer):
        if trainer.rounds >= 5:
            go_on.wait(60)
        return advance(trainer)

    monkeypatch.setattr(training.Trainer, "advance", held_at_round_5)
    monkeypatch.setattr(training, "FIRST_PREVIEW_SECONDS", -1)
    app.drop(text_file(PROSE), wait=False)
    app.until(
        lambda: app.workspace.subject.history.stop is None and app.window.status.cancel.isVisible()
    )
    app.press("Shift+Right")
    assert app.workspace.navigation.snapshot.step == 1
    app.click(app.window.status.cancel)
    go_on.set()
    app.settle()
    assert "stopped because training was cancelled" in app.window.status.text.text()
    assert 5 <= app.workspace.subject.final.step < train(PROSE).tokenizer().step
