"""The caption of a lesson, with its question and answer."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent

from bpe_viz.controller.session import Session
from bpe_viz.project.importing import WELL_KNOWN
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.paint.style import WRAPPED
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label, say
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from bpe_viz.ui.widgets.panel import Panel


class LessonPanel(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(session.workspace, appearance, "card")
        self._player, self._importer = session.lessons, session.importer
        player = self._player
        self.title = label(role="title", wrap=True)
        self.caption, self.answer = label(role="prose", wrap=True), label(role="answer", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.fetch = button("", self._fetch)
        self.place = label(role="small")
        self.back = button("Back", lambda: player.turn_to(player.index - 1))
        self.next = button("Next", player.go_on, "primary")
        self.leave = button("Close", player.close, "link", "Go back to your own work")
        body = column(self.caption, self.answer, STRETCH)
        self.area = scrolling(frame(body))
        self.setLayout(
            column(
                row((self.title, 1), self.leave),
                row(self.fetch, STRETCH),  # where no caption or answer can push it about
                (self.area, 1),
                row(self.place, STRETCH, self.back, self.next, spacing=6),
                margins=(14, 11, 12, 11),
            )
        )
        self.follow(player.changed, session.workspace.library.changed, session.workspace.revealed)

    def refresh(self) -> None:
        player = self._player
        lesson, page = player.lesson, player.page
        if lesson is None or page is None:
            return
        self.title.setText(lesson.title)
        # As high as the longest caption, so that Next stays under the pointer.
        metrics, box = self.caption.fontMetrics(), QRect(0, 0, self.width() - 32, 0)
        heights = (
            metrics.boundingRect(box, WRAPPED, other.text).height() for other in lesson.pages
        )
        self.caption.setMinimumHeight(0 if player.answered else max(heights))
        self.caption.setText(player.caption)
        say(self.answer, (page.answer or "") if player.answered else "")
        self.place.setText(
            "Question" if page.answer else f"{player.index + 1} of {len(lesson.pages) - 1}"
        )
        self.back.setEnabled(player.index > 0)
        self.next.setText("Finish" if player.answered else "Answer" if page.answer else "Next")
        self.fetch.setVisible(page.needs is not None and not self._importer.loaded(page.needs))
        if page.needs:
            verb = "Download" if self._importer.would_download(page.needs) else "Add"
            self.fetch.setText(f"{verb} {WELL_KNOWN.get(page.needs, page.needs)}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.outdate()

    def _fetch(self) -> None:
        if self._player.page and self._player.page.needs:
            self._importer.open(self._player.page.needs, show=False)
