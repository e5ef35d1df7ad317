"""The Code view, as code.js reads it: the listing, and its state at some moments of each round."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import TypeAlias

from bpe_viz.core.support.progress import Progress
from bpe_viz.story.code import differences
from bpe_viz.story.code.following import follow_frame
from bpe_viz.story.code.listing import line_number
from bpe_viz.story.code.merging import follow_merging, opening_tally
from bpe_viz.story.code.state import CodeState, Variable, functions_as_json
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.tally import Tally
from bpe_viz.story.merging.timeline import MergeTimeline
from bpe_viz.story.moment import BEATS, Beat, Moment
from bpe_viz.story.timeline import Timeline
from bpe_viz.web.excerpts import EXCERPT_TOKENS
from bpe_viz.web.vocabularies import Data, Pool, token_data, token_text

# The times within a round, in beats, at which the code is looked at. Each state is shown from the
# time before it. Only a page's first rounds are followed closely, since that takes room.
_CLOSE_ROUNDS = 10
_CLOSELY = (0.25, 0.5, 0.75, 1, 1.45, 2, 2.2, 2.45, 2.65, 2.84, 3)
_BRIEFLY = (1, 2, 2.84, 3)

# Given a round and whether it is followed closely, this gives the state at any of its moments.
_Follower: TypeAlias = Callable[[int, bool], Callable[[Moment], CodeState]]


class CodeRecorder:
    """States repeat most of their values, so they refer to them by their place in a pool."""

    def __init__(self, first: CodeState) -> None:
        self._first = first
        self._pools = {
            name: Pool() for name in ("tokens", "entries", "variables", "calls", "notes")
        }
        self._frames: list[list[object]] = []
        self.add(0, first)

    def add(self, start: float, state: CodeState) -> None:
        """Show this state from this time on."""
        calls = [
            self._pools["calls"].place(
                [call.function, call.line, [self._variable(state, each) for each in call.variables]]
            )
            for call in state.calls
        ]
        frame = [calls, self._pools["notes"].place(state.notes)]
        if not self._frames or frame != self._frames[-1][1:]:
            self._frames.append([round(start, 3), *frame])

    def _variable(self, state: CodeState, variable: Variable) -> int:
        def token(each: int | bytes) -> int:
            if isinstance(each, bytes):
                return self._pools["tokens"].place({"text": token_text(each)})
            return self._pools["tokens"].place(token_data(state.snapshot, each))

        # The corpus's words could lie beyond the page's excerpt, so the page fills in its own.
        entries = () if variable.name == "words" else variable.entries
        places = [self._pools["entries"].place([e.figure, *map(token, e.tokens)]) for e in entries]
        return self._pools["variables"].place([variable.name, places, *variable[2:]])

    def data(self) -> Data:
        return {
            "file": f"{self._first.algorithm}.py",
            "functions": functions_as_json(self._first.functions),
            "open": sorted(self._first.usually_open),
            "frames": self._frames,
            **{name: pool.items for name, pool in self._pools.items()},
        }


def _recorded(first: int, played: Iterable[int], follower: _Follower, progress: Progress) -> Data:
    recorder = CodeRecorder(follower(max(1, first - 1), False)(Moment.after(first - 1)))
    for at, round in enumerate(played):
        progress.check()
        start, is_close = BEATS * (round - 1), at < _CLOSE_ROUNDS
        follow = follower(round, is_close)
        for since, time in pairwise((0, *(_CLOSELY if is_close else _BRIEFLY))):
            recorder.add(start + since + 0.001, follow(Moment(start + time)))
    return recorder.data()


def rounds_code(timeline: Timeline, rounds: range, progress: Progress) -> Data:
    """Follow a Unigram run, or an opened tokenizer's merges on the saved text."""
    played: Iterable[int] = rounds
    if timeline.stops is not None:  # after a merge that applies, the code rests until the next
        played = sorted({n for stop in timeline.stops for n in (stop, stop + 1) if n in rounds})

    def follower(round: int, _: bool) -> Callable[[Moment], CodeState]:
        return partial(follow_frame, timeline.frame(round))

    return _recorded(rounds.start, played, follower, progress)


def training_code(timeline: MergeTimeline, rounds: range, progress: Progress) -> Data:
    """Follow a run that merges. The page tallies Count itself, so that is only seen complete."""

    def follower(round: int, is_close: bool) -> Callable[[Moment], CodeState]:
        frame = timeline.frame(round)
        state = partial(StageState, frame, passage=frame.passage)
        # `merge` is followed through a word, which must be one of the excerpt's.
        seen = opening_tally(state(Moment())).seen if is_close else ()
        tally = Tally(frame, frame.passage, [s for s in seen if s.place < EXCERPT_TOKENS / 2], True)
        counted = Moment.after(round, Beat.COUNT)
        return lambda at: follow_merging(
            state(counted if 0 < at.through(Beat.COUNT) < 1 else at), tally
        )

    line = partial(line_number, timeline.history.settings.algorithm, "count_pairs")
    return _recorded(rounds.start, rounds, follower, progress) | {
        "sweepLines": {"start": line("counts = Counter"), "pair": line("counts[pair] +=")},
        "sweepNote": "" if timeline.passage().distinct else differences.RUNNING_TEXT,
    }
