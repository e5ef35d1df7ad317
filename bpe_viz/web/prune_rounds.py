"""Rounds that prune, as prune-stage.js reads them."""

from bpe_viz.core.monitor import Monitor
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.web.vocabularies import Data


def prune_rounds(timeline: PruneTimeline, rounds: range, monitor: Monitor) -> Data:
    return {"rounds": {round: timeline.frame(round).before.size for round in rounds}}
