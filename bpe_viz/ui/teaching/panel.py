"""A lesson's page, filling the window."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from bpe_viz.controller.files.importer import import_job, is_import
from bpe_viz.controller.session import Session
from bpe_viz.controller.workspace import Notice, Workspace
from bpe_viz.paint.style import Style
from bpe_viz.project.importing.opening import WELL_KNOWN
from bpe_viz.story.moment import Moment
from bpe_viz.teaching.lessons.lessons import catalogue
from bpe_viz.teaching.lessons.page import Lesson, LessonPage
from bpe_viz.teaching.lessons.showing import lacks_published
from bpe_viz.ui.teaching.canvas import MARGIN, SLIDE_SIZE, Canvas, Figure, over_note
from bpe_viz.ui.teaching.course import paint_course
from bpe_viz.ui.teaching.figures import figure_of
from bpe_viz.ui.teaching.head import Head
from bpe_viz.ui.train.presentation import Presentation
from bpe_viz.ui.widgets.appearance import Appearance, stored_settings
from bpe_viz.ui.widgets.controls import button, field
from bpe_viz.ui.widgets.labels import Line
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.view import View

_STAGE_ZOOM = 1.2
_DONE_KEY = "lessons-done"


def done_lessons() -> set[str]:
    """Return the names of the course's lessons that the user has finished."""
    return set(str(stored_settings().value(_DONE_KEY, "")).split())


def _mark_done(name: str) -> None:
    stored_settings().setValue(_DONE_KEY, " ".join(sorted(done_lessons() | {name})))


class FigureView(View):
    lesson_chosen = Signal(str)

    def __init__(self, workspace: Workspace, appearance: Appearance, name: str) -> None:
        super().__init__(workspace, appearance, name)
        self.figure: Figure | None = None
        self.links: dict[str, QRectF] = {}
        self.viewport().setMouseTracking(True)

    def show_figure(self, figure: Figure | None, style: Style) -> None:
        self.figure, self.projected = figure, style
        self.redraw()

    def draw(self, painter: QPainter) -> None:
        self.links = {}
        if self.figure:
            box = self.box.adjusted(1, 1, -1, -1)
            self.figure(Canvas(painter, box, self.paint_style, None, self.painted, self.links))

    def _link_at(self, point: QPointF) -> str | None:
        return next((name for name, box in self.links.items() if box.contains(point)), None)

    def click(self, point: QPointF) -> None:
        if name := self._link_at(point):
            self.viewport().unsetCursor()
            self.lesson_chosen.emit(name)
        else:
            super().click(point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._link_at(event.position()):
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.viewport().unsetCursor()


def resume_bar(session: Session) -> QWidget:
    """Make the way back from Explore in presentation mode, which hides the toolbar and menus."""
    tip = "Back to the page that you left (Ctrl+L)"
    resume = button("Back to the lesson", session.lessons.resume, "primary", tip)
    bar = frame(row(STRETCH, resume, margins=(12, 4, 12, 4)), "toolbar")
    bar.hide()
    return bar


class LessonPanel(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace, player = session.workspace, session.lessons
        super().__init__(workspace, appearance, "presentation")
        self._player, self._importer, self._stepper = player, session.importer, session.stepper
        self._figure, self._notice = self.derived("lesson-figure"), Notice("")
        self._code = session.code
        self._needs = ""  # the tokenizer that the page on show asks for
        self._was_opening = self._was_away = False
        self._page: LessonPage | None = None  # the page that the typed text belongs to
        self.head: Head | None = None
        self.caption = FigureView(workspace, appearance, "Caption")
        self.view = FigureView(workspace, appearance, "The page's view")
        self.round = Presentation(session, appearance, in_lesson=True)
        self._views = QStackedWidget()
        self._views.addWidget(self.view)
        self._views.addWidget(self.round)
        self._views.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.field = field("Your own text", "Type your own text to try it")
        self.field.setMaximumWidth(340)
        self.fetch = button("", self._fetch)
        self.note = Line("note")
        self.action = button("", self._act, "link")
        self.cancel = button("Cancel", workspace.cancel, "link")
        tip = "Show what the caption speaks of (Ctrl+L)"
        self.to_caption = button("Return to the caption", player.resume, "link", tip)
        self.predict = button("Predict", self.requester("predict"), "link")
        self.replay = button("Replay", self.requester("play"), "link", "Watch it again (Space)")
        tip = "Open this page's corpus and settings in the full window"
        self.explore = button("Explore", player.explore, "link", tip)
        self.leave = button("Close", player.close, "link", "Go back to your own work")
        self.back = button("Back", player.go_back)
        self.next = button("Next", player.go_on, "primary")
        self._banner = frame(
            row((self.note, 1), self.action, self.cancel, margins=(10, 3, 4, 3)), "banner"
        )
        links = self.to_caption, self.predict, self.replay, self.explore, self.leave
        # The download stays on the left, where nothing can push it under the pointer.
        footer = row((self.field, 9), self.fetch, STRETCH, *links, self.back, self.next)
        self._column = column(
            self.caption, rule(), (self._views, 1), self._banner, rule(), footer, spacing=10
        )
        self.setLayout(self._column)
        self.round.command_requested.connect(self.command_requested)
        workspace.noticed.connect(self._noticed)
        workspace.jobs.changed.connect(self._follow_opening)
        self.view.lesson_chosen.connect(player.open)
        player.completed.connect(_mark_done)
        player.changed.connect(self._add_needed)
        player.resumed.connect(self._resume)
        for signal in (workspace.stage.changed, workspace.playback.changed):
            signal.connect(self._follow_stage)
        self.follow(player.changed, workspace.library.changed, workspace.quiz.changed)
        self.follow(workspace.run_state_changed, self.field.textEdited, session.stepper.changed)

    @property
    def focus_target(self) -> QWidget:
        return self.round.focus_target if self.round.isVisibleTo(self) else self.view

    def refresh(self) -> None:
        player, predicting = self._player, self.workspace.quiz.active
        lesson, page = player.lesson, player.page
        if lesson is None or page is None:
            return
        if page is not self._page:
            self._page = page
            if page.show.has_code:
                self._code.open_only(page.helper)
            self.field.clear()
        self._was_away = self.is_away
        fit = min(self.width() / SLIDE_SIZE[0], self.height() / SLIDE_SIZE[1])
        zoom = max(0.7, round(fit * self.appearance.zoom**0.5, 1))
        style = replace(self.appearance.style, zoom=zoom, outlined=True)
        margin = style.px(MARGIN)
        self._column.setContentsMargins(margin, style.px(14), margin, style.px(14))
        self._show_head(lesson, style, self.width() - 2 * margin - 2)
        staged = predicting or (page.is_stage and not player.finished)
        self._views.setCurrentWidget(self.round if staged else self.view)
        if staged:
            self.round.project(round(zoom * _STAGE_ZOOM, 1))
        else:
            self.view.show_figure(self._course() if player.finished else self._drawn(page), style)
        self._show_controls(page, staged)
        self._show_banner()

    def _follow_opening(self) -> None:
        if self._player.is_opening != self._was_opening:
            self._was_opening = not self._was_opening
            self.outdate()

    @property
    def is_away(self) -> bool:
        """Whether the picture is no longer the one that the caption speaks of."""
        player, page = self._player, self._player.page
        if page is None or player.finished or self.workspace.quiz.active:
            return False
        if page.is_stage:
            return player.has_left_the_moment
        return bool(self.field.text()) or (page.show.replays and self._replayed is not None)

    @property
    def _replayed(self) -> Moment | None:
        """How far the page's encoding has been played, unless it stands complete."""
        playback = self._stepper.playback
        is_complete = playback.moment in (Moment(), Moment.after(playback.rounds))
        return None if is_complete else playback.moment

    def _follow_stage(self) -> None:
        if self.isVisible() and self.is_away != self._was_away:
            self.outdate()

    def _resume(self) -> None:
        self.field.clear()
        self._stepper.playback.to_start()
        self.focus_target.setFocus()

    def _add_needed(self) -> None:
        """Open the page's tokenizer unasked, unless that takes a download.

        A lecturer with a clicker can turn pages, but cannot press the button.
        """
        page, importer = self._player.page, self._importer
        needs = page.needs if page and page.needs else ""
        if needs == self._needs:
            return
        self.workspace.jobs.drop(import_job(self._needs))
        self._needs = needs
        if needs and not importer.loaded(needs) and not importer.would_download(needs):
            self._fetch()

    def _show_head(self, lesson: Lesson, style: Style, width: int) -> None:
        player, height = self._player, self.height()
        head, spoken = Head.of(lesson, player.index, player.answered), player.caption
        head = replace(head, dimmed=self.is_away)
        if player.finished:
            head = replace(head, heading="That is the end of this lesson.", answer=())
            head = replace(head, caption=(spoken,))
        elif self.workspace.quiz.active:
            head = replace(head, heading="", caption=(spoken,), answer=())
        elif player.answered:
            spoken += f" {lesson.pages[player.index].answer}"
        self.head, heads = head, [head]
        if not self.workspace.quiz.active:
            # Pages of one kind share a height, so that the view stands still between them.
            kinds = [page.show.name for page in lesson.pages]
            heads += [Head.of(lesson, at) for at, k in enumerate(kinds) if k == kinds[player.index]]
        self.caption.setFixedHeight(max(each.height(style, width, height) for each in heads))
        self.caption.setAccessibleDescription(spoken)
        self.caption.show_figure(partial(head.paint, page_height=height), style)

    def _drawn(self, page: LessonPage) -> Figure | None:
        training, typed = self.workspace.training, self.field.text()
        if training.pending:
            return None
        if training.is_outdated:
            problem = training.problem.message if training.problem else "Training was cancelled."
            return partial(Canvas.say, text=problem)
        if training.result.history.settings.algorithm != page.project.settings.algorithm:
            return partial(Canvas.say, text="This page is about another algorithm than your run's.")
        entry = self._importer.loaded(page.needs) if page.needs else None
        fetched = [(entry.name, entry.tokenizer)] if entry and entry.tokenizer else []
        work = partial(figure_of, page, training.result, typed, fetched)
        figure: Figure | None = self._figure.latest(
            (id(page), training.result), (typed, entry), work
        )
        if self._figure.problem:
            return partial(Canvas.say, text=self._figure.problem)
        if figure is None:
            return None
        moment, answered = (
            self._replayed if page.show.replays and not typed else None,
            self._player.answered,
        )

        def drawn(canvas: Canvas) -> None:
            figure(replace(canvas, moment=moment, answered=answered))

        if page.show.compares and page.needs and self._offers(page):
            name = WELL_KNOWN.get(page.needs, page.needs)
            return partial(over_note, drawn, f"The button below puts {name} beside it.")
        return drawn

    def _offers(self, page: LessonPage) -> bool:
        """Tell whether the page needs a tokenizer that is not recorded, open or being opened."""
        if not page.needs or self._importer.loaded(page.needs):
            return False
        if page.recorded and not lacks_published(page, self.field.text() or page.project.try_it):
            return False
        return self.workspace.jobs.current(import_job(page.needs)) is None

    def _course(self) -> Figure:
        names, done, following = list(catalogue()), done_lessons(), self._player.following
        titles = [(name, catalogue()[name].title, name in done) for name in names]
        return partial(paint_course, titles, names.index(following) if following else -1)

    def _show_controls(self, page: LessonPage, staged: bool) -> None:
        player, importer, is_open = self._player, self._importer, not self._player.finished
        self.field.setVisible(page.show.reads_text and is_open and not staged)
        self.replay.setVisible(
            page.show.replays and self.field.isVisibleTo(self) and not self.field.text()
        )
        self.predict.setVisible(staged and self.workspace.subject.final.step > 0)
        self.predict.setText("Stop predicting" if self.workspace.quiz.active else "Predict")
        self.to_caption.setVisible(self.is_away)
        self.explore.setVisible(is_open)
        self.back.setEnabled(player.index > 0 or player.answered or player.finished)
        self.next.setText(player.next_title)
        self.fetch.setVisible(is_open and self._offers(page))
        if page.needs:
            verb = "Download" if importer.would_download(page.needs) else "Add"
            self.fetch.setText(f"{verb} {WELL_KNOWN.get(page.needs, page.needs)}")

    def _show_banner(self) -> None:
        """Show notices and progress, since a lesson hides the toolbar and the status line."""
        job, action = self.workspace.jobs.shown, self._notice.action
        importing = job is not None and is_import(job)
        doing = job.progress.label if job and job.progress else "Opening the tokenizer"
        self.note.setText(f"{doing}…" if importing else self._notice.text)
        self.cancel.setVisible(importing)
        self.action.setVisible(not importing)
        self.action.setText(action[0] if action else "Dismiss")
        self._banner.setVisible(bool(self.note.text()))

    def _noticed(self, notice: Notice) -> None:
        self._notice = notice
        self.outdate()

    def _act(self) -> None:
        action = self._notice.action
        self.workspace.notify("")
        if action:
            self._player.explore()  # what it changes is not on the page
            action[1]()

    def _fetch(self) -> None:
        if self._player.page and self._player.page.needs:
            self._importer.open(self._player.page.needs, show=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.outdate()
