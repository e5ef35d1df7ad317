from bpe_viz.reading.document import Document
from tests.support.waiting import settle


def type_corpus(session, text):
    training = session.workspace.training
    training.ask(training.document.edited(text))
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
    assert second.workspace.final.merges == first.workspace.final.merges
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
    assert sessions().autosave.orphan() is None
    save(session, tmp_path / "a.bpeviz")
    session.autosave.write()
    assert not list(home.rglob("*.bpeviz"))
