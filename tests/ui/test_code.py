"""The Code view in the window: beside Corpus, in presentation mode and on a lesson's page."""

import pytest
from PySide6.QtCore import QPointF

from bpe_viz import Settings
from bpe_viz.controller.code import CodeFollower
from bpe_viz.core.support.progress import Progress
from bpe_viz.paint.style import Style
from bpe_viz.paint.theme import theme
from bpe_viz.teaching.lessons import lessons
from bpe_viz.ui.teaching.slides import slides_pdf

pytestmark = pytest.mark.slow

LESSON = """
title = "Code"
corpus = "low low lower lowest"
[[pages]]
text = "Counting."
show = "code"
round = 2
beat = "count"
focus = "count_pairs"
[[pages]]
text = "Encoding."
show = "code"
view = "encoding"
round = "last"
try_it = "slower"
"""


def values(panel):
    return dict(
        line.split(": ", 1)
        for line in panel.variables.accessibleDescription().split("\n")
        if ": " in line
    )


def open_helper(app, listing, name):
    row = next(row for row in listing.helpers if row.function.name == name)
    app.click(listing, listing.listing.box_of(row).center())


def test_the_code_follows_steps_jumps_and_the_sweep_only_while_it_is_seen(app, monkeypatch):
    sidebar, code = app.window.sidebar, app.window.sidebar.code
    with monkeypatch.context() as patch:
        patch.delattr(CodeFollower, "state")
        app.press("Shift+Right", "Shift+Right")
    narrow = sidebar.width()
    app.click(sidebar.bar, QPointF(sidebar.bar.tabRect(1).center()))
    assert code.listing.lit_text == "merges.append(pair)"
    app.press("Right", "Right")
    app.advance()
    assert code.listing.lit_text == "pair = pick(counts)"
    shown = values(code)
    assert (shown["round"], shown["pair"], shown["merges"]) == ("3", "i n", "h e, · t")
    assert shown["counts"].startswith("i n 12, a i 10")

    open_helper(app, code.listing, "count_pairs")
    app.press("Home", "Space")
    app.advance(1)
    app.press("Space")
    stage = app.train.stage.stage
    tally = stage.page.tally
    last = tally.seen[tally.swept(app.playback.moment.progress).in_view - 1]
    assert code.listing.lit_text == "counts[pair] += frequency"
    assert values(code)["pair"] == " ".join(stage.chips[id].label for id in last.pair)
    assert values(code)["pair"] in values(code)["word"]

    app.press("End")
    assert code.listing.lit_text == "return merges"
    app.tab("encode")
    assert code.listing.lit_text == "tokens = spell(word)"
    app.press("Ctrl+J")
    assert (app.corpus.isVisible(), code.isVisible(), sidebar.width()) == (True, False, narrow)


def test_it_is_presented_for_each_algorithm_and_a_helper_opens_by_keyboard(app):
    app.press("Ctrl+J", "F11")
    code = app.window.presentation.code
    for preset, line in (("wordpiece", "pair = pick(scores)"), ("unigram", "losses = removal")):
        app.workspace.training.ask(settings=Settings.preset(preset))
        app.settle()
        app.press("Home", "Right", "Right")
        app.advance()
        assert code.isVisible()
        assert code.listing.lit_text.startswith(line)
    code.listing.setFocus()
    app.press("Down", "Return")
    assert [row.function.name for row in code.listing.helpers if row.is_open] == ["seed"]
    app.press("Ctrl+2")
    app.settle()
    assert app.window.sidebar.code.isVisible()
    app.press("Ctrl+J", "Ctrl+1")
    assert not code.isVisible()


def test_a_lesson_shows_the_code_in_the_window_and_on_slides(app):
    lesson = lessons.from_source(LESSON, "code.toml", Progress())
    app.session.lessons.show(lesson)
    app.settle()
    code = app.window.lesson.round.code
    assert code.isVisible()
    assert code.listing.lit_text == "return counts"
    app.press("Right")
    app.settle()
    view = app.window.lesson.view
    view.viewport().repaint()
    variables = view.painted[0]
    assert [variables[id].label for _, _, id in variables.drawn] == ["s", "low", "e", "r"]
    assert slides_pdf(lesson, Style(theme("light")), Progress()).startswith(b"%PDF")


def test_a_script_is_saved_or_refused_by_the_settings_name(app, tmp_path):
    app.press("Ctrl+J")
    app.click(app.window.sidebar.save)
    app.pick(tmp_path / "mine.py")
    assert "'The sailor sails in the morning." in (tmp_path / "mine.py").read_text("utf-8")
    app.workspace.training.ask(settings=Settings(max_token_length=3))
    app.menu("File", "Save as a script")
    assert "“Longest" in app.dialog_text
