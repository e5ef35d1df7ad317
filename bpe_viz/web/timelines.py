"""A range of a timeline's rounds, as player.js reads it."""

from typing import TypeAlias

from bpe_viz.core.support.progress import Progress
from bpe_viz.story.merging.timeline import ImportTimeline, TrainingTimeline
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.web.merge_rounds import merge_rounds
from bpe_viz.web.prune_rounds import prune_rounds
from bpe_viz.web.vocabularies import Data, Vocabularies

Playable: TypeAlias = TrainingTimeline | ImportTimeline | PruneTimeline


def timeline_data(
    timeline: Playable, rounds: range, vocabularies: Vocabularies, progress: Progress
) -> Data:
    """`rounds` is empty for a timeline that has none. `corpusText` is what the stage gives away."""
    steps = range(rounds.start - 1, rounds.stop)
    data: Data = {
        "first": rounds.start,
        "last": rounds.stop - 1,
        "steps": timeline.steps,
        "beats": timeline.beats,
    }
    if isinstance(timeline, ImportTimeline):
        final = timeline.trace.snapshot
        data["stops"] = [round for round in timeline.stops if round in rounds]
    else:
        final, lengths = timeline.final, timeline.history.lengths
        data["lengths"] = lengths[steps.start : steps.stop].tolist()
        data["corpusLengths"] = [int(lengths[0]), int(lengths[-1])]
    if isinstance(timeline, PruneTimeline):
        data |= {"kind": "prune", **prune_rounds(timeline, rounds, progress)}
        return data | {"vocabulary": vocabularies.number(final, steps)}
    if isinstance(timeline, TrainingTimeline):
        data["counts"] = [timeline.history.round(round).count for round in rounds]
    data |= {"kind": "merge", **merge_rounds(timeline, rounds, progress)}
    return data | {"vocabulary": vocabularies.number(final)}
