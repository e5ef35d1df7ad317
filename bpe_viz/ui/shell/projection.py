"""Presentation mode's hold on the window: the whole screen, and larger text for the tabs."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from bpe_viz.ui.widgets.appearance import ZOOMS, Appearance

_LEAST_ROOM = 980, 620  # that the notes, the tabs and Try it need at normal text size


class Projection:
    def __init__(self, window: QMainWindow, appearance: Appearance) -> None:
        self._window, self._appearance = window, appearance
        self.active = False
        self._state_before = Qt.WindowState.WindowNoState
        self._zoom_before: float | None = None

    def toggle(self, rearrange: Callable[[], None]) -> None:
        """The window changes size last, or its old picture would show, torn, in the meantime."""
        window, self.active = self._window, not self.active
        if self.active:
            self._state_before = window.windowState()
        window.menuBar().setVisible(not self.active)
        rearrange()
        full = Qt.WindowState.WindowFullScreen
        window.setWindowState(full if self.active else self._state_before)

    def enlarge(self, enlarged: bool) -> None:
        """The user's own text size stays as it is stored."""
        appearance, before = self._appearance, self._zoom_before
        if enlarged == (before is not None):
            return
        self._zoom_before = appearance.zoom if enlarged else None
        zoom = before or max(appearance.zoom, self._fitting_zoom())
        if zoom != appearance.zoom:
            appearance.zoom = zoom
            appearance.apply()

    def _fitting_zoom(self) -> float:
        screen = self._window.screen().size()
        most = min(screen.width() / _LEAST_ROOM[0], screen.height() / _LEAST_ROOM[1])
        return max((zoom for zoom in ZOOMS if zoom <= most), default=ZOOMS[0])
