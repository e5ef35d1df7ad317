"""Play, step and scrub. The timeline is the curve of the corpus's length."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from PySide6.QtWidgets import QPushButton

from bpe_viz.controller.playback import SPEEDS
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.lengths import lengths_by_step
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.pictures.still import Picture
from bpe_viz.ui.widgets.chart import Chart
from bpe_viz.ui.widgets.controls import Choice, button
from bpe_viz.ui.widgets.icons import icon
from bpe_viz.ui.widgets.labels import Line
from bpe_viz.ui.widgets.layouts import column, frame, row
from bpe_viz.ui.widgets.panel import Panel

_BUTTONS = {
    "start": ("To the start", "Home"),
    "previous": ("Previous beat", "Left"),
    "play": ("Play or pause", "Space"),
    "next": ("Next beat", "Right"),
    "end": ("To the end", "End"),
}


def transport_buttons(requester: Callable[[str], Callable[[], None]]) -> dict[str, QPushButton]:
    """Each is named as its command."""
    buttons = {}
    for name, (title, key) in _BUTTONS.items():
        hint = f"{title} ({key})"
        buttons[name] = button("", requester(name), "primary" if name == "play" else "icon", hint)
        buttons[name].setAccessibleName(title)
    return buttons


def show_playing(buttons: Mapping[str, QPushButton], appearance: Appearance, playing: bool) -> None:
    theme, play = appearance.style.theme, buttons["play"]
    if play.property("look") != (state := f"{theme.ink} {appearance.zoom} {playing}"):
        play.setProperty("look", state)
        for name, made in buttons.items():
            made.setIcon(icon(name, theme.ink))
        play.setIcon(icon("pause" if playing else "play", theme.on_accent))
        play.setText("Pause" if playing else "Play")
        play.setFixedWidth(appearance.style.px(44) + 44)


class Transport(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._text_lengths = self.derived("timeline")
        self._lengths_drawn: Array | None = None
        self._drawn: object = None
        self._step: int | None = None
        self._played: Any = None
        self.buttons = transport_buttons(self.requester)
        self.speed = Choice("Speed", {name: name for name in SPEEDS}, workspace.playback.set_speed)
        self.caption = Line(right=True)
        self.timeline = Chart(appearance, "Timeline: length in tokens at each step", axes=False)
        self.timeline.plot.setMinimumHeight(20)
        self.timeline.go = lambda step: workspace.playback.go_to_round(round(step))
        self._controls = frame(
            row(
                *self.buttons.values(),
                self.speed,
                12,
                (column(self.caption, self.timeline, spacing=0), 1),
                spacing=5,
                margins=(18, 3, 14, 4),
            )
        )
        self.setLayout(column(self._controls))
        self.follow(
            workspace.library.switched,
            workspace.playback.changed,
            workspace.tab_snapshot_changed,
            workspace.revealed,
            workspace.try_it.changed,
            workspace.navigated,
        )

    def _lengths(self) -> Array | None:
        workspace = self.workspace
        if workspace.run:
            return workspace.run.history.lengths
        final, text = workspace.final, workspace.try_it.text
        return self._text_lengths.latest(
            final, text, lambda job: lengths_by_step(final, [text], job)
        )

    def refresh(self) -> None:
        workspace, style = self.workspace, self.appearance.style
        self._controls.setVisible(workspace.has_timeline)
        if not workspace.has_timeline:
            return
        playback, step = workspace.playback, workspace.snapshot.step
        show_playing(self.buttons, self.appearance, playback.playing)
        self.speed.show_value(playback.speed)
        self.speed.setFixedWidth(round(style.width(playback.speed, 13)) + 46)
        lengths = self._lengths()
        if lengths is None:
            return
        known = lengths[: workspace.last_revealed_step + 1]
        key = len(known), style, workspace.reveals_later_rounds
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
        subject = "corpus" if self.workspace.run else "your text"
        if self.workspace.tab_is_ahead:
            change = f"{known[0]:,} → {known[-1]:,} tokens"
            return f"{subject}: {change} · this tab shows the end until you play or scrub"
        start = f"{known[0]:,} → " if step > 0 else ""
        end = f" → {known[-1]:,} at the end" if step < len(known) - 1 else ""
        return f"{subject}: {start}{known[step]:,} tokens now{end}"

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
        greedy = workspace.history and workspace.training.result.greedy
        if greedy and workspace.reveals_later_rounds:
            chart.curve(np.arange(greedy.steps + 1), greedy.lengths, 1)
        chart.keep_as_images(whole, played, chart.curve(steps, lengths))
        forced = workspace.history.forced_rounds if workspace.history else []
        if forced := [round for round in forced if round < len(lengths)]:
            chart.diamonds(forced, lengths[forced].tolist(), theme.series[1])

        def read(x: float) -> str:
            step = min(max(round(x), 0), last)
            length = f": {lengths[step]:,} tokens" if step < len(lengths) else ""
            other = (
                f"\ngreedy run: {greedy.lengths[min(step, greedy.steps)]:,}"
                if greedy and length
                else ""
            )
            return f"step {step:,}{length}{other}"

        chart.read = read

    def pictures(self) -> list[Picture]:
        return [self.timeline.picture()] if self.workspace.has_timeline else []
