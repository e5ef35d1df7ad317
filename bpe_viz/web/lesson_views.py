"""A page's view, as lesson-views.js reads it. Every token comes with its text."""

from collections.abc import Iterable
from functools import partial

from bpe_viz.analysis.inspection import MergeTree, merge_tree
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, TokenKind
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.axes import thinned, ticks
from bpe_viz.story.encoding.columns import Mark, Symbol
from bpe_viz.story.encoding.stages import EncodingStages, Stage
from bpe_viz.story.moment import Moment
from bpe_viz.story.scripts import Direction, direction_of
from bpe_viz.story.shades import shade_of
from bpe_viz.teaching.lessons import views
from bpe_viz.teaching.lessons.worked import WorkedView
from bpe_viz.web.vocabularies import Data, token_text
from bpe_viz.web.worked import worked_data

_MOST_BYTES = 128  # a token is cut to this, which is more than a chip shows


def token_data(tokenizer: BaseTokenizer, id: int) -> Data:
    """Describe a token for `chip`, the script's function that draws one."""
    data: Data = {"id": id, "text": token_text(tokenizer.token(id)[:_MOST_BYTES])}
    if tokenizer.kind_of(id) is TokenKind.SPECIAL:
        data["shade"] = "special"
    elif (shade := shade_of(tokenizer, id)) is not None:
        data |= {"shade": shade, "round": tokenizer.round_of(id)}
    return data


def view_data(view: views.View) -> Data:
    match view:
        case views.RowsView():
            columns = [
                {"title": name, "rows": list(map(_row, rows))} for name, rows in view.columns
            ]
            return {"kind": "rows", "columns": columns, "note": view.note}
        case views.CountsView():
            return {"kind": "counts", "names": view.names, "texts": view.texts}
        case views.AncestryView():
            return {
                "kind": "tree",
                "root": _node(view.snapshot, merge_tree(view.snapshot, view.id)),
            }
        case views.EncodingView():
            return {"kind": "encoding", "rows": [_stage(view.stages, each) for each in view.shown]}
        case views.ChartView():
            plots = [_plot(plot) for plot in (view.compression, view.counts) if plot]
            return {"kind": "chart", "plots": plots}
        case WorkedView():
            return worked_data(view, partial(token_data, view.snapshot))
        case views.EmptyView():
            return {"kind": "empty", "note": view.reason}


def _row(row: views.TokenRow) -> Data:
    return {
        "label": row.label,
        "isText": row.is_text,
        "withheld": row.withheld,
        "backwards": row.is_text and direction_of(row.label) is Direction.RIGHT_TO_LEFT,
        "tokens": [token_data(row.tokenizer, id) for id in row.ids],
    }


def _node(snapshot: Snapshot, tree: MergeTree) -> Data:
    parts = [_node(snapshot, part) for part in tree.parts]
    return {"token": token_data(snapshot, tree.id), "parts": parts}


def _stage(stages: EncodingStages, stage: Stage) -> Data:
    end = Moment.after(stages.timeline.steps)
    title, note = stages.heading(stage, end)
    cells = [_cell(stages, stage, at, end) for at in range(len(stages.columns))]
    return {"title": title, "note": note, "isModel": stage is Stage.MODEL, "cells": cells}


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


def _plot(plot: views.Plot) -> Data:
    """Describe a plot, with each point in percent of its width and height from the top left."""
    low, high, top = plot.bounds

    def point(x: float, y: float) -> tuple[float, float]:
        return round(float(100 * (x - low) / (high - low)), 1), round(float(100 - 100 * y / top), 1)

    xs, has_legend = plot.xs, bool(plot.curves[0][0])
    curves = [
        {
            "name": name,
            "points": list(dict.fromkeys(point(xs[at], ys[at]) for at in thinned(len(xs)))),
            "dot": point(xs[plot.at], ys[plot.at]),
            "value": f"{ys[plot.at]:.2f}" if has_legend else f"{ys[plot.at]:,}",
        }
        for name, ys in plot.curves
    ]
    return {
        "title": plot.title,
        "xTicks": [(point(x, 0)[0], text) for x, text in ticks(low, high, 5, whole=True)],
        "yTicks": [(point(low, y)[1], text) for y, text in ticks(0, top, 5, whole=not has_legend)],
        "curves": curves,
    }
