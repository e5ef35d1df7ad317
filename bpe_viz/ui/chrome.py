"""The toolbar with its notices, and the status line with its progress."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from bpe_viz.controller.workspace import Notice, Workspace
from bpe_viz.core.monitor import Progress
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import Line, named
from bpe_viz.ui.widgets.layouts import STRETCH, frame, row
from bpe_viz.ui.widgets.panel import Panel

_QUIET_MS = 150  # a job that ends sooner shows no progress


class Toolbar(Panel):
    def __init__(
        self, workspace: Workspace, appearance: Appearance, left: list[QWidget], right: QWidget
    ) -> None:
        super().__init__(workspace, appearance, "toolbar")
        self.notice = Notice("")
        self.text = Line("note", fitted=True)
        self.action = button("", self._act, "link")
        self.more = button("More…", self.requester("notice"), "link")
        dismiss = button("Dismiss", lambda: workspace.notify(""), "link")
        self.banner = frame(
            row((self.text, 1), self.more, self.action, dismiss, spacing=4, margins=(10, 2, 4, 2)),
            "banner",
        )
        middle = row(self.banner, STRETCH)
        self.setLayout(row(*left, 6, (middle, 1), 6, right, spacing=6, margins=(12, 4, 12, 9)))
        workspace.noticed.connect(self._noticed)

    def _noticed(self, notice: Notice) -> None:
        self.notice = notice
        self.outdate()

    def _act(self) -> None:
        act: Callable[[], object] = self.notice.action[1] if self.notice.action else lambda: None
        self.workspace.notify("")
        act()

    def refresh(self) -> None:
        text, action = self.notice.text, self.notice.action
        self.banner.setVisible(bool(text))
        self.text.setText(text)
        self.more.setVisible(len(text) > 70)
        self.action.setVisible(action is not None)
        self.action.setText(action[0] if action else "")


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
        self.setLayout(
            row(
                self.progress,
                self.cancel,
                (self.text, 2),
                (self.size_text, 1),
                margins=(14, 0, 14, 3),
            )
        )
        self.follow(workspace.jobs.changed, workspace.stepped, workspace.library.switched)

    def refresh(self) -> None:
        workspace, job = self.workspace, self.workspace.jobs.shown
        self.setFixedHeight(self.appearance.style.px(16) + 14)
        if job and not self._working:
            self._quiet.start()
        self._working = job is not None
        shown = job is not None and not self._quiet.isActive()
        self.progress.setVisible(shown)
        self.cancel.setVisible(shown)
        active = workspace.library.active
        if job and shown:
            now = job.progress
            outdated = workspace.history and workspace.training.is_outdated
            until = " Until then, the earlier run is on show." if outdated else ""
            self.text.setText(f"{now.label if now else 'Working'}…{until}")
            # The bar repaints the window at once, while other panels may not be up to date yet.
            QTimer.singleShot(0, self, partial(self._show_progress, now or Progress("")))
        elif workspace.history or not active:
            self.text.setText(workspace.training.result.history.summary)
        else:
            self.text.setText(
                f"{active.name}: {workspace.final.step:,} merges. Your own run is kept."
            )
        self.size_text.setText(
            f"Vocabulary: {workspace.snapshot.size:,} of {workspace.final.size:,} tokens"
        )

    def _show_progress(self, now: Progress) -> None:
        self.progress.setMaximum(1000 if now.total else 0)
        self.progress.setValue(1000 * now.done // now.total if now.total else 0)
