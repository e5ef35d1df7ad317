"""What each text costs: the scorecard for the step on show, and bars where there are no steps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import accumulate
from textwrap import wrap

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from bpe_viz.analysis.curves import Curve
from bpe_viz.analysis.held_out import HeldOut, Readout
from bpe_viz.analysis.scorecard import FIGURES, Figure, cost_of, winners
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.wording import plural
from bpe_viz.paint.style import LEFT, RIGHT, fill
from bpe_viz.teaching.lessons.samples import translations
from bpe_viz.ui.dialogs.common import Dialog, form_of
from bpe_viz.ui.measure.scoring import Scored
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import column, frame
from bpe_viz.ui.widgets.rows import RowList
from bpe_viz.ui.widgets.view import PaintedLine

_PITCH, _GAP, _ROOM_FOR_NAMES = 21, 14, 150


class ReadoutColumn(Enum):
    TEXT = Figure(
        "Text",
        "",
        "Under each text stand the other tokenizers in Compare, such as pinned runs, and the best "
        "is in bold. Click a text to draw the pinned runs' curves for it.",
    )
    BEFORE = Figure("Before", ",", "The text's tokens under the tokenizer that your run continues.")
    TOKENS = FIGURES["tokens"]
    CHANGE = Figure("Change", "+.1%", "How the new merges have changed the number of tokens.")
    CHARACTERS_PER_TOKEN = Figure(
        "Chars/token", ".2f", "How many characters of the text a token covers, on average."
    )
    TOKENS_PER_WORD = FIGURES["tokens_per_word"]
    RENYI = FIGURES["renyi"]
    VOCABULARY_USED = FIGURES["vocabulary_used"]
    COST = FIGURES["cost"]
    LOST = FIGURES["lost"]
    UNKNOWN = FIGURES["unknown"]

    def __init__(self, title: str, style: str, meaning: str) -> None:
        self.title, self.style, self.meaning = title, style, meaning


@dataclass(frozen=True)
class ReadoutRow:
    text: str  # the name of its text
    name: str  # the same, or the name of a rival
    figures: dict[ReadoutColumn, float]
    is_best: bool = False
    is_rival: bool = False

    @property
    def cells(self) -> dict[ReadoutColumn, str]:
        shown = {key: format(value, key.style) for key, value in self.figures.items()}
        if change := shown.get(ReadoutColumn.CHANGE):
            shown[ReadoutColumn.CHANGE] = "0%" if change == "+0.0%" else change.replace("-", "−")
        return {ReadoutColumn.TEXT: self.name} | shown


def _figures(readout: Readout, is_recounted: bool = True) -> dict[ReadoutColumn, float]:
    figures = {
        ReadoutColumn.TOKENS: readout.tokens,
        ReadoutColumn.CHARACTERS_PER_TOKEN: readout.characters_per_token,
        ReadoutColumn.TOKENS_PER_WORD: readout.tokens_per_word,
        ReadoutColumn.LOST: readout.lost,
        ReadoutColumn.UNKNOWN: readout.unknown,
    }
    if is_recounted:
        figures[ReadoutColumn.RENYI] = readout.renyi
        figures[ReadoutColumn.VOCABULARY_USED] = readout.vocabulary_used
    return figures


def _first_languages(texts: Sequence[HeldOut | None]) -> dict[int, int]:
    """For the place of each text that has translations here, give the place of the first."""
    built_in = [at for at, text in enumerate(texts) if text in translations()]
    own = [at for at, text in enumerate(texts) if text and text.parallel and at not in built_in]
    return {at: group[0] for group in (built_in, own) if len(group) > 1 for at in group}


def rows_of(
    curves: Sequence[Curve],
    step: int,
    texts: Sequence[HeldOut | None],
    scored: Sequence[Scored | None] | None,
    recounts: Sequence[Readout | None] | None,
) -> Iterator[ReadoutRow]:
    """Lay out the scorecard. The curves have each step's tokens at once; the rest comes later."""
    firsts = _first_languages(texts)
    for at, curve in enumerate(curves):
        tokens, known = int(curve.lengths[step]), scored[at] if scored else None
        if known is None:
            yield ReadoutRow(curve.name, curve.name, {ReadoutColumn.TOKENS: tokens})
            continue
        recount = recounts[at] if recounts else None
        now = replace(recount or known.readout, tokens=tokens)
        figures = [_figures(now, recount is not None), *map(_figures, known.rivals.values())]
        if known.before is not None:
            change = tokens / known.before - 1 if known.before else 0
            figures[0] |= {ReadoutColumn.BEFORE: known.before, ReadoutColumn.CHANGE: change}
        readouts = [now, *known.rivals.values()]
        if scored and at in firsts and (first := scored[firsts[at]]):
            against = [
                int(curves[firsts[at]].lengths[step]),
                *(r.tokens for r in first.rivals.values()),
            ]
            for row, readout, others in zip(figures, readouts, against, strict=True):
                row[ReadoutColumn.COST] = cost_of(readout.tokens, others)
        best = winners([each.tokens for each in readouts], [each.lost for each in readouts])
        for place, name in enumerate([curve.name, *known.rivals]):
            yield ReadoutRow(curve.name, name, figures[place], best[place], is_rival=place > 0)


class _Head(PaintedLine):
    """The titles of the columns. Each explains itself in a tooltip."""

    columns: Sequence[tuple[ReadoutColumn, float, float]] = ()

    def tip_at(self, point: QPointF) -> str:
        found = (key.meaning for key, left, right in self.columns if left <= point.x() <= right)
        return "\n".join(wrap(next(found, ""), 60))


class ReadoutTable(RowList):
    def __init__(
        self, workspace: Workspace, appearance: Appearance, choose: Callable[[str], object]
    ) -> None:
        """`choose` is told the name of a text that the user clicks."""
        super().__init__(workspace, appearance, "What each text costs", _PITCH)
        self.rows: list[ReadoutRow] = []
        self.cells: list[dict[ReadoutColumn, str]] = []
        self._choose = choose
        self.head = _Head(workspace, appearance, "Columns", _PITCH)

    def with_head(self) -> QWidget:
        return frame(column(self.head, self, spacing=0, margins=(14, 4, 12, 0)))

    def limit_rows(self, most: int | None) -> None:
        """Show so many rows at a time and scroll to the others, or with None fill the room."""
        pitch = self.paint_style.px(_PITCH)
        if most is None:
            self.setMinimumHeight(pitch)
            self.setMaximumHeight(self.screen().size().height())
        else:
            self.setFixedHeight(pitch * min(len(self.rows), most) + 2)

    def show_scores(self, rows: list[ReadoutRow]) -> None:
        self.rows, self.cells = rows, [row.cells for row in rows]
        said = (
            ", ".join(f"{key.title} {cell}" for key, cell in cells.items()) + ", best" * row.is_best
            for row, cells in zip(rows, self.cells, strict=True)
        )
        self.setAccessibleDescription("; ".join(said))
        has_rivals = any(row.is_rival for row in rows)
        act = (lambda at: self._choose(rows[at].text)) if has_rivals else None
        self.show_rows(len(rows), self._paint_row, act)
        self.head.show_line(self._paint_head)

    def explain(self) -> None:
        dialog = Dialog(self, "What the columns mean", 640)
        meanings = ((key.title, label(key.meaning, wrap=True)) for key in self._keys())
        dialog.lay_out(form_of(*meanings), close="Close")
        dialog.open()

    def _keys(self) -> list[ReadoutColumn]:
        """List the columns that have something to say."""
        rows, optional = self.rows, (ReadoutColumn.BEFORE, ReadoutColumn.CHANGE, ReadoutColumn.COST)
        idle = {key for key in optional if not any(key in row.figures for row in rows)}
        if not any(row.figures.get(ReadoutColumn.UNKNOWN) for row in rows):
            idle.add(ReadoutColumn.UNKNOWN)
        return [key for key in ReadoutColumn if key not in idle]

    def _columns(self) -> list[tuple[ReadoutColumn, float, float]]:
        """Give each column its left and right edge. The names take the room that is left."""
        style, right = self.paint_style, self.box.width() - 4
        widths = {}
        for key in self._keys()[1:]:
            longest = max((cells.get(key, "") for cells in self.cells), key=len, default="")
            title, digits = style.width(key.title, 11.5), style.width("0" * len(longest), 12.5, 700)
            widths[key] = max(title, digits, style.px(42)) + style.px(_GAP)
        for spare in (ReadoutColumn.CHARACTERS_PER_TOKEN, ReadoutColumn.UNKNOWN):
            if right - sum(widths.values()) < style.px(_ROOM_FOR_NAMES):
                widths.pop(spare, None)
        # In a wide window the columns spread out, so that no number is far from its name.
        spread = max(0, right - sum(widths.values()) - 2 * style.px(_ROOM_FOR_NAMES)) / len(widths)
        widths = {key: width + spread for key, width in widths.items()}
        edges = list(accumulate(widths.values(), initial=right - sum(widths.values())))
        return list(zip([ReadoutColumn.TEXT, *widths], [4, *edges], edges, strict=False))

    def draw(self, painter: QPainter) -> None:
        if (columns := self._columns()) != self.head.columns:
            self.head.columns = columns
            self.head.redraw()
        super().draw(painter)

    def _paint_head(self, painter: QPainter, line: QRectF) -> None:
        style = self.paint_style
        for key, left, right in self.head.columns:
            box = QRectF(left, line.top(), max(0, right - left), line.height())
            side = LEFT if key is ReadoutColumn.TEXT else RIGHT
            style.text(painter, box, key.title, 11.5, style.theme.dim, side)

    def _paint_row(self, painter: QPainter, line: QRectF, at: int) -> None:
        style, row = self.paint_style, self.rows[at]
        if at and not row.is_rival and self.rows[at - 1].is_rival:
            fill(painter, QRectF(line.left(), line.top(), line.width(), 1), style.theme.line, 0)
        for key, left, right in self.head.columns:
            box = QRectF(left, line.top(), max(0, right - left), line.height())
            if key is ReadoutColumn.TEXT:
                name = f"   with {row.name}" if row.is_rival else row.name
                style.text(painter, box, name, 12.5, style.theme.dim if row.is_rival else None)
                continue
            is_loss = key is ReadoutColumn.LOST and row.figures.get(key)
            text = self.cells[at].get(key, "–")
            weight = 700 if row.is_best and key is ReadoutColumn.TOKENS else 400
            colour = style.theme.error if is_loss else None
            style.text(painter, box, text, 12.5, colour, RIGHT, weight=weight)

    def tip_at(self, point: QPointF) -> str:
        at = self._index_at(point)
        if at is None:
            return ""
        row = self.rows[at]
        if lost := int(row.figures.get(ReadoutColumn.LOST, 0)):
            return (
                f"{row.name}\nDecoding does not give back {plural(lost, 'character')} of the text."
            )
        return (
            f"{row.name}\nIt takes the fewest tokens without losing text."
            if row.is_best
            else row.name
        )


class TextBars(RowList):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "Bytes per token, by text", 25)
        self.curves: Sequence[Curve] = ()

    def show_curves(self, curves: Sequence[Curve], empty: str) -> None:
        self.curves = curves
        ratios = (f"{curve.name}: {curve.bytes_per_token[-1]:.2f}" for curve in curves)
        self.setAccessibleDescription("; ".join(ratios))
        self.show_rows(len(curves), self._paint_bar, empty=empty)

    def _paint_bar(self, painter: QPainter, line: QRectF, at: int) -> None:
        style, curve = self.paint_style, self.curves[at]
        px, ratio = style.px, float(curve.bytes_per_token[-1])
        # One unknown token can swallow a whole text, which must not set the scale.
        scaled = [each for each in self.curves if not each.unknown] or self.curves
        top = max(1.0, *(float(each.bytes_per_token[-1]) for each in scaled))
        style.text(painter, QRectF(line.left(), line.top(), px(112), line.height()), curve.name, 13)
        note = plural(int(curve.lengths[-1]), "token")
        # Text that is lost takes few tokens, but that is no win.
        note += f", {curve.unknown:,} unknown" if curve.unknown else ""
        colour = style.theme.error if curve.unknown else style.theme.dim
        style.text(painter, line, note, 11.5, colour, RIGHT)
        length = max(2.0, (line.width() - px(330)) * min(1, ratio / top))
        bar = QRectF(line.left() + px(120), line.center().y() - px(7), length, px(14))
        fill(painter, bar, style.theme.base if curve.unknown else style.theme.bar, 3)
        style.run(painter, bar.right() + 6, line, f"{ratio:.2f}", 12.5)
