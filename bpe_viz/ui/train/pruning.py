"""The stage of a Unigram run, in the Train tab and in presentation mode."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from bpe_viz.controller.workspace import Workspace
from bpe_viz.paint.backdrop import Backdrop
from bpe_viz.paint.pruning.losses import Hits, paint_losses
from bpe_viz.paint.pruning.stage import PruneStagePainter
from bpe_viz.paint.pruning.words import Slot
from bpe_viz.paint.style import Style
from bpe_viz.story.encoding.why import StagedWord
from bpe_viz.story.moment import Beat
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.ui.train.banners import PredictBanner
from bpe_viz.ui.train.legend import Legend
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Segments
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.round_views import CandidatesView, HeadingView, RoundView, SentenceView
from bpe_viz.ui.widgets.rows import ENTER, UP_DOWN


class PruneStageView(RoundView):
    title = "Lattice and words"

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.slots: list[Slot] = []
        self._stage = PruneStagePainter()

    def draw(self, painter: QPainter) -> None:
        if pruning := self.workspace.stage.pruning:
            box, token = self.box.adjusted(5, 0, -5, -4), self.workspace.selection.token_text
            self.slots, self.painted = self._stage.paint(
                painter, box, self.paint_style, pruning.state, token
            )

    def click(self, point: QPointF) -> None:
        pruning = self.workspace.stage.pruning
        slot = next((slot for slot in self.slots if slot.box.contains(point)), None)
        if pruning and slot:
            # The first click shows the word's lattice, which its story would cover.
            word, state = slot.staged.word, pruning.state
            pruning.choose_word(word, self.painted[0].at(point))
            is_same = (pruning.state.focus, pruning.state.moment) == (state.focus, state.moment)
            if is_same and not state.hidden:
                self.workspace.selection.ask_why(StagedWord(word.text))
        else:
            super().click(point)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pruning, words = self.workspace.stage.pruning, [slot.staged.word for slot in self.slots]
        if not (pruning and words and event.key() in (*UP_DOWN, *ENTER)):
            event.ignore()
            return
        focus, selection = pruning.state.focus, self.workspace.selection
        if event.key() in ENTER:
            is_wanted = not (selection.word or pruning.state.hidden)
            word = focus.word if focus else words[0]
            selection.ask_why(StagedWord(word.text) if is_wanted else None)
            return
        selection.close_word()  # its story would cover the next word's lattice
        at = words.index(focus.word) + UP_DOWN[event.key()] if focus and focus.word in words else 0
        pruning.choose_word(words[at % len(words)])


class LossesView(CandidatesView[int]):
    title = "Loss if removed"

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._backdrop = Backdrop()

    def paint_rows(self, painter: QPainter) -> Hits:
        box, pruning = self.box.adjusted(6, 0, -8, 0), self.workspace.stage.pruning
        if pruning is None:
            return []
        return paint_losses(painter, box, self.paint_style, pruning.state, self._backdrop)

    def tip_at(self, point: QPointF) -> str:
        if self.candidate_at(point) is None:
            return ""
        is_guess = self.workspace.stage.hides_winner
        return "Click to guess it" if is_guess else "Click to see it in a lattice"

    def choose(self, candidate: int) -> None:
        if pruning := self.workspace.stage.pruning:
            pruning.choose_token(candidate)


class PrunePanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance, *buttons: QWidget) -> None:
        super().__init__(workspace, appearance)
        heading = HeadingView(workspace, appearance)
        sentence = SentenceView(workspace, appearance)
        self.stage = PruneStageView(workspace, appearance)
        self.losses = LossesView(workspace, appearance)
        self.legend = Legend(workspace, appearance, "the token that is weighed")
        self._views = heading, sentence, self.stage, self.losses
        titles = zip(Beat, PruneTimeline.beats, strict=True)
        self.beats = Segments({beat.name: f"{beat + 1:d} {title}" for beat, title in titles})
        self.predicting = PredictBanner(workspace, appearance)
        self.predicting.hide_counts.hide()
        main = column(
            row((heading, 1), self.beats),
            sentence,
            self.predicting,
            (self.stage, 1),
            self.legend,
            spacing=2,
            margins=(13, 8, 14, 0),
        )
        self._side = frame(column((self.losses, 1), row(STRETCH, *buttons), margins=(10, 9, 6, 4)))
        self.setLayout(row((main, 1), rule(vertical=True), self._side, spacing=0))
        self.beats.chosen.connect(lambda name: workspace.playback.play_beat(Beat[name]))
        self.follow(workspace.stage.changed)

    def project(self, style: Style) -> None:
        """Draw in presentation mode's larger style."""
        if self.stage.projected != style:
            for view in (*self._views, self.legend):
                view.projected = style
                view.restyle()
            self._arrange()

    def refresh(self) -> None:
        workspace = self.workspace
        if not workspace.stage.pruning:
            return
        state = workspace.stage.pruning.state
        if self.beats.value != state.moment.beat.name:
            self.beats.show_value(state.moment.beat.name)
        self.beats.setEnabled(workspace.subject.final.step > 0)
        self.predicting.setVisible(not workspace.quiz.reveals_later_rounds)
        if (sentence := state.sentence) != self.stage.accessibleDescription():
            self.stage.setAccessibleDescription(sentence)
        for view in self._views:
            view.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        widest = self.stage.paint_style.px(380)
        self._side.setFixedWidth(min(max(round(self.width() * 0.28), 220), widest))
