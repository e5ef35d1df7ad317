"""The encoding of one text, as encoding.js plays it: a table of stages, and a list of frames."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bpe_viz.core.support.wording import signed
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.code.encoding import follow_encoding
from bpe_viz.story.encoding.columns import Mark, Symbol, edge_symbol
from bpe_viz.story.encoding.stages import EncodingStages, Stage, stages_of
from bpe_viz.story.encoding.timeline import Group, WordLattice
from bpe_viz.story.moment import BEATS, Beat, Moment
from bpe_viz.web.code import CodeRecorder
from bpe_viz.web.vocabularies import Data, Pool, token_data, token_text

MOST_ENCODED = 120  # characters of a run's Try it text
_MOST_OPTIONS = 6
_MOST_LOOKS = 24  # how often a search is looked at while it is under way


def saved_text_encoding(snapshot: Snapshot, text: str) -> Data:
    """Record how the start of a page's Try it text is encoded."""
    stages = stages_of(snapshot, text[:MOST_ENCODED])
    left_out = {Stage.LONGEST_MATCH}
    if Feature.NORMALIZER not in snapshot.vocabulary.normalizer.features:
        left_out.add(Stage.NORMALIZE)
    part = f"The first {MOST_ENCODED} characters of the" if len(text) > MOST_ENCODED else "The"
    data = encoding_data(stages, [stage for stage in Stage if stage not in left_out])
    return data | {"summary": f"{part} saved text, not what you type below"}


def encoding_data(stages: EncodingStages, shown: Sequence[Stage]) -> Data:
    timeline, recorder = stages.timeline, _Recorder(stages)
    frames: list[Data] = []
    code = CodeRecorder(follow_encoding(timeline, Moment()))
    for start, moment in _moments(stages):
        code.add(start, follow_encoding(timeline, moment))
        frame = recorder.frame(moment)
        if not frames or frame | {"from": frames[-1]["from"]} != frames[-1]:
            frames.append(frame | {"from": round(start, 3)})
    lattices = [recorder.lattice(at, each) for at, each in timeline.lattices.items()]
    return {
        "kind": "encoding",
        "rows": [_stage(stages, stage) for stage in shown],
        "steps": timeline.steps,
        "frames": frames,
        "code": code.data(),
        "lattices": lattices,
        "optionsTitle": timeline.options_title,
        "figureTitle": timeline.figure_title,
        "listsGradually": timeline.lists_gradually,
        "noOptions": timeline.no_options,
        **{name: pool.items for name, pool in recorder.pools.items()},
    }


def _moments(stages: EncodingStages) -> Iterator[tuple[float, Moment]]:
    """Yield the moments to record, each after the time from which the page shows it."""
    yield 0, Moment()
    looks = _MOST_LOOKS if stages.timeline.lists_gradually else 1
    for round in range(1, stages.timeline.steps + 1):
        start = BEATS * (round - 1)
        for look in range(looks):
            yield start + look / looks + 0.001, Moment(start + (look + 1) / looks)
        yield start + 1.001, Moment.after(round, Beat.PICK)
        yield start + 2.2, Moment(start + 2.5)
        yield start + 2.7, Moment.after(round)


class _Recorder:
    """Frames repeat most of what they show, so they refer to it by its place in a pool."""

    def __init__(self, stages: EncodingStages) -> None:
        self._stages, self._timeline = stages, stages.timeline
        self.pools = {name: Pool() for name in ("symbols", "groups", "options", "sentences")}

    def frame(self, moment: Moment) -> Data:
        timeline, pools = self._timeline, self.pools
        rows = (timeline.row(at, moment) for at in range(len(self._stages.columns)))
        options = timeline.options(moment)
        # A search ends on its best option, and a ranked list begins with it.
        options = options[-_MOST_OPTIONS:] if timeline.lists_gradually else options[:_MOST_OPTIONS]
        focus = timeline.focus(moment) if timeline.steps else None
        frame = {
            "cells": [pools["groups"].place([self._group(g, moment) for g in row]) for row in rows],
            "options": pools["options"].place(
                [[self._symbols(each.symbols), each.figure, each.is_chosen] for each in options]
            ),
            "sentence": pools["sentences"].place(timeline.sentence(moment)),
            "note": pools["sentences"].place(self._stages.heading(Stage.MODEL, moment)[1]),
            "focus": focus[0] if focus else None,
        }
        if focus and (lattice := timeline.lattices.get(focus[0])):
            frame["reached"] = lattice.reached(moment)
        return frame

    def lattice(self, column: int, lattice: WordLattice) -> Data:
        word = self._stages.columns[column].word
        edges = sorted({*lattice.edges, *lattice.best}, key=lambda e: (-e.score, e.start, e.end))
        tokens = self._symbols(edge_symbol(word, edge) for edge in edges)
        return {
            "edges": [
                [edge.start, edge.end, token, signed(edge.score, 1)]
                for edge, token in zip(edges, tokens, strict=True)
            ],
            "arrivals": [edges.index(edge) for edge in lattice.best],
            "second": [],
        }

    def _group(self, group: Group, moment: Moment) -> list[Any]:
        if group.becomes is None or moment.beat is Beat.COUNT:
            return [self._symbols(group.symbols)]
        if moment.beat is Beat.PICK:
            return [self._symbols(group.symbols), "picked"]
        return [self._symbols(group.becomes), "made"]

    def _symbols(self, symbols: Iterable[Symbol]) -> list[int]:
        return [self.pools["symbols"].place(_symbol(self._stages.snapshot, s)) for s in symbols]


def _stage(stages: EncodingStages, stage: Stage) -> Data:
    end = Moment.after(stages.timeline.steps)
    title, note = stages.heading(stage, end)
    cells = [_cell(stages, stage, at, end) for at in range(len(stages.columns))]
    roles = {"isModel": stage is Stage.MODEL, "isResult": stage is Stage.TOKENS}
    return {"title": title, "note": note, "cells": cells, **roles}


def _cell(stages: EncodingStages, stage: Stage, at: int, end: Moment) -> Data:
    column = stages.columns[at]

    def chips(symbols: Iterable[Symbol]) -> list[Data]:
        return [_symbol(stages.snapshot, symbol) for symbol in symbols]

    match stage:
        case Stage.TEXT | Stage.NORMALIZE:
            text = column.typed if stage is Stage.TEXT else column.normalized
            return {"stretches": [{"text": each.text, **_mark(each.mark)} for each in text]}
        case Stage.SPLIT if column.branch:
            word = Symbol(text=utf8(column.word)) if column.word else column.tokens[0]
            return {"chips": chips([word]), "note": column.branch.title}
        case Stage.SYMBOLS:
            return {"chips": chips(column.symbols)}
        case Stage.MODEL:
            groups = stages.timeline.row(at, end)
            done = (before if after is None else after for before, after in groups)
            return {"chips": chips(symbol for symbols in done for symbol in symbols)}
        case Stage.TOKENS:
            return {"tokens": chips(column.tokens)}
        case Stage.LONGEST_MATCH if column.by_longest_match != column.tokens:
            return {"tokens": chips(column.by_longest_match)}
        case Stage.LONGEST_MATCH if column.word:
            return {"note": "same"}
    return {}


def _symbol(snapshot: Snapshot, symbol: Symbol) -> Data:
    data = {"text": token_text(symbol.text)} if symbol.id < 0 else token_data(snapshot, symbol.id)
    return data | _mark(symbol.mark)


def _mark(mark: Mark) -> Data:
    return {} if mark is Mark.NONE else {"mark": mark.name.lower()}
