"""All stages of one encoding, each with a line on what it did."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.best_path import BestPathTimeline
from bpe_viz.story.encoding.branches import SPLIT_TITLES
from bpe_viz.story.encoding.columns import Mark, Symbol, WordColumn, columns_of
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
        return timeline.title, f"{timeline.rule}: {moment.round:,} of {timeline.steps:,}"

    @cached_property
    def _notes(self) -> dict[Stage, str]:
        columns, vocabulary = self.columns, self.snapshot.vocabulary
        changes = sum(s.mark is Mark.CHANGED for c in columns for s in c.normalized)
        changes += sum(s.mark is Mark.DROPPED for c in columns for s in c.typed)
        changed = plural(changes, "change") if changes else "no change"
        normalizer = vocabulary.normalizer.title
        split = SPLIT_TITLES.get(vocabulary.splitter.name or "", "own pattern")
        symbols = [symbol for column in columns for symbol in column.symbols]
        unit = "byte" if vocabulary.model.alphabet.is_bytes else "symbol"
        spelled = [plural(len(symbols), unit)]
        for mark, fate in ((Mark.UNKNOWN, "unknown"), (Mark.DROPPED, "dropped")):
            if count := sum(symbol.mark is mark for symbol in symbols):
                spelled.append(f"{count:,} {fate}")
        if count := sum(symbol.id in vocabulary.model.fallback_bytes for symbol in symbols):
            spelled.append(f"{count:,} fallback")
        ids = self.ids
        unknown = ids.count(self.snapshot.unknown)
        differing = sum(column.tokens != column.by_longest_match for column in columns)
        contrast = f"differs in {plural(differing, 'word')}" if differing else "the same here"
        return {
            Stage.TEXT: "as typed",
            Stage.NORMALIZE: f"{changed}: {normalizer}" if normalizer else "none",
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


def entries_of(snapshot: Snapshot, text: str, special: bool) -> list[dict[str, Any]]:
    def spelled(symbols: Iterable[Symbol]) -> list[bytes]:
        return [symbol.text if symbol.id < 0 else snapshot.token(symbol.id) for symbol in symbols]

    return [
        {
            "text": "".join(stretch.text for stretch in column.typed),
            "normalized": "".join(stretch.text for stretch in column.normalized),
            "word": column.word,
            "symbols": spelled(column.symbols),
            "merges": _merges(snapshot, column.word),
            "tokens": spelled(column.tokens),
            "ids": [token.id for token in column.tokens],
        }
        for column in columns_of(snapshot, text, special)
    ]


def _merges(snapshot: Snapshot, word: str) -> list[tuple[int, bytes, bytes]]:
    """List (round, left, right) for each place where BPE applies a merge to a word."""
    model = snapshot.model
    if not (word and isinstance(model, BpeModel)):
        return []
    return [
        (rank + 1, model.tokens[model.merges[rank][0]], model.tokens[model.merges[rank][1]])
        for rank in model.applied_ranks(word, snapshot.step, snapshot.unknown)
    ]
