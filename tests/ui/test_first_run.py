"""The window while kernels are not cached."""

import threading

from bpe_viz import Settings
from bpe_viz.core import kernels
from bpe_viz.core.bpe import training as merging
from bpe_viz.core.bpe.uncompiled.trainer import UncompiledTrainer
from bpe_viz.core.unigram import training
from bpe_viz.core.unigram.estimator import TextbookEstimator
from bpe_viz.ui.app import IdleCompiler
from tests.support.data import PROSE


def test_kernels_are_compiled_only_while_no_job_runs(app, monkeypatch):
    jobs, answers, finish = app.window.workspace.jobs, [False, True], threading.Event()
    monkeypatch.setattr(kernels, "compile_next", answers.pop)
    compiler = IdleCompiler(jobs)
    jobs.submit("work", lambda _: finish.wait(), lambda _: None)
    compiler.look()
    assert len(answers) == 2
    compiler.setInterval(10**6)
    finish.set()
    app.settle()
    compiler.look()
    assert compiler.isActive()
    compiler.look()
    assert not compiler.isActive()


def test_unigram_shows_its_first_round_early_and_cancel_keeps_it(
    app, qtbot, monkeypatch, text_file
):
    workspace, go_on, steps = app.window.workspace, threading.Event(), []

    class Held(TextbookEstimator):
        def weigh(self, tokens, scores):
            steps.append(len(tokens))
            if len(steps) == 3:
                go_on.wait()
            return super().weigh(tokens, scores)

    app.drop(text_file(PROSE[:600]))
    monkeypatch.setattr(training, "choose_estimator", Held)
    monkeypatch.setattr(training, "PREVIEW_SECONDS", -1)
    workspace.training.ask(settings=Settings.preset("unigram", merges=20))
    try:
        qtbot.waitUntil(lambda: workspace.pruning is not None and len(steps) == 3, timeout=30_000)
        assert (workspace.final.step, workspace.playback.growing) == (1, True)
        workspace.cancel()
    finally:
        go_on.set()
    app.settle()
    assert not workspace.playback.growing
    assert workspace.run_warning.startswith("Training was cancelled after 1 round,")


def test_an_uncompiled_run_waits_until_its_first_preview_is_shown(app, monkeypatch, text_file):
    workspace, shown = app.window.workspace, []

    class Watched(UncompiledTrainer):
        def advance(self):
            shown.append(workspace.training.result.history.steps)
            return super().advance()

    app.drop(text_file(PROSE[:600]))
    monkeypatch.setattr(kernels, "is_loaded", lambda _: False)
    monkeypatch.setattr(merging, "choose_trainer", lambda task, _: Watched(task))
    monkeypatch.setattr(merging, "FIRST_PREVIEW_SECONDS", -1)
    monkeypatch.setattr("bpe_viz.controller.training._PAINTING_SECONDS", 30)
    workspace.training.ask(settings=Settings(merges=5))
    app.settle()
    assert shown[1] == 1
    assert workspace.final.step == 5
