"""Rounds that merge, as merge-stage.js reads them."""

from collections.abc import Iterable

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.story.merging import captions
from bpe_viz.story.merging.frame import MergeFrame
from bpe_viz.story.merging.standings import Counted, score_text, short_score_text
from bpe_viz.story.merging.timeline import ImportTimeline, MergeTimeline
from bpe_viz.story.merging.trace import trace as traced
from bpe_viz.story.scripts import begun_note, joint_note
from bpe_viz.web.code import rounds_code, training_code
from bpe_viz.web.excerpts import Excerpt, counted_text, places_of
from bpe_viz.web.vocabularies import Data

BARS = 10
_PREVIEW = 2000  # characters


def _corpus_text(text: str, whole: bool) -> Data:
    return {"corpusText": {"whole": whole, "characters": len(text), "preview": text[:_PREVIEW]}}


def imported_rounds(timeline: ImportTimeline, rounds: range, progress: Progress) -> Data:
    """Where there is nothing to show, the page has a `notice` in place of the stage."""
    trace, model = timeline.trace, timeline.trace.snapshot.model
    if not timeline.steps:
        notice = captions.no_merges(model) if model.merges_apply else captions.no_history(model)
        return {"kind": "merge", "notice": notice} | _corpus_text("", whole=False)
    if rounds.stop <= timeline.steps:
        trace = traced(trace.snapshot.earlier(rounds.stop - 1), trace.text)
    excerpt = Excerpt.of(trace.passage, range(len(trace.rounds) + 1))
    # The window's stage follows what is typed, but a page's stays with the text that was saved.
    applied, idle = (
        [said.replace("your text", "the saved text") for said in sentences]
        for sentences in (captions.imported_round("{round}", each) for each in (True, False))
    )
    return {
        "kind": "merge",
        "passage": excerpt.data(),
        "events": {"rounds": trace.rounds, "made": trace.passage.segmentation.made.tolist()},
        "sentences": {"applied": applied, "idle": idle},
        "code": rounds_code(ImportTimeline(trace), rounds, progress),
    } | _corpus_text(excerpt.text(trace.snapshot), excerpt.is_whole)


def trained_rounds(
    timeline: MergeTimeline, rounds: range, progress: Progress, with_code: bool = True
) -> Data:
    """Describe a training's rounds. `standings` has an entry for each step, and so one more."""
    history, final = timeline.history, timeline.final
    if not history.lengths[0]:
        return {"counts": [], "kind": "merge", "notice": "The corpus is empty."} | _corpus_text(
            "", whole=True
        )
    excerpt = Excerpt.of(timeline.passage(), range(rounds.start - 1, rounds.stop))
    missing = set(rounds).difference(*(piece.joins[1:-1] for piece in excerpt.pieces))
    places = places_of(history.segmentation, sorted(missing), progress)
    standings, recorded, pairs = [], [], set[Pair]()
    for round in range(rounds.start, rounds.stop + 1):
        progress.check()
        frame = timeline.frame(round)
        standings.append(_standing(frame, history))
        pairs.update(pair for pair, _ in (*frame.counted, *frame.bars))
        if round in rounds or not rounds:
            recorded.append(_round(frame, history))
        if round in places:
            recorded[-1]["places"] = [piece.data() for piece in places[round]]
    notes = {pair: _note(final.token(pair[0]), final.token(pair[1])) for pair in pairs}
    if history.start.constraints:  # a tally that is under way can bring any pair to the top
        pairs.update(*(piece.pairs(history.segmentation) for piece in excerpt.pieces))
    elsewhere = (counted_text(final, piece) for found in places.values() for piece in found)
    return {
        "counts": [history.round(round).count for round in rounds],
        "kind": "merge",
        "passage": excerpt.data(),
        "rounds": recorded,
        "standings": standings,
        "code": training_code(timeline, rounds, progress) if rounds and with_code else None,
        "notes": _by_pair(notes),
        "obstacles": _by_pair({pair: history.obstacle(pair).title for pair in pairs}),
    } | _corpus_text("\n".join([excerpt.text(final), *dict.fromkeys(elsewhere)]), excerpt.is_whole)


def _note(left: bytes, right: bytes) -> str:
    are_text = all(data.decode(errors="ignore").encode() == data for data in (left, right))
    return "" if are_text else joint_note(left, right)


def _by_pair(texts: dict[Pair, str]) -> dict[str, str]:
    return {f"{left},{right}": text for (left, right), text in sorted(texts.items()) if text}


def _flat(leaders: Iterable[Counted]) -> list[int]:
    return [number for pair, count in leaders for number in (*pair, count)]


def _score(frame: MergeFrame, history: MergeHistory, pair: Pair) -> list[object]:
    """Return a score's text and its bar's length, which is None if the pair is too rare."""
    ratio, best = frame.scores[pair], next(iter(frame.scores.values()))
    too_rare = ratio.pair < history.settings.min_count
    length = None if too_rare else round(float(ratio.value / best.value), 3)
    return [short_score_text(ratio), length]


def _standing(frame: MergeFrame, history: MergeHistory) -> Data:
    passed = len(frame.counted) - len(frame.bars)
    standing = {"pairs": frame.pairs, "counted": _flat(frame.counted[: BARS + passed])}
    if frame.by_ratio:
        leaders = frame.bars[:BARS]
        standing["scored"] = [
            [*pair, count, *_score(frame, history, pair), *frame.scores[pair][1:]]
            for pair, count in leaders
        ]
    return standing


def _round(frame: MergeFrame, history: MergeHistory) -> Data:
    data: Data = {"sentences": frame.sentences}
    if not (facts := frame.facts):
        return data
    data |= {"count": facts.count, "tied": facts.tied}
    if facts.forced:
        data["forced"] = True
    if begun := begun_note(frame.snapshot.token(facts.id)):
        data["begun"] = begun
    if frame.by_ratio:
        ratio = frame.scores[facts.pair]
        data["ratio"] = [ratio.left, ratio.right, score_text(ratio)]
        data["score"] = _score(frame, history, facts.pair)
    return data
