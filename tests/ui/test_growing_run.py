"""The window while a run is still being trained."""

import threading

from bpe_viz import Settings
from bpe_viz.core.training.pruning import training
from tests.support.data import PROSE


def test_unigram_shows_its_first_round_early_and_cancel_keeps_it(
    app, qtbot, monkeypatch, text_file
):
    workspace, go_on, steps = app.window.workspace, threading.Event(), []

    class Held(training.Estimator):
        def removal_losses(self, tokens, scores):
            steps.append(len(tokens))
            if len(steps) == 3:
                go_on.wait()
            return super().removal_losses(tokens, scores)

    app.drop(text_file(PROSE[:600]))
    monkeypatch.setattr(training, "Estimator", Held)
    monkeypatch.setattr(training, "PREVIEW_SECONDS", -1)
    workspace.training.ask(settings=Settings.preset("unigram", merges=20))
    try:
        qtbot.waitUntil(
            lambda: workspace.stage.pruning is not None and len(steps) == 3, timeout=30_000
        )
        assert (workspace.subject.final.step, workspace.playback.growing) == (1, True)
        workspace.cancel()
    finally:
        go_on.set()
    app.settle()
    assert not workspace.playback.growing
    assert workspace.run_warning.startswith("Training was cancelled after 1 round,")
