"""A round of encoding, as lines of `tokenize` and its helpers."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, takewhile
from typing import Any

from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.code import differences
from bpe_viz.story.code.merging import inside_merge
from bpe_viz.story.code.pruning import inside_best_path, path_entry
from bpe_viz.story.code.state import (
    MOST_TOKENS,
    Call,
    CodeState,
    Entry,
    Variable,
    call,
    first_of,
    number,
    text,
    tokens,
)
from bpe_viz.story.encoding.best_path import BestPathTimeline
from bpe_viz.story.encoding.matching import MatchingTimeline
from bpe_viz.story.encoding.merging import LowestRankTimeline
from bpe_viz.story.encoding.timeline import EncodingTimeline
from bpe_viz.story.merging.frame import MergeFrame
from bpe_viz.story.merging.trace import Trace
from bpe_viz.story.moment import Beat, Moment

_MERGING_ENDS = 0.85  # as a share of the beat


def at_rest(snapshot: Snapshot) -> CodeState:
    """Show a tokenizer's `tokenize` while it has no word to work on."""
    calls = (call(snapshot.model.kind, "tokenize", "def"),)
    return CodeState(snapshot.model.kind, snapshot, calls, tuple(differences.of_encoding(snapshot)))


def _lowest_rank(trace: Trace, moment: Moment) -> Iterator[Call]:
    """Follow the first word that this round changes. The round is one pass of that word's loop."""
    segmentation, snapshot, round = trace.passage.segmentation, trace.snapshot, moment.round
    joint = (segmentation.joined_at == round).argmax()
    part = int(segmentation.symbols.word_at(joint))
    word = next((word for word, parts in trace.parts.items() if part in parts), None)
    if word is None:
        return
    line = partial(call, "bpe", "tokenize")
    before, after = ([id for _, id in segmentation.word(part, at)] for at in (round - 1, round))
    spelled = text("word", word), tokens("tokens", before)
    if moment.step == len(trace.ranks) or (rank := trace.ranks[round - 1]) is None:
        yield line("return list", spelled[0], tokens("tokens", after))
        return
    if not moment.beats:
        yield line("tokens = spell", *spelled)
        return
    known = {(snapshot.model.ranks.get(pair, snapshot.step), pair) for pair in pairwise(before)}
    entries = (Entry(pair, f"{at + 1:,}") for at, pair in sorted(known) if at < snapshot.step)
    ranks = first_of("ranks", entries)
    left, right, made = snapshot.model.merges[rank]
    pair, share = tokens("pair", (left, right), True), moment.progress / _MERGING_ENDS
    if moment.beat is Beat.COUNT:
        yield line("ranks = look_up", *spelled, ranks)
        yield call("bpe", "look_up", "return ranks")
    elif moment.beat is Beat.PICK:
        yield line("pair = min", *spelled, ranks, pair)
    elif share >= 1:
        yield line("tokens = merge", spelled[0], tokens("tokens", after), ranks, pair)
    else:
        yield line("tokens = merge", *spelled, ranks, pair)
        if len(before) <= MOST_TOKENS:
            yield inside_merge("bpe", before, (left, right), made, share)


def _longest_match(timeline: MatchingTimeline, moment: Moment) -> Iterator[Call]:
    snapshot, model, focus = timeline.snapshot, timeline.snapshot.model, timeline.focus(moment)
    if focus is None or not isinstance(model, WordPieceModel):
        return
    line = partial(call, "wordpiece", "tokenize")
    word = timeline.columns[focus[0]].word
    start = round(focus[1] * model.length_of(word))
    attempts = list(takewhile(lambda at: at.start <= start, model.attempts(word, snapshot.step)))
    if not attempts:  # the word is too long to be looked up
        yield line("return [UNKNOWN]", text("word", word))
        return
    found = [each.id for each in attempts if each.id is not None and each.start < start]
    _, end, id = [each for each in attempts if each.start == start][
        len(timeline.options(moment)) - 1
    ]
    candidate = model.spelled(word, start, end) if id is None else id
    beginning = "candidate =" if moment.beat is Beat.COUNT else "if candidate"
    if moment.beat is Beat.MERGE:
        beginning = "return [UNKNOWN]" if id is None else "found.append"
        found += [] if id is None else [id]
    yield line(
        beginning,
        text("word", word),
        number("start", start),
        number("end", end),
        tokens("candidate", [candidate], id is not None and moment.beat is not Beat.COUNT),
        tokens("found", found),
    )


def _best_path(timeline: BestPathTimeline, moment: Moment) -> Iterator[Call]:
    if (focus := timeline.focus(moment)) is None:
        return
    line = partial(call, "unigram", "tokenize")
    word, lattice = timeline.columns[focus[0]].word, timeline.lattices[focus[0]]
    if moment.beat is Beat.COUNT:
        yield line("path = best_path", text("word", word))
        yield inside_best_path(word, lattice.edges, lattice.best[: lattice.reached(moment)])
        return
    path = Variable("path", (path_entry(word, lattice.path_to(len(word))),), is_winner=True)
    if moment.beat is Beat.PICK:
        yield line("path = best_path", text("word", word), path)
        yield call("unigram", "best_path", "return best")
    else:
        yield line("return path", text("word", word), path)


def _state(snapshot: Snapshot, calls: Iterator[Call], *notes: str) -> CodeState:
    rest = at_rest(snapshot)
    return CodeState(rest.algorithm, snapshot, tuple(calls) or rest.calls, (*rest.notes, *notes))


def _follow_trace(trace: Trace, moment: Moment) -> CodeState:
    notes = [differences.ONE_WORD] * (len(trace.parts) > 1)
    notes += [differences.WHOLE_WORD] * (None in trace.ranks)
    return _state(trace.snapshot, _lowest_rank(trace, moment), *notes)


def _follow_matching(timeline: MatchingTimeline, moment: Moment) -> CodeState:
    notes = [differences.LONG_WORD] * (timeline.steps > 0 and not timeline.options(moment))
    return _state(timeline.snapshot, _longest_match(timeline, moment), *notes)


_FOLLOWERS: dict[type, Callable[[Any, Moment], CodeState]] = {
    LowestRankTimeline: lambda timeline, at: _follow_trace(timeline.trace, at),
    MatchingTimeline: _follow_matching,
    BestPathTimeline: lambda timeline, at: _state(timeline.snapshot, _best_path(timeline, at)),
}


def follow_encoding(timeline: EncodingTimeline, moment: Moment) -> CodeState:
    return _FOLLOWERS[type(timeline)](timeline, moment)


def follow_replay(frame: MergeFrame, moment: Moment) -> CodeState:
    """Follow an opened tokenizer's merges on a text. A merge that does not apply lights no line."""
    if frame.trace is None or frame.after == frame.before:
        return at_rest(frame.snapshot)
    into_round = moment.beat + moment.progress
    return _follow_trace(frame.trace, Moment(Moment.after(frame.before).beats + into_round))
