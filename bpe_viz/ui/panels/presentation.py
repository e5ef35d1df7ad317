"""Presentation mode: stage, bars and caption, as large as the screen allows."""

from dataclasses import replace

from PySide6.QtGui import QResizeEvent

from bpe_viz.controller.workspace import Workspace
from bpe_viz.ui.look import Look
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, row, rule
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.round_views import BarsView, HeadingView, SentenceView, StageView


class Presentation(Panel):
    def __init__(self, workspace: Workspace, look: Look) -> None:
        super().__init__(workspace, look, "presentation")
        self.stage, self.bars = StageView(workspace, look), BarsView(workspace, look)
        heading, sentence = HeadingView(workspace, look), SentenceView(workspace, look)
        self._views = heading, sentence, self.stage, self.bars
        self.score = label(role="headline")
        self._predict = button("", self.asker("predict"), "link")
        leave = button("Leave (Esc)", self.asker("present"), "link")
        main = column(heading, sentence, (self.stage, 1), spacing=6)
        side = column((self.bars, 1), self.score, row(STRETCH, self._predict, leave))
        self.setLayout(
            row((main, 7), rule(vertical=True), (side, 3), spacing=18, margins=(28, 22, 22, 12))
        )
        self.follow(workspace.staged)

    def refresh(self) -> None:
        zoom = round(1.6 * min(self.width() / 1280, self.height() / 720) * self.look.zoom, 1)
        style, quiz = (
            replace(self.look.style, zoom=max(zoom, 1), outlined=True),
            self.workspace.quiz,
        )
        for view in self._views:
            if view.projected != style:
                view.projected = style
                view.restyle()
            view.redraw()
        self.score.setText(quiz.score_line * quiz.active)
        self._predict.setText("Stop predicting" if quiz.active else "Predict")
        self._predict.setVisible(self.workspace.history is not None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.outdate()
