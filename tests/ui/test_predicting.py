import pytest

from bpe_viz.controller.playback import Speed
from tests.support.data import PROSE


@pytest.mark.slow
def test_counts_are_hidden_on_a_small_corpus_until_the_user_decides(app):
    app.press("Ctrl+R")
    assert app.workspace.stage.state.hide_counts
    app.enter(app.corpus.editor, PROSE)
    assert not app.workspace.stage.state.hide_counts
    app.workspace.quiz.set_hide_counts(True)
    assert app.workspace.stage.state.hide_counts


def test_a_wrong_guess_is_ringed_wherever_it_occurs_and_only_in_its_round(app):
    app.press("Ctrl+R")
    app.advance()
    app.click_bar(b"i", b"n")
    app.advance()
    stage, accent = app.train.stage.stage, app.window.appearance.style.theme.accent
    image = app.train.stage.viewport().grab().toImage()
    firsts = [
        t
        for t, u in zip(stage.standing, stage.standing[1:], strict=False)
        if u.joined and (t.id, u.id) == tuple(b"in")
    ]
    assert len(firsts) == 12
    for token in firsts:
        box = stage.box_of(token).toRect()
        above = (image.pixelColor(box.right(), box.top() - up).name() for up in range(5))
        assert accent.lower() in above
    app.press("Right")
    app.advance()
    assert app.workspace.stage.state.pair is None


def test_a_change_of_speed_while_playing_keeps_the_tabs_at_the_moment(app):
    app.workspace.predict(True)
    app.playback.go_to_round(3)
    app.playback.toggle()
    for speed in (*Speed, Speed.NORMAL):
        app.playback.set_speed(speed)
        assert app.workspace.navigation.snapshot.step == app.playback.moment.step
