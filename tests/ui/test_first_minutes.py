"""What a newcomer meets: the main jobs by keyboard alone, and a small window that cuts nothing."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpe_viz import load
from bpe_viz.ui.widgets.labels import Line

THREE_SCRIPTS = "مرحبا بكم في المدرسة والمكتبة\n" * 3 + "नमस्ते दुनिया नमस्ते भारत\n" * 3 + "世界 世界"


def type_keys(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def type_path(app, path):
    assert app.dialog.isAncestorOf(QApplication.focusWidget())
    type_keys(str(path))
    if popup := QApplication.activePopupWidget():  # the list of completions
        popup.hide()
    app.activate(app.dialog)
    app.press("Return")
    app.settle()
    app.activate()


@pytest.mark.slow
def test_the_keyboard_alone_loads_watches_types_and_exports(app, text_file, tmp_path):
    app.press("Ctrl+O")
    type_path(app, text_file("that cat sat on that hat"))
    app.press("Right")
    app.advance()
    app.press("Right")
    app.advance()
    assert app.sentence.startswith("This pair occurs 5 times")
    app.press("Space")
    app.advance(600)
    assert app.workspace.navigation.snapshot.is_final

    app.press("Ctrl+T", "Ctrl+A")
    type_keys("that bat")
    app.press("Esc")
    app.settle()

    app.press("Ctrl+E")
    assert app.dialog
    app.settle()
    app.press("Return")
    app.until(lambda: hasattr(app.dialogs[-1], "selectedFiles") if app.dialogs else False)
    type_path(app, tmp_path / "mine.json")
    assert load(tmp_path / "mine.json").encode("that bat") == app.ids
    assert len(app.ids) == 4


@pytest.mark.slow
def test_the_keyboard_alone_takes_a_lesson_and_finds_the_way_back(app):
    def press_button(text):
        for _ in range(40):
            if getattr(QApplication.focusWidget(), "text", str)() == text:
                app.press("Space")
                return app.settle()
            app.press("Tab")
        pytest.fail(f"Tab never reaches {text}")

    lessons = app.session.lessons
    press_button("Start with a lesson")
    pages = lessons.lesson.pages
    press_button("Explore")
    assert not app.window.lesson.isVisible()
    app.press("Ctrl+L")
    for page in pages:
        app.settle()
        assert app.window.lesson.isVisible()
        assert lessons.page is page
        app.press("PgDown")
        app.advance()
    assert lessons.answered


def test_a_small_window_keeps_the_size_that_it_opened_with(windows):
    window = windows((1024, 640)).window
    assert (window.width(), window.height()) == (1024, 640)


@pytest.mark.slow
def test_beside_the_code_a_small_stage_keeps_its_winner_its_legend_and_whole_figures(
    windows, text_file
):
    app = windows((1024, 640))
    app.drop(text_file(THREE_SCRIPTS))
    app.press("End", "Left")
    app.advance()
    assert app.train.stage.stage.page.winners
    app.press("Ctrl+J")
    app.settle()
    assert app.train.stage.stage.page.winners

    legend = app.train.legend
    kept = [entry.meaning for entry in legend.fitting(legend.width())]
    assert {"a space", "this round's pair"} <= set(kept)
    lines = [line for line in app.window.findChildren(Line) if line.isVisible()]
    assert any(line.shown != line.text() for line in lines)
    assert [line.shown for line in lines if line.shown.endswith("…")] == []


def test_going_to_the_start_shows_the_start_of_the_text(windows):
    app = windows((1024, 640))
    app.press("End")
    assert app.train.stage.stage.page.start > 0
    app.press("Home")
    assert app.train.stage.stage.page.start == 0


def test_unigram_does_not_claim_that_its_own_size_was_asked_for(app):
    app.choose(app.settings.algorithm, "unigram")
    app.press("Esc", "End")
    app.settle()
    assert app.window.status.text.text().endswith("the size that it chose for this corpus.")
