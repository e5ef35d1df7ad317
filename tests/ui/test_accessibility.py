"""Contrast, fit, keyboard and screen-reader access, and text that stays text."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QColor, QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea, QWidget

from bpe_viz import save, train
from bpe_viz.controller.navigation import Tab
from bpe_viz.paint.theme import theme
from bpe_viz.ui.widgets.labels import tip
from tests.support.scenes import SCENES


def linear(colour):
    return [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4
        for c in QColor(colour).getRgbF()[:3]
    ]


# What each primary adds to luminance: in ordinary sight, and without red or green cones.
SIGHTS = {
    "ordinary": (0.2126, 0.7152, 0.0722),
    "protanopia": (0.104, 0.823, 0.073),
    "deuteranopia": (0.271, 0.658, 0.071),
}


def contrast(a, b, sight="ordinary"):
    low, high = sorted(
        sum(w * c for w, c in zip(SIGHTS[sight], linear(x), strict=True)) for x in (a, b)
    )
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("name", ["light", "dark"])
def test_text_has_a_contrast_of_4_5(name, sight):
    t = theme(name)
    pairs = [(t.ink, fill) for fill in (*t.tokens, t.base, t.wash, t.card, t.ground)]
    pairs += [
        (ink, ground) for ink in (t.dim, t.accent, t.error) for ground in (t.card, t.ground, t.wash)
    ]
    pairs += [(t.on_winner, t.winner), (t.on_accent, t.accent)]
    assert [pair for pair in pairs if contrast(*pair, sight) < 4.5] == []


@pytest.mark.parametrize("name", ["light", "dark"])
def test_outlines_and_curves_have_a_contrast_of_3(name):
    t = theme(name)
    assert min(contrast(colour, t.card) for colour in (t.outline, *t.series)) >= 3


def test_the_theme_follows_the_system(app):
    QApplication.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert app.window.grab().toImage().pixelColor(3, 400).name() == theme("dark").ground


def in_scroll_area(widget):
    """Other than the window's own, which must have nothing to scroll."""
    while widget and not isinstance(widget, QScrollArea):
        widget = widget.parentWidget()
    return widget is not None and widget.widget().objectName() != "ground"


@pytest.mark.slow
@pytest.mark.parametrize("scene", SCENES)
def test_every_scene_fits_small_screens_and_names_its_controls(windows, scene):
    app = windows((1280, 720))
    SCENES[scene](app)
    for size in ((1280, 720), (1024, 640)):
        app.window.resize(*size)
        app.settle()
        app.settle()
        check_fit_and_names(app, *size)


def check_fit_and_names(app, width, height):
    work = app.window.findChild(QWidget, "ground")
    assert work.size() == work.parentWidget().size()
    assert work.layout().minimumSize().boundedTo(work.size()) == work.layout().minimumSize()
    for top in (app.window, *app.dialogs):
        assert top.minimumSizeHint().width() <= width
        assert top.minimumSizeHint().height() <= height - 30
        assert top.height() <= height or top.isFullScreen()
        for widget in filter(QWidget.isVisible, top.findChildren(QWidget)):
            if widget.window() is not top:
                continue
            if isinstance(widget, QAbstractButton):
                assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget.text()
                assert widget.width() >= min(
                    widget.sizeHint().width(), widget.maximumWidth()
                ) or in_scroll_area(widget), widget.text()
            if isinstance(widget, QLabel) and widget.text():
                assert widget.textFormat() == Qt.TextFormat.PlainText
                assert widget.height() >= widget.heightForWidth(widget.width()), widget.text()
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
                assert QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name), (
                    widget
                )
            siblings = widget.parentWidget().findChildren(
                QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly
            )
            for other in filter(
                QWidget.isVisible, siblings if widget.parentWidget().layout() else ()
            ):
                assert (
                    other is widget
                    or other.isWindow()
                    or not other.geometry().intersects(widget.geometry())
                ), widget
            if not in_scroll_area(widget):
                assert top.rect().contains(widget.mapTo(top, QPoint(1, 1))), widget


@pytest.mark.slow
def test_the_largest_text_scrolls_and_never_outgrows_the_screen(windows):
    app = windows((1280, 720))
    app.press(*["Ctrl+="] * 8)
    app.settle()
    assert (app.window.width(), app.window.height()) == (1280, 720)
    assert app.train.stage.stage.page.rows >= 3


def test_tab_reaches_the_stage_the_bars_and_a_pair(app):
    seen = set()
    while QApplication.focusWidget() is not app.train.bars:
        assert QApplication.focusWidget() not in seen
        seen.add(QApplication.focusWidget())
        app.press("Tab")
    app.press("Down", "Return")
    assert app.workspace.selection.pair == app.workspace.stage.frame.bars[1][0]


def test_no_two_commands_share_a_key(app):
    keys = [
        key.toString()
        for action in app.window.commands.actions.values()
        for key in action.shortcuts()
    ]
    assert len(keys) == len(set(keys)) > len(Tab)


@pytest.mark.parametrize("text", ["<b>R&D</b>", "<unk>  it's"])
def test_markup_in_a_tooltip_stays_text(text):
    assert QTextDocumentFragment.fromHtml(tip(text)).toPlainText() == text


def test_an_ampersand_in_a_name_stays_in_menus_and_buttons(app, tmp_path):
    save(train("aaab").tokenizer(), tmp_path / "R&D.json")
    app.drop(tmp_path / "R&D.json")
    assert app.window.tabs.subject.buttons["imported"].text() == "R&&D.json"
