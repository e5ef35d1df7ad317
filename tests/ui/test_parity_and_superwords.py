"""Parity-aware BPE and SuperBPE in the window."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QPushButton

from bpe_viz import Settings, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.project import project_file
from bpe_viz.project.training import train_document
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.teaching.lessons.samples import sample
from tests.support.data import LANGUAGES, PROSE


def with_parity(app):
    app.workspace.training.ask(sample("parity"), Settings(merges=40))
    app.settle()
    return app.workspace.subject.history


def saved_and_opened(app, path):
    path.write_bytes(project_file.to_bytes(app.workspace.capture(), path))
    project = project_file.load(path, Progress())[0]
    return train_document(project.document, project.settings, {}, Progress())


def test_sources_takes_a_file_or_a_built_in_paragraph_for_each_source(app, text_file):
    app.drop(text_file("ab\n" * 30, "en.txt"), text_file("дети\n" * 3, "ru.txt"))
    app.click(app.corpus.mix)
    app.choose(app.dialog.sides[1], "Russian")
    app.answer("Apply")
    assert app.dialog.problem.text().startswith("en.txt has no parallel text")
    app.choose(app.dialog.sides[0], "file")
    app.pick(text_file("ab ab", "dev.en"))
    app.answer("Apply")
    history = app.workspace.subject.history
    assert history.side_lengths[0].tolist() == [5, len(LANGUAGES["Russian"].encode())]
    assert app.sentence.startswith("ru.txt needs the most tokens")
    app.click(app.corpus.mix)
    assert [side.currentText() for side in app.dialog.sides] == ["dev.en", "Russian paragraph"]
    for side in app.dialog.sides:
        app.choose(side, "none")
    app.answer("Apply")
    assert app.workspace.subject.history.round(1).count == 30


def test_a_source_that_is_added_is_asked_for_its_side(app, text_file):
    app.drop(text_file("ab\n" * 30, "en.txt"))
    app.window.files.mix_sources()
    app.choose(app.dialog.sides[0], "English")
    app.click(next(b for b in app.dialog.findChildren(QPushButton) if b.text() == "Add files…"))
    app.pick(text_file("дети\n" * 3, "ru.txt"))
    app.choose(app.dialog.sides[1], "Russian")
    app.answer("Apply")
    assert app.workspace.subject.history.names == ["en.txt", "ru.txt"]


def test_a_round_plays_on_the_language_that_won_its_race(app):
    history, playback = with_parity(app), app.workspace.playback
    for round, name in (
        (1, "Greek"),
        (6, "Russian"),
        (history.turns.tolist().index(0) + 1, "English"),
    ):
        playback.go_to_round(round, Beat.PICK)
        app.train.grab()
        frame = app.workspace.stage.frame
        assert (frame.race.winner.name, frame.bars[0][0]) == (name, history.round(round).pair)
        own = [
            app.workspace.navigation.snapshot.encode_ids(LANGUAGES[lane.name])
            for lane in frame.race.lanes
        ]
        assert list(map(len, own)) == [lane.before for lane in frame.race.lanes]
        assert "".join(app.staged[:9]).replace("·", "").isascii() == (name == "English")


def test_the_tally_waits_until_the_race_is_decided(app):
    with_parity(app)
    seen = []
    for progress in (0.1, 0.3, 0.7):
        app.workspace.playback.seek(Moment(progress))
        app.train.grab()
        state = app.workspace.stage.state
        counted = app.train.stage.stage.page.tally.swept(state.through(Beat.COUNT)).in_view
        seen.append((state.racing < 1, counted > 0))
    assert seen == [(True, False), (True, False), (False, True)]


def test_a_guess_and_a_forced_pair_are_judged_in_the_winners_text(app):
    history, workspace = with_parity(app), app.workspace
    workspace.selection.inspect(True, (ord("h"), ord("e")))
    assert history.count((ord("h"), ord("e")), 0) > history.round(1).count
    assert not workspace.selection.can_force
    workspace.predict(True)
    workspace.stage.choose_pair((ord("h"), ord("e")))
    app.advance()
    assert app.sentence.startswith("Not quite")


def test_measure_shows_the_sides_drawing_together_and_a_project_keeps_them(app, tmp_path):
    history = with_parity(app)
    measure = app.tab("measure")
    parity = measure.variant
    app.settle()
    assert (parity.isVisible(), measure.compression.isVisible()) == (True, False)
    assert [ys.tolist() for _, ys in parity.chart.curves] == history.side_lengths.T.tolist()
    assert parity.finding.text().startswith("The longest side takes 1.0")
    app.choose(parity.choice, measure.compression.name)
    assert (parity.isVisible(), measure.compression.isVisible()) == (False, True)
    again = saved_and_opened(app, tmp_path / "work.bpeviz").history
    assert again.side_lengths.tolist() == history.side_lengths.tolist()


@pytest.mark.slow
def test_a_run_continues_across_spaces_from_the_step_on_show(app, tmp_path):
    workspace, usual = app.workspace, Settings(merges=240)
    workspace.training.ask(sample("prose"), usual)
    app.settle()
    workspace.playback.go_to_round(200)
    app.menu("Play", "Continue across spaces from here")
    base = train(PROSE, replace(usual, merges=200)).tokenizer()
    expected = train(PROSE, Settings(base=base, split="superwords", merges=40))
    assert workspace.subject.final.finished().merges == snapshot_of(expected.tokenizer()).merges
    assert app.settings.split.isVisible() and app.settings.split.value == "superwords"
    workspace.playback.go_to_round(6)
    app.train.grab()
    assert "·of·the" in app.staged
    assert "a token that it started with" in [entry.meaning for entry in app.train.legend.entries]
    measure = app.tab("measure")
    workspace.playback.to_end()
    app.settle()
    gain = 1 - expected.corpus_length(40) / train(PROSE, usual).corpus_length(240)
    assert f"the corpus takes {gain:.1%} fewer tokens" in measure.variant.finding.text()
    assert saved_and_opened(app, tmp_path / "work.bpeviz").history.lengths[
        -1
    ] == expected.corpus_length(40)
    app.choose(app.settings.alphabet, "value")
    assert workspace.training.settings == Settings(merges=40)


def test_a_run_without_spaces_says_why_it_cannot_cross_them(app):
    app.workspace.training.ask(settings=Settings.preset("sennrich"))
    app.settle()
    app.menu("Play", "Continue across spaces from here")
    assert "it drops the spaces" in app.notice
    assert app.workspace.training.settings.base is None
