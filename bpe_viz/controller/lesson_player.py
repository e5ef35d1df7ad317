"""Walking through a lesson while the user's own work waits."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import OPEN_JOB
from bpe_viz.controller.user_work import UserWork
from bpe_viz.controller.workspace import Workspace
from bpe_viz.project import lessons
from bpe_viz.project.lesson_page import Lesson, Page


class LessonPlayer(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, work: UserWork) -> None:
        super().__init__(workspace)
        self._workspace, self._work = workspace, work
        self.lesson: Lesson | None = None
        self.index = 0
        self.answered = False

    @property
    def page(self) -> Page | None:
        return self.lesson.pages[self.index] if self.lesson else None

    @property
    def caption(self) -> str:
        if not self._workspace.reveals_later_rounds:  # a caption may name the winner
            return "The lesson waits while you predict."
        return self.page.text if self.page else ""

    @property
    def has_typing(self) -> bool:
        """Whether the lesson's fields hold something that the user typed."""
        return bool(self.lesson and self._workspace.typing.current)

    def open(self, name: str) -> None:
        self._workspace.jobs.submit(
            OPEN_JOB, lambda job: lessons.load(name, job), self.show, shown=True
        )

    def show(self, lesson: Lesson, index: int = 0) -> None:
        """Also to reload in place: the user's work is set aside only once."""
        self._work.set_aside()
        self.lesson = lesson
        self._workspace.stage_view = None
        self._workspace.try_it.set_use_final(False)
        self.turn_to(max(0, min(index, len(lesson.pages) - 1)))

    def turn_to(self, index: int) -> None:
        if self.lesson is None or not 0 <= index < len(self.lesson.pages):
            return
        self.index, self.answered = index, False
        page, library = self.lesson.pages[index], self._workspace.library
        fetched = [entry for entry in library.entries if page.needs and entry.remote == page.needs]
        self._workspace.notify("")
        self._workspace.restore(
            replace(
                page.project,
                tokenizers=(*page.project.tokenizers, *fetched),
                compared=(*page.project.compared, *fetched),
            )
        )
        self._workspace.navigate(page.tab, page.view)
        self.changed.emit()

    def go_on(self) -> None:
        """To the next page, then to the answer, then out."""
        if self.answered:
            self.close()
        elif self.page and self.page.answer:
            self.answered = True
            self.changed.emit()
        else:
            self.turn_to(self.index + 1)

    def close(self) -> None:
        if self.lesson:
            self.lesson = None
            self._work.bring_back()
            self.changed.emit()
