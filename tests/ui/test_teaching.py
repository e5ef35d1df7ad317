"""Lessons, predicting, what-if, checking a list, and presenting."""

import pytest
from PySide6.QtWidgets import QApplication

from bpe_viz import Settings, train
from bpe_viz.controller.navigation import Tab
from bpe_viz.teaching.lessons.lessons import catalogue


@pytest.mark.slow
@pytest.mark.parametrize("name", catalogue())
def test_a_lesson_plays_to_its_end_and_gives_the_work_back(app, name):
    app.enter(app.corpus.editor, "my own text, my own")
    stored, card = catalogue()[name], app.window.lesson
    app.menu("Learn", "Lessons", *filter(None, [stored.group]), stored.title)
    for page in app.session.lessons.lesson.pages:
        app.advance()
        assert card.caption.accessibleDescription() == page.text
        assert "{" not in page.text
        assert app.workspace.subject.run.history.settings == page.project.settings
        assert app.playback.moment == page.project.moment
        assert card.round.isVisible() == page.is_stage
        assert not app.corpus.isVisible()
        app.window.grab()
        assert card.round.isVisible() or card.view.figure
        app.press("PgDown")
        app.settle()
        if page.answer:
            assert card.caption.accessibleDescription().endswith(page.answer)
            app.press("PgDown")
            app.settle()
    assert app.session.lessons.finished
    app.click(card.leave)
    app.settle()
    assert not card.isVisible()
    assert app.corpus.editor.text == "my own text, my own"
    assert app.window.isWindowModified()


@pytest.mark.slow
def test_predicting(app):
    app.enter(app.corpus.editor, "aaabdaaabac")
    app.click(app.window.tabs.predict)
    app.press("Shift+Right", "Space")
    app.advance()
    assert "Which pair wins" in app.sentence
    app.click_bar(b"a", b"b")
    app.advance()
    assert app.sentence == "Not quite: a + b occurs twice, but a + a 4 times."
    app.click(app.train.predicting.next)
    app.advance()
    app.click_bar(b"a", b"b")  # tied with the winner
    app.advance()
    assert app.sentence.startswith("Right! a + b is one of 2 pairs")
    assert app.train.predicting.score.text() == "Score: 1 of 2"
    app.click(app.train.predicting.next)
    app.advance()
    app.press("PgDown")
    assert "press again" in app.sentence
    app.press("PgDown")
    app.advance()
    assert "more than any other" in app.sentence
    assert app.train.predicting.score.text() == "Score: 1 of 2"


@pytest.mark.slow
def test_with_counts_hidden_the_winner_leaves_no_trace_on_screen(app):
    """Under two tie rules, one corpus has different winners and must look the same."""
    pictures = []
    for tie in ("smallest", "largest"):
        app.enter(app.corpus.editor, "ab cd ab cd")
        app.choose(app.settings.split, "whitespace")
        app.choose(app.settings.controls["tie"], tie)
        app.press("Home")
        app.workspace.predict(True)
        app.workspace.quiz.set_hide_counts(True)
        winner, shown = app.workspace.stage.frame.pair, []
        for tab in ("vocabulary", "measure", "compare", "train"):
            app.tab(tab)
            app.settle()  # a drop-down that got its items is laid out one pass later
            shown += [panel.grab().toImage() for panel in (app.window.tabs, app.window.try_it)]
        pictures.append((winner, shown))
    assert pictures[0][0] != pictures[1][0]
    assert pictures[0][1] == pictures[1][1]


def test_what_if_can_beat_greedy_and_is_undone(app):
    app.enter(app.corpus.editor, "abcd 3\nab 2\ncd 2\nbc 3")
    app.click(app.corpus.kind.buttons["counts"])
    app.enter(app.settings.amount, "2")
    greedy = train({"abcd": 3, "ab": 2, "cd": 2, "bc": 3}, Settings(merges=2)).corpus_length(2)
    app.click_bar(b"a", b"b")
    app.click(app.window.sidebar.inspector.force)
    app.settle()
    assert "You forced it" in app.sentence
    assert (
        f"has 16 tokens, {greedy - 16} fewer than without forcing" in app.train.what_if.text.text()
    )
    app.click(app.train.what_if.compare)
    app.settle()
    assert app.window.tabs.panel(Tab.COMPARE).same_text.view.aligned.names[1] == "Without forcing"
    app.tab("train")
    app.click(app.train.what_if.undo)
    app.settle()
    assert app.workspace.subject.history.lengths[-1] == greedy
    assert not app.train.what_if.isVisible()


def test_checking_a_list_takes_the_stage_to_the_first_wrong_round(app):
    text = app.corpus.editor.text
    right, wrong = (
        train(text, Settings(tie=tie)).tokenizer().merges for tie in ("first", "largest")
    )
    first = next(k for k, (a, b) in enumerate(zip(right, wrong, strict=False), 1) if a != b)
    app.enter(app.settings.amount, "1")
    app.press("Ctrl+K")
    dialog = app.dialog
    app.fill(dialog.editor, repr(wrong))
    app.answer("Check")
    assert f"Round {first} is the first tie that you break" in dialog.verdict.text()
    assert "ties go to the largest pair of bytes" in dialog.verdict.text()
    assert app.playback.moment.round == first
    app.fill(dialog.editor, repr(right))
    app.answer("Check")
    assert dialog.verdict.text() == "Right: all 38 merges match."


def test_checking_a_wordpiece_list_shows_the_ratios(app):
    app.lesson("wordpiece")
    app.press("Ctrl+K")
    app.fill(app.dialog.editor, "##g ##s\nh ##u\nhu ##g")
    app.answer("Check")
    assert "= 2/45" in app.dialog.verdict.text()
    assert app.playback.moment.round == 3


def test_presenting_with_a_clicker(windows):
    app = windows((1280, 720))
    app.enter(app.corpus.editor, "low " * 5 + "lower " * 2 + "newest " * 6 + "widest " * 3)
    usual = app.train.stage.stage.chips.pixels
    app.press("F11")
    app.activate()
    app.window.resize(1280, 720)
    app.press("PgDown", "PgDown")
    app.advance()
    stage = app.window.presentation.stage
    assert not app.window.menuBar().isVisible()
    assert "9 times" in stage.accessibleDescription()
    assert stage.paint_style.outlined
    assert stage.stage.chips.pixels > usual
    app.press("Esc")
    assert app.train.isVisible()
    assert QApplication.activeModalWidget() is None
