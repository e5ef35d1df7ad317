"""Rounds that merge, as merge-stage.js reads them."""

from bpe_viz.core.monitor import Monitor
from bpe_viz.story.timeline import ImportTimeline, TrainingTimeline
from bpe_viz.web.vocabularies import Data


def merge_rounds(
    timeline: TrainingTimeline | ImportTimeline, rounds: range, monitor: Monitor
) -> Data:
    return {"rounds": {round: timeline.frame(round).sentences for round in rounds[:9]}}
