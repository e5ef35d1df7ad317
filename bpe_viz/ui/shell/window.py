"""The main window: layout and wiring."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QIcon,
    QKeySequence,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.files.paths import resource
from bpe_viz.ui.dialogs.about import crash_dialog, shortcut_sheet
from bpe_viz.ui.dialogs.common import choose_target, message
from bpe_viz.ui.dialogs.downloads import DownloadConsent
from bpe_viz.ui.dialogs.picture import PictureDialog
from bpe_viz.ui.encode.word_panel import WordCard
from bpe_viz.ui.shell.chrome import StatusLine, Toolbar
from bpe_viz.ui.shell.commands import Commands, KeyGuard
from bpe_viz.ui.shell.file_actions import FileActions
from bpe_viz.ui.shell.menus import command_table
from bpe_viz.ui.shell.presenting import PresentedNotes, Projection
from bpe_viz.ui.shell.tabs import Tabs
from bpe_viz.ui.sidebar.panel import Folding, Sidebar
from bpe_viz.ui.teaching.panel import LessonPanel, resume_bar
from bpe_viz.ui.teaching.slides import slides_pdf
from bpe_viz.ui.train.presentation import Presentation
from bpe_viz.ui.try_it.panel import TryItPanel
from bpe_viz.ui.widgets.appearance import Appearance, stored_settings
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import named
from bpe_viz.ui.widgets.layouts import WorkArea, column, frame
from bpe_viz.ui.widgets.round_views import StageView

_FIRST_SIZE = QSize(1440, 900)
_FRAME = QSize(16, 48)  # room for a frame, whose true size is unknown until the window shows
_LEAST_WORK = QSize(620, 460)  # the tabs and Try it, at normal text size
_LEAST_SIDE = 280


def _split(direction: Qt.Orientation, parts: dict[QWidget, int], growing: int) -> QSplitter:
    splitter = QSplitter(direction, handleWidth=9, childrenCollapsible=False)
    for at, part in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(at, int(at == growing))
    splitter.setSizes(list(parts.values()))
    return splitter


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.appearance = appearance = Appearance(self)
        self.session = session = Session()
        self.workspace = workspace = session.workspace
        workspace.setParent(self)
        self._leaving = self._crashing = False
        self.projection = Projection(self, appearance)
        self.files = FileActions(self, session)
        self.sidebar, self.tabs = Sidebar(session, appearance), Tabs(session, appearance)
        self.try_it, self.status = (
            TryItPanel(workspace, appearance),
            StatusLine(workspace, appearance),
        )
        self.presentation = Presentation(session, appearance)
        self.lesson = LessonPanel(session, appearance)
        hosts = self.tabs, self.presentation, self.lesson
        self.word_cards = [WordCard(workspace, appearance, host) for host in hosts]
        self.folding = Folding(session, self)
        own: dict[str, Callable[[], object]] = {
            "picture": self._save_picture,
            "present": self._toggle_presentation,
            "code": self._toggle_code,
            "escape": self._escape,
            "type": self._type,
            "edit": self.sidebar.corpus.editor.setFocus,
            "slides": self._save_slides,
            "shortcuts": lambda: shortcut_sheet(self, self.commands.shortcuts()).open(),
            "notice": lambda: message(self, "Notice", self.toolbar.notice.text),
        }
        table = command_table(self, session, appearance, self.files, self.folding, own)
        commands = Commands(self, table)
        self.commands: Commands = commands
        tools: list[QWidget] = [commands.button(name) for name in ("open", "lessons", "tokenizers")]
        self.fold = named(button("", self.folding.toggle, "icon"), "Side column")
        self.fold.setIcon(QIcon(str(resource("icons", "side-column.svg"))))
        self.toolbar: Toolbar = Toolbar(
            session, appearance, [self.fold, *tools], commands.button("export")
        )

        right = _split(Qt.Orientation.Vertical, {self.tabs: 600, self.try_it: 1}, 0)
        across = _split(
            Qt.Orientation.Horizontal, {self.sidebar: appearance.style.px(300), right: 900}, 1
        )
        self._splitters = {"across": across, "down": right}
        self._pages = QStackedWidget()
        self._work = WorkArea(column(across, margins=(12, 8, 12, 1)))
        area = QScrollArea(widgetResizable=True)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(self._work)
        self.notes = PresentedNotes(session, appearance)
        self.notes.hide()
        self._tools = frame(column(self.toolbar, self.notes, (area, 1), self.status, spacing=0))
        for page in (self._tools, self.presentation, self.lesson):
            self._pages.addWidget(page)
        self.resume_bar = resume_bar(session)
        self.setCentralWidget(frame(column(self.resume_bar, (self._pages, 1), spacing=0)))
        self.setWindowIcon(QIcon(str(resource("icons", "bpe-viz.svg"))))

        for panel in (self.sidebar, self.tabs, self.try_it, self.toolbar, self.presentation):
            panel.command_requested.connect(commands.run)
        self.lesson.command_requested.connect(commands.run)
        for signal in (
            session.lessons.changed,
            workspace.navigation.changed,
            workspace.library.switched,
        ):
            signal.connect(self._choose_page)
        workspace.jobs.failed.connect(self._report)
        workspace.jobs.crashed.connect(self.report_crash)
        session.work.changed.connect(self._retitle)
        appearance.changed.connect(self._follow_appearance)
        self.folding.changed.connect(self._fit_work)
        session.code.switched.connect(self._fit_work)
        self._height_chosen = stored_settings().contains("down")
        right.splitterMoved.connect(lambda: setattr(self, "_height_chosen", True))
        self.try_it.field.refitted.connect(lambda: QTimer.singleShot(0, self, self._fit_try_it))
        KeyGuard(self, self._rest_focus)
        DownloadConsent(self, session.importer)
        appearance.apply()
        self._retitle()
        self._restore_layout()
        self._rest_focus()

    def show_on_screen(self) -> None:
        """On a small screen the first window is maximized: only the system knows what fits."""
        if not stored_settings().contains("geometry") and self.size() != _FIRST_SIZE:
            self.showMaximized()
        else:
            self.show()

    def _restore_layout(self) -> None:
        stored, room = stored_settings(), self.screen().availableSize()
        self.resize(_FIRST_SIZE.boundedTo(room - _FRAME))
        if isinstance(geometry := stored.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        for name, splitter in self._splitters.items():
            if isinstance(state := stored.value(name), QByteArray):
                splitter.restoreState(state)

    def _fit_try_it(self) -> None:
        """The stage gets back what the field does not need, unless the user set the height."""
        if not self._height_chosen:
            self._splitters["down"].setSizes([self.height(), 1])

    def _follow_appearance(self) -> None:
        self.session.set_reduced_motion(self.appearance.reduced_motion)
        self.fold.setIconSize(QSize(16, 16) * self.appearance.zoom)
        self._fold_if_cramped()
        self._fit_work()
        QTimer.singleShot(0, self, self._fit_try_it)  # its field follows the size of the text

    def _fold_if_cramped(self) -> None:
        if self.isVisible():
            self.folding.fit(self.width() / self.appearance.zoom)

    def _fit_work(self) -> None:
        shown = self.session.code.shown if self.presenting else self.folding.shown
        if not shown and self.sidebar.isAncestorOf(self.focusWidget()):
            self._rest_focus()
        self.sidebar.setVisible(shown)
        keys = (
            self.commands.actions["sidebar"]
            .shortcut()
            .toString(QKeySequence.SequenceFormat.NativeText)
        )
        self.fold.setToolTip(f"{'Hide' if shown else 'Show'} the side column ({keys})")
        # With large text or on a small screen, it scrolls before anything is crushed.
        side = QSize(_LEAST_SIDE if shown else 0, 0)
        self._work.set_least((_LEAST_WORK + side) * self.appearance.zoom)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fold_if_cramped()

    def showEvent(self, event: QShowEvent) -> None:
        self._fold_if_cramped()

    def _retitle(self) -> None:
        work = self.session.work
        names = [self.workspace.training.document.name, work.path.name if work.path else ""]
        title = " · ".join(filter(None, names)).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{title}[*] – bpe-viz")
        self.setWindowModified(work.modified)

    def _rest_focus(self) -> None:
        """Put the focus on the stage, or on no control, so that Space and the arrows play."""
        page = self._pages.currentWidget()
        if isinstance(page, Presentation | LessonPanel):
            page.focus_target.setFocus()
            return
        stage = self.tabs.panel(self.workspace.navigation.tab).findChild(StageView)
        (stage if stage and stage.isVisibleTo(self) else self.tabs).setFocus()

    @property
    def presenting(self) -> bool:
        return self.projection.active

    def _toggle_code(self) -> None:
        """Hide the code if it can be seen. Otherwise show it, and put away what would cover it."""
        code = self.session.code
        code.show(not (self.sidebar.code.isVisible() or self.presentation.code.isVisible()))
        if code.shown:
            self.session.lessons.explore()
            self.workspace.selection.inspect(False)
            if not self.presenting:
                self.folding.show(True)

    def _toggle_presentation(self) -> None:
        self.projection.toggle(self._arrange_presentation)

    def _arrange_presentation(self) -> None:
        self.toolbar.setVisible(not self.presenting)
        self.status.setVisible(not self.presenting)
        self.notes.setVisible(self.presenting)
        self._fit_work()
        self._choose_page()
        self._rest_focus()

    def _choose_page(self) -> None:
        """Show a lesson's page, the large stage of a presentation, or the tabs."""
        workspace, lessons = self.workspace, self.session.lessons
        page: QWidget = self._tools
        if lessons.fills_window:
            page = self.lesson
        elif (
            self.presenting
            and workspace.navigation.tab is Tab.TRAIN
            and workspace.subject.has_timeline
        ):
            page = self.presentation
        self.resume_bar.setVisible(self.presenting and bool(lessons.lesson) and lessons.exploring)
        self.projection.enlarge(self.presenting and page is self._tools)
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            self._rest_focus()

    def _type(self) -> None:
        if self.lesson.field.isVisible():
            self.lesson.field.setFocus()
        elif self.session.lessons.fills_window:
            self.session.lessons.explore()
            # After the focus that the page held has come to rest.
            QTimer.singleShot(0, self, self.try_it.field.setFocus)
        else:
            self.try_it.start_typing()

    def _save_slides(self) -> None:
        if lesson := self.session.lessons.lesson:
            make = partial(slides_pdf, lesson, self.appearance.style)
            save = partial(self.session.writer.save_bytes, make=make)
            choose_target(self, "Save the slides", f"{Path(lesson.name).stem}.pdf", save)

    def _escape(self) -> None:
        if self.workspace.selection.word:
            self.workspace.selection.close_word()
        elif self.presenting and not self.lesson.field.hasFocus():
            self._toggle_presentation()
        elif isinstance(QApplication.focusWidget(), StageView):
            self.workspace.selection.inspect(False)
        self._rest_focus()

    def _save_picture(self) -> None:
        if self.session.lessons.fills_window:
            self._save_slides()
            return
        pictures = [*self.tabs.pictures(), *self.try_it.pictures(), *self.sidebar.pictures()]
        pictures = pictures or self.tabs.panel(Tab.TRAIN).pictures()
        if pictures:
            PictureDialog(self, self.session, self.appearance.style, pictures).open()
        else:
            self.workspace.notify("There is nothing here to make a picture of.")

    def _report(self, error: Exception) -> None:
        message(self, "That did not work", str(error))

    def report_crash(self, error: BaseException) -> None:
        """One dialog at a time: an error in a painter comes again with every frame."""
        if not self._crashing:
            self._crashing = True
            self.workspace.playback.clock.stop()
            dialog = crash_dialog(self, error)
            dialog.finished.connect(lambda: setattr(self, "_crashing", False))
            dialog.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [
            Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()
        ]:
            event.acceptProposedAction()
            self.files.open_any(paths)

    def leave(self) -> None:
        """Close, without a question."""
        self._leaving = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._leaving and self.files.quitting_needs_a_question():
            event.ignore()
            self.files.before_quitting(self.leave)
            return
        if self.presenting:
            self._toggle_presentation()
        stored = stored_settings()
        stored.setValue("geometry", self.saveGeometry())
        for name, splitter in self._splitters.items():
            if name != "down" or self._height_chosen:
                stored.setValue(name, splitter.saveState())
        self.session.close()
