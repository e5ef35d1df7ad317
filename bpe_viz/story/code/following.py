"""The plain code's state at a moment of any timeline's round."""

from collections.abc import Callable
from typing import Any

from bpe_viz.story.code.encoding import follow_replay
from bpe_viz.story.code.merging import follow_merging
from bpe_viz.story.code.pruning import follow_pruning
from bpe_viz.story.code.state import CodeState
from bpe_viz.story.merging.frame import MergeFrame, StageState
from bpe_viz.story.moment import Moment
from bpe_viz.story.pruning.state import PruneState
from bpe_viz.story.pruning.timeline import PruneFrame
from bpe_viz.story.timeline import Frame


def _merge_frame(frame: MergeFrame, moment: Moment) -> CodeState:
    if frame.history is None:
        return follow_replay(frame, moment)
    return follow_merging(StageState(frame, moment, frame.passage))


_FOLLOWERS: dict[type, Callable[[Any, Moment], CodeState]] = {
    MergeFrame: _merge_frame,
    PruneFrame: lambda frame, moment: follow_pruning(PruneState(frame, moment, frame.focus)),
}


def follow_frame(frame: Frame, moment: Moment) -> CodeState:
    """Follow a round as it plays when the user has neither scrolled nor chosen anything."""
    return _FOLLOWERS[type(frame)](frame, moment)
