"""The dialog that shares a web page."""

import json

import regex

from bpe_viz import Settings, save, train
from bpe_viz.core.support.wording import file_size


def shared(app, path):
    said = app.dialog.contents.text()
    app.click(app.button("Save…"))
    app.pick(path)
    assert file_size(path.stat().st_size) in said
    return json.loads(regex.search(r'id="story">(.*?)</script>', path.read_text("utf-8"))[1])


def test_the_dialog_says_what_the_file_holds_and_takes_a_range(app, tmp_path):
    app.press("Ctrl+Shift+E")
    app.settle()
    dialog = app.dialog
    assert "the whole corpus" in dialog.contents.text()
    assert "The sailor sails" in dialog.preview.toPlainText()
    assert "The painter is waiting" in dialog.preview.toPlainText()
    saving = app.button("Save…")  # looking for it later would let the job finish
    assert dialog.focusWidget() is saving
    dialog.first.setValue(3)
    dialog.last.setValue(5)
    assert not saving.isEnabled()
    app.settle()
    story = shared(app, tmp_path / "run.html")
    assert (story["timeline"]["first"], story["timeline"]["last"]) == (3, 5)


def test_it_follows_the_training(app, text_file, tmp_path):
    app.drop(text_file("xyxyxy " * 9), wait=False)
    app.press("Ctrl+Shift+E")
    app.settle()
    app.until(app.button("Save…").isEnabled)
    assert shared(app, tmp_path / "run.html")["title"] == "corpus.txt"


def test_a_lesson_and_an_import_are_shared_as_such(app, tmp_path):
    app.lesson("ties")
    app.press("Ctrl+Shift+E")
    app.settle()
    assert shared(app, tmp_path / "lesson.html")["title"] == "Ties"
    app.session.lessons.close()
    save(train("aaabdaaabac", Settings(merges=3)).tokenizer(), tmp_path / "mine.json")
    app.drop(tmp_path / "mine.json")
    app.press("Ctrl+Shift+E")
    app.settle()
    assert "corpus" not in app.dialog.contents.text()
    assert "sailor" not in app.dialog.preview.toPlainText()
    story = shared(app, tmp_path / "import.html")
    assert (story["title"], story["timeline"]["steps"]) == ("mine.json", 3)


def test_a_course_of_ones_own_lessons_is_saved_as_a_site(app, tmp_path):
    lesson, site = tmp_path / "Week 1.toml", tmp_path / "site"
    lesson.write_text('title = "Cats"\ncorpus = "cat cats"\npages = [{ text = "Look" }]')
    site.mkdir()
    app.press("Ctrl+Shift+E")
    dialog = app.dialog
    app.click(dialog.what.buttons["course"])
    app.click(dialog.own)
    app.pick(lesson)
    app.settle()
    assert "index.html and 1 lesson," in dialog.contents.text()
    assert dialog.preview.toPlainText() == "cat cats"
    app.click(app.button("Save…"))
    app.pick(site)
    assert sorted(path.name for path in site.iterdir()) == ["index.html", "week-1.html"]


def test_a_lesson_that_shows_no_corpus_has_no_empty_preview(app):
    app.lesson("swapping-tokenizers")
    app.press("Ctrl+Shift+E")
    app.settle()
    assert app.button("Save…").isEnabled()
    assert not app.dialog.preview.isVisible()
