"""A page's view, as lesson-views.js reads it. Every token comes with its text."""

from bpe_viz.analysis.inspection import MergeTree, merge_tree
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.axes import thinned, ticks
from bpe_viz.story.scripts import Direction, direction_of
from bpe_viz.teaching.lessons import views
from bpe_viz.teaching.lessons.worked import WorkedView
from bpe_viz.web.encoding import encoding_data
from bpe_viz.web.vocabularies import Data, token_data
from bpe_viz.web.worked import worked_data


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
            return encoding_data(view.stages, view.shown)
        case views.ChartView():
            plots = [_plot(plot) for plot in (view.compression, view.counts) if plot]
            return {"kind": "chart", "plots": plots}
        case WorkedView():
            return worked_data(view)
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
            "value": f"{ys[plot.at]:.2f}" if ys.dtype.kind == "f" else f"{ys[plot.at]:,}",
        }
        for name, ys in plot.curves
    ]
    return {
        "title": plot.title,
        "xTicks": [(point(x, 0)[0], text) for x, text in ticks(low, high, 5, whole=True)],
        "yTicks": [(point(low, y)[1], text) for y, text in ticks(0, top, 5, whole=not has_legend)],
        "curves": curves,
    }
