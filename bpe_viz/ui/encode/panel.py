"""The Encoding tab: from the try-it text to its ids, one move at a time."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedWidget

from bpe_viz.controller.encoding_stepper import EncodingStages
from bpe_viz.controller.frames import STAGED_CHARACTERS
from bpe_viz.controller.session import Session
from bpe_viz.core.wording import plural
from bpe_viz.story.moment import Beat
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.encode.pieces import PiecesView
from bpe_viz.ui.paint.lines import paint_merge
from bpe_viz.ui.paint.style import fill
from bpe_viz.ui.pictures.still import Picture, stage_picture
from bpe_viz.ui.widgets.aligned import Aligned, AlignedView
from bpe_viz.ui.widgets.controls import Segments, checkbox
from bpe_viz.ui.widgets.labels import Line, label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.round_views import HeadingView, StageView
from bpe_viz.ui.widgets.rows import Rows
from bpe_viz.ui.widgets.transport import show_playing, transport_buttons

_PHASES = {
    "special": "1 Special tokens",
    "words": "2 Words",
    "symbols": "3 Bytes",
    "merges": "4 Merges",
}


def _caption(stages: EncodingStages, phase: str) -> str:
    specials, snapshot = sum(special for _, special in stages.stretches), stages.trace.snapshot
    if phase == "special":
        return f"First, special tokens are cut out. This text has {specials or 'none'}."
    if phase == "words":
        words = plural(len(stages.words) - specials, "word")
        return f"The rest is split into {words}. No merge will cross a word's edge."
    unit = "UTF-8 byte" if snapshot.model.alphabet.is_bytes else "character"
    return f"Each {unit} becomes a base symbol: {plural(len(stages.trace.ids(0)), 'token')} so far."


class EncodingPanel(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace, stepper = session.workspace, session.stepper
        super().__init__(workspace, appearance)
        self.stepper = stepper
        self._state: object = None
        self.phases = Segments(_PHASES)
        self.longest = checkbox(
            "Show longest match",
            stepper.show_longest_match,
            "The rule that BPE is often mistaken for",
        )
        self.heading = HeadingView(workspace, appearance, lambda: stepper.stage_state)
        self.sentence = label(role="sentence", wrap=True)
        self.pieces, self.stage = (
            PiecesView(workspace, appearance),
            StageView(workspace, appearance, lambda: stepper.stage_state),
        )
        self.contrast = AlignedView(workspace, appearance, "By rank against longest match")
        self.candidates = Rows(workspace, appearance, "Candidates")
        self.buttons = transport_buttons(self.requester)
        self.ids = Line(right=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.pieces)
        self._stack.addWidget(self.stage)
        main = column(
            row(self.phases, STRETCH, margins=(5, 0, 0, 4)),
            self.heading,
            row(self.sentence, margins=(5, 0, 0, 0)),
            (self._stack, 3),
            (self.contrast, 2),
            spacing=4,
            margins=(13, 12, 8, 2),
        )
        titles = label("Candidates", "title"), label("Pairs that have a merge, by rank", "small")
        self._side = frame(column(*titles, (self.candidates, 1), spacing=4, margins=(14, 12, 6, 4)))
        footer = row(
            *self.buttons.values(),
            12,
            self.longest,
            (self.ids, 1),
            spacing=5,
            margins=(18, 9, 16, 9),
        )
        self.setLayout(
            column(
                (row((main, 1), rule(True), self._side, spacing=0), 1), rule(), footer, spacing=0
            )
        )
        self.phases.chosen.connect(stepper.show_phase)
        self.follow(stepper.changed, stepper.playback.changed, workspace.navigated)

    def refresh(self) -> None:
        stepper, stages = self.stepper, self.stepper.stages
        moment = stepper.playback.moment
        self.heading.redraw()
        self.stage.redraw()
        show_playing(self.buttons, self.appearance, stepper.playback.playing)
        self.longest.setChecked(stepper.shows_longest_match)
        state = (
            stages,
            stepper.phase,
            moment.round,
            moment.beat,
            moment.step,
            self.longest.isChecked(),
            self.appearance.style,
        )
        if state == self._state and stages:
            return
        self._state = state
        self._side.setFixedWidth(self.appearance.style.px(260))
        self.phases.show_value(stepper.phase)
        self.phases.setEnabled(stages is not None)
        self.heading.setVisible(stages is not None and stepper.phase == "merges")
        self.contrast.setVisible(stages is not None and self.longest.isChecked())
        staged = stages is not None and stepper.phase in ("symbols", "merges")
        self._stack.setCurrentWidget(self.stage if staged else self.pieces)
        if stages:
            self._show(stages)
            return
        why = "Type something in the try-it field below." if not self.workspace.try_it.text else ""
        why = (
            "An encode-only tokenizer does not show its steps."
            if self.workspace.library.encode_only
            else why
        )
        self.pieces.show_pieces([], why or stepper.problem)
        self.candidates.show_rows(0, lambda *_: None)
        for text in (self.sentence, self.ids):
            text.setText("")

    def _show(self, stages: EncodingStages) -> None:
        phase, moment, traced = self.stepper.phase, self.stepper.playback.moment, stages.trace
        snapshot, merging = traced.snapshot, phase == "merges"
        self.phases.buttons["symbols"].setText(
            "3 Bytes" if snapshot.model.alphabet.is_bytes else "3 Characters"
        )
        self.sentence.setText(
            self.stepper.stage_state.sentence if merging else _caption(stages, phase)
        )
        self.pieces.show_pieces(stages.stretches if phase == "special" else stages.words)
        candidates = traced.candidates(moment.step) if merging else []
        picked = moment.beat > Beat.COUNT and moment.step < moment.round

        def paint(painter: QPainter, line: QRectF, at: int) -> None:
            if picked and at == 0:
                fill(painter, line.adjusted(-4, 0, 4, 0), self.appearance.style.theme.wash, 5)
            paint_merge(
                painter,
                line,
                self.candidates.chips,
                snapshot,
                candidates[at][0] + 1,
                ("lowest" if at == 0 else ""),
            )

        self.candidates.show_rows(
            len(candidates),
            paint,
            empty="None is left." if merging else "They appear once merging begins.",
        )
        cut = (
            f" (the first {STAGED_CHARACTERS:,} characters)"
            if len(traced.text) < len(self.workspace.try_it.text)
            else ""
        )
        done = merging and moment.step == len(traced.ranks)
        ids = "ids: " + " ".join(map(str, traced.ids(moment.step)[:200]))
        self.ids.setText((ids if done else f"With {plural(snapshot.step, 'merge')}") + cut)
        if self.longest.isChecked():
            rows = (
                ("By rank (BPE)", snapshot, stages.by_rank),
                ("Longest match", snapshot, stages.by_longest),
            )
            self.contrast.show_aligned(Aligned.of(rows))

    def pictures(self) -> list[Picture]:
        stages, phase = self.stepper.stages, self.stepper.phase
        if stages is None:
            return []
        if phase == "merges":
            return [stage_picture(self.appearance.style, self.stepper.stage_state)]
        unit = "Bytes" if stages.trace.snapshot.model.alphabet.is_bytes else "Characters"
        name = {"special": "Special tokens", "words": "Words", "symbols": unit}[phase]
        view = self.stage if phase == "symbols" else self.pieces
        return [view.picture(f"Encoding: {name}", f"encoding-{phase}", _caption(stages, phase))]
