"""Presentation mode: stage, bars and caption, as large as the screen allows."""

from dataclasses import replace

from PySide6.QtGui import QResizeEvent

from bpe_viz.controller.workspace import Workspace
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.train.banners import WhatIfBanner
from bpe_viz.ui.train.pruning import PrunePanel
from bpe_viz.ui.widgets.controls import button, checkbox
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.round_views import BarsView, HeadingView, SentenceView, StageView


class Presentation(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "presentation")
        self.stage = StageView(workspace, appearance)
        self.bars = BarsView(workspace, appearance, self.stage)
        heading, sentence = HeadingView(workspace, appearance), SentenceView(workspace, appearance)
        self._views = heading, sentence, self.stage, self.bars
        self.score = label(role="headline")
        self._predict = button("", self.requester("predict"))
        self.hide_counts = checkbox("Hide counts", workspace.quiz.set_hide_counts)
        self.force = button("Merge this pair instead", workspace.force, "primary")
        self.what_if = WhatIfBanner(workspace, appearance)
        self.what_if.compare.hide()
        leave = button("Leave (Esc)", self.requester("present"))
        main = column(heading, sentence, (self.stage, 1), self.what_if, spacing=6)
        side = column(
            (self.bars, 999),
            STRETCH,
            self.force,
            self.score,
            row(self.hide_counts, STRETCH, self._predict, leave),
        )
        self._merging = frame(
            row((main, 7), rule(vertical=True), (side, 3), spacing=18, margins=(28, 22, 22, 12))
        )
        self.pruning = PrunePanel(
            workspace,
            appearance,
            button("Predict", self.requester("predict")),
            button("Leave (Esc)", self.requester("present")),
        )
        self.pruning.setContentsMargins(14, 12, 14, 8)
        self.pruning.hide()
        self.setLayout(column(self._merging, self.pruning))
        self._state: object = None
        self.follow(workspace.staged, workspace.selected)

    def refresh(self) -> None:
        zoom = round(1.6 * min(self.width() / 1280, self.height() / 720) * self.appearance.zoom, 1)
        style, quiz = (
            replace(self.appearance.style, zoom=max(zoom, 1), outlined=True),
            self.workspace.quiz,
        )
        prunes = self.workspace.pruning is not None
        if prunes == self.pruning.isHidden():
            (self._merging if prunes else self.pruning).hide()
            (self.pruning if prunes else self._merging).show()
        if prunes:
            self.pruning.project(style)
            return
        for view in self._views:
            if view.projected != style:
                view.projected = style
                view.restyle()
            view.redraw()
        workspace = self.workspace
        if (state := (workspace.history, workspace.pair, workspace.snapshot)) != self._state:
            self._state = state
            self.force.setVisible(workspace.can_force)
            self.what_if.setVisible(bool(workspace.history and workspace.history.forced_rounds))
        self.bars.setVisible(workspace.history is not None)
        self.hide_counts.setVisible(quiz.active)
        self.hide_counts.setChecked(quiz.hide_counts)
        self.score.setText(quiz.score_line if quiz.active else "")
        self._predict.setText("Stop predicting" if quiz.active else "Predict")
        self._predict.setVisible(self.workspace.history is not None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.outdate()
