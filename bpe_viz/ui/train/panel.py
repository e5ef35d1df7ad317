"""The Train tab: the stage, the bars and the merge list."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.text.spelling import is_partial
from bpe_viz.paint.lines import paint_merge
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.pictures.still import Picture, prune_picture, stage_picture
from bpe_viz.story.merging.frame import StageText
from bpe_viz.story.moment import Beat
from bpe_viz.ui.train.banners import PredictBanner, WhatIfBanner
from bpe_viz.ui.train.legend import Legend
from bpe_viz.ui.train.pruning import PrunePanel
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Choice, Segments, button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule, show_instead
from bpe_viz.ui.widgets.panel import Panel, Placeholder
from bpe_viz.ui.widgets.round_views import BarsView, HeadingView, SentenceView, StageView
from bpe_viz.ui.widgets.rows import RowList

_STAGE_TEXTS: dict[str, str] = {
    StageText.IN_ORDER: "The text in order",
    StageText.DISTINCT_WORDS: "Each word once",
    StageText.OCCURRENCES: "Where the pair occurs",
}
_SMALL_CORPUS = 400  # symbols, which fit on any stage


class TrainPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._state: object = None
        self.heading = HeadingView(workspace, appearance)
        self.sentence = SentenceView(workspace, appearance)
        self.stage = StageView(workspace, appearance)
        self.bars = BarsView(workspace, appearance, self.stage)
        self.beats = Segments({beat.name: "" for beat in Beat})
        self.order = Choice("What the stage shows", _STAGE_TEXTS, self._choose_text)
        self.order.setProperty("role", "quiet")
        self.order.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.legend = Legend(workspace, appearance, "this round's pair")
        self.find_next = button(
            "Find next",
            self.stage.next_occurrence,
            "link",
            "Scroll to the winner's next occurrence",
        )
        self.merges = RowList(workspace, appearance, "Merges so far")
        self.predicting = PredictBanner(workspace, appearance)
        self.what_if = WhatIfBanner(workspace, appearance)
        merges_title = row(label("Merges so far", "title"), STRETCH, margins=(5, 4, 0, 0))
        self._lists = column(
            (self.bars, 5), merges_title, (self.merges, 3), spacing=4, margins=(10, 9, 6, 4)
        )
        self._side = frame(self._lists)
        main = column(
            row((self.heading, 1), self.beats, margins=(0, 0, 10, 0)),
            row(self.sentence, margins=(0, 0, 10, 0)),
            column(self.predicting, self.what_if, spacing=4, margins=(4, 0, 10, 0)),
            (self.stage, 1),
            row((self.legend, 1), self.find_next, self.order, spacing=2, margins=(0, 0, 6, 2)),
            spacing=2,
            margins=(13, 8, 4, 0),
        )
        self._merging = frame(row((main, 1), rule(vertical=True), self._side, spacing=0))
        self.pruning = PrunePanel(workspace, appearance)
        self.pruning.hide()
        self.placeholder = Placeholder(workspace, column(self._merging, self.pruning))
        self.setLayout(column(self.placeholder))
        self.beats.chosen.connect(lambda name: workspace.playback.play_beat(Beat[name]))
        self.follow(workspace.stage.changed, workspace.library.switched)

    def refresh(self) -> None:
        workspace = self.workspace
        prunes = workspace.stage.pruning is not None
        show_instead(self.pruning, self._merging, when=prunes)
        if self.placeholder.take_over(needs_merges=True) or prunes:
            self._state = None
            return
        for view in (self.stage, self.bars):
            view.redraw()
        moment, hidden = workspace.playback.moment, workspace.stage.hides_winner
        self.heading.redraw()
        if self.beats.value != moment.beat.name:
            self.beats.show_value(moment.beat.name)
        # The rest changes once a beat at most, not with every frame.
        state = (
            workspace.stage.frame,
            moment.beat,
            moment.step,
            workspace.stage.passage,
            workspace.stage.text,
            workspace.quiz.reveals_later_rounds,
            workspace.stage.state.sentence,
        )
        if state == self._state:
            return
        self._state = state
        self.sentence.redraw()
        own, timeline = workspace.subject.history is not None, workspace.stage.timeline
        has_order = own and not timeline.passage().distinct
        is_long = self._is_long
        self._arrange()
        offered: dict[str, bool] = {
            StageText.IN_ORDER: has_order,
            StageText.OCCURRENCES: is_long and workspace.can_inspect,
        }
        self.order.offer({k: title for k, title in _STAGE_TEXTS.items() if offered.get(k, True)})
        self.order.show_value(workspace.stage.text)
        self.order.setVisible(own and (has_order or is_long))
        for beat, title in zip(Beat, workspace.stage.timeline.beats, strict=True):
            self.beats.buttons[beat.name].setText(f"{beat + 1 if own else beat:d} {title}")
        self.beats.buttons[Beat.COUNT.name].setVisible(own)
        self.find_next.setVisible(is_long and not hidden)
        self.beats.setEnabled(workspace.subject.final.step > 0)
        self.bars.setVisible(own)
        self.predicting.setVisible(not workspace.quiz.reveals_later_rounds)
        self.what_if.setVisible(
            bool(workspace.subject.history and workspace.subject.history.forced_rounds)
        )
        step = moment.step
        empty = "Each round adds its merge here." if workspace.subject.final.step else ""
        self.merges.show_rows(step, self._paint_merge, self._go_to_merge, empty)
        self.merges.reveal(step - 1)

    def _paint_merge(self, painter: QPainter, line: QRectF, at: int) -> None:
        final, history = self.workspace.subject.final, self.workspace.subject.history
        counts = final.model.counts
        roomy = line.width() > self.appearance.style.px(250) and at < 999
        made = final.vocabulary.merges[at][2]
        note = [f"id {made}"] if roomy and not is_partial(final.token(made)) else []
        note += [f"×{counts[at]:,}"] if counts else []
        if history and at + 1 in history.forced_rounds:
            note = ["forced", *note[-1:]]
        paint_merge(painter, line, self.merges.chips, final, at + 1, "  ".join(note))

    def _choose_text(self, key: str) -> None:
        self.workspace.stage.choose_text(StageText(key))

    def _go_to_merge(self, at: int) -> None:
        self.workspace.playback.go_to_round(at + 1)

    @property
    def _is_long(self) -> bool:
        return self.workspace.stage.passage.length > _SMALL_CORPUS

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        px = self.appearance.style.px
        self._lists.setStretchFactor(self.merges, 2 if self.height() < px(400) else 3)
        self._side.setFixedWidth(min(max(round(self.width() * 0.28), 220), px(380)))

    def pictures(self) -> list[Picture]:
        if not self.workspace.subject.has_timeline:
            return []
        if self.workspace.stage.pruning:
            return [prune_picture(self.appearance.style, self.workspace.stage.pruning.state)]
        # A selection is no part of the picture.
        stage_state = replace(self.workspace.stage.state, token=None, pair=None)
        return [stage_picture(self.appearance.style, stage_state, Pager(self.stage.pager.start))]
