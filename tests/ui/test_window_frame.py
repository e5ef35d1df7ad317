"""The introduction, the folding side column, and chrome that fits at any text size."""

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from bpe_viz import Settings, save, train
from bpe_viz.controller.navigation import Tab
from bpe_viz.paint.theme import theme
from bpe_viz.ui.shell.window import Window
from bpe_viz.ui.widgets.appearance import ZOOMS
from bpe_viz.ui.widgets.labels import Line
from tests.support.scenes import SCENES
from tests.ui.test_pictures import svg_texts


def test_the_introduction_makes_way_for_lessons_and_notices(app):
    line = app.window.toolbar.introduction
    app.click(line.lesson)
    app.settle()
    assert app.window.lesson.isVisible()
    assert not line.isVisible()
    app.click(app.window.lesson.leave)
    app.settle()
    assert line.isVisible()
    app.press("Ctrl+Shift+C")
    assert app.window.toolbar.banner.isVisible()
    assert not line.isVisible()


def test_the_introduction_costs_no_height_and_stays_dismissed(windows):
    app = windows((1280, 720))
    app.settle()
    height, line = app.window.tabs.height(), app.window.toolbar.introduction
    assert "\n" not in line.text.text()
    app.click(line.dismiss)
    app.settle()
    assert not line.isVisible()
    assert app.window.tabs.height() == height
    assert not windows().window.toolbar.introduction.isVisible()


def test_the_first_window_leaves_room_for_its_frame(qtbot):
    window = Window()
    room = window.screen().availableSize()
    assert window.height() <= room.height() - 40
    assert window.width() < room.width()
    window.show_on_screen()
    assert window.isMaximized()  # the tests' screen is a small one
    window.leave()
    window.deleteLater()


@pytest.mark.slow
def test_the_side_column_folds_by_button_key_and_menu_and_is_remembered(windows):
    app = windows((1280, 720))
    side, width = app.window.sidebar, app.train.stage.width()
    app.click(app.window.fold)
    app.settle()
    assert not side.isVisible()
    assert app.train.stage.width() > width + 150
    app.menu("View", "Side column")
    assert side.isVisible()
    app.corpus.editor.setFocus()
    app.press("Ctrl+B", "Space")
    assert app.playback.playing
    app.window.leave()
    again = windows((1280, 720))
    assert not again.window.sidebar.isVisible()
    again.press("Ctrl+B")
    again.settle()
    assert again.train.stage.width() == width


def test_the_side_column_comes_back_while_it_is_needed(app):
    side = app.window.sidebar
    app.press("Ctrl+B", "Ctrl+F")
    assert side.inspector.isVisible()
    app.press("Esc", "Esc")
    assert not side.isVisible()
    app.lesson("ties")
    assert app.window.lesson.isVisible()
    app.click(app.window.lesson.leave)
    app.settle()
    assert not side.isVisible()
    app.press("Ctrl+N")
    assert app.corpus.editor.isVisible()


def cut(window):
    """The texts of buttons and labels that have less room than they need."""
    return [
        each.text()
        for each in filter(QWidget.isVisible, window.findChildren(QWidget))
        if isinstance(each, QAbstractButton | QLabel) and not isinstance(each, Line)
        if not (isinstance(each, QLabel) and each.wordWrap())
        if each.width() < min(each.sizeHint().width(), each.maximumWidth())
        or each.height() < each.sizeHint().height()
    ]


@pytest.mark.slow
def test_no_text_size_cuts_a_tab_the_toolbar_or_a_label(windows, tmp_path):
    app = windows((1280, 720))
    path = tmp_path / f"{'WIDE-' * 20}.json"
    save(train("aaab").tokenizer(), path)
    app.drop(path)
    app.press("Ctrl+2", "Ctrl+1")
    app.workspace.notify("")
    app.click(app.window.tabs.subject.buttons["run"])
    app.press("Ctrl+-", "Ctrl+-")
    window, bar = app.window, app.window.tabs.bar
    for zoom in ZOOMS:
        app.settle()
        app.settle()
        assert (window.appearance.zoom, window.width(), cut(window)) == (zoom, 1280, [])
        assert window.rect().contains(window.tabs.mapTo(window, QPoint(window.tabs.width(), 0)))
        assert bar.tabRect(0).left() == 0
        assert bar.tabRect(4).right() < bar.width() >= bar.sizeHint().width()
        for each in filter(QWidget.isVisible, window.toolbar.findChildren(QAbstractButton)):
            assert window.rect().contains(QRect(each.mapTo(window, QPoint()), each.size()))
        app.press("Ctrl+=")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["light", "dark"])
def test_a_blue_button_shows_its_focus_in_two_tones(app, name):
    app.menu("View", "Theme", name.title())
    colours = theme(name)
    blue = app.window.tabs.transport.controls.buttons["play"]
    blue.setFocus(Qt.FocusReason.TabFocusReason)
    image = blue.grab().toImage()
    edge = [image.pixelColor(x, image.height() // 2).name() for x in range(5)]
    assert edge == [colours.ink] * 2 + [colours.on_accent] * 2 + [colours.accent]


def copied_texts(app):
    app.settle()
    app.press("Ctrl+P")
    app.click(app.dialog.kind.buttons["svg"])
    app.answer("Copy")
    return svg_texts(QApplication.clipboard().text())


@pytest.mark.parametrize(
    ("scene", "texts"),
    [
        ("same-text", {"Same text", "ing"}),
        ("tokens-per-text", {"Tokens per text", "English", "Hindi"}),
        ("two-vocabularies", {"Two vocabularies", "If they were swapped"}),
    ],
)
def test_save_picture_starts_with_the_comparison_on_show(app, scene, texts):
    SCENES[scene](app)
    assert texts <= set(copied_texts(app))


def test_save_picture_starts_with_the_stages_of_the_encoding(app):
    app.press("Ctrl+2")
    app.settle()
    texts = {"Encoding", "Split", "·painter", "space + letters", "p", "Merge", "Tokens"}
    assert texts <= set(copied_texts(app))


@pytest.mark.parametrize("is_mac", [True, False])
def test_the_mac_keys_for_full_screen_present_only_on_a_mac(windows, monkeypatch, is_mac):
    monkeypatch.setattr("bpe_viz.ui.shell.commands.IS_MAC", is_mac)
    app = windows()
    app.press("Ctrl+Meta+F")
    assert app.window.isFullScreen() == is_mac
    app.press("F11")
    assert app.window.isFullScreen() != is_mac


def test_quit(app):
    app.press("Ctrl+Q")
    assert not app.window.isVisible()


def test_the_first_screen_has_one_state_one_strong_button_and_few_controls(app):
    app.settle()
    shown = [each for each in app.window.findChildren(QWidget) if each.isVisible()]
    strong = [each.text() for each in shown if each.property("role") == "primary"]
    assert strong == ["Play"]
    kinds = QAbstractButton | QComboBox | QSpinBox | QPlainTextEdit
    assert sum(isinstance(each, kinds) for each in shown) <= 29
    assert app.window.status.text.text() == "Press Play or Space to watch 38 rounds of training."
    app.press("End")
    assert app.window.status.text.text().startswith("Training took 38 rounds, and stopped because")


@pytest.mark.parametrize(
    ("preset", "explained"),
    [
        ("default", {"·": "a space", "grey": "a byte"}),
        ("sennrich", {"</w>": "the end of a word", "grey": "a character"}),
        ("llama2", {"▁": "a space", "grey": "a character"}),
        ("wordpiece", {"##": "inside a word", "grey": "a character"}),
    ],
)
def test_the_legend_explains_the_marks_of_this_run_and_no_others(alone, preset, explained):
    tab = alone(Tab.TRAIN)
    tab.train(settings=Settings.preset(preset))
    entries = {entry.name: entry.meaning for entry in tab.panel.legend.entries}
    assert entries == explained | {"a colour": "a learned token", "amber": "this round's pair"}


def test_a_setting_that_is_not_the_usual_one_stays_in_view(app):
    form = app.settings
    assert not form.preset.isVisible()
    app.click(form.more)
    app.choose(form.preset, "cs336")
    app.click(form.more)
    assert form.preset.isVisible()
    assert not form.controls["tie"].isVisible()
    app.choose(form.controls["tie"], "smallest")
    app.click(form.more)
    app.click(form.more)
    assert form.controls["tie"].isVisible()


def test_in_a_small_window_the_side_column_gives_way_to_the_stage(windows):
    app = windows((1024, 640))
    app.settle()
    assert not app.window.sidebar.isVisible()
    assert app.train.stage.stage.page.rows >= 3
    assert cut(app.window) == []
