"""A worked example, as worked.js reads it. Every token comes with its text."""

from collections.abc import Callable, Sequence

from bpe_viz.teaching.lessons.worked import Cell, Item, WorkedView
from bpe_viz.web.vocabularies import Data


def worked_data(view: WorkedView, token_data: Callable[[int], Data]) -> Data:
    """A covered cell is sent too, so that its room is kept and nothing moves between pages."""

    def items(listed: Sequence[Item]) -> list[Data]:
        return [
            (
                {"text": item.text, "look": item.look}
                if item.id is None
                else {"token": token_data(item.id)}
            )
            | ({"under": item.under} if item.under else {})
            for item in listed
        ]

    def cell(each: Cell) -> Data:
        cover = (
            "covered"
            if not view.shows(each, True)
            else None
            if view.shows(each, False)
            else "withheld"
        )
        return {"items": items(each.items), "cover": cover}

    return {
        "kind": "worked",
        "strips": [{"title": strip.title, "items": items(strip.items)} for strip in view.strips],
        "titles": view.titles,
        "rows": [list(map(cell, row)) for row in view.rows],
        "hasTotal": view.has_total,
    }
