"""Where on the timeline the user is, and moving along it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from enum import Enum

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from bpe_viz.story.moment import BEAT_LENGTHS, BEATS, Beat, Moment

BEAT_SECONDS = 1.2
# Faster than this, the beats would only flicker, so whole rounds are shown.
_FASTEST_ANIMATED = 10
_SETTLING = 3.0  # beats a second, from a pause to the end of its beat
_STEPPING = 1.2  # beats a second, for a single step


class Speed(Enum):
    """Each value is in beats a second."""

    QUARTER = 0.25 / BEAT_SECONDS
    HALF = 0.5 / BEAT_SECONDS
    NORMAL = 1 / BEAT_SECONDS
    TIMES_2 = 2 / BEAT_SECONDS
    TIMES_4 = 4 / BEAT_SECONDS
    TIMES_8 = 8 / BEAT_SECONDS
    ROUNDS_10 = 10.0 * BEATS
    ROUNDS_100 = 100.0 * BEATS
    ROUNDS_1000 = 1000.0 * BEATS
    ROUNDS_5000 = 5000.0 * BEATS

    @property
    def title(self) -> str:
        if self.value > _FASTEST_ANIMATED:
            return f"{self.value / BEATS:,.0f} rounds/s"
        return f"{self.value * BEAT_SECONDS:g}×"


def _later(beats: float, time: float) -> float:
    """Return the position after `time`, which is counted in beats of ordinary length."""
    while time > 0:
        length = BEAT_LENGTHS[int(beats) % BEATS]
        left = (int(beats) + 1 - beats) * length
        beats = int(beats) + 1 if time >= left else beats + time / length
        time -= left
    return beats


class Playback(QObject):
    moved = Signal()
    changed = Signal()  # it started or stopped, or has another speed
    pressed_on = Signal()  # the user asked for a beat that is held back for a prediction
    used = Signal()  # the user played or scrubbed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rounds = 0
        self.growing = False  # more rounds are being trained
        self.speed = Speed.NORMAL
        self.playing = False
        self.reduced_motion = False
        self.stops: Sequence[int] | None = None  # the only rounds worth stopping at
        self.skips_count = False  # without a corpus there is nothing to count
        self.gate: Callable[[Moment], Moment] = lambda moment: moment
        self._beats = 0.0
        self._goal: float | None = None
        self._least_rate = 0.0  # beats a second, on the way to `_goal`
        self._elapsed = QElapsedTimer()
        self.clock = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self.clock.timeout.connect(lambda: self.advance(self._elapsed.restart() / 1000))

    @property
    def moment(self) -> Moment:
        if self.playing and self.speed.value > _FASTEST_ANIMATED:
            return self.gate(Moment(BEATS * (self._beats // BEATS)))
        return Moment(math.ceil(self._beats) if self.reduced_motion else self._beats)

    @property
    def moving(self) -> bool:
        return self.playing or self._goal is not None

    @property
    def destination(self) -> Moment:
        """Where a glide will end, or else the moment on show."""
        return self.moment if self._goal is None else Moment(self._goal)

    def set_rounds(self, rounds: int, growing: bool = False, at: Moment | None = None) -> None:
        """Emits no signal, since the owner announces the new run and the moment together."""
        self.rounds, self.growing = rounds, growing
        self._beats = self._allowed(at.beats if at else self._beats)
        if at:
            self.playing, self._goal = False, None
            self.clock.stop()
        if self._goal is not None:
            self._goal = min(self._goal, BEATS * rounds)

    def set_speed(self, speed: Speed) -> None:
        self.speed = speed
        self.changed.emit()
        if self.playing:  # at a high speed only whole rounds show, so the moment may have changed
            self.moved.emit()

    def change_speed(self, by: int) -> None:
        speeds = list(Speed)
        self.set_speed(speeds[min(max(speeds.index(self.speed) + by, 0), len(speeds) - 1)])

    def advance(self, seconds: float) -> None:
        """Let time pass. A slow frame skips ahead; nothing queues up."""
        if not self.moving:
            return
        rate = self.speed.value if self.playing else max(self.speed.value, self._least_rate)
        end = BEATS * self.rounds if self._goal is None else self._goal
        animated = rate <= _FASTEST_ANIMATED
        if self._beats % BEATS == 0 and self.playing and animated:
            self._beats = self._first_beat(self._beats)
        wanted = min(
            _later(self._beats, seconds * rate) if animated else self._beats + seconds * rate, end
        )
        boundary = BEATS * (self._beats // BEATS + 1)
        if self.stops is not None and animated:
            wanted = min(wanted, boundary)
        next_hold = self.gate(Moment(boundary)).beats
        held = next_hold < boundary and wanted >= next_hold
        self._beats = self._allowed(next_hold if held else wanted)
        if held or self._beats < wanted or (wanted >= end and not (self.playing and self.growing)):
            self._halt()
        self.moved.emit()

    def pause(self) -> None:
        if self.playing:
            self.seek(self._clean_moment())

    def _clean_moment(self) -> Moment:
        """Where to pause. Counting can stop anywhere, but Pick and Merge must finish fading."""
        moment = self.moment
        return moment if moment.beat is Beat.COUNT else Moment(math.ceil(moment.beats))

    def _settle(self) -> None:
        if (clean := self._clean_moment()) == self.moment:
            self.seek(clean)
        else:
            self.glide(self._beats, clean.beats)
            self._least_rate = _SETTLING

    def toggle(self) -> None:
        if self.playing:
            self._settle()
            return
        if self._beats >= BEATS * self.rounds and not self.growing:
            self._beats = 0.0
        self.playing, self._goal = True, None
        self._start()

    def seek(self, moment: Moment) -> None:
        self._beats = self._allowed(moment.beats)
        self._halt()
        self.used.emit()
        self.moved.emit()

    def go_to_round(self, round: int, beat: Beat = Beat.MERGE) -> None:
        self.seek(Moment.after(round, beat))

    def to_start(self) -> None:
        self.seek(Moment())

    def to_end(self) -> None:
        self.seek(Moment.after(self.rounds))

    def play_beat(self, beat: Beat) -> None:
        """Replay one beat of the round on show."""
        goal = Moment.after(self.moment.round, beat).beats
        self.glide(goal - 1, goal)

    def next_beat(self) -> None:
        start = self._beats if self._goal is None else self._goal  # a second press skips ahead
        start = self._first_beat(start) if start % BEATS == 0 else start
        goal = min(math.floor(start) + 1, BEATS * self.rounds)
        is_at_the_gate = start < goal and self._allowed(goal) == start
        if is_at_the_gate and self._beats == start:
            self.pressed_on.emit()
        else:
            self.glide(start, goal)

    def previous_beat(self) -> None:
        beats = math.ceil(self._beats) - 1
        if self.skips_count and beats % BEATS == Beat.PICK:
            beats -= 1
        self.seek(Moment(self._previous_end(beats) if beats % BEATS == 0 else beats))

    def next_round(self) -> None:
        self.seek(Moment(self._next_start(BEATS * (self._beats // BEATS)) + BEATS))

    def previous_round(self) -> None:
        self.seek(Moment(self._previous_end(BEATS * (math.ceil(self._beats / BEATS) - 1))))

    def _first_beat(self, beats: float) -> float:
        """Return the position at which the next round begins to play."""
        start = self._next_start(beats)
        return start + Beat.PICK if self.skips_count and start < BEATS * self.rounds else start

    def _next_start(self, beats: float) -> float:
        if self.stops is None:
            return beats
        at = bisect_right(self.stops, beats // BEATS)
        return BEATS * (self.stops[at] - 1 if at < len(self.stops) else self.rounds)

    def _previous_end(self, beats: float) -> float:
        if self.stops is None:
            return beats
        at = bisect_left(self.stops, beats // BEATS + 1)
        return BEATS * self.stops[at - 1] if at else 0.0

    def _allowed(self, beats: float) -> float:
        return self.gate(Moment(min(max(beats, 0.0), BEATS * self.rounds))).beats

    def glide(self, start: float, goal: float) -> None:
        self._beats, self.playing = self._allowed(start), False
        self._goal = self._allowed(goal)
        # A step is a little brisker than playing, unless the user has slowed things down.
        self._least_rate = _STEPPING if self.speed.value >= Speed.NORMAL.value else 0.0
        self._start()

    def _start(self) -> None:
        self._elapsed.start()
        self.clock.start()
        self.used.emit()
        self.changed.emit()
        self.moved.emit()

    def _halt(self) -> None:
        self.playing, self._goal = False, None
        self.clock.stop()
        self.changed.emit()
