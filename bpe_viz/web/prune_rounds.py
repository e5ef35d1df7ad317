"""Rounds that prune, as prune-stage.js reads them.

Pruning renumbers the ids, so a token is its index in the rounds' own list, `tokens`.
"""

from math import exp

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import signed
from bpe_viz.core.tokenizer.models.unigram import Edge
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.story.pruning.state import (
    WEIGH,
    PruneState,
    cut_text,
    loss_text,
    sums,
    verdict,
    words_note,
)
from bpe_viz.story.pruning.steps import CountedWord, PruneStep
from bpe_viz.story.pruning.timeline import Focus, PruneFrame, PruneTimeline, StagedWord
from bpe_viz.story.shades import shade_of
from bpe_viz.web.code import rounds_code
from bpe_viz.web.vocabularies import Data

MOST_WORDS = 36  # in a round, of a corpus that is not there whole
BAR_ROWS = 9
_REMOVED_ROWS = 4
_REMOVED_TOKENS = 10  # in a row
_MOST_LATTICES = 60  # up to this many in all, every word has its own in every round
_PREVIEW = 2000


def prune_rounds(timeline: PruneTimeline, rounds: range, progress: Progress) -> Data:
    """Describe the rounds. A run without any still has one frame."""
    recorder = _Recorder(len(timeline.words) * len(rounds) <= _MOST_LATTICES and bool(rounds))
    recorded = {}
    for round in rounds or [rounds.start]:
        progress.check()
        recorded[round] = recorder.round(timeline.frame(round))
    listed = range(max(1, rounds.start - _REMOVED_ROWS), rounds.stop)
    removed = {round: recorder.removed(timeline.frame(round)) for round in listed}
    return {
        "kind": "prune",
        "rounds": recorded,
        "removed": removed,
        "removedRows": min(_REMOVED_ROWS, timeline.steps),
        "tokens": list(recorder.tokens),
        "code": rounds_code(timeline, rounds, progress) if rounds else None,
        "corpusText": recorder.corpus_text(len(timeline.words)),
    }


class _Recorder:
    """Keeps every word and token that it has put on the page."""

    def __init__(self, clickable: bool) -> None:
        self._clickable = clickable
        self._words: dict[CountedWord, None] = {}
        self.tokens: dict[tuple[str, int | None], int] = {}

    def round(self, frame: PruneFrame) -> Data:
        total = len(frame.timeline.words)
        words = frame.words if len(frame.words) == total else frame.words[:MOST_WORDS]
        states = [PruneState(frame, Moment.after(frame.round, beat), frame.focus) for beat in Beat]
        focuses = [frame.focus] if frame.focus else []
        if self._clickable:
            others = (word for word, _, _ in words if word not in [f.word for f in focuses[:1]])
            focuses += [frame.focus_on_word(word) for word in others]
        indexes = {focus.word: at for at, focus in enumerate(focuses)}
        used = {edge.id for staged in words for edge in staged.before}
        return {
            "sizes": [states[0].sizes, states[-1].sizes],
            "sentences": [state.sentence for state in states],
            "focuses": [self._focus(frame, focus) for focus in focuses],
            "words": [self._word(frame, staged, indexes.get(staged.word)) for staged in words],
            "going": [self._token(frame.before, id) for id in sorted(used) if frame.goes[id]],
            "note": words_note(len(words), total, len(focuses) > 1) if words else "",
            "likeliest": self._likeliest(frame.before),
            "losses": self._losses(frame),
            "choices": [
                [self._token(frame.before, id), *verdict(frame, id)]
                for id in frame.choices(BAR_ROWS - 1)
            ],
        }

    def removed(self, frame: PruneFrame) -> Data:
        ids = frame.going[:_REMOVED_TOKENS].tolist()
        return {
            "tokens": [self._token(frame.before, id) for id in ids],
            "sizes": [frame.before.size, frame.after.size],
        }

    def corpus_text(self, distinct_words: int) -> Data:
        """Sum up the text given away: the words, and the tokens that are in none of them."""
        texts = [word.text for word in self._words]
        joined = "\0".join(texts)
        texts += [text for text, _ in self.tokens if text not in joined]
        is_cut = any(word.is_part for word in self._words)
        return {
            "whole": len(self._words) == distinct_words and not is_cut,
            "characters": sum(map(len, texts)),
            "preview": " ".join(texts)[:_PREVIEW],
        }

    def _token(self, step: PruneStep, id: int) -> int:
        token = step.text(id), shade_of(step.snapshot, id)
        return self.tokens.setdefault(token, len(self.tokens))

    def _path(self, step: PruneStep, path: list[Edge]) -> list[int]:
        return [self._token(step, edge.id) for edge in path]

    def _word(self, frame: PruneFrame, staged: StagedWord, focus: int | None) -> Data:
        self._words[staged.word] = None
        data: Data = {"times": staged.word.times, "before": self._path(frame.before, staged.before)}
        if staged.changes:
            data["after"] = self._path(frame.after, staged.after)
        if staged.word.is_part:
            data["isPart"] = True
        if focus is not None:
            data["focus"] = focus
        return data

    def _focus(self, frame: PruneFrame, focus: Focus) -> Data:
        self._words[focus.word] = None
        pruned = Focus(focus.word, None, frame.after.best_path(focus.word.text), [])
        return {
            "times": focus.word.times,
            "token": None if focus.token is None else self._token(frame.before, focus.token),
            "sentence": PruneState(frame, Moment.after(frame.round, WEIGH), focus).sentence,
            "before": self._lattice(frame.before, focus),
            "after": self._lattice(frame.after, pruned),
        }

    def _lattice(self, step: PruneStep, focus: Focus) -> Data:
        """Describe a lattice, likeliest edges first. `arrivals` end the best path to each point."""
        word = focus.word.text
        edges = sorted(step.model.lattice(word), key=lambda edge: -edge.score)
        arrivals = (step.best_path(word[:end])[-1] for end in range(1, len(word) + 1))
        return {
            "edges": [[e.start, e.end, self._token(step, e.id), signed(e.score, 1)] for e in edges],
            "arrivals": [edges.index(edge) for edge in arrivals],
            "second": [edges.index(edge) for edge in focus.second],
            "sums": sums(step, focus),
        }

    def _likeliest(self, step: PruneStep) -> list[tuple[int, float, str]]:
        """List the likeliest tokens, each with its share of the longest bar and its score."""
        ids, scores = step.likeliest(BAR_ROWS), step.model.scores
        shares = (round(exp(scores[id] - scores[ids[0]]), 3) for id in ids)
        return [
            (self._token(step, id), share, signed(scores[id], 2))
            for id, share in zip(ids, shares, strict=True)
        ]

    def _losses(self, frame: PruneFrame) -> Data | None:
        step, bars = frame.before, frame.bars(BAR_ROWS - 1)  # the cut takes a row
        if not (ids := [*bars.first, *bars.last, *bars.staying]):
            return None
        most = max(map(step.cost, ids)) or 1
        return {
            "bars": [
                (self._token(step, id), round(step.cost(id) / most, 3), loss_text(step.cost(id)))
                for id in ids
            ],
            "going": len(bars.first) + len(bars.last),
            "skipped": bars.skipped,
            "skippedAt": len(bars.first),
            "cut": cut_text(len(frame.going)),
        }
