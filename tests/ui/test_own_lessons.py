import json

import pytest

from bpe_viz.cli.window import _lesson
from bpe_viz.ui.shell.app import start

LESSON = """title = "Cats"
corpus = "cat cat cart"

[[pages]]
text = "First"

[[pages]]
round = 1
text = "Second"
"""


@pytest.fixture
def file(text_file):
    return text_file(LESSON, "cats.toml")


def caption(app):
    return app.session.lessons.page.text


def notice(app):
    return app.window.lesson.note.text()


def corpus(app):
    return app.workspace.training.document.raw


@pytest.mark.slow
@pytest.mark.parametrize("way", ["menu", "drop", "argument", "flag"])
def test_a_lesson_file_opens_and_the_users_work_waits(app, file, way):
    app.fill(app.corpus.editor, "my own words")
    if way == "menu":
        app.menu("Learn", "Open a lesson file")
        app.pick(file)
    elif way == "drop":
        app.drop(file)
    else:
        start(app.window, *((str(file), None) if way == "argument" else (None, _lesson(str(file)))))
    app.settle()
    assert (caption(app), corpus(app), app.dialogs) == ("First", "cat cat cart", [])
    app.session.lessons.close()
    assert corpus(app) == "my own words"


def test_other_toml_is_a_corpus(app, text_file):
    app.drop(text_file('title = "A package"\n', "other.toml"))
    assert (app.session.lessons.lesson, corpus(app)) == (None, 'title = "A package"\n')


def test_it_reloads_on_its_page_however_it_is_saved_and_survives_mistakes(app, file):
    app.drop(file)
    app.press("Ctrl+Right")
    for word in ("Renamed", "Renamed again"):
        file.with_suffix(".new").write_text(LESSON.replace("Second", word))
        file.with_suffix(".new").replace(file)
        app.until(lambda word=word: caption(app) == word)
    file.write_text(LESSON.replace("round = 1", "round = 99"))
    app.until(lambda: "cats.toml, line 8" in notice(app))
    assert caption(app) == "Renamed again"
    app.press("Ctrl+Left")
    assert "line 8" in notice(app)
    file.unlink()
    app.until(lambda: "no lesson file" in notice(app))
    file.write_text(LESSON.replace("First", "Mended"))
    app.until(lambda: caption(app) == "Mended")
    assert "good version" not in notice(app)


def test_a_new_lesson_starts_from_what_is_on_show(app, tmp_path):
    app.fill(app.corpus.editor, "кот кот котик")
    app.menu("Learn", "New lesson from this")
    app.pick(tmp_path / "mine.toml")
    assert app.session.lessons.lesson.path == tmp_path / "mine.toml"
    assert "кот кот котик" in (tmp_path / "mine.toml").read_text("utf-8")
    assert "reloads when you save" in notice(app)


@pytest.fixture
def saved(app, file, tmp_path):
    app.drop(file)
    app.press("Ctrl+Right")
    app.workspace.try_it.set_text("typed in class")
    app.press("Ctrl+S")
    app.pick(tmp_path / "class.bpeviz")
    app.session.lessons.close()
    file.unlink()
    app.fill(app.corpus.editor, "my own words")
    app.settle()
    return tmp_path / "class.bpeviz"


def test_a_project_saved_in_a_lesson_opens_in_it(app, saved):
    assert json.loads(saved.read_text())["version"] == 3
    app.drop(saved)
    assert (caption(app), app.workspace.try_it.text, app.dialogs) == (
        "Second",
        "typed in class",
        [],
    )
    app.session.lessons.close()
    assert corpus(app) == "my own words"
    assert app.session.work.modified


@pytest.mark.slow
def test_a_project_whose_lesson_is_damaged_asks_before_it_replaces_work(app, saved):
    saved.write_text(saved.read_text().replace("round = 1", "round = 99"))
    app.drop(saved)
    assert corpus(app) == "my own words"
    app.answer("Discard")
    app.settle()
    assert corpus(app) == "cat cat cart"
    assert "without its lesson" in app.notice


@pytest.mark.slow
def test_it_can_be_opened_without_its_lesson_after_a_question(app, saved):
    notices = []
    app.workspace.noticed.connect(notices.append)
    app.drop(saved)
    notices[-1].action[1]()
    assert corpus(app) == "my own words"
    app.answer("Discard")
    app.settle()
    assert (app.session.lessons.lesson, app.workspace.try_it.text) == (None, "typed in class")
    assert app.session.work.path is None
