"""Presentation mode: stage, bars, merge list and caption, as large as the screen allows."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from bpe_viz.controller.session import Session
from bpe_viz.paint.code import CODE_SHARE
from bpe_viz.paint.lines import paint_merge
from bpe_viz.ui.code.panel import CodePanel
from bpe_viz.ui.train.banners import WhatIfBanner
from bpe_viz.ui.train.pruning import PrunePanel
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import button, checkbox
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule, show_instead
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.round_views import BarsView, HeadingView, SentenceView, StageView
from bpe_viz.ui.widgets.rows import RowList
from bpe_viz.ui.widgets.view import PaintedLine

_CODE_ZOOM, _BESIDE_CODE = 0.7, 0.75  # how much smaller the two are drawn, to share the screen


class Presentation(Panel):
    def __init__(self, session: Session, appearance: Appearance, in_lesson: bool = False) -> None:
        """With `in_lesson`, it leaves the margins and buttons to the lesson's page."""
        workspace, self._session = session.workspace, session
        super().__init__(workspace, appearance, "presentation")
        self._in_lesson = in_lesson
        self._zoom: float | None = None
        self.stage = StageView(workspace, appearance)
        self.bars = BarsView(workspace, appearance, self.stage)
        heading, sentence = HeadingView(workspace, appearance), SentenceView(workspace, appearance)
        self.merges = RowList(workspace, appearance, "Merges so far")
        title = PaintedLine(workspace, appearance, "Title of the merge list", 22)
        title.show_line(
            lambda painter, line: title.paint_style.text(painter, line, "Merges so far", weight=600)
        )
        self._views = heading, sentence, self.stage, self.bars, title, self.merges
        self.score = label(role="headline")
        self._predict = button("", self.requester("predict"))
        self.hide_counts = checkbox("Hide counts", workspace.quiz.set_hide_counts)
        self.force = button("Merge this pair instead", workspace.force, "primary")
        self.what_if = WhatIfBanner(workspace, appearance)
        self.what_if.compare.hide()
        leave = button("Leave (Esc)", self.requester("present"))
        self.code = CodePanel(session, appearance)
        self.code.hide()
        self._code_buttons = [button("Code", self.requester("code")) for _ in range(2)]
        main = column(heading, sentence, (self.stage, 1), self.what_if, spacing=6)
        side = column(
            (self.bars, 5),
            title,
            (self.merges, 2),
            self.force,
            self.score,
            self.hide_counts,
            row(STRETCH, self._code_buttons[0], self._predict, leave),
            spacing=4,
        )
        margins = (0, 0, 0, 0) if in_lesson else (28, 22, 22, 12)
        self._merging = frame(
            row((main, 7), rule(vertical=True), (side, 3), spacing=18, margins=margins)
        )
        if in_lesson:
            leave.hide()
            self.code.setContentsMargins(0, 0, 12, 0)
            self._code_buttons[0].hide()
            self.pruning = PrunePanel(workspace, appearance)
        else:
            predict = button("Predict", self.requester("predict"))
            leave_pruning = button("Leave (Esc)", self.requester("present"))
            self.pruning = PrunePanel(
                workspace, appearance, self._code_buttons[1], predict, leave_pruning
            )
            self.pruning.setContentsMargins(14, 12, 14, 8)
            self.code.setContentsMargins(0, 22, 0, 12)
        self.pruning.hide()
        self.setLayout(row(self.code, (column(self._merging, self.pruning), 1), spacing=0))
        self._state: object = None
        self.follow(workspace.stage.changed, workspace.selection.changed, session.code.switched)
        self.follow(session.lessons.changed)

    @property
    def focus_target(self) -> QWidget:
        return self.pruning.stage if self.workspace.stage.pruning else self.stage

    def project(self, zoom: float) -> None:
        """Draw at this zoom, instead of the one that fills the room."""
        if zoom != self._zoom:
            self._zoom = zoom
            self.outdate()

    def _paint_merge(self, painter: QPainter, line: QRectF, at: int) -> None:
        final = self.workspace.subject.final
        if at < final.step:
            note = f"×{final.model.counts[at]:,}" if final.model.counts else ""
            paint_merge(painter, line, self.merges.chips, final, at + 1, note)

    @property
    def _has_code(self) -> bool:
        page = self._session.lessons.page
        return bool(page and page.show.has_code) if self._in_lesson else self._session.code.shown

    def refresh(self) -> None:
        zoom = round(1.6 * min(self.width() / 1280, self.height() / 720) * self.appearance.zoom, 1)
        style = replace(self.appearance.style, zoom=self._zoom or max(zoom, 1), outlined=True)
        if has_code := self._has_code:
            self.code.project(replace(style, zoom=max(1, round(style.zoom * _CODE_ZOOM, 1))))
            self.code.setFixedWidth(round(self.width() * CODE_SHARE))
            style = replace(style, zoom=max(1, round(style.zoom * _BESIDE_CODE, 1)))
        self.code.setVisible(has_code)
        quiz = self.workspace.quiz
        prunes = self.workspace.stage.pruning is not None
        show_instead(self.pruning, self._merging, when=prunes)
        if prunes:
            self.pruning.project(style)
            return
        for view in self._views:
            if view.projected != style:
                view.projected = style
                view.restyle()
            view.redraw()
        workspace = self.workspace
        if (
            state := (
                workspace.subject.history,
                workspace.selection.pair,
                workspace.navigation.snapshot,
            )
        ) != self._state:
            self._state = state
            step = workspace.navigation.snapshot.step
            empty = "Each round adds its merge here." if workspace.subject.final.step else ""
            self.merges.show_rows(step, self._paint_merge, empty=empty)
            self.merges.reveal(step - 1)
            self.force.setVisible(workspace.selection.can_force)
            self.what_if.setVisible(
                bool(workspace.subject.history and workspace.subject.history.forced_rounds)
            )
        self.bars.setVisible(workspace.subject.history is not None)
        self.hide_counts.setVisible(quiz.active)
        self.hide_counts.setChecked(quiz.hide_counts)
        self.score.setText(quiz.score_line if quiz.active else "")
        self.score.setVisible(quiz.active)
        self._predict.setText("Stop predicting" if quiz.active else "Predict")
        self._predict.setVisible(workspace.subject.history is not None and not self._in_lesson)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.outdate()
