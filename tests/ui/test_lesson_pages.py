"""A lesson's pages in the window, full screen and as slides."""

import threading

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QMenu

from bpe_viz import Settings
from bpe_viz.cli.main import main
from bpe_viz.controller.navigation import Tab
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.teaching.lessons import lessons
from bpe_viz.teaching.lessons.lessons import catalogue

SOURCE = """
title = "Six views"
corpus = "aaabdaaabac"
try_it = "aaab\\nabd"
question = "How many merges?"
answer = "Just three."

[[compare]]
name = "Other"
corpus = "bdbdbd"

[[pages]]
heading = "Count first"
text = "Every pair is counted."
show = "stage"
round = 1
beat = "count"

[[pages]]
text = "The winner is merged."
round = 1
beat = "merge"

[[pages]]
text = "Two lines."
show = "text"

[[pages]]
text = "Its stages."
show = "encoding"

[[pages]]
text = "A tree."
show = "tree"
round = 2

[[pages]]
text = "A chart."
show = "chart"

[[pages]]
text = "Side by side."
show = "comparison"
view = "vocabularies"
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "six.toml").write_text(SOURCE)
    return path


def turn(app, times=1):
    for _ in range(times):
        app.press("PgDown")
        app.settle()


def drawn(view):
    view.viewport().repaint()
    return [chips[id].label for chips in view.painted for _, _, id in chips.drawn]


def test_the_next_beat_is_played_and_the_way_back_is_not(app, file):
    app.lesson(str(file))
    turn(app)
    assert (app.playback.moment.beats, app.playback.moving) == (1, True)
    app.advance()
    assert app.playback.moment.beats == 3
    assert app.window.lesson.round.merges.count == 1
    app.press("Left")
    assert (app.playback.moment.beats, app.playback.moving) == (1, False)


def test_text_is_encoded_at_the_pages_step_and_the_reader_can_type(app, file):
    app.lesson(str(file))
    turn(app, 2)
    page = app.window.lesson
    assert drawn(page.view) == ["aa", "a", "b", "a", "b", "d"]
    app.fill(page.field, "aaaa")
    app.settle()
    assert drawn(page.view) == ["aa", "aa"]
    turn(app)  # a clicker works from the field too
    assert (app.session.lessons.index, page.field.text()) == (3, "")
    turn(app)
    assert "".join(drawn(page.view)).count("aa") >= 2


def test_predicting_hides_the_caption_and_returns_to_the_page(app, file):
    app.lesson(str(file))
    page = app.window.lesson
    app.click(page.predict)
    assert "waits" in page.caption.accessibleDescription()
    turn(app, 2)
    app.advance()
    assert app.session.lessons.index == 0
    assert "more than any other" in page.round.stage.accessibleDescription()
    app.click(page.predict)
    app.settle()
    assert app.playback.moment.beats == 1
    assert page.caption.accessibleDescription() == "Every pair is counted."


def test_another_tab_leaves_the_page_until_the_user_goes_back(app, file):
    app.lesson(str(file))
    app.press("Ctrl+4")
    assert app.window.tabs.panel(Tab.MEASURE).isVisible()
    app.click(app.window.toolbar.resume)
    assert app.window.lesson.round.isVisible()
    app.press("Ctrl+T")
    app.settle()
    assert app.window.try_it.field.hasFocus()


def test_a_clicker_finishes_a_lesson_full_screen_and_starts_the_next(app):
    first, second, *_ = catalogue()
    app.lesson(first)
    app.press("F11")
    app.activate()
    while not app.session.lessons.finished:
        turn(app)
    assert app.window.lesson.isVisible()
    assert catalogue()[second].title in app.window.lesson.caption.accessibleDescription()
    turn(app)
    assert (app.session.lessons.lesson.name, app.window.presenting) == (second, True)
    menu = app.window.commands.button("lessons")
    menu.menu().aboutToShow.emit()
    menus = [menu.menu(), *menu.menu().findChildren(QMenu)]
    ticked = [action.text() for each in menus for action in each.actions() if action.isChecked()]
    assert ticked == [catalogue()[first].title]


def test_any_tab_is_presented_and_the_text_size_comes_back(app):
    measure = app.tab("measure")
    app.press("F11")
    app.activate()
    assert measure.isVisible()
    assert not app.window.sidebar.isVisible()
    assert not app.window.toolbar.isVisible()
    app.press("Ctrl+1", "Shift+Right")
    assert app.window.presentation.merges.isVisible()
    assert app.window.presentation.merges.count == 1
    app.press("Esc")
    assert app.window.sidebar.isVisible()
    assert app.window.appearance.zoom == 1


def test_closing_a_lesson_gives_try_it_its_vocabulary_back(app, file):
    before = app.ids
    app.lesson(str(file))
    app.click(app.window.lesson.leave)
    app.settle()
    assert not app.window.try_it.follows.isChecked()
    assert app.ids == before


def test_a_presented_tab_has_the_caption_and_the_merge_list(app, file):
    notes = app.window.notes
    assert not notes.isVisible()
    app.press("Shift+Right", "Ctrl+3", "F11")
    app.activate()
    assert notes.caption.text().startswith("Round 1, h + e: The pair becomes one token")
    assert drawn(notes.merges) == ["h", "e", "he"]
    app.lesson(str(file))
    turn(app, 2)
    app.press("Ctrl+4")
    assert notes.caption.isVisible()
    assert notes.caption.text() == "Two lines."
    assert drawn(notes.merges) == ["a", "a", "aa"]


def test_slides_have_every_caption_from_the_command_line_and_the_window(app, file, tmp_path):
    assert main(["render", "--lesson", str(file), "-o", str(tmp_path / "a.pdf")]) == 0
    app.lesson(str(file))
    app.menu("Learn", "Save the lesson as slides")
    app.pick(tmp_path / "b.pdf")
    captions = [page.text for page in app.session.lessons.lesson.pages] + ["Just three."]
    for name in ("a.pdf", "b.pdf"):
        texts = ["".join(page.extract_text().split()) for page in PdfReader(tmp_path / name).pages]
        for text, caption in zip(texts, captions, strict=True):
            assert caption.replace(" ", "") in text
        assert "Justthree" not in texts[-2]


def test_under_other_settings_a_lessons_pdf_has_its_first_ten_rounds(app, tmp_path):
    path = tmp_path / "a.pdf"
    assert main(["render", "--lesson", "cs336", "--merges", "11", "-o", str(path)]) == 0
    starts = [page.extract_text().split()[:2] for page in PdfReader(path).pages]
    assert starts == [["Round", str(round)] for round in range(1, 11)]


def test_a_text_shows_under_the_offered_tokenizer_once_that_is_there(app, file):
    file.write_text(SOURCE.replace('show = "text"', 'show = "text"\nneeds = "hf:owner/model"'))
    app.lesson(str(file))
    turn(app, 2)
    page = app.window.lesson
    assert page.fetch.text() == "Download hf:owner/model"
    assert not app.dialogs
    app.workspace.library.add(
        NamedTokenizer("Model", app.workspace.subject.final, "hf:owner/model")
    )
    app.settle()
    assert drawn(page.view) == ["aa", "a", "b", "a", "b", "d", "aaab", "a", "b", "d"]
    assert not page.fetch.isVisible()


def finish(app, name):
    app.lesson(name)
    while not app.session.lessons.finished:
        turn(app)


def test_a_click_in_the_course_opens_that_lesson(app):
    first, _, third, *_ = catalogue()
    finish(app, first)
    view = app.window.lesson.view
    view.viewport().repaint()
    app.click(view, view.links[third].center())
    app.settle()
    assert app.session.lessons.lesson.name == third


def test_impatient_presses_do_not_begin_the_next_lesson_anew(app, monkeypatch):
    first, second, *_ = catalogue()
    finish(app, first)
    load, gate = lessons.load, threading.Event()
    monkeypatch.setattr(lessons, "load", lambda *given: gate.wait(20) and load(*given))
    app.press("PgDown")
    job, button = app.workspace.jobs.shown, app.window.lesson.next
    app.until(lambda: button.text() == "Opening…")
    app.press("PgDown", "Ctrl+Right")
    app.click(button)
    gate.set()
    app.settle()
    assert not job.cancelled
    assert (app.session.lessons.lesson.name, button.text()) == (second, "Next")


def test_the_introduction_is_gone_once_a_lesson_is_finished(app):
    finish(app, next(iter(catalogue())))
    app.click(app.window.lesson.leave)
    app.settle()
    assert not app.window.toolbar.introduction.isVisible()


def test_a_page_on_unigram_is_not_worked_out_from_a_run_of_another_algorithm(app):
    app.lesson("unigram")
    lessons = app.session.lessons
    lessons.turn_to([page.show.name for page in lessons.lesson.pages].index("paths"))
    app.settle()
    app.workspace.training.ask(settings=Settings())
    app.settle()
    app.settle()
    assert app.window.lesson.isVisible()
    assert not app.crashes
