"""Play, step and scrub. The timeline is the curve of the corpus's length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QPushButton, QWidget

from bpe_viz.controller.playback import Playback, Speed
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.training.algorithms import lengths_by_step
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.paint.style import smooth, stroke
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.chart import Chart
from bpe_viz.ui.widgets.controls import Choice, button
from bpe_viz.ui.widgets.labels import Line, named
from bpe_viz.ui.widgets.layouts import column, frame, row
from bpe_viz.ui.widgets.panel import Panel

_BAR = [(12, 3), (13, 3), (13, 13), (12, 13)]
_SHAPES: dict[str, list[Sequence[tuple[float, float]]]] = {
    "play": [[(4.5, 3), (13, 8), (4.5, 13)]],
    "pause": [[(x, 3), (x + 2, 3), (x + 2, 13), (x, 13)] for x in (4, 10)],
    "end": [[(3, 3.5), (10, 8), (3, 12.5)], _BAR],
    "next": [[(6, 3.5), (10.5, 8), (6, 12.5), (10.5, 8)]],
}
_MIRRORED = {"start": "end", "previous": "next"}
_BUTTONS = {
    "start": ("To the start", "Home"),
    "previous": ("Step back", "Left"),
    "play": ("Play or pause", "Space"),
    "next": ("Step forward", "Right"),
    "end": ("To the end", "End"),
}


def icon(name: str, colour: str) -> QIcon:
    """The icons are drawn, so that they can take the theme's colours."""
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        smooth(painter).scale(4, 4)
        stroke(painter, colour, 2 if name in ("next", "previous") else 1)
        pen = painter.pen()
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.setBrush(QColor(colour))
        for shape in _SHAPES[_MIRRORED.get(name, name)]:
            painter.drawPolygon([QPointF(16 - x if name in _MIRRORED else x, y) for x, y in shape])
    return QIcon(pixmap)


class PlayControls(QWidget):
    """The buttons that play and step, each named as its command, and the speed."""

    def __init__(self, panel: Panel, playback: Playback) -> None:
        super().__init__()
        self._appearance, self._playback = panel.appearance, playback
        self._look: object = None
        self.buttons: dict[str, QPushButton] = {}
        for name, (title, key) in _BUTTONS.items():
            role = "primary" if name == "play" else "icon"
            self.buttons[name] = named(
                button("", panel.requester(name), role, f"{title} ({key})"), title
            )
        titles = {speed.name: speed.title for speed in Speed}
        self.speed = Choice("Speed", titles, lambda name: playback.set_speed(Speed[name]))
        self.setLayout(row(*self.buttons.values(), self.speed, spacing=5))

    def refresh(self) -> None:
        style, playing, speed = self._appearance.style, self._playback.playing, self._playback.speed
        if (style, playing, speed) == self._look:
            return
        self._look, play = (style, playing, speed), self.buttons["play"]
        for name, made in self.buttons.items():
            made.setIcon(icon(name, style.theme.ink))
        play.setIcon(icon("pause" if playing else "play", style.theme.on_accent))
        play.setText("Pause" if playing else "Play")
        play.setFixedWidth(style.px(44) + 44)
        self.speed.show_value(speed.name)
        self.speed.setFixedWidth(round(style.width(speed.title, 13)) + 46)


class Transport(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._text_lengths = self.derived("timeline")
        self._lengths_drawn: Array | None = None
        self._drawn: object = None
        self._step: int | None = None
        self._played: Any = None
        self.controls = PlayControls(self, workspace.playback)
        self.caption = Line(right=True)
        self.timeline = Chart(
            appearance, "Timeline: the length in tokens after each round", axes=False
        )
        self.timeline.plot.setMinimumHeight(20)
        self.timeline.go = lambda step: workspace.playback.go_to_round(round(step))
        curve = column(self.caption, self.timeline, spacing=0)
        self._content = frame(row(self.controls, 12, (curve, 1), spacing=5, margins=(18, 3, 14, 4)))
        self.setLayout(column(self._content))
        self.follow(
            workspace.library.switched,
            workspace.playback.changed,
            workspace.navigation.tab_snapshot_changed,
            workspace.quiz.changed,
            workspace.try_it.changed,
            workspace.navigation.changed,
        )

    def _lengths(self) -> Array | None:
        workspace = self.workspace
        if workspace.subject.run:
            return workspace.subject.run.history.lengths
        final, text = workspace.subject.final, workspace.try_it.shown_text
        return self._text_lengths.latest(
            final, text, lambda job: lengths_by_step(final, [text], job)
        )

    def refresh(self) -> None:
        workspace, style = self.workspace, self.appearance.style
        self._content.setVisible(workspace.subject.has_timeline)
        if not workspace.subject.has_timeline:
            return
        step = workspace.navigation.snapshot.step
        self.controls.refresh()
        lengths = self._lengths()
        if lengths is None:
            return
        known = lengths[: workspace.navigation.last_revealed_step + 1]
        key = len(known), style, workspace.quiz.reveals_later_rounds
        self.caption.setText(self._caption(known, step))
        if lengths is not self._lengths_drawn or key != self._drawn:
            self._lengths_drawn, self._drawn, self._step = lengths, key, None
            self._draw(known, len(lengths) - 1)
        if step == self._step:
            return
        self._step = step
        self._played.setRect(0, 0, step, 2.0 * lengths[0])
        self.timeline.set_cursor(step, float(lengths[step]))

    def _caption(self, known: Array, step: int) -> str:
        subject = "The corpus" if self.workspace.subject.run else "Your text"
        if self.workspace.navigation.tab_is_ahead:
            change = f"{known[0]:,} → {known[-1]:,} tokens"
            return f"{subject}: {change} · This tab shows the end until you choose a round."
        start = f" · {known[0]:,} at first" if step > 0 else ""
        end = f" · {known[-1]:,} at the end" if step < len(known) - 1 else ""
        return f"{subject}: {known[step]:,} tokens now{start}{end}"

    def _draw(self, lengths: Array, last: int) -> None:
        chart, theme, steps = self.timeline, self.appearance.style.theme, np.arange(len(lengths))
        workspace = self.workspace
        chart.setFixedHeight(self.appearance.style.px(32))
        chart.begin((0, last), (0, float(lengths.max()) * 1.12))
        # Where the rounds are still secret, a low flat track stands in for the curve.
        secret = [len(lengths) - 1, last] if len(lengths) <= last else []
        track = np.append(steps, secret), np.append(lengths, [lengths[0] / 6] * len(secret))
        whole = chart.curve(*track, pen=None, fillLevel=0, brush=theme.base, antialias=False)
        played = chart.curve(
            steps, lengths, pen=None, fillLevel=0, brush=theme.bar, antialias=False
        )
        self._played = chart.clip(played)
        greedy = workspace.subject.history and workspace.training.result.greedy
        if greedy and workspace.quiz.reveals_later_rounds:
            chart.curve(np.arange(greedy.steps + 1), greedy.lengths, 1)
        chart.keep_as_images(whole, played, chart.curve(steps, lengths))
        forced = workspace.subject.history.forced_rounds if workspace.subject.history else []
        if forced := [round for round in forced if round < len(lengths)]:
            chart.diamonds(forced, lengths[forced].tolist(), theme.series[1])

        def tooltip(step: int) -> str:
            when = f"After round {step:,}" if step else "Before round 1"
            if step >= len(lengths):
                return when
            other = (
                f"\nWithout forcing: {greedy.lengths[min(step, greedy.steps)]:,}" if greedy else ""
            )
            return f"{when}: {lengths[step]:,} tokens{other}"

        chart.read_whole(0, last, tooltip)

    def pictures(self) -> list[Picture]:
        return [self.timeline.picture()] if self.workspace.subject.has_timeline else []
