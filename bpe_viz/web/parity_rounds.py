"""Rounds of parity-aware BPE, as parity-stage.js reads them: the races, and a stage a language."""

from dataclasses import astuple

from bpe_viz.core.support.progress import Progress
from bpe_viz.story.merging.parity import ParityTimeline
from bpe_viz.story.merging.race import RACE_SHARE, Race
from bpe_viz.web.code import training_code
from bpe_viz.web.merge_rounds import trained_rounds
from bpe_viz.web.vocabularies import Data


def parity_rounds(timeline: ParityTimeline, rounds: range, progress: Progress) -> Data:
    """Describe the rounds. The text of a language that wins none of them is left out."""
    history = timeline.history
    if not rounds:
        return trained_rounds(timeline.languages[history.turn_at(0)], rounds, progress)
    turns = [history.turn_at(round - 1) for round in rounds]
    stages = {
        n: trained_rounds(timeline.languages[n], rounds, progress, with_code=False)
        for n in sorted(set(turns))
    }
    for language, stage in stages.items():
        # A language needs its counts only on either side of its own rounds.
        for at in range(len(rounds) + 1):
            if language not in turns[max(at - 1, 0) : at + 1]:
                stage["standings"][at] = {"counted": []}
            if at < len(rounds) and turns[at] != language:
                stage["rounds"][at] = {}
        del stage["counts"], stage["code"]
    texts = [stage.pop("corpusText") for stage in stages.values()]
    races = [Race.of(history, round) for round in rounds]
    return {
        "kind": "parity",
        "counts": [history.round(round).count for round in rounds],
        "code": training_code(timeline, rounds, progress),
        "turns": turns,
        "stages": stages,
        "race": {"title": races[0].title, "scale": races[0].scale, "share": RACE_SHARE},
        "lanes": [list(map(astuple, race.lanes)) for race in races],
        "corpusText": {
            "whole": len(stages) == len(history.languages) and all(t["whole"] for t in texts),
            "characters": sum(text["characters"] for text in texts),
            "preview": "\n\n".join(text["preview"] for text in texts),
        },
    }
