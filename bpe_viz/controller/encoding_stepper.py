"""Stepping through the encoding of the try-it text."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.derived import Derived
from bpe_viz.controller.frames import STAGED_CHARACTERS
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.encoding import Encoding
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.story.frame import Frame
from bpe_viz.story.moment import Moment
from bpe_viz.story.stage_state import StageState
from bpe_viz.story.timeline import EncodingTimeline
from bpe_viz.story.trace import Trace, trace

PHASES = ("special", "words", "symbols", "merges")


@dataclass(frozen=True, eq=False)
class EncodingStages:
    """A piece is a text, and whether it is a special token."""

    trace: Trace
    stretches: list[tuple[str, bool]]
    words: list[tuple[str, bool]]
    by_rank: Encoding
    by_longest: Encoding


def _stages_of(snapshot: Snapshot, text: str, special: bool, _: Monitor) -> EncodingStages:
    pipeline = snapshot.pipeline
    stretches = pipeline.specials.finder(False, special).cut(text)
    return EncodingStages(
        trace(snapshot, text, special),
        [(text[start:end], bool(token)) for start, end, token in stretches],
        [(piece.text, bool(piece.special)) for piece in pipeline.pieces(text, special)],
        pipeline.encode(text, special),
        snapshot.longest_match.encode(text, special),
    )


class EncodingStepper(QObject):
    """Moves like a `Playback`, so that the same keys drive it."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._derived: Derived[EncodingStages] = Derived(workspace.jobs, "walk", self)
        self._frame: Frame | None = None
        self.stages: EncodingStages | None = None
        self.phase = PHASES[0]
        self.shows_longest_match = False
        self.playback = Playback(self)
        self.playback.moved.connect(self.changed)
        workspace.navigated.connect(self._navigated)
        for signal in (workspace.try_it.encoded, self._derived.ready):
            signal.connect(self._follow)

    @property
    def problem(self) -> str:
        return self._derived.problem

    @property
    def stage_state(self) -> StageState:
        if self.stages is None:
            return self._workspace.stage_state
        moment, traced = self.playback.moment, self.stages.trace
        if self._frame is None or self._frame.round != moment.round:
            self._frame = EncodingTimeline(traced).frame(moment.round)
        return StageState(self._frame, moment, traced.passage, token=self._workspace.token_text)

    def show_longest_match(self, shown: bool) -> None:
        self.shows_longest_match = shown
        self.changed.emit()

    def _navigated(self) -> None:
        self.shows_longest_match |= self._workspace.view == "longest"
        self._follow()

    def _follow(self) -> None:
        workspace = self._workspace
        if workspace.tab != "encoding":
            self.playback.pause()
            return
        snapshot, try_it = workspace.typing_snapshot, workspace.try_it
        request = try_it.text[:STAGED_CHARACTERS], try_it.special
        stages = self._derived.get(snapshot, request, partial(_stages_of, snapshot, *request))
        if workspace.library.encode_only or not try_it.text:
            stages = None
        if stages is not self.stages:
            self.stages, self._frame = stages, None
            if (
                self.phase == "special"
                and stages
                and not any(is_special for _, is_special in stages.stretches)
            ):
                self.phase = "words"  # there is nothing to see before it
            self.playback.set_rounds(len(stages.trace.ranks) if stages else 0, at=Moment())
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
        if self.phase == PHASES[-1]:
            self.playback.next_round()
        else:
            self._turn(1)

    def previous_beat(self) -> None:
        if self.playback.moment.beats > 1:
            self.playback.previous_beat()
        else:
            self._turn(-1)

    def previous_round(self) -> None:
        if self.playback.moment.beats:
            self.playback.previous_round()
        else:
            self._turn(-1)

    def to_start(self) -> None:
        self.show_phase(PHASES[0])

    def to_end(self) -> None:
        self.phase = PHASES[-1]
        self.playback.to_end()
