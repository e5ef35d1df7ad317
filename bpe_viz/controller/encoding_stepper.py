"""Stepping through the encoding of the try-it text."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.derived import Derived
from bpe_viz.controller.frames import STAGED_CHARACTERS
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core import encoding
from bpe_viz.core.encoding import Encoding
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.story.frame import Frame, Position, encoding_frame
from bpe_viz.story.stage_state import Shot
from bpe_viz.story.trace import Trace, trace

PHASES = ("special", "words", "symbols", "merges")


@dataclass(frozen=True, eq=False)
class Walked:
    """A piece is a text, and whether it is a special token."""

    trace: Trace
    stretches: list[tuple[str, bool]]
    words: list[tuple[str, bool]]
    by_rank: Encoding
    by_longest: Encoding


def _walked(snapshot: Snapshot, text: str, special: bool, _: Monitor) -> Walked:
    stretches = encoding.stretches(snapshot, text, special)
    pieces = (piece for _, piece in encoding.pieces(snapshot, text, special))
    return Walked(
        trace(snapshot, text, special),
        [(text[start:end], bool(token)) for start, end, token in stretches],
        [(p, False) if isinstance(p, str) else (text[p[0] : p[1]], True) for p in pieces],
        encoding.encode(snapshot, text, special),
        encoding.encode(snapshot, text, special, longest=True),
    )


class Walk(QObject):
    """Moves like a `Playback`, so that the same keys drive it."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._derived: Derived[Walked] = Derived(workspace.jobs, "walk", self)
        self._frame: Frame | None = None
        self.walked: Walked | None = None
        self.phase = PHASES[0]
        self.playback = Playback(self)
        self.playback.moved.connect(self.changed)
        for signal in (workspace.navigated, workspace.try_it.encoded, self._derived.ready):
            signal.connect(self._follow)

    @property
    def problem(self) -> str:
        return self._derived.problem

    @property
    def shot(self) -> Shot:
        if self.walked is None:
            return self._workspace.shot
        position, traced = self.playback.position, self.walked.trace
        if self._frame is None or self._frame.round != position.round:
            self._frame = encoding_frame(traced, position.round)
        return Shot(self._frame, position, traced.passage, token=self._workspace.token_text)

    def _follow(self) -> None:
        workspace = self._workspace
        if workspace.tab != "encoding":
            self.playback.pause()
            return
        snapshot, try_it = workspace.typing_snapshot, workspace.try_it
        request = try_it.text[:STAGED_CHARACTERS], try_it.special
        walked = self._derived.get(snapshot, request, partial(_walked, snapshot, *request))
        if workspace.shelf.external or not try_it.text:
            walked = None
        if walked is not self.walked:
            self.walked, self._frame = walked, None
            if (
                self.phase == "special"
                and walked
                and not any(is_special for _, is_special in walked.stretches)
            ):
                self.phase = "words"  # there is nothing to see before it
            self.playback.set_rounds(len(walked.trace.ranks) if walked else 0, at=Position())
        self.changed.emit()

    def show_phase(self, phase: str) -> None:
        self.phase = phase
        self.playback.to_start()

    def _turn(self, by: int) -> None:
        self.show_phase(PHASES[max(0, PHASES.index(self.phase) + by)])

    def toggle(self) -> None:
        self.phase = PHASES[-1]
        self.playback.toggle()

    def next_beat(self) -> None:
        if self.phase in PHASES[:-2]:
            self._turn(1)
        else:
            self.phase = PHASES[-1]
            self.playback.next_beat()

    def next_round(self) -> None:
        self.playback.next_round() if self.phase == PHASES[-1] else self._turn(1)

    def previous_beat(self) -> None:
        self.playback.previous_beat() if self.playback.position.beats > 1 else self._turn(-1)

    def previous_round(self) -> None:
        self.playback.previous_round() if self.playback.position.beats else self._turn(-1)

    def to_start(self) -> None:
        self.show_phase(PHASES[0])

    def to_end(self) -> None:
        self.phase = PHASES[-1]
        self.playback.to_end()
