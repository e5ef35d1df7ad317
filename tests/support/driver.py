"""Uses the real window, or one panel, as a person would: by keys, clicks and dialogs."""

from pyqtgraph import ViewBox
from PySide6 import __version_info__
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QRadioButton,
    QWidget,
)

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.corpus.document import Document
from bpe_viz.ui.shell.window import Window
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.layouts import column
from tests.support.waiting import job_threads, pump, settle, until


def submenu(parent, action):
    """Not `action.menu()`: after that, PySide6 6.9 drops the menu with the action's wrapper."""
    return next((menu for menu in parent.findChildren(QMenu) if menu.menuAction() is action), None)


def buttons_of(dialog):
    """The buttons at the foot of a dialog, by what they say."""
    box = dialog.findChild(QDialogButtonBox, options=Qt.FindChildOption.FindDirectChildrenOnly)
    return {button.text(): button for button in box.buttons()}


class _Hands:
    def __init__(self, window, session, size):
        self.window, self.session, self.workspace = window, session, session.workspace
        self.playback = self.workspace.playback
        for playback in (self.playback, self.session.stepper.playback):
            playback.clock.blockSignals(True)  # time passes only by `advance`
        self.crashes = []
        self.workspace.jobs.crashed.connect(self.crashes.append)
        self.window.resize(*size)
        self.window.show()
        self.activate()

    def activate(self, window=None):
        """Without a window manager, nothing else hands the focus back."""

        def active():
            target = window or [self.window, *self.dialogs][-1]  # a job may have opened one
            target.activateWindow()
            return QApplication.focusWindow() is target.windowHandle()

        self.until(active)

    def close(self):
        for dialog in self.dialogs:
            dialog.reject()
        self.leave()
        # A QMimeData made in Python crashes a process that ends without the app's `os._exit`.
        QApplication.clipboard().clear()
        for thread in job_threads():
            thread.join(60)
        self.window.deleteLater()
        pump()
        assert not job_threads()
        if self.crashes:
            raise self.crashes[0]

    until = staticmethod(until)

    def settle(self):
        settle(self.workspace)
        pump()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            target = QApplication.focusWidget() or self.window
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
            pump()

    def advance(self, seconds=5):
        self.playback.advance(seconds)
        self.session.stepper.playback.advance(seconds)
        pump()

    def click(self, widget, point=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        if isinstance(widget, QCheckBox | QRadioButton):
            point = QPointF(8, widget.height() / 2)
        target = widget.viewport() if hasattr(widget, "viewport") else widget
        at = point.toPoint() if point else target.rect().center()
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=at)
        pump()

    def click_chart(self, chart, x):
        """Click where a value lies, half way up."""
        box = next(item for item in chart.plot.items() if isinstance(item, ViewBox))
        scene = box.mapViewToScene(QPointF(x, box.viewRect().center().y()))
        self.click(chart.plot, QPointF(chart.plot.mapFromScene(scene)))

    def fill(self, field, text):
        """Typed where QTest has the keys for it, and pasted otherwise."""
        field.setFocus()
        self.press("Ctrl+A", "Backspace")
        if text.isascii() and text.isprintable() and len(text) < 60:
            QTest.keyClicks(field, text)
        else:
            QApplication.clipboard().setText(text)
            self.press("Ctrl+V")

    def enter(self, field, text):
        self.fill(field, text)
        if field.window() is self.window:
            self.press("Esc")
        self.settle()

    def choose(self, choice, value):
        choice.showPopup()
        view = choice.view()
        view.setCurrentIndex(view.model().index(choice.findData(value), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self._after_dialog()

    def menu(self, start, *titles):
        """Open menus down to an item, and trigger it."""
        menu = (
            start
            if hasattr(start, "aboutToShow")
            else start.menu()
            if hasattr(start, "menu")
            else None
        )
        if menu is None:
            menu, titles = self.window.menuBar(), (start, *titles)
        for title in titles:
            if menu is not self.window.menuBar():
                menu.aboutToShow.emit()
            action = next(
                a
                for a in menu.actions()
                if a.text().replace("&", "").startswith(title.replace("&", ""))
            )
            assert action.isEnabled()
            if menu is not self.window.menuBar():
                menu.aboutToHide.emit()
            menu = submenu(menu, action)
        action.trigger()
        self.settle()

    @property
    def dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    @property
    def dialog(self):
        self.until(lambda: self.dialogs)
        dialog = self.dialogs[-1]
        self.activate(dialog)
        return dialog

    @property
    def dialog_text(self):
        return "\n".join(label.text() for label in self.dialog.findChildren(QLabel))

    def button(self, text):
        return buttons_of(self.dialog)[text]

    def answer(self, text):
        self.click(self.button(text))
        self._after_dialog()

    def pick(self, path, wait=True):
        """In the file dialog."""
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # Qt's own question would block
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        if wait:
            self._after_dialog()

    def _after_dialog(self):
        self.settle()
        if not self.dialogs and self.window.isVisible():
            self.activate()


class PanelDriver(_Hands):
    """One panel on a workspace. There are no menus or shortcuts, so call the controllers."""

    def __init__(self, make, size):
        session, window = Session(), QWidget()
        session.workspace.setParent(window)
        self.appearance = Appearance(window)
        self.panel = make(session, self.appearance)
        window.setLayout(column(self.panel))
        self.appearance.apply()
        super().__init__(window, session, size)
        self.settle()

    def leave(self):
        self.window.close()
        self.session.close()

    def train(self, text=None, settings=None):
        if text is not None:
            self.session.opener.use(Document("corpus.txt", text))
        if settings:
            self.workspace.training.ask(settings=settings)
        self.settle()

    def open(self, path, show=True):
        self.session.importer.open(path, show=show)
        self.settle()

    def type(self, text):
        self.workspace.typing.type_try_it(text)
        self.settle()


class Driver(_Hands):
    """The whole window."""

    def __init__(self, size=(1440, 900)):
        window = Window()
        super().__init__(window, window.session, size)

    def leave(self):
        self.window.leave()

    def settle(self):
        self.until(lambda: not self.window.sidebar.settings.typing.isActive())
        super().settle()

    def drop(self, *paths, wait=True, on=None):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        details = (
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        point = on.mapTo(self.window, QPoint(20, 20)) if on else QPoint(9, 9)
        if __version_info__ >= (6, 12):  # which wants what the earlier ones refuse
            point = QPointF(point)
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            QApplication.sendEvent(self.window.windowHandle(), kind(point, *details))
        if wait:
            self.settle()

    def tab(self, name):
        bar = self.window.tabs.bar
        index = next(at for at in range(bar.count()) if bar.tabText(at).lower() == name)
        self.click(bar, QPointF(bar.tabRect(index).center()))
        self.settle()
        return self.window.tabs.panel(self.workspace.navigation.tab)

    def click_bar(self, left, right):
        bars, tokens = self.train.bars, self.workspace.subject.final.vocabulary.tokens
        bars.viewport().repaint()
        line = next(line for line, (a, b) in bars.hits if (tokens[a], tokens[b]) == (left, right))
        self.click(bars, line.center())
        self.settle()

    def lesson(self, name):
        self.session.lessons.open(name)
        self.settle()

    @property
    def train(self):
        return self.window.tabs.panel(Tab.TRAIN)

    @property
    def corpus(self):
        return self.window.sidebar.corpus

    @property
    def settings(self):
        return self.window.sidebar.settings

    @property
    def notice(self):
        return self.window.toolbar.text.text()

    @property
    def sentence(self):
        return self.train.stage.accessibleDescription()

    @property
    def staged(self):
        """The labels of the chips on the stage."""
        stage = self.train.stage.stage
        return [stage.chips[spot.id].label for spot in stage.standing]

    @property
    def ids(self):
        return list(self.window.try_it.strip.ids)
