"""Presentation mode: the whole screen, larger text, and a caption over the tab."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMainWindow

from bpe_viz.controller.session import Session
from bpe_viz.controller.subject import OwnRun
from bpe_viz.paint.lines import paint_merge
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.standings import pair_name
from bpe_viz.story.moment import Beat
from bpe_viz.ui.widgets.appearance import ZOOMS, Appearance
from bpe_viz.ui.widgets.labels import label, say
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.view import PaintedLine

_LEAST_ROOM = 980, 620  # what the notes, the tabs and Try it need at normal text size
_TITLE_WIDTH, _MERGE_WIDTH = 105, 210


class Projection:
    def __init__(self, window: QMainWindow, appearance: Appearance) -> None:
        self._window, self._appearance = window, appearance
        self.active = False
        self._state_before = Qt.WindowState.WindowNoState
        self._zoom_before: float | None = None

    def toggle(self, rearrange: Callable[[], None]) -> None:
        """The window changes size last, or its old picture would show, torn, in the meantime."""
        window, self.active = self._window, not self.active
        if self.active:
            self._state_before = window.windowState()
        window.menuBar().setVisible(not self.active)
        rearrange()
        full = Qt.WindowState.WindowFullScreen
        window.setWindowState(full if self.active else self._state_before)

    def enlarge(self, enlarged: bool) -> None:
        """Enlarge the text to fit the screen, or go back. The stored text size is not changed."""
        appearance, before = self._appearance, self._zoom_before
        if enlarged == (before is not None):
            return
        self._zoom_before = appearance.zoom if enlarged else None
        zoom = before or max(appearance.zoom, self._fitting_zoom())
        if zoom != appearance.zoom:
            appearance.zoom = zoom
            appearance.apply()

    def _fitting_zoom(self) -> float:
        screen = self._window.screen().size()
        most = min(screen.width() / _LEAST_ROOM[0], screen.height() / _LEAST_ROOM[1])
        return max((zoom for zoom in ZOOMS if zoom <= most), default=ZOOMS[0])


def _caption(state: StageState) -> str:
    """The stage is out of sight, so the pair that a sentence speaks of is named."""
    frame = state.frame
    is_picked = state.moment.beat is not Beat.COUNT
    pair = f", {pair_name(frame.snapshot, frame.pair)}" if frame.pair and is_picked else ""
    return f"Round {frame.round:,}{pair}: {state.sentence}"


class PresentedNotes(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace = session.workspace
        super().__init__(workspace, appearance, "presentation")
        self._lessons = session.lessons
        self.caption = label(role="headline", wrap=True)
        self.merges = PaintedLine(workspace, appearance, "Merges so far", 26)
        self.setLayout(column(self.caption, self.merges, spacing=2, margins=(24, 8, 24, 6)))
        self.follow(session.lessons.changed, workspace.stage.changed, workspace.navigation.changed)
        self.follow(workspace.navigation.tab_snapshot_changed, workspace.library.switched)

    @property
    def _step(self) -> int:
        workspace = self.workspace
        if workspace.stage.pruning or not isinstance(workspace.subject, OwnRun):
            return 0
        return workspace.navigation.snapshot_in(workspace.navigation.tab).step

    def refresh(self) -> None:
        workspace, caption = self.workspace, self._lessons.caption
        at_step = self._step and self._step == workspace.navigation.snapshot.step
        if not self._lessons.lesson:
            state = workspace.stage.state if at_step and not workspace.stage.hides_winner else None
            caption = _caption(state) if state else ""
        say(self.caption, caption)
        self.merges.setVisible(self._step > 0)
        self.merges.show_line(self._paint_merges)

    def _paint_merges(self, painter: QPainter, line: QRectF) -> None:
        style, step = self.merges.paint_style, self._step
        style.text(painter, line, "Merges so far", weight=600)
        left, width = line.left() + style.px(_TITLE_WIDTH), style.px(_MERGE_WIDTH)
        fitting = max(1, int((line.right() - left) // width))
        for at, round in enumerate(range(max(0, step - fitting) + 1, step + 1)):
            cell = QRectF(left + at * width, line.top(), width - style.px(10), line.height())
            paint_merge(painter, cell, self.merges.chips, self.workspace.subject.final, round, "")
