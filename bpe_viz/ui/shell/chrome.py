"""The toolbar with its introduction and notices, and the status line with its progress."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.controller.subject import EncodeOnly, OpenedTokenizer, OwnRun
from bpe_viz.controller.workspace import Notice, Workspace
from bpe_viz.core.support.progress import ProgressReport
from bpe_viz.core.support.wording import plural
from bpe_viz.core.training.history import History, Stop
from bpe_viz.teaching.lessons.lessons import catalogue
from bpe_viz.ui.widgets.appearance import Appearance, stored_settings
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import Line, label, named
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row
from bpe_viz.ui.widgets.panel import Panel

_SENTENCES = (
    "Models read text in pieces called tokens.",
    "BPE learns them by merging frequent pairs.",
)
_LEAST_MIDDLE = 400  # pixels that the introduction needs between the toolbar's buttons
_CUT_SHORT = Stop.CANCELLED, Stop.TOKEN_LIMIT, Stop.TEXT_LIMIT
_QUIET_MS = 150  # a job that ends sooner shows no progress


class Introduction(Panel):
    dismissed = Signal()

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(session.workspace, appearance, "banner")
        self._lessons = session.lessons
        self._dismissed = stored_settings().value("introduction") == "dismissed"
        self.text = label(" ".join(_SENTENCES), "note")
        self.text.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.text.setMinimumWidth(1)
        self.lesson = button("Start with a lesson", self._open_lesson, "link")
        self.dismiss = named(button("×", self._dismiss, "choice", "Dismiss for good"), "Dismiss")
        parts = self.text, STRETCH, self.lesson, self.dismiss
        self.setLayout(row(*parts, spacing=4, margins=(10, 0, 4, 0)))

    @property
    def wanted(self) -> bool:
        return not self._dismissed and self._lessons.lesson is None

    def _open_lesson(self) -> None:
        self._lessons.open(next(iter(catalogue())))

    def _dismiss(self) -> None:
        self._dismissed = True
        stored_settings().setValue("introduction", "dismissed")
        self.dismissed.emit()

    def refresh(self) -> None:
        """Where one line would be cut, each sentence gets its own."""
        buttons = sum(each.sizeHint().width() for each in (self.lesson, self.dismiss))
        line = " ".join(_SENTENCES)
        fits = self.text.fontMetrics().horizontalAdvance(line) + buttons + 32 <= self.width()
        self.text.setText(line if fits else "\n".join(_SENTENCES))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()


class Toolbar(Panel):
    def __init__(
        self, session: Session, appearance: Appearance, left: list[QWidget], right: QWidget
    ) -> None:
        workspace = session.workspace
        super().__init__(workspace, appearance, "toolbar")
        self._lessons = lessons = session.lessons
        self.resume = button("Back to the lesson", lessons.resume, "link")
        self._buttons = [*left, right]
        self.introduction = Introduction(session, appearance)
        self.notice = Notice("")
        self.text = Line("note", fitted=True)
        self.action = button("", self._act, "link")
        self.more = button("More…", self.requester("notice"), "link")
        dismiss = button("Dismiss", lambda: workspace.notify(""), "link")
        self.banner = frame(
            row((self.text, 1), self.more, self.action, dismiss, spacing=4, margins=(10, 2, 4, 2)),
            "banner",
        )
        # With all of its parts on show at once, the toolbar would widen a small window for good.
        self.resume.hide()
        self.banner.hide()
        self._middle = frame(row(self.banner, (self.introduction, 99), STRETCH, spacing=0))
        self._between, self._below = row(), row()
        self._between.addWidget(self._middle, 1)
        buttons = row(*left, 6, (self._between, 1), 6, self.resume, right, spacing=6)
        self._between.addStretch(0)
        self.setLayout(column(buttons, self._below, spacing=4, margins=(12, 1, 12, 6)))
        workspace.noticed.connect(self._noticed)
        lessons.completed.connect(lambda _: self.introduction.dismiss.click())
        self.follow(session.lessons.changed, self.introduction.dismissed)

    def _noticed(self, notice: Notice) -> None:
        self.notice = notice
        self.outdate()

    def _act(self) -> None:
        act: Callable[[], object] = self.notice.action[1] if self.notice.action else lambda: None
        self.workspace.notify("")
        act()

    def refresh(self) -> None:
        text, action = self.notice.text, self.notice.action
        self.resume.setVisible(self._lessons.lesson is not None)
        self.banner.setVisible(bool(text))
        self.text.setText(text)
        self.more.setVisible(len(text) > 70)
        self.action.setVisible(action is not None)
        self.action.setText(action[0] if action else "")
        self.introduction.setVisible(self.introduction.wanted and not text)
        self._middle.setVisible(self.introduction.wanted or bool(text))
        self._place_middle()

    def _place_middle(self) -> None:
        """Put the notice between the buttons, or under them if there is too little room."""
        taken = sum(each.sizeHint().width() + 12 for each in self._buttons)
        roomy = self.width() - taken >= self.appearance.style.px(_LEAST_MIDDLE)
        home, other = (self._between, self._below) if roomy else (self._below, self._between)
        if home.indexOf(self._middle) < 0:
            other.removeWidget(self._middle)
            home.insertWidget(0, self._middle, 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_middle()


def _kind(subject: OpenedTokenizer | EncodeOnly) -> str:
    if isinstance(subject, EncodeOnly):
        return "encode-only"
    final = subject.final
    return plural(final.step, "merge") if final.model.merges_apply else final.model.title


class StatusLine(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.text, self.size_text = Line(), Line(right=True)
        self.progress = named(QProgressBar(textVisible=False), "Progress")
        self.progress.setFixedWidth(160)
        self.cancel = button("Cancel", workspace.cancel, "link")
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self.outdate)
        self._working = False
        self._sized: object = None
        self.setLayout(
            row(
                self.progress,
                self.cancel,
                (self.text, 2),
                (self.size_text, 1),
                margins=(14, 0, 14, 2),
            )
        )
        self.follow(
            workspace.jobs.changed, workspace.navigation.stepped, workspace.library.switched
        )
        self.follow(workspace.navigation.tab_snapshot_changed, workspace.navigation.changed)

    def refresh(self) -> None:
        workspace, job = self.workspace, self.workspace.jobs.shown
        self.setFixedHeight(self.appearance.style.px(16) + 8)
        if job and not self._working:
            self._quiet.start()
        self._working = job is not None
        shown = job is not None and not self._quiet.isActive()
        self.progress.setVisible(shown)
        self.cancel.setVisible(shown)
        subject = workspace.subject
        if job and shown:
            now = job.progress
            outdated = subject.run and workspace.training.is_outdated
            until = " Until then, the earlier run is on show." if outdated else ""
            self.text.setText(f"{now.label if now else 'Working'}…{until}")
            # The bar repaints the window at once, while other panels may not be up to date yet.
            QTimer.singleShot(0, self, partial(self._show_progress, now or ProgressReport("")))
        elif isinstance(subject, OwnRun):
            self.text.setText(self._state_of(subject.run.history))
        else:
            self.text.setText(f"{subject.name}: {_kind(subject)}. Your own run is kept.")
        # Every job comes by here, and counting an opened tokenizer's tokens can take milliseconds.
        sized = subject.tokenizer, workspace.navigation.snapshot, workspace.navigation.tab_is_ahead
        if sized != self._sized:
            self._sized = sized
            self.size_text.setText(self._size())

    def _state_of(self, history: History) -> str:
        """Before the first round has played, the end of the run is not spoken of yet."""
        navigation = self.workspace.navigation
        is_waiting = navigation.tab is Tab.TRAIN and navigation.snapshot.step == 0
        if is_waiting and history.steps and history.stop not in _CUT_SHORT:
            return f"Press Play or Space to watch {plural(history.steps, 'round')} of training."
        if history.stop is None:
            return history.summary
        return f"Training took {plural(history.steps, 'round')}, and {history.why_it_stopped}."

    def _size(self) -> str:
        subject, navigation = self.workspace.subject, self.workspace.navigation
        now, end = navigation.snapshot, subject.final
        if navigation.is_whole or not subject.has_timeline:
            return f"Vocabulary: {plural(subject.tokenizer.size, 'token')}"
        if navigation.tab_is_ahead:
            return f"Final vocabulary: {end.size:,} tokens"
        if self.workspace.stage.pruning:
            goal = "" if now.is_final else f", {end.size:,} at the end"
            return f"With special tokens: {plural(now.size, 'token')}{goal}"
        return f"Vocabulary: {now.size:,} of {end.size:,} tokens"

    def _show_progress(self, now: ProgressReport) -> None:
        self.progress.setMaximum(1000 if now.total else 0)
        self.progress.setValue(1000 * now.done // now.total if now.total else 0)
