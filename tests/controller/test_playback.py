import pytest

from bpe_viz import train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.controller.playback import BEAT_SECONDS, Speed
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.story.moment import Beat, Moment


@pytest.fixture
def playback(workspace):
    return workspace.playback


def test_playing_takes_a_beat_at_a_time_and_stops_at_the_end(workspace, playback):
    playback.toggle()
    playback.advance(2.5 * BEAT_SECONDS)
    moment = playback.moment
    assert (moment.round, moment.beat, moment.progress) == (1, Beat.PICK, pytest.approx(0.5))
    playback.advance(1000)
    assert (playback.playing, workspace.navigation.snapshot.is_final) == (False, True)
    playback.toggle()
    assert (playback.playing, playback.moment) == (True, Moment())


def test_a_second_press_skips_ahead(playback):
    playback.next_beat()
    playback.next_beat()
    playback.advance(1000)
    assert playback.moment == Moment.after(1, Beat.PICK)
    playback.previous_beat()
    assert playback.moment == Moment.after(1, Beat.COUNT)


def test_at_high_speed_only_whole_rounds_show(playback):
    playback.set_speed(Speed.ROUNDS_10)
    playback.toggle()
    playback.advance(0.25)
    assert playback.moment == Moment.after(2)


def test_try_it_follows_the_timeline_once_that_is_used(workspace, playback):
    assert workspace.try_it.result.tokenizer is workspace.subject.final
    playback.go_to_round(3)
    assert workspace.try_it.result.tokenizer.step == 3


def test_predicting_holds_playback_and_hides_later_rounds(workspace, playback):
    playback.go_to_round(4)
    workspace.predict(True)
    workspace.selection.select_token(256 + 9)
    playback.toggle()
    playback.advance(1000)
    assert playback.moment == Moment.after(5, Beat.COUNT)
    assert (workspace.navigation.last_revealed_step, workspace.selection.revealed_token) == (
        4,
        None,
    )
    workspace.predict(False)
    assert (workspace.navigation.last_revealed_step, workspace.selection.revealed_token) == (
        38,
        256 + 9,
    )


def test_an_import_skips_merges_that_miss_the_text_and_the_run_keeps_its_place(workspace, playback):
    playback.go_to_round(7)
    workspace.try_it.set_text("cd")
    other = snapshot_of(train({"ab": 9, "xy": 8, "cd": 7}).tokenizer())
    workspace.library.activate(workspace.library.add(NamedTokenizer("other", other)))
    playback.next_round()
    assert workspace.navigation.snapshot.step == 3
    workspace.library.activate(None)
    assert playback.moment == Moment.after(7)
