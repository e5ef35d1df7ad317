"""What is painted from a cache has the pixels of what is painted afresh."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtTest import QTest

from bpe_viz import Settings
from bpe_viz.controller.navigation import Tab
from bpe_viz.paint.backdrop import Backdrop
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.bars import paint_bars
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.merging.stage import StagePainter, page_in
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.paint.pruning.losses import paint_losses
from bpe_viz.paint.pruning.stage import PruneStagePainter
from bpe_viz.paint.style import Style, smooth
from bpe_viz.paint.theme import theme
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.moment import Moment
from bpe_viz.story.pruning.state import PruneState
from bpe_viz.ui.try_it.panel import TryItPanel
from tests.support.driver import submenu

TEXT = "aaaa hugs hug pug puns pun bun 水火水 في في\n" * 2
STAGE, SIDE = QRectF(7, 3.5, 480, 320), QRectF(510, 4, 220, 320)
MOMENTS = [Moment(tenths / 10) for tenths in (*range(45), 20, 20, 20, 5, 5)]
UNIGRAM = Settings.preset("characters", algorithm="unigram", vocab_size=18)


@pytest.fixture
def scale(request, monkeypatch):
    if request.param % 1:  # then a line that was shaped earlier may set a letter 1/4 pixel aside
        monkeypatch.setattr("bpe_viz.paint.style.draw_again", lambda *_: False)
    return request.param


@pytest.fixture
def tab(alone):
    return alone(Tab.TRAIN)


def painted(scale, style, paint, *arguments):
    image = QImage(round(740 * scale), round(332 * scale), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(QColor(style.theme.card))
    with QPainter(image) as painter:
        clickable = paint(smooth(painter), *arguments)
    return image, clickable


def difference(first, second):
    """Return the most that a colour channel of any pixel differs, out of 255."""
    return np.abs(np.array(first.constBits(), int) - np.array(second.constBits(), int)).max()


def on_screen(window):
    """Return what Qt has painted, without asking it to paint again."""
    return window.screen().grabWindow(window.winId()).toImage()


def test_a_backdrop_draws_a_lasting_picture_twice_and_then_copies_it(tab):
    backdrop, style, drawn = Backdrop(), Style(theme("light")), []
    for key in "aaaaab":
        painted(1, style, backdrop.paint, STAGE, style, key, lambda _, key=key: drawn.append(key))
    assert drawn == list("aab")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "scale", "colours"),
    [("default", 1, "light"), ("llama2", 2, "light"), ("wordpiece", 1.25, "dark")],
    indirect=["scale"],
)
def test_rounds_of_merging(tab, preset, scale, colours):
    tab.train(TEXT, Settings.preset(preset))
    timeline, style = tab.workspace.stage.timeline, Style(theme(colours))

    def paint(painter, pager, frame, moment):
        state = StageState(frame, moment, frame.passage, token=b"u" * (moment.beats > 4))
        stage = StagePainter(page_in(pager, style, state, STAGE), state, STAGE)
        stage.paint(painter)
        return sorted(stage.chips.drawn), paint_bars(painter, SIDE, style, state, stage.page.tally)

    pager, frames = Pager(), {round: timeline.frame(round) for round in (1, 2)}
    for moment in MOMENTS:
        cached = painted(scale, style, paint, pager, frames[moment.round], moment)
        fresh = painted(scale, style, paint, Pager(), timeline.frame(moment.round), moment)
        assert cached == fresh, moment


@pytest.mark.parametrize(("scale", "colours"), [(1, "light"), (1.5, "dark")], indirect=["scale"])
def test_rounds_of_pruning(tab, scale, colours):
    tab.train(TEXT, UNIGRAM)
    timeline, style = tab.workspace.stage.pruning.timeline, Style(theme(colours))

    def paint(painter, stage, backdrop, moment):
        frame = timeline.frame(moment.round)
        focus = frame.focus_on_word(frame.words[1].word) if moment.beats > 4.1 else frame.focus
        state = PruneState(frame, moment, focus)
        slots, chips = stage.paint(painter, STAGE, style, state)
        hits = paint_losses(painter, SIDE, style, state, backdrop)
        return slots, [sorted(each.drawn) for each in chips], hits

    kept = PruneStagePainter(), Backdrop()
    for moment in MOMENTS:
        fresh = painted(scale, style, paint, PruneStagePainter(), Backdrop(), moment)
        assert painted(scale, style, paint, *kept, moment) == fresh, moment


def test_a_stamped_chip_looks_like_a_drawn_one(tab):
    tab.train(TEXT)
    final, images = tab.workspace.subject.final, []
    ids = range(final.size - 12, final.size)
    for style in (Style(theme("light")), Style(theme("light"), vector=True)):
        chips = Chips(style, final, 16)
        row = Picture("", "", 500, 330, style, lambda p, _, c=chips: c.row(p, 4, STAGE, ids))
        images.append(row.image(1))
    assert difference(*images) <= 2  # an image's alpha is rounded once more


@pytest.mark.parametrize("settings", [Settings(), UNIGRAM], ids=["merging", "pruning"])
def test_no_view_is_left_showing_an_earlier_frame(tab, settings):
    tab.train(TEXT, settings)
    tab.playback.toggle()
    tab.playback.clock.stop()
    for frame in range(24):
        tab.advance(0.3)
        if frame == 12:
            tab.workspace.selection.select_token(tab.workspace.subject.final.size - 1)
            tab.settle()
        # Qt rounds the edge of a hairline a little otherwise when the origin has moved.
        assert difference(on_screen(tab.window), tab.window.grab().toImage()) <= 4, frame


def test_the_tints_after_an_edit_are_those_of_the_same_text_pasted(alone):
    edited, pasted = (
        alone(lambda session, look: TryItPanel(session.workspace, look), (500, 260)) for _ in "ab"
    )
    edited.activate()
    edited.enter(edited.panel.field, "the sailor 水 is waiting\nin the harbour")
    QTest.keyClicks(edited.panel.field, "s and")
    edited.settle()
    pasted.type(edited.panel.field.text)
    edited.panel.field.clearFocus()
    images = [each.panel.field.viewport().grab().toImage() for each in (edited, pasted)]
    assert images[0] == images[1]


@pytest.mark.slow
def test_a_change_of_theme_reaches_what_was_hidden_then(app):
    def look_around():
        images = []
        for tab in Tab:
            app.workspace.navigation.go_to(tab)
            app.settle()
            images.append(on_screen(app.window))
        bar = app.window.menuBar()
        choice, menu = app.settings.split, submenu(bar, bar.actions()[0])
        choice.showPopup()
        images.append(choice.view().window().grab().toImage())
        choice.hidePopup()
        menu.show()
        images.append(menu.grab().toImage())
        menu.hide()
        app.activate()
        return images

    def restyle_every_widget():
        for zoom in (1.1, 1.0):
            app.window.appearance.set_zoom(zoom)

    look_around()  # which builds every tab, in the light theme
    restyle_every_widget()
    app.window.appearance.set_theme("dark")
    recoloured = look_around()
    restyle_every_widget()
    for at, (quick, thorough) in enumerate(zip(recoloured, look_around(), strict=True)):
        assert quick == thorough, at
