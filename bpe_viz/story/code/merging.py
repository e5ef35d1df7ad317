"""A round of BPE or WordPiece training, as lines of `train` and its helpers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from weakref import WeakKeyDictionary

import numpy as np

from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.story.code import differences
from bpe_viz.story.code.state import (
    MOST_ENTRIES,
    MOST_TOKENS,
    Call,
    CodeState,
    Entry,
    Variable,
    call,
    first_of,
    number,
    tokens,
)
from bpe_viz.story.merging.frame import MergeFrame, StageState
from bpe_viz.story.merging.standings import Counted, short_score_text
from bpe_viz.story.merging.tally import SeenPair, Swept, Tally
from bpe_viz.story.moment import Beat

_SCORING_ENDS = 0.5  # as a share of Pick, by when the bars have turned into scores
_MERGING_ENDS = 0.85  # as a share of Merge
_OPENING_TOKENS = 80

# The variables that stand still through a round, before and after its merge.
_standing: WeakKeyDictionary[MergeFrame, dict[int, tuple[Variable, ...]]] = WeakKeyDictionary()


def opening_tally(state: StageState) -> Tally:
    """Make a sweep that starts at the corpus's first words, for a view that has no stage."""
    first = list(islice(state.passage.tokens(0, state.frame.before), _OPENING_TOKENS + 1))
    seen = [
        SeenPair((left.id, right.id), max(1, right.weight), right.place)
        for left, right in pairwise(first)
        if right.joined
    ]
    return Tally(state.frame, state.passage, seen, len(first) <= _OPENING_TOKENS)


def inside_merge(algorithm: str, word: Sequence[int], pair: Pair, made: int, share: float) -> Call:
    """Follow `merge` through a word, to where it is after this share of its work."""
    merged: list[int] = []
    passes, at = [], 0
    while at < len(word):
        is_pair = tuple(word[at : at + 2]) == pair
        merged.append(made if is_pair else word[at])
        passes.append((at, is_pair))
        at += 2 if is_pair else 1
    done = min(int(share * len(passes)), len(passes) - 1)
    at, is_pair = passes[done]
    joining = "merged.append(pair" if algorithm == "bpe" else "merged.append(join"
    return call(
        algorithm,
        "merge",
        joining if is_pair else "merged.append(word",
        tokens("word", word),
        number("at", at),
        tokens("merged", merged[: done + 1]),
    )


class _Round:
    def __init__(self, state: StageState, history: MergeHistory, tally: Tally) -> None:
        self.state, self.frame, self.history, self.tally = state, state.frame, history, tally
        self.algorithm = history.settings.algorithm

    def calls(self) -> Iterator[Call]:
        state, frame, moment = self.state, self.frame, self.state.moment
        is_over = moment.step == self.history.steps and self.history.stop is not None
        if frame.pair is None or is_over:
            yield self._train("return merges", moment.step)
        elif not moment.beats:
            yield self._train("merges = []", 0)
        elif moment.beat is Beat.COUNT or state.hidden:
            yield from self._count(self.tally.swept(state.through(Beat.COUNT)))
        elif moment.beat is Beat.PICK:
            yield from self._pick(frame.pair)
        else:
            yield from self._merge(frame.pair)

    def _train(self, line: str, step: int, *others: Variable) -> Call:
        """Light a line of `train`, with `words` and `merges` as they are after `step` rounds."""
        known = _standing.setdefault(self.frame, {})
        if step not in known:
            known[step] = self._words_and_merges(step)
        is_in_loop = line not in ("merges = []", "return merges")
        round = [number("round", self.frame.round)] * is_in_loop
        return call(self.algorithm, "train", line, *round, *known[step], *others)

    def _words_and_merges(self, step: int) -> tuple[Variable, Variable]:
        history, counts = self.history, self.history.symbols.counts
        words = (
            Entry(tuple(islice(self._word(word, step), MOST_TOKENS)), f"{counts[word]:,}")
            for word in range(len(counts))
        )
        first = max(0, step - MOST_ENTRIES)
        latest = tuple(Entry(history.round(made + 1).pair) for made in range(first, step))
        return first_of("words", words), Variable("merges", latest, "start" if first else "")

    def _word(self, word: int, step: int) -> Iterator[int]:
        return (id for _, id in self.history.segmentation.word(word, step))

    def _counts(self, ranked: Iterable[Counted], has_more: bool) -> list[Variable]:
        if self.state.hidden:  # their order would give the winner away
            return []
        return [first_of("counts", (Entry(pair, f"{n:,}") for pair, n in ranked), has_more)]

    def _all_counts(self) -> list[Variable]:
        counted = self.frame.counted
        return self._counts(counted, self.frame.pairs > len(counted))

    def _count(self, swept: Swept) -> Iterator[Call]:
        if swept.done:
            counts, line, inner = self._all_counts(), "return counts", []
        else:
            counts = self._counts(self.tally.ranked(swept), has_more=swept.rest > 0)
            inner = self._swept_pair(swept)
            line = "counts[pair] +=" if inner else "counts = Counter" if not swept.rest else "for w"
        yield self._train("counts = count_pairs", self.frame.before, *counts)
        yield call(self.algorithm, "count_pairs", line, *counts, *inner)

    def _position(self, seen: SeenPair) -> int:
        return int(self.state.passage.positions_of(np.array([seen.place]))[0])

    def _swept_pair(self, swept: Swept) -> list[Variable]:
        """Return `word`, `frequency` and `pair` for the last pair that the sweep has passed."""
        history, step = self.history, self.frame.before
        last = self.tally.seen[swept.in_view - 1] if swept.in_view else None
        joint = self._position(last) if last else 0
        is_beyond = swept.rest > (joint if self.state.passage.distinct else 0)
        if is_beyond:
            joint = history.segmentation.token_start(swept.rest - 1, step)
        word = int(history.symbols.word_at(np.array(joint)))
        start, stop = history.symbols.offsets[word : word + 2].tolist()
        if joint == start:  # no pair ends here, so `pair` is still that of an earlier word
            return []
        left = history.segmentation.token_start(joint - 1, step)
        pair = (id for _, id in islice(history.segmentation.tokens(left, stop, step), 2))
        shown = tokens("word", self._word(word, step))
        if left - start >= MOST_TOKENS:  # the pair would be out of sight
            nearby = (id for _, id in history.segmentation.tokens(left, stop, step))
            shown = tokens("word", nearby)._replace(cut="start")
        frequency = last.weight if last and not is_beyond else int(history.symbols.counts[word])
        return [shown, number("frequency", frequency), tokens("pair", pair)]

    def _scores(self) -> list[Variable]:
        frame = self.frame
        scores = (Entry(pair, short_score_text(ratio)) for pair, ratio in frame.scores.items())
        return [first_of("scores", scores, frame.pairs > len(frame.scores))] * frame.by_ratio

    def _pick(self, pair: Pair) -> Iterator[Call]:
        frame, known = self.frame, (*self._all_counts(), *self._scores())
        if frame.by_ratio and self.state.through(Beat.PICK) < _SCORING_ENDS:
            yield self._train("scores = score_pairs", frame.before, *known)
            ratio = frame.scores[pair]
            parts = number("count", ratio.pair), number("parts", ratio.left * ratio.right)
            yield call(self.algorithm, "score_pairs", "parts =", tokens("pair", pair), *parts)
            return
        yield self._train("pair = pick", frame.before, *known, tokens("pair", pair, True))
        yield call(self.algorithm, "pick", "return max")

    def _merge(self, pair: Pair) -> Iterator[Call]:
        frame, share = self.frame, self.state.through(Beat.MERGE) / _MERGING_ENDS
        known = *self._all_counts(), *self._scores(), tokens("pair", pair, True)
        if share >= 1:
            yield self._train("merges.append", frame.after, *known)
            return
        yield self._train("words = merge_all", frame.before, *known)
        # The stage merges everywhere at once. The code follows the first word on it that changes.
        seen = next((each for each in self.tally.seen if each.pair == pair), None)
        word: list[int] = []
        if seen:
            index = int(self.history.symbols.word_at(np.array(self._position(seen))))
            word = list(islice(self._word(index, frame.before), MOST_TOKENS + 1))
        is_followed = 0 < len(word) <= MOST_TOKENS
        shown = [tokens("word", word)] * is_followed
        yield call(self.algorithm, "merge_all", "tokens = merge", *shown)
        if is_followed:
            yield inside_merge(self.algorithm, word, pair, frame.made, share)


def follow_merging(state: StageState, tally: Tally | None = None) -> CodeState:
    """Find the code's state at a moment of a training. `tally` is the sweep over the stage."""
    frame, history = state.frame, state.frame.history
    assert history, "an opened tokenizer has no training to follow"
    calls = tuple(_Round(state, history, tally or opening_tally(state)).calls())
    notes = list(differences.of_merging(history.settings))
    if frame.race:
        notes.append(differences.PARITY)
    if frame.facts and frame.facts.forced:
        notes.append(differences.FORCED)
    return CodeState(history.settings.algorithm, frame.snapshot, calls, tuple(notes))
