"""Where each bar stands, and how long it is, at a moment of a round."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from weakref import WeakKeyDictionary

from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.training.merging.history import Ratio
from bpe_viz.paint.style import ease, mix
from bpe_viz.story.merging.frame import MergeFrame, StageState
from bpe_viz.story.merging.standings import Counted
from bpe_viz.story.merging.tally import Tally
from bpe_viz.story.moment import Beat

_GLIDE = (0, 0.012, 0.024, 0.036)  # a bar's row is the mean of its ranks so long ago, in beats


@dataclass(frozen=True)
class Bar:
    pair: Pair
    row: float
    count: float
    length: float  # as a share of the longest
    opacity: float = 1
    note: str = ""
    note_opacity: float = 0
    score: Ratio | None = None


_at_rest: WeakKeyDictionary[MergeFrame, dict[tuple[int, bool], list[Bar]]] = WeakKeyDictionary()


def is_counting(state: StageState) -> bool:
    """Whether the tally is running. At the very start it is not, and the bars show full counts."""
    return 0 < state.through(Beat.COUNT) < 1


def scored(state: StageState) -> float:
    """Return how far counts have given way to scores, from 0 to 1. Count ends on BPE's ranking."""
    if not state.frame.by_ratio or is_counting(state):
        return 0
    if state.predicting or not state.through(Beat.COUNT):
        return 1
    return ease(state.through(Beat.PICK), 0, 0.5)


def is_too_rare(frame: MergeFrame, ratio: Ratio) -> bool:
    return frame.history is not None and ratio.pair < frame.history.settings.min_count


def _fitted(frame: MergeFrame, leaders: Iterable[Counted], rows: int) -> list[Counted]:
    """Take as many leaders as fit, giving pairs that may not merge at most a third of the rows."""
    fitted, spare = list[Counted](), rows // 3
    for pair, count in leaders:
        if len(fitted) == rows:
            break
        if frame.obstacle(pair):
            spare -= 1
            if spare < 0:
                continue
        fitted.append((pair, count))
    return fitted


def _top(frame: MergeFrame, leaders: Iterable[Counted]) -> int:
    return max((count for pair, count in leaders if not frame.obstacle(pair)), default=1)


def _tallied(state: StageState, tally: Tally, rows: int) -> list[Bar]:
    frame, progress = state.frame, state.through(Beat.COUNT)
    rankings = [
        _fitted(frame, tally.ranked(tally.swept(progress - ago)), rows)
        for ago in _GLIDE[: 1 if state.at_rest else None]
    ]
    ranks = [{pair: rank for rank, (pair, _) in enumerate(ranked)} for ranked in rankings]
    top = max(min(tally.top_in_view, _top(frame, frame.counted)), _top(frame, rankings[0]))
    return [
        Bar(pair, sum(was.get(pair, rank) for was in ranks) / len(ranks), count, count / top)
        for rank, (pair, count) in enumerate(rankings[0])
    ]


def _by_count(frame: MergeFrame, leaders: list[Counted]) -> list[Bar]:
    top = _top(frame, leaders)
    return [Bar(pair, row, count, count / top) for row, (pair, count) in enumerate(leaders)]


def _by_score(frame: MergeFrame, scores: Mapping[Pair, Ratio]) -> list[Bar]:
    values = (ratio.value for ratio in scores.values() if not is_too_rare(frame, ratio))
    top = max(values, default=1)
    return [
        Bar(pair, row, ratio.pair, float(ratio.value / top), score=ratio)
        for row, (pair, ratio) in enumerate(scores.items())
    ]


def _standing(frame: MergeFrame, rows: int) -> list[Bar]:
    """Make the bars as they stand before the merge: in winning order, with ties noted."""
    facts = frame.facts
    leaders = _fitted(frame, frame.bars if frame.by_ratio else frame.counted, rows)
    if facts and facts.pair not in dict(leaders):  # a forced pair
        leaders[-1] = facts.pair, facts.count
    if frame.by_ratio:
        bars = _by_score(frame, {pair: frame.scores[pair] for pair, _ in leaders})
    else:
        bars = _by_count(frame, leaders)
    if not facts or facts.forced or facts.tied == 1:
        return bars
    tied = dict(frame.bars[: facts.tied])
    return [replace(bar, note="tied") if bar.pair in tied else bar for bar in bars]


def _predicted(state: StageState, tally: Tally, bars: list[Bar]) -> list[Bar]:
    """Order the bars by their text while the user guesses, since rank would give the answer."""
    token = state.frame.snapshot.token
    by_text = sorted((bar.pair for bar in bars), key=lambda pair: (token(pair[0]), token(pair[1])))
    ranked = 0 if state.hidden else ease(state.through(Beat.PICK), 0, 0.6)
    if is_counting(state):
        so_far = dict(tally.ranked(tally.swept(state.through(Beat.COUNT))))
        top = _top(state.frame, state.frame.counted)
        counts = [so_far.get(bar.pair, 0) for bar in bars]
        bars = [Bar(bar.pair, bar.row, n, n / top) for bar, n in zip(bars, counts, strict=True)]
    return [
        replace(bar, row=mix(by_text.index(bar.pair), bar.row, ranked), note_opacity=ranked)
        for bar in bars
    ]


def _rescored(counted: list[Bar], by_score: list[Bar], progress: float) -> list[Bar]:
    was, stay = {bar.pair: bar for bar in counted}, {bar.pair for bar in by_score}
    bars = [replace(bar, opacity=1 - ease(progress, 0.2, 0.65)) for bar in counted]
    bars = [bar for bar in bars if bar.pair not in stay]
    for bar in by_score:
        if old := was.get(bar.pair):
            row, length = mix(old.row, bar.row, progress), mix(old.length, bar.length, progress)
            # Bars that cross each other fade, so that the eye can follow the leader.
            dip = 3.2 * progress * (1 - progress) if bar.row and old.row != bar.row else 0
            bars.append(replace(bar, row=row, length=length, opacity=1 - dip))
        else:
            bars.append(replace(bar, opacity=ease(progress, 0.45, 0.9)))
    return bars


def _later(frame: MergeFrame, rows: int) -> list[Bar]:
    if frame.by_ratio:
        return _by_score(frame, dict(islice(frame.next_scores.items(), rows)))
    counts = ((pair, after) for pair, (_, after) in frame.next_bars[0].items())
    return _by_count(frame, _fitted(frame, counts, rows))


def _merging(frame: MergeFrame, standing: list[Bar], later: list[Bar], merge: float) -> list[Bar]:
    """Move the bars through a merge. A score jumps, since values in between would be untrue."""
    resized, slid = ease(merge, 0.15, 0.55), ease(merge, 0.5, 1)
    was, stay = {bar.pair: bar for bar in standing}, {bar.pair for bar in later}
    old_top = _top(frame, frame.counted)
    top = mix(old_top, _top(frame, ((bar.pair, round(bar.count)) for bar in later)), slid)
    bars = []
    for bar in standing:
        if bar.pair not in stay:
            left = 1 - resized if bar.pair == frame.pair else 1
            count = bar.count if bar.score else bar.count * left
            length = bar.length * left if bar.score else count / top
            opacity = 1 - ease(merge, 0.4, 0.65)
            bars.append(replace(bar, count=count, length=length, opacity=opacity, note=""))
    for bar in later:
        before, after = frame.next_bars[0][bar.pair]
        note = "" if before == after else f"−{before - after:,}" if before else "new"
        if bar.score and before:  # on a score's bar, a change of count would mislead
            note = ""
        old = was.get(bar.pair)
        if old is None:
            arrived = ease(merge, 0.7, 1)
            length, row = bar.length if bar.score else after / top, bar.row + 0.6 * (1 - arrived)
            bars.append(
                replace(bar, row=row, length=length, opacity=arrived, note=note, note_opacity=1)
            )
            continue
        if bar.score:
            bar = replace(bar, length=mix(old.length, bar.length, resized))
            if resized < 0.5:
                bar = replace(bar, count=old.count, score=old.score)
        else:
            count = mix(before, after, resized)
            bar = replace(bar, count=count, length=count / top)
        bars.append(replace(bar, row=mix(old.row, bar.row, slid), note=note, note_opacity=resized))
    return bars


def pairs_at_rest(frame: MergeFrame, rows: int, merged: bool) -> list[Bar]:
    """Return the bars before or after the merge. The list is cached, and must not be changed."""
    known = _at_rest.setdefault(frame, {})
    if (rows, merged) not in known:
        known[rows, merged] = _later(frame, rows) if merged else _standing(frame, rows)
    return known[rows, merged]


def bars_of(state: StageState, tally: Tally, rows: int) -> list[Bar]:
    frame, pick, merge = state.frame, state.through(Beat.PICK), state.through(Beat.MERGE)
    standing = pairs_at_rest(frame, rows, merged=False)
    if state.predicting:
        return _predicted(state, tally, standing)
    if is_counting(state):
        return _tallied(state, tally, rows)
    if merge:
        return _merging(frame, standing, pairs_at_rest(frame, rows, merged=True), merge)
    if frame.by_ratio and scored(state) < 1:
        counted = _by_count(frame, list(frame.counted[:rows]))
        return _rescored(counted, standing, scored(state)) if scored(state) else counted
    shown = ease(pick, 0.4, 0.9)
    return [replace(bar, note_opacity=shown) if bar.note else bar for bar in standing]
