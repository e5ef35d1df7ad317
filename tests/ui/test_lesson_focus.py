"""What a lesson's page points out, the ways back to it, and copying a lesson."""

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QPushButton

from bpe_viz.cli.main import main
from bpe_viz.story.moment import Moment
from tests.support.course import built_in


def open_at(app, name, heading):
    lesson = built_in(name)
    index = next(at for at, page in enumerate(lesson.pages) if page.heading.startswith(heading))
    app.session.lessons.show(lesson, index)
    app.settle()
    return app.window.lesson


def drawn(view):
    view.viewport().repaint()
    return [chips[id].label for chips in view.painted for _, _, id in chips.drawn]


def lattice(app):
    state = app.workspace.stage.pruning.state
    return state.focus.word.text, state.frame.before.text(state.focus.token)


def test_the_lattice_follows_each_pages_focus_and_comes_back_after_a_click(app):
    panel = open_at(app, "unigram", "Every token is weighed")
    assert lattice(app) == ("the", "th")
    app.press("PgDown")
    app.settle()
    assert lattice(app) == ("me", "me")
    assert not panel.to_caption.isVisible()
    stage = panel.round.pruning.stage
    stage.viewport().repaint()
    app.click(stage, stage.slots[-1].box.center())
    assert lattice(app) == ("at", "at")
    app.click(panel.to_caption)
    assert lattice(app) == ("me", "me")
    assert not panel.to_caption.isVisible()


def test_a_token_in_focus_is_ringed_on_its_page_only(app):
    open_at(app, "sentencepiece", "SentencePiece runs")
    assert app.workspace.stage.state.token == "▁".encode()
    app.press("PgDown")
    assert app.workspace.stage.state.token is None


def test_after_playing_on_the_reader_can_return_to_the_captions_moment(app):
    panel = open_at(app, "first-merges", "First, count")
    app.press("PgDown")  # the page's own glide is not the reader's
    assert (app.playback.moving, panel.to_caption.isVisible()) == (True, False)
    app.advance()
    moment = app.playback.moment
    app.press("Space")
    app.advance()
    assert (panel.to_caption.isVisible(), panel.head.dimmed) == (True, True)
    app.press("Ctrl+L")
    assert (app.playback.moment, app.playback.moving) == (moment, False)
    assert (panel.to_caption.isVisible(), panel.head.dimmed) == (False, False)


def test_returning_from_typed_text_keeps_the_answer(app):
    panel = open_at(app, "sennrich", "A question")
    assert drawn(panel.view).count("low") == 1
    app.press("PgDown")
    answered = drawn(panel.view)
    assert answered.count("low") == 2
    app.fill(panel.field, "new")
    app.settle()
    assert drawn(panel.view) == ["new", "</w>"]
    app.click(panel.to_caption)
    app.settle()
    assert (drawn(panel.view), app.session.lessons.answered) == (answered, True)


def test_a_half_played_encoding_offers_the_way_back(app):
    panel = open_at(app, "tokens", "A tokenizer turns")
    app.press("Shift+Right")
    assert panel.to_caption.isVisible()
    app.press("Ctrl+L")
    assert app.session.stepper.playback.moment == Moment()
    assert not panel.to_caption.isVisible()


@pytest.mark.parametrize("heading", ["First, count", "Every merged token"])
def test_explore_in_presentation_mode_has_a_way_back(app, heading):
    panel, bar = open_at(app, "first-merges", heading), app.window.resume_bar
    app.press("F11")
    app.activate()
    assert not bar.isVisible()
    app.click(panel.explore)
    assert not panel.isVisible()
    app.click(bar.findChild(QPushButton))
    assert (panel.isVisible(), app.window.presenting, bar.isVisible()) == (True, True, False)


def test_gpt2_is_shown_with_no_download_and_offered_only_for_typed_text(app, monkeypatch):
    monkeypatch.setattr(app.session.importer, "would_download", lambda _: True)
    panel = open_at(app, "digits", "GPT-2")
    assert drawn(panel.view)[-4:] == ["12", "50", "3", "125"]
    assert not panel.fetch.isVisible()
    app.fill(panel.field, "77")
    app.settle()
    assert (drawn(panel.view), panel.fetch.isVisible()) == (["7", "7"], True)
    assert panel.fetch.text() == "Download GPT-2"


def test_a_copy_of_a_lesson_has_every_page_and_opens_where_the_reader_was(app, tmp_path):
    open_at(app, "digits", "GPT-2")
    original, path = app.session.lessons.lesson, tmp_path / "mine.toml"
    app.menu("Learn", "Edit a copy of this lesson")
    app.pick(path)
    player = app.session.lessons
    assert (player.lesson.path, player.index) == (path, 2)
    assert [page.text for page in player.lesson.pages] == [page.text for page in original.pages]
    assert "reloads when you save" in app.window.lesson.note.text()
    path.write_text(original.source.replace("It cuts these", "It chops these"), "utf-8")
    app.until(lambda: player.page.text.startswith("It chops"))


def test_a_copy_never_replaces_the_lessons_own_file(app, text_file):
    path = text_file(built_in("minbpe").source, "mine.toml")
    app.drop(path)
    path.write_text("half-written")
    app.window.files.lesson_files.copy(path)
    app.until(lambda: app.dialogs)
    assert "Choose another name" in app.dialog_text
    assert path.read_text() == "half-written"


@pytest.mark.parametrize(
    ("preset", "title"),
    [("default", "Byte-pair encoding"), ("wordpiece", "WordPiece"), ("unigram", "Unigram")],
)
def test_a_pdfs_title_names_its_algorithm(qapp, text_file, tmp_path, preset, title):
    corpus, out = text_file("hug hug pug pun pun"), tmp_path / "a.pdf"
    assert main(["render", str(corpus), "--preset", preset, "--rounds", "1", "-o", str(out)]) == 0
    assert PdfReader(out).metadata.title == f"{title}, round by round"
