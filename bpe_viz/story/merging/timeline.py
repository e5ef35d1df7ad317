"""What can be played: a training or an import's merges. An encoding has its own, in `encoding/`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.history import History
from bpe_viz.story.merging import captions, standings
from bpe_viz.story.merging.captions import Sentences
from bpe_viz.story.merging.frame import BARS, Frame
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.merging.trace import Trace


class Timeline(Protocol):
    @property
    def steps(self) -> int: ...

    @property
    def beats(self) -> tuple[str, str, str]:
        """Their titles."""

    @property
    def stops(self) -> Sequence[int] | None:
        """The only rounds worth stopping at; None if all are."""

    def passage(self, distinct: bool = False) -> Passage:
        """What the stage draws. `distinct` asks for the distinct words, where there is a choice."""

    def frame(self, round: int) -> Frame: ...

    def tokenizer(self, step: int) -> Snapshot: ...


@dataclass(frozen=True, eq=False)
class TrainingTimeline:
    history: History
    final: Snapshot
    distinct: Passage
    in_order: Passage | None  # a word-count table has no order

    beats = "Count", "Pick", "Merge"
    stops = None

    @staticmethod
    def of(
        history: History, has_order: bool = True, earlier: "TrainingTimeline | None" = None
    ) -> "TrainingTimeline":
        """`earlier` is a preview of the same run, and saves laying the corpus out again."""
        history.prepare()
        final, in_order = Snapshot.final(history.vocabulary), None
        if has_order:
            specials = [special.id for special in final.specials if special.matched]
            laid_out = earlier.in_order if earlier else None
            in_order = Passage.in_order(
                history.segmentation, history.words.order, specials, laid_out
            )
        distinct = Passage.of_distinct_words(history.segmentation)
        return TrainingTimeline(history, final, distinct, in_order)

    @property
    def steps(self) -> int:
        return self.history.steps

    def passage(self, distinct: bool = False) -> Passage:
        return self.distinct if distinct else self.in_order or self.distinct

    def tokenizer(self, step: int) -> Snapshot:
        return self.final.earlier(step)

    def frame(self, round: int) -> Frame:
        history = self.history
        entries, pairs = history.ranked(round - 1, BARS)
        bars = history.pairs_of(entries)
        passed = standings.passed_over(history, round - 1)
        facts = history.round(round) if round <= history.steps else None
        if facts and facts.pair not in dict(bars):  # a forced pair can be far down the list
            bars[-1] = facts.pair, facts.count
        counted, scores = standings.by_count(bars, passed), {}
        if history.by_ratio:
            counted = history.pairs_of(history.ranked(round - 1, BARS, by_count=True)[0])
            scores = standings.ratios(history, round - 1, bars)
        frame = Frame(
            snapshot=self.final,
            round=round,
            rounds=history.steps,
            before=round - 1,
            after=round - 1,
            lengths=history.lengths,
            sentences=captions.nothing_to_merge(history),
            history=history,
            bars=tuple(bars),
            counted=tuple(counted),
            scores=scores,
            pairs=pairs,
        )
        if facts is None:
            return frame
        tie, has_rival = history.settings.tie, bool(passed) and passed[0][1] >= facts.count
        if history.by_ratio:
            picked = captions.won_by_ratio(facts, scores, counted[0][1], tie)
        else:
            picked = captions.won_by_count(facts, bars[0][1], tie, has_rival)
            if passed and passed[0][1] > facts.count and not facts.forced:
                pair, count = passed[0]
                name = standings.pair_name(self.final, pair)
                picked += f" {captions.passed_over(name, count, history.obstacle(pair))}"
        return replace(
            frame,
            after=round,
            pair=facts.pair,
            made=facts.id,
            sentences=captions.training_round(facts, pairs, picked),
            facts=facts,
        )


@dataclass(frozen=True, eq=False)
class ImportTimeline:
    """The merges of a tokenizer whose corpus is unknown, shown on the user's own text."""

    trace: Trace

    beats = "Count", "Pick", "Merge"

    @property
    def steps(self) -> int:
        return self.trace.snapshot.step

    @cached_property
    def stops(self) -> list[int]:
        return sorted(set(self.trace.rounds))

    def passage(self, distinct: bool = False) -> Passage:
        return self.trace.passage

    def tokenizer(self, step: int) -> Snapshot:
        return self.trace.snapshot.earlier(step)

    def frame(self, round: int) -> Frame:
        trace = self.trace
        frame = _still_frame(
            trace, round, captions.throughout(captions.no_merges(trace.snapshot.model))
        )
        frame = replace(frame, looks_at_pairs=False)
        if round > self.steps:
            return frame
        left, right, made = trace.snapshot.vocabulary.merges[round - 1]
        before, after = trace.events_by(round - 1), trace.events_by(round)
        return replace(
            frame,
            rounds=self.steps,
            before=before,
            after=after,
            pair=(left, right),
            made=made,
            sentences=captions.imported_round(f"{round:,}", applies=after > before),
        )


def _still_frame(trace: Trace, round: int, sentences: Sentences) -> Frame:
    """One in which nothing merges."""
    return Frame(
        snapshot=trace.snapshot,
        round=round,
        rounds=0,
        before=0,
        after=0,
        lengths=trace.lengths,
        sentences=sentences,
        trace=trace,
    )
