"""The user's choices about appearance, and dressing the application in them."""

from string import Template

from PySide6.QtCore import QEvent, QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from bpe_viz.core.text.spelling import Spelling
from bpe_viz.files.paths import resource, user_folder
from bpe_viz.paint.style import Style, family, font_of
from bpe_viz.paint.theme import Theme, theme

THEMES = ("system", "light", "dark")
ZOOMS = (0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0)
_TYPE_SIZES = {"small": 12, "normal": 13, "large": 14, "huge": 17, "field": 20}
_ROLES = {
    "ground": "Window AlternateBase",
    "card": "Base Button ToolTipText Light",
    "ink": "WindowText Text ButtonText ToolTipBase",
    "dim": "PlaceholderText",
    "line": "Mid Midlight Dark",
    "accent": "Highlight Link Accent",
    "on_accent": "HighlightedText",
}


def stored_settings() -> QSettings:
    return QSettings(str(user_folder("config") / "window.ini"), QSettings.Format.IniFormat)


def stored_list(name: str) -> list[str]:
    """QSettings gives a list of one text back as that text."""
    stored = stored_settings().value(name, [])
    if isinstance(stored, str):
        return [stored]
    return stored if isinstance(stored, list) else []


def _palette(colours: Theme) -> QPalette:
    palette = QPalette(QColor(colours.card), QColor(colours.ground))
    for name, roles in _ROLES.items():
        for role in roles.split():
            palette.setColor(QPalette.ColorRole[role], QColor(getattr(colours, name)))
    return palette


class _Recolouring(QObject):
    """Gives each widget a new sheet's colours, but a hidden one only when it is next shown.

    Seven widgets in eight are hidden, and Qt by itself would style them all at once.
    """

    def recolour(self, widget: QWidget) -> None:
        if not widget.isVisible():
            widget.installEventFilter(self)
            return
        widget.style().polish(widget)
        QWidget.update(widget)  # in PySide6 6.9, a table has another method of that name
        for child in widget.children():
            if isinstance(child, QWidget) and not child.isWindow():
                self.recolour(child)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget):
            watched.removeEventFilter(self)
            self.recolour(watched)
        return False


class Appearance(QObject):
    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        stored = stored_settings()
        self.theme_name = next((n for n in THEMES if n == stored.value("theme")), "system")
        self.zoom = next((zoom for zoom in ZOOMS if str(zoom) == stored.value("zoom")), 1.0)
        self.reduced_motion = stored.value("motion") == "reduced"
        self.spelling = Spelling.TEXT
        self._scheme = QApplication.styleHints().colorScheme()
        self.style = self._style()
        self._recolouring = _Recolouring(self)
        self._applied: tuple[str, float] | None = None  # the last sheet, and its zoom
        QApplication.setFont(font_of(self.style.px(13)))
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def set_theme(self, name: str) -> None:
        self.theme_name = name
        self._keep("theme", name)

    def set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self._keep("zoom", str(zoom))

    def zoom_by(self, steps: int) -> None:
        self.set_zoom(ZOOMS[min(max(ZOOMS.index(self.zoom) + steps, 0), len(ZOOMS) - 1)])

    def set_reduced_motion(self, reduced: bool) -> None:
        self.reduced_motion = reduced
        self._keep("motion", "reduced" if reduced else "full")

    def set_spelling(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.apply()

    def _keep(self, name: str, value: str) -> None:
        stored_settings().setValue(name, value)
        self.apply()

    def _follow_system(self, scheme: Qt.ColorScheme) -> None:
        self._scheme = scheme
        self.apply()

    def _style(self) -> Style:
        system = "dark" if self._scheme == Qt.ColorScheme.Dark else "light"
        colours = theme(system if self.theme_name == "system" else self.theme_name)
        return Style(colours, self.zoom, self.spelling)

    def apply(self) -> None:
        """Style the application. Widgets are built faster before this is first called."""
        self.style = self._style()
        colours = self.style.theme
        sizes = {name: f"{self.style.px(size)}px" for name, size in _TYPE_SIZES.items()}
        sheet = Template(resource("themes", "window.qss").read_text("utf-8")).substitute(
            vars(colours) | sizes,
            sans=f'"{family(mono=False)}"',
            mono=f'"{family(mono=True)}"',
            icons=resource("icons").as_posix().replace('"', '\\"'),
        )
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        old = application.styleSheet()
        if sheet != old and self._applied == (old, self.zoom):  # only the colours differ
            application.setPalette(_palette(colours))
            # Qt now forgets which widgets it has styled, so the new sheet restyles none of them.
            application.style().unpolish(application)
            application.setStyleSheet(sheet)
            for window in application.topLevelWidgets():
                self._recolouring.recolour(window)
        elif sheet != old:
            if not old:
                application.setStyle("Fusion")
            # In replacing a sheet, Qt styles each widget once for each of its ancestors.
            application.setStyleSheet("")
            application.setFont(font_of(self.style.px(13)))
            application.setPalette(_palette(colours))
            application.setStyleSheet(sheet)
        self._applied = sheet, self.zoom
        self.changed.emit()
