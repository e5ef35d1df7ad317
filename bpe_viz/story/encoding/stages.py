"""All stages of one encoding, each with a line on what it did."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from bpe_viz.analysis.meanings import stands_for
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.spelling import is_partial
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.best_path import BestPathTimeline
from bpe_viz.story.encoding.branches import SPLIT_TITLES
from bpe_viz.story.encoding.columns import Mark, WordColumn, columns_of
from bpe_viz.story.encoding.matching import MatchingTimeline
from bpe_viz.story.encoding.merging import LowestRankTimeline
from bpe_viz.story.encoding.timeline import EncodingTimeline
from bpe_viz.story.merging.trace import trace
from bpe_viz.story.moment import Moment


class Stage(StrEnum):
    TEXT = "Text"
    NORMALIZE = "Normalize"
    SPLIT = "Split"
    SYMBOLS = "Base symbols"
    MODEL = "Model"
    TOKENS = "Tokens"
    LONGEST_MATCH = "Longest match"


_HINTS = {
    Stage.TEXT: "Your text, from the Try it field.",
    Stage.NORMALIZE: "The text after the changes that come before the split, such as lowercasing.",
    Stage.SPLIT: "The text cut into words. No token reaches across two words.",
    Stage.SYMBOLS: "Each word in its smallest parts, bytes or characters.",
    Stage.TOKENS: "The result. Under each token is its id: its number in the vocabulary.",
    Stage.LONGEST_MATCH: "What always taking the longest token would give, for comparison.",
}
_LONGEST_NOTE = 28  # characters that fit under a stage's title


@dataclass(frozen=True, eq=False)
class EncodingStages:
    snapshot: Snapshot
    text: str
    columns: list[WordColumn]
    timeline: EncodingTimeline

    @property
    def ids(self) -> list[int]:
        return [token.id for column in self.columns for token in column.tokens]

    def heading(self, stage: Stage, moment: Moment) -> tuple[str, str]:
        """Return a stage's title, and the note under it."""
        if stage is not Stage.MODEL:
            return stage.value, self._notes[stage]
        timeline = self.timeline
        if not timeline.steps:
            return timeline.title, "nothing to do"
        return timeline.title, f"round {moment.round:,} of {timeline.steps:,}"

    def hint(self, stage: Stage) -> str:
        """Say what a stage does, for someone who has not met it."""
        if stage is Stage.NORMALIZE and (title := self.snapshot.vocabulary.normalizer.title):
            return f"{_HINTS[stage]}\nHere: {title}"
        return _HINTS.get(stage, self.timeline.hint)

    @cached_property
    def with_fragments(self) -> set[Stage]:
        """The stages in which some character is spread over several symbols."""
        found = {
            Stage.SYMBOLS: {s.id for column in self.columns for s in column.symbols},
            Stage.TOKENS: {s.id for column in self.columns for s in column.tokens},
            Stage.LONGEST_MATCH: {s.id for column in self.columns for s in column.by_longest_match},
        }
        if self.snapshot.model.merges_apply:
            found[Stage.MODEL] = found[Stage.SYMBOLS]
        return {
            stage
            for stage, ids in found.items()
            if any(is_partial(stands_for(self.snapshot, id)) for id in ids if id >= 0)
        }

    @cached_property
    def _notes(self) -> dict[Stage, str]:
        columns, vocabulary = self.columns, self.snapshot.vocabulary
        changes = sum(s.mark is Mark.CHANGED for c in columns for s in c.normalized)
        changes += sum(s.mark is Mark.DROPPED for c in columns for s in c.typed)
        changed = plural(changes, "change") if changes else "no change"
        normalizer = vocabulary.normalizer.title
        if len(named := f"{changed}: {normalizer}") <= _LONGEST_NOTE:
            changed = named
        patterns = plural(len(vocabulary.splitter.rules), "pattern")
        split = SPLIT_TITLES.get(vocabulary.splitter.name or "", patterns)
        symbols = [symbol for column in columns for symbol in column.symbols]
        unit = "byte" if vocabulary.model.alphabet.is_bytes else "symbol"
        spelled = [plural(len(symbols), unit)]
        for mark, fate in ((Mark.UNKNOWN, "unknown"), (Mark.DROPPED, "dropped")):
            if count := sum(symbol.mark is mark for symbol in symbols):
                spelled.append(f"{count:,} {fate}")
        if count := sum(symbol.id in vocabulary.model.fallback_bytes for symbol in symbols):
            spelled.append(f"{count:,} as bytes")
        ids = self.ids
        unknown = ids.count(self.snapshot.unknown)
        differing = sum(column.tokens != column.by_longest_match for column in columns)
        contrast = f"differs in {plural(differing, 'word')}" if differing else "the same here"
        return {
            Stage.TEXT: "as typed",
            Stage.NORMALIZE: changed if normalizer else "no change",
            Stage.SPLIT: f"{split}: {plural(sum(bool(c.word) for c in columns), 'word')}",
            Stage.SYMBOLS: ", ".join(spelled),
            Stage.TOKENS: f"{len(ids):,}, " + (f"{unknown:,} unknown" if unknown else "with ids"),
            Stage.LONGEST_MATCH: contrast,
        }


# Which timeline shows each kind of model at work.
_TIMELINES: dict[str, Callable[[Any, list[WordColumn], str, bool], EncodingTimeline]] = {
    "bpe": lambda at, words, text, special: LowestRankTimeline(at, words, trace(at, text, special)),
    "wordpiece": lambda at, words, text, special: MatchingTimeline(at, words, at.model),
    "unigram": lambda at, words, text, special: BestPathTimeline(at, words, at.model),
}


def stages_of(snapshot: Snapshot, text: str, special: bool = True) -> EncodingStages:
    snapshot = snapshot.flattened()  # so that inherited merges are shown too
    columns = columns_of(snapshot, text, special)
    timeline = _TIMELINES[snapshot.model.kind](snapshot, columns, text, special)
    return EncodingStages(snapshot, text, columns, timeline)
