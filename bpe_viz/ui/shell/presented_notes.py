"""Over a presented tab: the caption, and the latest merges of the vocabulary on show."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.controller.session import Session
from bpe_viz.paint.lines import paint_merge
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.standings import pair_name
from bpe_viz.story.moment import Beat
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import label, say
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.view import PaintedLine

_TITLE_WIDTH, _MERGE_WIDTH = 105, 210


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
        self.follow(session.lessons.changed, workspace.staged, workspace.navigated)
        self.follow(workspace.tab_snapshot_changed, workspace.library.switched)

    @property
    def _step(self) -> int:
        workspace = self.workspace
        if workspace.pruning or not workspace.has_timeline:
            return 0
        is_ahead = workspace.tab in ("vocabulary", "measure")
        return (workspace.tab_snapshot if is_ahead else workspace.typing_snapshot).step

    def refresh(self) -> None:
        workspace, caption = self.workspace, self._lessons.caption
        at_step = self._step and self._step == workspace.snapshot.step
        if not self._lessons.lesson:
            state = workspace.stage_state if at_step and not workspace.hidden else None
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
            paint_merge(painter, cell, self.merges.chips, self.workspace.final, round, "")
