import json
import os
import threading

import pytest

from bpe_viz.controller.files.autosave import orphans
from bpe_viz.corpus.document import Document
from tests.support.waiting import settle, until


def type_corpus(session, text):
    session.workspace.typing.type_corpus(session.workspace.training.document.edited(text))
    settle(session.workspace)


def save(session, path):
    session.store.save(path)
    settle(session.workspace)


def test_saving_clears_the_mark_and_playing_does_not_set_it(session, workspace, tmp_path):
    type_corpus(session, "mine mine")
    assert session.work.modified
    save(session, tmp_path / "a.bpeviz")
    workspace.playback.to_end()
    assert (session.work.modified, session.work.path) == (False, tmp_path / "a.bpeviz")
    workspace.try_it.set_text("other")
    assert session.work.modified


def test_a_failed_save_is_reported_and_the_work_stays_unsaved(session, tmp_path):
    type_corpus(session, "mine mine")
    save(session, tmp_path / "missing" / "a.bpeviz")
    assert "its folder does not exist" in str(session.failures[0])
    assert (session.work.modified, session.work.path) == (True, None)


def test_a_project_opens_in_another_session(sessions, tmp_path):
    first, second = sessions(), sessions()
    first.opener.use(Document("mine", "abab abab"))
    save(first, tmp_path / "a.bpeviz")
    second.store.open(tmp_path / "a.bpeviz")
    settle(second.workspace)
    assert second.workspace.subject.final.merges == first.workspace.subject.final.merges
    assert not second.work.modified


def test_during_a_lesson_the_autosave_holds_the_users_own_work(session, workspace, home):
    type_corpus(session, "mine mine")
    session.lessons.open("ties")
    settle(workspace)
    session.autosave.write()
    settle(workspace)
    assert "mine mine" in next(home.rglob("*.bpeviz")).read_text()
    session.lessons.close()
    assert workspace.training.document.raw == "mine mine"


def test_a_living_windows_autosave_is_no_orphan_and_saving_removes_it(sessions, home, tmp_path):
    session = sessions()
    type_corpus(session, "mine mine")
    session.autosave.write()
    settle(session.workspace)
    assert len(list(home.rglob("*.bpeviz"))) == 1
    assert orphans() == []
    save(session, tmp_path / "a.bpeviz")
    session.autosave.write()
    assert not list(home.rglob("*.bpeviz"))


def stored_text(path):
    return json.loads(path.read_bytes())["corpus"]["text"]


@pytest.mark.parametrize("kind", ["project", "corpus"])
def test_a_slow_save_does_not_claim_what_is_opened_meanwhile(session, tmp_path, slow_disk, kind):
    a, b = tmp_path / "a.bpeviz", tmp_path / "b.bpeviz"
    type_corpus(session, "bbb")
    save(session, b)
    type_corpus(session, "aaa")
    disk = slow_disk()
    session.store.save(a)
    disk.wait_for(1)
    if kind == "project":
        session.store.open(b)
    else:
        session.opener.use(Document("b", "bbb"))
    until(lambda: session.workspace.training.document.raw == "bbb")
    disk.finish()
    settle(session.workspace)
    assert session.work.path == {"project": b, "corpus": None}[kind]
    assert (stored_text(a), session.work.modified) == ("aaa", False)


def test_saves_to_one_file_land_in_order_under_any_spelling(session, tmp_path, slow_disk):
    (tmp_path / "sub").mkdir()
    disk, workspace = slow_disk(), session.workspace
    for text, name in (("older", "a.bpeviz"), ("newer", "sub/../a.bpeviz")):
        workspace.typing.type_corpus(Document("mine", text))
        session.store.save(tmp_path / name, overwrite=True)
        disk.wait_for(1)
    until(lambda: not workspace.training.pending)
    assert len(disk.waiting) == 1  # the second cannot overtake, since it has not begun
    disk.finish()
    settle(workspace)
    assert (stored_text(tmp_path / "a.bpeviz"), session.work.modified) == ("newer", False)


def test_of_two_saves_that_end_out_of_order_the_later_names_the_project(
    session, tmp_path, slow_disk
):
    disk, workspace = slow_disk(), session.workspace
    for writes, name in enumerate(("older", "newer"), 1):
        workspace.typing.type_corpus(Document("mine", name))
        session.store.save(tmp_path / name)
        disk.wait_for(writes)
    disk.waiting[1].set()
    until(lambda: session.work.path)
    disk.finish()
    settle(workspace)
    assert (session.work.path, session.work.modified) == (tmp_path / "newer", False)


def test_what_is_typed_during_a_save_stays_unsaved(session, tmp_path, slow_disk):
    disk = slow_disk()
    session.store.save(tmp_path / "a.bpeviz")
    disk.wait_for(1)
    session.workspace.typing.type_corpus(Document("mine", "later"))
    disk.finish()
    settle(session.workspace)
    assert session.work.modified


def test_a_cancelled_save_leaves_the_file(session, workspace, tmp_path, slow_disk):
    type_corpus(session, "old")
    save(session, path := tmp_path / "a.bpeviz")
    type_corpus(session, "new")
    disk = slow_disk()
    session.store.save(path)
    disk.wait_for(1)
    workspace.cancel()
    disk.finish()
    settle(workspace)
    assert (stored_text(path), session.work.modified) == ("old", True)
    assert list(tmp_path.iterdir()) == [path]


def test_a_cancel_that_comes_too_late_does_not_hide_the_save(session, tmp_path, monkeypatch):
    renaming, go_on, rename = threading.Event(), threading.Event(), os.replace
    monkeypatch.setattr(os, "replace", lambda *a: (renaming.set(), go_on.wait(60), rename(*a)))
    type_corpus(session, "new")
    session.store.save(tmp_path / "a.bpeviz")
    until(renaming.is_set)
    session.workspace.cancel()
    go_on.set()
    settle(session.workspace)
    assert (stored_text(tmp_path / "a.bpeviz"), session.work.modified) == ("new", False)


def test_a_project_that_is_being_saved_opens_as_saved(session, tmp_path, slow_disk):
    type_corpus(session, "old")
    save(session, path := tmp_path / "a.bpeviz")
    type_corpus(session, "new")
    disk = slow_disk()
    session.store.save(path)
    session.store.open(path)
    disk.wait_for(1)
    disk.finish()
    settle(session.workspace)
    assert session.workspace.training.document.raw == "new"


def test_a_file_that_another_window_changed_is_not_overwritten_unasked(sessions, tmp_path):
    first, second, asked = sessions(), sessions(), []
    save(first, path := tmp_path / "a.bpeviz")
    second.store.open(path)
    second.store.changed_on_disk.connect(lambda error, _: asked.append(error))
    settle(second.workspace)
    for session, text in ((first, "one"), (first, "one again"), (second, "two")):
        type_corpus(session, text)
        save(session, path)
    assert (stored_text(path), len(asked), second.work.modified) == ("one again", 1, True)


@pytest.mark.parametrize("kind", ["project", "corpus"])
def test_typing_while_a_file_loads_gets_a_question(session, workspace, tmp_path, kind):
    type_corpus(session, "from the file")
    save(session, tmp_path / "a.bpeviz")
    (tmp_path / "a.txt").write_text("from the file")
    asked = []
    session.work.at_risk.connect(lambda act, _: asked.append(act))
    if kind == "project":
        session.store.open(tmp_path / "a.bpeviz")
    else:
        session.opener.corpus([tmp_path / "a.txt"])
    type_corpus(session, "typed meanwhile")
    assert workspace.training.document.raw == "typed meanwhile"
    asked.pop()()
    assert workspace.training.document.raw == "from the file"


def test_typing_in_a_lesson_is_autosaved_beside_the_users_own_work(session, workspace, home):
    type_corpus(session, "mine")
    session.lessons.open("ties")
    settle(workspace)
    type_corpus(session, "in the lesson")
    session.autosave.write()
    settle(workspace)
    assert sorted(map(stored_text, home.rglob("*.bpeviz"))) == ["in the lesson", "mine"]
