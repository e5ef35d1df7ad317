"""The race of parity-aware BPE: a bar for each language, over the text of the one that wins."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.style import Style, blend, ease, fill, mix, ring
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.race import FINISH, Lane, Race
from bpe_viz.story.moment import Beat

_TITLE, _ROW, _FOOT, _INSET, _GAP = 18, 19, 24, 5, 18
_NARROWEST_COLUMN = 170
_LOW_STAGE, _RULE = 220, 6  # a lower stage has only a rule between the bars and the text


def _rows(box: QRectF, style: Style, race: Race) -> int:
    """The bars get about a third of the stage, and go into several columns if they need more."""
    fitting = max(3, int(box.height() / 3 - style.px(_TITLE)) // style.px(_ROW))
    most_columns = max(1, int(box.width()) // style.px(_NARROWEST_COLUMN))
    columns = min(math.ceil(len(race.lanes) / fitting), most_columns)
    return math.ceil(len(race.lanes) / columns)


def _foot(box: QRectF, style: Style) -> int:
    return style.px(_RULE if box.height() < style.px(_LOW_STAGE) else _FOOT)


def below_race(box: QRectF, style: Style, race: Race | None) -> QRectF:
    """Return the part of the stage that is left for the text."""
    if race is None:
        return box
    height = style.px(_TITLE) + _rows(box, style, race) * style.px(_ROW) + _foot(box, style)
    return box.adjusted(0, min(height, box.height() - 1), 0, 0)


def paint_race(painter: QPainter, box: QRectF, style: Style, state: StageState) -> None:
    """Paint the bars. Until the race is decided, the text below them is hidden."""
    race, theme, px = state.frame.race, style.theme, style.px
    if race is None:
        return
    decided, text = ease(state.racing, FINISH, 1), below_race(box, style, race)
    if decided < 1:
        painter.setOpacity(1 - decided)
        fill(painter, text, theme.card, 0)
        painter.setOpacity(1)
    rows = _rows(box, style, race)
    columns, box = math.ceil(len(race.lanes) / rows), box.adjusted(px(_INSET), 0, -px(_INSET), 0)
    title = QRectF(box.left(), box.top(), box.width(), px(_TITLE))
    style.text(painter, title, race.title, 12, theme.dim)
    pitch = (box.width() + px(_GAP)) / columns
    for at, lane in enumerate(race.lanes):
        x, y = box.left() + at // rows * pitch, title.bottom() + at % rows * px(_ROW)
        _paint_lane(painter, QRectF(x, y, pitch - px(_GAP), px(_ROW)), style, state, race, lane)
    foot = QRectF(box.left(), text.top() - _foot(box, style) + px(_RULE), box.width(), 0)
    foot.setBottom(text.top())
    fill(painter, QRectF(foot.left(), foot.top() - 2, foot.width(), 1), theme.line, 0)
    painter.setOpacity(decided)
    if foot.height() > 0:
        style.text(painter, foot, f"The training text: {race.winner.name}", 12, theme.dim)
    painter.setOpacity(1)


def _paint_lane(
    painter: QPainter, line: QRectF, style: Style, state: StageState, race: Race, lane: Lane
) -> None:
    """All bars grow at one speed, each until its text ends. The merge then shortens them."""
    theme, px = style.theme, style.px
    longest = max(each.before for each in race.lanes)
    counted = min(lane.before, round(longest * state.racing / FINISH))
    decided, merged = ease(state.racing, FINISH, 1), ease(state.through(Beat.MERGE), 0.3, 0.9)
    names = max(style.width(each.name, 12.5, 700) for each in race.lanes)
    names = min(names, 0.35 * line.width())
    weight = 700 if lane.wins and decided > 0.5 else 400
    label = QRectF(line.left(), line.top(), names, line.height())
    style.text(painter, label, lane.name, 12.5, weight=weight)

    is_roomy = line.width() > px(330)
    note = "no pair left" if lane.is_out else "gets the round" if lane.wins else ""
    note = note if is_roomy else "out" if lane.is_out else "◀" * lane.wins
    if merged > 0.5 and lane.after < lane.before:
        note = f"−{lane.before - lane.after:,}"
    figures = style.width(f"{race.scale:,}", 12.5, 700) + px(104 if is_roomy else 42)
    length = (line.width() - names - figures) * mix(counted, lane.after, merged) / race.scale
    bar = QRectF(label.right() + px(8), line.center().y() - px(6), max(2.0, length), px(12))
    colour = theme.base if lane.is_out else theme.bar
    if lane.wins:  # amber passes to the pair once that is picked
        lit = blend(theme.winner, theme.accent, ease(state.through(Beat.PICK), 0, 0.5))
        colour = blend(colour, lit, decided)
    fill(painter, bar, colour, 3)
    if style.outlined:
        ring(painter, bar, theme.outline, 3, 1)
    tokens = f"{lane.after if merged > 0.5 else counted:,}"
    x = style.run(painter, bar.right() + px(6), line, tokens, 12.5, weight=weight)
    painter.setOpacity(decided)
    style.run(painter, x + px(6), line, note, 11, theme.dim if lane.is_out else theme.accent, 600)
    painter.setOpacity(1)
