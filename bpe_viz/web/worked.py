"""A worked example, as worked.js reads it. Every token comes with its text."""

from collections.abc import Iterable

from bpe_viz.teaching.lessons.worked import Cell, Item, WorkedView
from bpe_viz.web.vocabularies import Data, token_data


def worked_data(view: WorkedView) -> Data:
    return {
        "kind": "worked",
        "strips": [{"title": title, "items": _items(view, items)} for title, items in view.strips],
        "titles": view.titles,
        "rows": [[_cell(view, cell) for cell in row] for row in view.rows],
        "hasTotal": view.has_total,
    }


def _cell(view: WorkedView, cell: Cell) -> Data:
    """A covered cell is sent too, so that its room is kept and nothing moves between pages."""
    cover = None
    if not view.shows(cell, answered=True):
        cover = "covered"
    elif not view.shows(cell, answered=False):
        cover = "withheld"
    return {"items": _items(view, cell.items), "cover": cover}


def _items(view: WorkedView, items: Iterable[Item]) -> list[Data]:
    return [
        {"text": item.text, "look": item.look, "under": item.under}
        if item.id is None
        else {"token": token_data(view.snapshot, item.id), "under": item.under}
        for item in items
    ]
