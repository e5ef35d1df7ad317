"""What each text costs: a table for the step on show, and bars where there are no steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from bpe_viz.analysis.curves import Curve
from bpe_viz.analysis.held_out import HeldOut, Readout, count_tokens, readout_of
from bpe_viz.analysis.usage import SAMPLE_BYTES, first_documents
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.base import base_of
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.paint.style import LEFT, RIGHT, fill
from bpe_viz.project.training import TrainedRun
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.layouts import column, frame
from bpe_viz.ui.widgets.rows import RowList
from bpe_viz.ui.widgets.view import PaintedLine

_PITCH, _MOST_ROWS = 21, 4


class ReadoutColumn(Enum):
    """Each column has a title and a width. The text's name takes the room that is left."""

    TEXT = "Text", 0
    BEFORE = "Before", 70
    TOKENS = "Tokens", 70
    CHANGE = "Change", 62
    CHARACTERS_PER_TOKEN = "Chars/token", 84
    TOKENS_PER_WORD = "Tokens/word", 86
    UNKNOWN = "Unknown", 68

    def __init__(self, title: str, width: int) -> None:
        self.title, self.width = title, width


_AGAINST_A_BASE = ReadoutColumn.BEFORE, ReadoutColumn.CHANGE


@dataclass(frozen=True)
class TextFacts:
    """The figures of a text that are the same at every step, such as its unknown tokens."""

    readout: Readout
    before: int | None  # its tokens under the tokenizer that the run continues


def text_facts(
    final: Snapshot, run: TrainedRun | None, texts: Sequence[HeldOut], progress: Progress
) -> list[TextFacts | None]:
    """Return the facts for each curve. A corpus that is a table, or too long, gets None."""
    base = base_of(run.history.settings) if run else None

    def facts(text: HeldOut) -> TextFacts:
        before = count_tokens(base.snapshot, text, progress).tokens if base else None
        return TextFacts(readout_of(final, text, progress), before)

    if run is None:
        return [facts(text) for text in texts]
    corpus = _corpus_text(run, progress)
    return [facts(corpus) if corpus else None, *map(facts, texts)]


def _corpus_text(run: TrainedRun, progress: Progress) -> HeldOut | None:
    """Return the corpus without its special tokens, which its curve leaves out too."""
    corpus = run.document.corpus()[0]
    if corpus.table is not None or corpus.size > SAMPLE_BYTES:
        return None
    documents, is_all = first_documents(corpus, progress)
    for special in run.final.specials:
        if special.matched:
            documents = [part for text in documents for part in text.split(special.text)]
    return HeldOut("", tuple(documents)) if is_all else None


def cells_of(name: str, tokens: int, facts: TextFacts | None) -> dict[ReadoutColumn, str]:
    cells = {ReadoutColumn.TEXT: name, ReadoutColumn.TOKENS: f"{tokens:,}"}
    if facts is None:
        return cells
    now = replace(facts.readout, tokens=tokens)
    cells[ReadoutColumn.CHARACTERS_PER_TOKEN] = f"{now.characters_per_token:.2f}"
    cells[ReadoutColumn.TOKENS_PER_WORD] = f"{now.tokens_per_word:.2f}"
    cells[ReadoutColumn.UNKNOWN] = f"{now.unknown:,}"
    if facts.before is not None:
        cells[ReadoutColumn.BEFORE] = f"{facts.before:,}"
        is_same = tokens == facts.before or not facts.before
        change = "0%" if is_same else f"{tokens / facts.before - 1:+.1%}"
        cells[ReadoutColumn.CHANGE] = change.replace("-", "−")
    return cells


class ReadoutTable(RowList):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "What each text costs", _PITCH)
        self.cells: list[dict[ReadoutColumn, str]] = []
        self._head = PaintedLine(workspace, appearance, "Columns", _PITCH)

    def with_head(self) -> QWidget:
        return frame(column(self._head, self, spacing=0))

    def show_cells(self, cells: list[dict[ReadoutColumn, str]]) -> None:
        self.cells = cells
        self._head.setVisible(bool(cells))
        self.setFixedHeight(self.paint_style.px(_PITCH) * min(max(len(cells), 1), _MOST_ROWS) + 2)
        rows = (", ".join(f"{key.title} {cell}" for key, cell in row.items()) for row in cells)
        self.setAccessibleDescription("; ".join(rows))
        self.show_rows(len(cells), self._paint_cells)
        self._head.show_line(lambda painter, line: self._paint_cells(painter, line, None))

    def _paint_cells(self, painter: QPainter, line: QRectF, at: int | None) -> None:
        """Paint the row `at`, or the table's head if that is None."""
        style, has_base = self.paint_style, any(ReadoutColumn.BEFORE in row for row in self.cells)
        shown = [each for each in ReadoutColumn if has_base or each not in _AGAINST_A_BASE]
        size, colour = (11.5, style.theme.dim) if at is None else (12.5, None)
        right = self.box.width() - 4
        for each in reversed(shown):
            left = 4 if each is ReadoutColumn.TEXT else right - style.px(each.width)
            text = each.title if at is None else self.cells[at].get(each, "–")
            box = QRectF(left, line.top(), max(0, right - left), line.height())
            style.text(
                painter, box, text, size, colour, LEFT if each is ReadoutColumn.TEXT else RIGHT
            )
            right = left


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
