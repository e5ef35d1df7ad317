"""Playing, stepping and scrubbing through a run, by keys and clicks."""

import pytest
from PySide6.QtTest import QTest

from bpe_viz import train
from bpe_viz.story.moment import Beat, Moment
from tests.support.data import PROSE


def test_the_three_beats_of_a_round(app):
    app.enter(app.corpus.editor, "aaabdaaabac")
    sentences = []
    for key in ("Right", "PgDown", "Right"):
        app.press(key)
        app.advance()
        sentences.append(app.sentence)
    assert "6 different pairs" in sentences[0]
    assert "4 times" in sentences[1]
    assert "Counted 4 times but replaced twice" in sentences[2]
    assert app.staged == ["aa", "a", "b", "d", "aa", "a", "b", "a", "c"]
    app.press("Shift+Right", "Left")
    assert "tied with 1 other pair and wins because it comes first" in app.sentence
    assert app.train.stage.stage.page.numbers == ["1", "2"]
    app.press("Home")
    assert app.staged == list("aaabdaaabac")


def test_each_beat_moves_on_screen(app):
    app.press("Space")
    pictures = []
    for _ in range(11):
        app.advance(0.3)
        image = app.train.grab().toImage()  # its bits live only as long as it does
        pictures.append(bytes(image.constBits()))
    assert len(set(pictures)) == len(pictures)


def test_reduced_motion_shows_only_the_ends_of_beats(app):
    app.menu("View", "Reduce motion")
    app.press("Space")
    app.advance(0.1)
    assert app.playback.moment == Moment(1)


def test_keys_are_not_stolen_from_a_text_field(app):
    field = app.window.try_it.field
    app.fill(field, "a b]")
    app.press("Left", "Home", "Shift+Right", "PgDown", "End", "Space")
    assert field.text == "a b] "
    assert (app.playback.moment, app.playback.playing, app.playback.speed.title) == (
        Moment(),
        False,
        "1×",
    )


def test_a_click_on_a_button_or_a_tab_takes_the_keys_back_from_a_field(app):
    for click in (
        lambda: app.tab("measure"),
        lambda: app.click(app.window.tabs.transport.controls.buttons["start"]),
    ):
        app.click(app.corpus.editor)
        click()
        app.press("Space")
        assert app.playback.playing
        app.press("Space")
    assert not app.window.isWindowModified()


def test_space_still_plays_after_the_focused_control_has_gone(app):
    app.press("Ctrl+F")
    app.click(app.window.sidebar.inspector.search)
    app.workspace.selection.inspect(False)
    app.settle()
    app.press("Space")
    assert app.playback.playing
    app.press("Space", "Ctrl+4", "Space")
    assert app.playback.playing


def test_scrubbing_the_merge_list_and_go_to(app):
    timeline = app.window.tabs.transport.timeline
    app.click_chart(timeline, 20)
    assert app.workspace.navigation.snapshot.step == 20
    run = train(app.corpus.editor.text)
    assert app.ids == run.tokenizer(step=20).encode(app.workspace.try_it.text)
    assert f": {run.corpus_length(20)} tokens now" in app.window.tabs.transport.caption.text()
    app.click(app.train.merges, app.train.merges.line(17).center())
    assert app.playback.moment.round == 18
    app.press("Ctrl+G")
    QTest.keyClicks(app.dialog.focusWidget(), "7")
    app.answer("Go")
    assert app.playback.moment.round == 7


def test_the_fastest_speed_ends_a_run_at_once(app):
    app.press(*"]" * 9, "Space")
    app.advance(0.1)
    assert (app.workspace.navigation.snapshot.is_final, app.playback.playing) == (True, False)


def test_the_stage_turns_to_a_winner_far_down_and_lays_out_one_page(app, text_file):
    app.drop(text_file(PROSE * 3 + " zq" * 900))
    app.press("Right", "Right")
    app.advance()
    page = app.train.stage.stage.page
    assert page.numbers[0] == "1"
    assert page.start > len(PROSE) * 2
    assert len(page.before) < 600
    app.click(app.train.find_next)
    assert int(app.train.stage.stage.page.numbers[0]) > 1
    app.choose(app.train.order, "distinct")
    assert app.train.stage.stage.page.numbers == ["+900"]


def test_pause_settles_at_the_end_of_a_beat_that_fades(app):
    app.playback.go_to_round(1, Beat.COUNT)
    app.press("Space")
    app.advance(0.3)
    assert 0 < app.playback.moment.progress < 1
    app.press("Space")
    app.advance()
    assert (app.playback.moment, app.playback.moving) == (Moment.after(1, Beat.PICK), False)


@pytest.mark.parametrize("size", [(1280, 720), (1440, 900)])
def test_no_merge_moves_a_word_to_another_line(windows, size):
    app = windows(size)
    for round in range(1, app.workspace.subject.final.step + 1):
        app.playback.go_to_round(round, Beat.PICK)
        page = app.train.stage.stage.page
        assert page.moves
        assert all(old[0].top == new.top for old, new in page.moves)
