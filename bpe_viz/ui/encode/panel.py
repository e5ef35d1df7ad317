"""The Encode tab: every stage from the try-it text to its ids, with the model at work."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent

from bpe_viz.controller.session import Session
from bpe_viz.core.support.wording import plural
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.paint.style import RIGHT
from bpe_viz.paint.symbols import symbols_width
from bpe_viz.story.encoding.stages import EncodingStages
from bpe_viz.story.encoding.timeline import Option
from bpe_viz.story.merging.trace import STAGED_CHARACTERS
from bpe_viz.ui.encode.stages_view import StagesView
from bpe_viz.ui.encode.symbol_rows import Wrapper, paint_placed, place_symbols, runs_right_to_left
from bpe_viz.ui.encode.word_panel import WordPanel
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import checkbox
from bpe_viz.ui.widgets.labels import Line, label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule, show_instead
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.rows import RowList
from bpe_viz.ui.widgets.transport import PlayControls

_SIDE, _LEAST_WITH_SIDE = 200, 720  # in a narrower tab, the side list gives way to the words
_INTRODUCTION = "A model reads each token as a number, its id. Press Play, or click a word."
_IDS_SHOWN = 200
_STATES_IN_A_BEAT = 24  # how often the list follows a search


class EncodingPanel(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace, stepper = session.workspace, session.stepper
        super().__init__(workspace, appearance)
        self.stepper = stepper
        self._state: object = None
        self.view = StagesView(workspace, appearance)
        self.sentence = Line("sentence")
        self.longest = checkbox(
            "Show longest match",
            stepper.show_longest_match,
            "Always taking the longest token is a different rule, which BPE is often mistaken for",
        )
        self.options = RowList(workspace, appearance, "What the model chooses from", 27)
        self.options_title, self._figure_title = label(role="title"), label(role="small")
        self.controls = PlayControls(self, stepper.playback)
        self.ids = Line(right=True)
        self.word = WordPanel(workspace, appearance)
        self.word.hide()
        main = column(self.view, margins=(8, 4, 0, 4))
        titles = row(self.options_title, STRETCH, self._figure_title, margins=(4, 0, 4, 0))
        side = column(titles, (self.options, 1), spacing=6, margins=(10, 12, 10, 4))
        self._side = frame(row(rule(True), (side, 1), spacing=0))
        footer = row(
            self.controls, 12, self.longest, (self.ids, 1), spacing=5, margins=(18, 0, 16, 7)
        )
        sentence = row(self.sentence, margins=(18, 6, 8, 6))
        stages = row((main, 1), self._side, spacing=0)
        self._stages = frame(column((stages, 1), rule(), sentence, footer, spacing=0))
        self.setLayout(column(self._stages, self.word))
        self.follow(stepper.changed, stepper.playback.changed, workspace.navigation.changed)
        self.follow(workspace.selection.word_changed)

    def refresh(self) -> None:
        stepper, stages, playback = self.stepper, self.stepper.stages, self.stepper.playback
        moment, has_contrast = playback.moment, stages is not None and stages.timeline.has_contrast
        contrast = has_contrast and stepper.shows_longest_match
        self.view.show_stages(stages, moment, contrast, "" if stages else self._why_empty())
        self._choose_page()
        self.controls.refresh()
        self.longest.setChecked(stepper.shows_longest_match)
        searching = stages is not None and stages.timeline.lists_gradually
        tick = int(moment.progress * _STATES_IN_A_BEAT) if searching else 0
        when = moment.round, moment.beat, moment.step, tick, moment.beats > 0
        state = stages, when, self.appearance.style
        if state == self._state and stages:
            return
        self._state = state
        self._fit_side()
        self.longest.setVisible(has_contrast)
        self.controls.setEnabled(playback.rounds > 0)
        sentence = stages.timeline.sentence(moment) if stages else ""
        self.sentence.setText(_INTRODUCTION if playback.rounds and not moment.beats else sentence)
        self.view.setAccessibleDescription(self.sentence.text() or self.view.empty)
        self.ids.setText(self._status(stages) if stages else "")
        if stages:
            self._list(stages, stages.timeline.options(moment))

    def _choose_page(self) -> None:
        """Show the word that was asked about, or every stage. The keyboard's focus goes along."""
        is_asked = self.workspace.selection.word is not None
        coming, going = (self.word.view, self.view) if is_asked else (self.view, self.word.view)
        if going.hasFocus():
            self.setFocus()  # or Qt would hand it to the next control
            show_instead(self.word, self._stages, when=is_asked)
            coming.setFocus()
        show_instead(self.word, self._stages, when=is_asked)

    def _why_empty(self) -> str:
        if limitation := self.workspace.subject.tokenizer.limitation:
            return f"This tokenizer gives ids, but its stages cannot be followed: {limitation}."
        if not self.workspace.try_it.shown_text:
            if self.workspace.try_it.in_chat:
                return "The chat template has written no text."
            return "Type something in Try it, below."
        return self.stepper.problem

    def _status(self, stages: EncodingStages) -> str:
        snapshot, moment = stages.snapshot, self.stepper.playback.moment
        if moment.step == stages.timeline.steps:
            status = "ids: " + " ".join(map(str, stages.ids[:_IDS_SHOWN]))
        elif snapshot.model.merges_apply:
            status = f"{plural(snapshot.step, 'merge')} in the list"
        else:
            status = f"{plural(snapshot.size, 'token')} in the vocabulary"
        if len(stages.text) == STAGED_CHARACTERS < len(self.workspace.try_it.shown_text):
            return f"The first {STAGED_CHARACTERS:,} characters · {status}"
        return status

    def _list(self, stages: EncodingStages, options: Sequence[Option]) -> None:
        def paint(painter: QPainter, line: QRectF, at: int) -> None:
            (symbols, figure, is_chosen), style = options[at], self.appearance.style
            colour, weight = (style.theme.ink, 600) if is_chosen else (style.theme.dim, 400)
            style.text(painter, line, figure, 12, colour, RIGHT, weight)
            line = line.adjusted(0, 0, -style.width(figure, 12, 600) - 6, 0)
            chips = self.options.chips(stages.snapshot, 13)
            backwards, width = runs_right_to_left(chips, symbols), symbols_width(chips, symbols)
            box = QRectF(line.left(), line.center().y() - chips.height / 2, width, chips.height)
            if not backwards:  # what does not fit is cut at the start, since the ends differ
                box.moveRight(min(box.right(), line.right()))
            placed = place_symbols(chips, Wrapper(box, 0, backwards), symbols)
            painter.save()
            painter.setClipRect(line.adjusted(-3, 0, 0, 0))
            lit = [each._replace(lit=float(is_chosen)) for each in placed]
            paint_placed(painter, chips, lit, line, backwards)
            painter.restore()

        timeline = stages.timeline
        self.options_title.setText(timeline.options_title)
        self._figure_title.setText(timeline.figure_title)
        self.options.show_rows(len(options), paint, empty=timeline.no_options)
        self.options.reveal(len(options) if timeline.lists_gradually else 0)

    def _fit_side(self) -> None:
        px = self.appearance.style.px
        self._side.setFixedWidth(px(_SIDE))
        self._side.setVisible(bool(self.stepper.stages) and self.width() >= px(_LEAST_WITH_SIDE))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_side()

    def pictures(self) -> list[Picture]:
        if self.word.isVisible() and self.word.view.explanation:
            view = self.word.view
            return [
                view.picture("Why this word?", "word", "", view.size_for(view.box.width()).height())
            ]
        if self.stepper.stages is None:
            return []
        return [self.view.picture("Encoding", "encoding", self.sentence.text())]
