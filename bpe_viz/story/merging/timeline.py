"""The timelines of a training that merges, and of an imported tokenizer's merges."""

from dataclasses import dataclass, replace
from functools import cached_property

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.history import MergeHistory, Round
from bpe_viz.story.merging import captions, standings
from bpe_viz.story.merging.frame import BARS, MergeFrame
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.merging.trace import Trace
from bpe_viz.story.sample_line import SAMPLE_SENTENCE, opening_line


@dataclass(frozen=True, eq=False)
class MergeTimeline:
    history: MergeHistory
    final: Snapshot
    distinct: Passage
    in_order: Passage | None  # a word-count table has no order

    beats = "Count", "Pick", "Merge"
    stops = None

    @staticmethod
    def of(
        history: MergeHistory, has_order: bool = True, earlier: "MergeTimeline | None" = None
    ) -> "MergeTimeline":
        """Make a run playable. An `earlier` preview of it saves laying the corpus out again."""
        history.prepare()
        final, in_order = Snapshot.final(history.vocabulary), None
        if has_order:
            specials = [special.id for special in final.specials if special.matched]
            laid_out = earlier.in_order if earlier else None
            in_order = Passage.in_order(
                history.segmentation, history.words.order, specials, laid_out
            )
        distinct = Passage.of_distinct_words(history.segmentation)
        return MergeTimeline(history, final, distinct, in_order)

    @property
    def title(self) -> str:
        title = self.final.model.title
        return "Byte-pair encoding" if title == "BPE" else title

    @property
    def steps(self) -> int:
        return self.history.steps

    def passage(self, distinct: bool = False, round: int = 1) -> Passage:
        """Return the text on the stage. Only under parity does it depend on the round."""
        return self.distinct if distinct else self.in_order or self.distinct

    def showing(self, distinct: bool) -> "MergeTimeline":
        """Return a timeline whose frames show `passage(distinct)`."""
        return replace(self, in_order=None) if distinct else self

    @property
    def sample(self) -> str:
        return opening_line(self.history)

    def facts_of(self, round: int) -> Round | None:
        return self.history.round(round) if round <= self.steps else None

    def frame(self, round: int) -> MergeFrame:
        history = self.history
        entries, pairs = history.ranked(round - 1, BARS)
        bars = history.pairs_of(entries)
        passed = standings.passed_over(history, round - 1)
        facts = self.facts_of(round)
        if facts and facts.pair not in dict(bars):  # a forced pair can be far down the list
            bars[-1] = facts.pair, facts.count
        counted, scores = standings.by_count(bars, passed), {}
        if history.by_ratio:
            counted = history.pairs_of(history.ranked(round - 1, BARS, by_count=True)[0])
            scores = standings.ratios(history, round - 1, bars)
        frame = MergeFrame(
            snapshot=self.final,
            passage=self.passage(),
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

    title = "Byte-pair encoding"
    beats = "Count", "Pick", "Merge"
    history = None

    @property
    def steps(self) -> int:
        return self.trace.snapshot.step

    @cached_property
    def stops(self) -> list[int]:
        return sorted(set(self.trace.rounds))

    def passage(self, distinct: bool = False, round: int = 1) -> Passage:
        return self.trace.passage

    def showing(self, distinct: bool) -> "ImportTimeline":
        return self

    @property
    def final(self) -> Snapshot:
        return self.trace.snapshot

    @property
    def sample(self) -> str:
        return self.trace.text or SAMPLE_SENTENCE

    def frame(self, round: int) -> MergeFrame:
        trace = self.trace
        frame = MergeFrame(
            snapshot=trace.snapshot,
            passage=trace.passage,
            round=round,
            rounds=0,
            before=0,
            after=0,
            lengths=trace.lengths,
            sentences=captions.throughout(captions.no_merges(trace.snapshot.model)),
            looks_at_pairs=False,
            trace=trace,
        )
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
