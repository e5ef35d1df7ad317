"""Why this word? Its story fills the Encode tab, and lies on a card over any other."""

from math import ceil

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSizeF, Qt
from PySide6.QtGui import QColor, QCursor, QPainter
from PySide6.QtWidgets import QGraphicsDropShadowEffect, QWidget

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.paint.chips import Chips
from bpe_viz.story.encoding.why import Explanation, StagedWord, explain
from bpe_viz.ui.encode.word_page import CHIP_SIZE, WordPage
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import named
from bpe_viz.ui.widgets.layouts import STRETCH, column, row
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.round_views import StageView
from bpe_viz.ui.widgets.view import View

_INSET = 3  # room for rings
_CARD_WIDTH, _CARD_MARGIN, _CLEARANCE = 760, 12, 26


class WordView(View):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "Why this word?")
        self.explanation: Explanation | None = None
        self.empty = ""
        self._page: tuple[object, WordPage] | None = None
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def show_explanation(self, explanation: Explanation | None, empty: str) -> None:
        if explanation is None:
            self.verticalScrollBar().setValue(0)
        self.explanation, self.empty = explanation, empty
        self.setAccessibleDescription(explanation.spoken if explanation else empty)
        self.redraw()

    def page_for(self, explanation: Explanation, width: float) -> WordPage:
        key = explanation, self.paint_style, width
        if self._page is None or self._page[0] != key:
            chips = Chips(self.paint_style, explanation.snapshot, CHIP_SIZE)
            self._page = key, WordPage(explanation, chips, width - 2 * _INSET)
        return self._page[1]

    def size_for(self, width: float) -> QSizeF:
        """Return the size that shows all of the story, in no more than this width."""
        if self.explanation is None:
            return QSizeF(min(width, self.paint_style.px(380)), self.paint_style.px(70))
        return self.page_for(self.explanation, width).size + QSizeF(2 * _INSET, 2 * _INSET)

    def draw(self, painter: QPainter) -> None:
        box, height = self.box, 0.0
        if self.explanation is None:
            self.say_empty(painter, self.empty)
        else:
            page = self.page_for(self.explanation, box.width())
            # The selected token is not ringed here, where a ring marks what each line makes.
            chips = Chips(self.paint_style, self.explanation.snapshot, CHIP_SIZE)
            self.painted = [chips]
            page.paint(painter, chips, _INSET, _INSET - self.verticalScrollBar().value(), box)
            height = page.size.height() + _INSET
        self.scroll_over(QSizeF(0, height), box.size(), self.paint_style.px(28))


class WordPanel(Panel):
    """Shows the story of the word that the user asked about."""

    def __init__(self, workspace: Workspace, appearance: Appearance, name: str = "bare") -> None:
        super().__init__(workspace, appearance, name)
        self._explanation = self.derived(f"word in {id(self)}")
        self.view = WordView(workspace, appearance)
        self.dismiss = button("Show every stage", workspace.selection.close_word, "link")
        side = column(self.dismiss, STRETCH)
        self.setLayout(row((self.view, 1), side, spacing=0, margins=(15, 10, 10, 6)))
        self.follow(workspace.selection.word_changed, workspace.try_it.encoded)

    def refresh(self) -> None:
        workspace, asked = self.workspace, self.workspace.selection.word
        if asked is None:
            self.view.show_explanation(None, "")
            return
        if reason := workspace.subject.tokenizer.limitation:
            self.view.show_explanation(None, f"Its words cannot be followed, since {reason}.")
            return
        navigation, last = workspace.navigation, workspace.navigation.last_revealed_step
        snapshot = navigation.snapshot_in(Tab.ENCODE)
        if isinstance(asked, StagedWord):
            # Merges only add to a story, so it is told to its end. Pruning rewrites it each round.
            stops_here = workspace.stage.pruning or last == navigation.snapshot.step
            snapshot = navigation.snapshot if stops_here else workspace.subject.final
        is_ahead = isinstance(asked, StagedWord) and snapshot.step > navigation.snapshot.step
        text, special = workspace.try_it.result.text, workspace.try_it.special
        found = self._explanation.latest(
            (asked, snapshot, last),
            (text, special),
            lambda job: explain(snapshot, asked, text, special, last, job, is_ahead),
        )
        self.view.show_explanation(found, self._explanation.problem)


class WordCard(WordPanel):
    """Floats over `host`. It moves nothing there, and takes the focus from nothing."""

    def __init__(self, workspace: Workspace, appearance: Appearance, host: QWidget) -> None:
        super().__init__(workspace, appearance, "card")
        self.setParent(host)  # until the host is in its window
        self._host, self._avoided = host, -1
        named(self.dismiss, "Close the word's story").setText("Close")
        shadow = QGraphicsDropShadowEffect(self, blurRadius=24, color=QColor(0, 0, 0, 70))
        shadow.setOffset(0, 4)
        self.setGraphicsEffect(shadow)
        self.hide()
        host.installEventFilter(self)
        workspace.selection.word_changed.connect(self._note_pointer)

    @property
    def _host_box(self) -> QRect:
        return QRect(self._host.mapTo(self._host.window(), QPoint()), self._host.size())

    def _note_pointer(self) -> None:
        """The card keeps clear of the clicked line, so that a neighbour can be clicked next."""
        stage = self._host.findChild(StageView)
        by_keys = stage.asked_point if stage else None
        pointer = self._host.window().mapFromGlobal(by_keys or QCursor.pos())
        is_staged = isinstance(self.workspace.selection.word, StagedWord)
        self._avoided = pointer.y() if is_staged and self._host_box.contains(pointer) else -1
        if self.isVisible():
            self._place()

    def outdate(self) -> None:
        in_encode = self.workspace.navigation.tab is Tab.ENCODE
        is_wanted = self.workspace.selection.word and self._host.isVisible() and not in_encode
        if is_wanted:
            stage = self._host.findChild(StageView)  # on a projector, the card is as large as that
            self.view.projected = stage.projected if stage else None
            self.refresh()
        if is_wanted and (self.view.explanation or self.view.empty):
            border = self.appearance.style.theme.bar  # on a dark ground its shadow does not show
            if (sheet := f"#card {{ border-color: {border}; }}") != self.styleSheet():
                self.setStyleSheet(sheet)
            self._place()
            self.show()
            self.raise_()
        else:
            self.hide()

    def _place(self) -> None:
        px, host, window = self.view.paint_style.px, self._host_box, self._host.window()
        if self.parentWidget() is not window:
            self.setParent(window)
        if self._avoided >= 0:  # the word is on the stage, so the card may cover Try it
            host.setBottom(window.height())
        room = host.adjusted(_CARD_MARGIN, _CARD_MARGIN, -_CARD_MARGIN, -_CARD_MARGIN)
        margins, bar = self.contentsMargins(), self.view.verticalScrollBar().sizeHint().width()
        beside = self.dismiss.sizeHint().width() + bar + 25 + margins.left() + margins.right()
        size = self.view.size_for(min(room.width(), px(_CARD_WIDTH)) - beside)
        width, height = ceil(size.width()) + beside + 2, ceil(size.height()) + 20
        above, below = self._avoided - px(_CLEARANCE), self._avoided + px(_CLEARANCE)
        is_below = self._avoided >= 0 and room.bottom() - below >= min(height, above - room.top())
        if is_below:
            room.setTop(below)
        elif self._avoided >= 0:
            room.setBottom(above)
        height = min(height, room.height())
        self.setGeometry(
            room.left(), room.top() if is_below else room.bottom() - height, width, height
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self._place()
        elif event.type() == QEvent.Type.Hide:
            self.hide()
        return False
