"""Walking through a lesson while the user's own work waits."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.files.user_work import UserWork
from bpe_viz.controller.jobs import OPEN_JOB
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.project_file import Project
from bpe_viz.story.moment import BEATS
from bpe_viz.story.pruning.timeline import Focus
from bpe_viz.teaching.lessons import lessons
from bpe_viz.teaching.lessons.facts import id_of
from bpe_viz.teaching.lessons.page import Lesson, LessonPage


class LessonPlayer(QObject):
    changed = Signal()
    resumed = Signal()
    completed = Signal(str)  # the name of a lesson of the course

    def __init__(self, workspace: Workspace, work: UserWork) -> None:
        super().__init__(workspace)
        self._workspace, self._work = workspace, work
        self.lesson: Lesson | None = None
        self.index = 0
        self.answered = False
        self.finished = False  # past the last page, where the next lesson is offered
        self.exploring = False  # the page has made way for the whole window's tools
        self._predicting = self._turning = False
        workspace.navigation.changed.connect(self._follow_user)
        workspace.selection.changed.connect(self._follow_user)
        workspace.library.switched.connect(self._follow_user)
        workspace.quiz.changed.connect(self._follow_quiz)
        workspace.subject_changed.connect(self._show_focus)

    @property
    def fills_window(self) -> bool:
        return self.lesson is not None and not self.exploring

    @property
    def is_opening(self) -> bool:
        """Whether a page is on show while what replaces it is being read."""
        return self.fills_window and self._workspace.jobs.current(OPEN_JOB) is not None

    @property
    def _is_of_course(self) -> bool:
        lesson = self.lesson
        return bool(lesson and lesson.path is None and lesson.name in lessons.catalogue())

    @property
    def following(self) -> str | None:
        """The next lesson of the course."""
        if not (self.lesson and self._is_of_course):
            return None
        names = list(lessons.catalogue())
        return next(iter(names[names.index(self.lesson.name) + 1 :]), None)

    @property
    def next_title(self) -> str:
        """The title of the button that calls `go_on`."""
        if self.is_opening:
            return "Opening…"
        if self.finished:
            return "Next lesson" if self.following else "Done"
        if self.page and self.page.answer and not self.answered:
            return "Answer"
        return "Finish" if self.lesson and self.index == len(self.lesson.pages) - 1 else "Next"

    @property
    def page(self) -> LessonPage | None:
        return self.lesson.pages[self.index] if self.lesson else None

    @property
    def caption(self) -> str:
        if not self._workspace.quiz.reveals_later_rounds:  # a caption may name the winner
            return "The lesson waits while you predict."
        if self.finished and self.following:
            return f"Next: {lessons.catalogue()[self.following].title}"
        if self.finished:
            return "The Lessons menu has the whole course."
        return self.page.text if self.page else ""

    @property
    def has_left_the_moment(self) -> bool:
        """Whether the reader has played on, so that the stage is not what the caption speaks of."""
        workspace, page = self._workspace, self._staged_page
        if page is None or workspace.quiz.active:
            return False
        playback, pruning = workspace.playback, workspace.stage.pruning
        if playback.playing or playback.destination != page.project.moment:
            return True
        return not playback.moving and pruning is not None and pruning.state.focus != self._lattice

    @property
    def _staged_page(self) -> LessonPage | None:
        """The page on show, if it is a stage and its own run is on that stage."""
        workspace, page = self._workspace, self.page
        if not (page and page.is_stage and self.fills_window and not self.finished):
            return None
        run, project = workspace.subject.run, page.project
        if run is None or run.history.stop is None or run.history.forced_rounds:
            return None
        is_its_run = (run.document.raw, run.history.settings) == (
            project.document.raw,
            project.settings,
        )
        return page if is_its_run else None

    @property
    def _lattice(self) -> Focus | None:
        """What the caption of a page on Unigram's stage speaks of."""
        page, pruning = self._staged_page, self._workspace.stage.pruning
        if not (page and pruning):
            return None
        frame = pruning.timeline.frame(page.project.moment.round)
        return frame.focus_on(page.focus) or frame.focus

    def _show_focus(self) -> None:
        """Point out the page's word or token. Its run may arrive after the page does."""
        workspace, page = self._workspace, self._staged_page
        if page is None:
            return
        if workspace.stage.pruning:
            workspace.stage.pruning.show_focus(
                page.project.moment.round, self._lattice if page.focus else None
            )
            workspace.stage.changed.emit()
        else:
            snapshot = Snapshot(workspace.subject.final.vocabulary, page.project.moment.step)
            if page.focus:
                workspace.selection.select_like(snapshot, id_of(page.focus, snapshot))
            else:
                workspace.selection.select_token(None)

    @property
    def has_typing(self) -> bool:
        """Whether the lesson's fields hold something that the user typed."""
        return bool(self.lesson and self._workspace.typing.current)

    def open(self, name: str) -> None:
        self._workspace.jobs.submit(
            OPEN_JOB, lambda job: lessons.load(name, job), self.show, shown=True
        )

    def show(self, lesson: Lesson, index: int = 0) -> None:
        """Show a lesson, or reload the one on show. The user's work is set aside only once."""
        self._work.set_aside()
        self.lesson, self.index = lesson, max(0, min(index, len(lesson.pages) - 1))
        self._workspace.stage.chosen_text = None
        self._turning = True
        self._workspace.try_it.set_use_final(False)
        self.turn_to(self.index)

    def turn_to(self, index: int) -> None:
        if self.lesson is None or not 0 <= index < len(self.lesson.pages):
            return
        workspace, page = self._workspace, self.lesson.pages[index]
        goes_on = index == self.index + 1 and self.lesson.pages[self.index].is_stage
        self.index, self.answered, self.finished, self._predicting = index, False, False, False
        self.exploring, self._turning = False, True
        project = self._project_of(page)
        workspace.notify("")
        if self._has_run_on_show(project):
            workspace.try_it.set_text(project.try_it)
            here, goal = workspace.playback.moment.beats, project.moment.beats
            if goes_on and page.is_stage and here < goal:
                workspace.playback.glide(max(here, goal - BEATS), goal)
            else:
                workspace.playback.seek(project.moment)
        else:
            workspace.restore(project)
        workspace.navigation.go_to(Tab(page.tab), page.view)
        self._show_focus()
        self._turning = False
        self.changed.emit()

    def resume(self) -> None:
        """Go back to the page as its caption describes it, after playing on or exploring."""
        answered = self.answered
        self.turn_to(self.index)
        self.answered = answered
        self.resumed.emit()
        self.changed.emit()

    def _project_of(self, page: LessonPage) -> Project:
        entries = self._workspace.library.entries
        fetched = [entry for entry in entries if page.needs and entry.remote == page.needs]
        return replace(
            page.project,
            tokenizers=(*page.project.tokenizers, *fetched),
            compared=(*page.project.compared, *fetched),
        )

    def _has_run_on_show(self, project: Project) -> bool:
        """Whether the run on show serves, so that the stage can move on without a break."""
        workspace = self._workspace
        training = workspace.training
        if training.pending or training.is_outdated or workspace.library.active:
            return False
        if workspace.typing.current or workspace.quiz.active or workspace.selection.inspecting:
            return False
        now = replace(
            workspace.capture(), moment=project.moment, try_it=project.try_it, chat=project.chat
        )
        return now == project

    def go_on(self) -> None:
        """Move on: through the pages and the answer, to the offer of the next lesson."""
        # Each impatient press would begin to read the next lesson anew.
        if self.lesson is None or self.page is None or self.is_opening:
            return
        if self.finished:
            if self.following:
                self.open(self.following)
            else:
                self.close()
            return
        is_last = self.index == len(self.lesson.pages) - 1
        has_answer = bool(self.page.answer) and not self.answered
        if not (is_last or has_answer):
            self.turn_to(self.index + 1)
            return
        if self.exploring or self._predicting:
            self.turn_to(self.index)
        if has_answer:
            self.answered = True
        elif self._is_of_course:
            self.finished = True
            self.completed.emit(self.lesson.name)
        else:
            self.close()
        self.changed.emit()

    def go_back(self) -> None:
        if self.finished:
            self.finished = False
            self.changed.emit()
        else:
            self.turn_to(self.index if self.answered else self.index - 1)

    def explore(self) -> None:
        if self.fills_window:
            self.exploring, self.finished = True, False
            self.changed.emit()

    def _follow_user(self) -> None:
        """Leave the page when the user asks for a tab, tokenizer or list that it cannot show."""
        workspace, page = self._workspace, self.page
        lists_pairs = workspace.selection.inspecting and workspace.selection.pair is None
        # Predicting goes to the Train tab, and the page can show that.
        other_tab = page and workspace.navigation.tab not in (Tab(page.tab), Tab.TRAIN)
        if not self._turning and (other_tab or lists_pairs or workspace.library.active):
            self.explore()

    def _follow_quiz(self) -> None:
        """Return to the page's moment after predicting, since its caption speaks of that."""
        was, self._predicting = self._predicting, self._workspace.quiz.active
        if was and not self._predicting and self.fills_window:
            self.turn_to(self.index)

    def close(self) -> None:
        if self.lesson:
            self.lesson = None
            self._work.bring_back()
            self.changed.emit()
