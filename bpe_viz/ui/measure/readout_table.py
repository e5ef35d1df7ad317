"""What each text costs at the step on show, and for a run that continues a base, what it did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from bpe_viz.analysis.held_out import HeldOut, Readout, count_tokens, readout_of
from bpe_viz.analysis.usage import SAMPLE_BYTES, first_documents
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.base import base_of
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.paint.style import LEFT, RIGHT
from bpe_viz.project.training import TrainedRun
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.layouts import column, frame
from bpe_viz.ui.widgets.rows import Rows
from bpe_viz.ui.widgets.view import PaintedLine

_PITCH, _MOST_ROWS = 21, 4


class Column(Enum):
    """Its title and its width. The text's name takes the room that the figures leave."""

    TEXT = "Text", 0
    BEFORE = "Before", 70
    TOKENS = "Tokens", 70
    CHANGE = "Change", 62
    CHARACTERS_PER_TOKEN = "Chars/token", 84
    TOKENS_PER_WORD = "Tokens/word", 86
    UNKNOWN = "Unknown", 68

    def __init__(self, title: str, width: int) -> None:
        self.title, self.width = title, width


_AGAINST_A_BASE = Column.BEFORE, Column.CHANGE


@dataclass(frozen=True)
class TextFacts:
    """What no step changes. Merging and pruning keep every character, and so the unknowns."""

    readout: Readout
    before: int | None  # tokens under the base


def text_facts(
    final: Snapshot, run: TrainedRun | None, texts: Sequence[HeldOut], progress: Progress
) -> list[TextFacts | None]:
    """In the order of the curves. None for a corpus that is a table, or too long to read again."""
    base = base_of(run.history.settings) if run else None

    def facts(text: HeldOut) -> TextFacts:
        before = count_tokens(base.snapshot, text, progress).tokens if base else None
        return TextFacts(readout_of(final, text, progress), before)

    if run is None:
        return [facts(text) for text in texts]
    corpus = _corpus_text(run, progress)
    return [facts(corpus) if corpus else None, *map(facts, texts)]


def _corpus_text(run: TrainedRun, progress: Progress) -> HeldOut | None:
    """Without special tokens, like its curve."""
    corpus = run.document.corpus()[0]
    if corpus.table is not None or corpus.size > SAMPLE_BYTES:
        return None
    documents, is_all = first_documents(corpus, progress)
    for special in run.final.specials:
        if special.matched:
            documents = [part for text in documents for part in text.split(special.text)]
    return HeldOut("", tuple(documents)) if is_all else None


def cells_of(name: str, tokens: int, facts: TextFacts | None) -> dict[Column, str]:
    cells = {Column.TEXT: name, Column.TOKENS: f"{tokens:,}"}
    if facts is None:
        return cells
    now = replace(facts.readout, tokens=tokens)
    cells[Column.CHARACTERS_PER_TOKEN] = f"{now.characters_per_token:.2f}"
    cells[Column.TOKENS_PER_WORD] = f"{now.tokens_per_word:.2f}"
    cells[Column.UNKNOWN] = f"{now.unknown:,}"
    if facts.before is not None:
        cells[Column.BEFORE] = f"{facts.before:,}"
        is_same = tokens == facts.before or not facts.before
        change = "0%" if is_same else f"{tokens / facts.before - 1:+.1%}"
        cells[Column.CHANGE] = change.replace("-", "−")
    return cells


class ReadoutTable(Rows):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "What each text costs", _PITCH)
        self.cells: list[dict[Column, str]] = []
        self._head = PaintedLine(workspace, appearance, "Columns", _PITCH)

    def with_head(self) -> QWidget:
        return frame(column(self._head, self, spacing=0))

    def show_cells(self, cells: list[dict[Column, str]]) -> None:
        self.cells = cells
        self._head.setVisible(bool(cells))
        self.setFixedHeight(self.paint_style.px(_PITCH) * min(max(len(cells), 1), _MOST_ROWS) + 2)
        rows = (", ".join(f"{key.title} {cell}" for key, cell in row.items()) for row in cells)
        self.setAccessibleDescription("; ".join(rows))
        self.show_rows(len(cells), self._paint_cells)
        self._head.show_line(lambda painter, line: self._paint_cells(painter, line, None))

    def _paint_cells(self, painter: QPainter, line: QRectF, at: int | None) -> None:
        """A row, or without one the head."""
        style, has_base = self.paint_style, any(Column.BEFORE in row for row in self.cells)
        shown = [each for each in Column if has_base or each not in _AGAINST_A_BASE]
        size, colour = (11.5, style.theme.dim) if at is None else (12.5, None)
        right = self.box.width() - 4
        for each in reversed(shown):
            left = 4 if each is Column.TEXT else right - style.px(each.width)
            text = each.title if at is None else self.cells[at].get(each, "–")
            box = QRectF(left, line.top(), max(0, right - left), line.height())
            style.text(painter, box, text, size, colour, LEFT if each is Column.TEXT else RIGHT)
            right = left
