"""The audit's findings and the share of each script. A click on one lists its tokens."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame

from bpe_viz.analysis.findings import FINDINGS
from bpe_viz.controller.workspace import Workspace
from bpe_viz.paint.style import RIGHT, fill
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import Line, label
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.rows import RowList

_PITCH = 23


class FindingsView(QFrame):
    chosen = Signal(str)  # a key of `FINDINGS`, or a script's name

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.counts: Mapping[str, int] = {}
        self.shares: Mapping[str, int] = {}
        self._current = ""
        self.findings = RowList(workspace, appearance, "Findings", _PITCH)
        self.scripts = RowList(workspace, appearance, "Tokens by script", _PITCH)
        self.source = Line()
        self.setLayout(
            column(
                (self.findings, 9),
                self.source,
                6,
                label("Tokens by script", "title"),
                (self.scripts, 1),
                spacing=3,
                margins=(14, 8, 14, 4),
            )
        )

    def show_counts(
        self, counts: Mapping[str, int], shares: Mapping[str, int], current: str, empty: str
    ) -> None:
        self.counts, self.shares, self._current = counts, shares, current
        pitch = self.findings.paint_style.px(_PITCH)
        self.findings.setMaximumHeight(pitch * (len(counts) or len(FINDINGS)) + 4)
        self.findings.show_rows(
            len(counts), self._paint_finding, lambda at: self.chosen.emit(list(counts)[at]), empty
        )
        self.scripts.show_rows(
            len(shares), self._paint_script, lambda at: self.chosen.emit(list(shares)[at])
        )
        self.findings.setAccessibleDescription(
            "; ".join(f"{FINDINGS[key].title}: {count}" for key, count in counts.items())
        )
        self.scripts.setAccessibleDescription("; ".join(f"{k}: {n}" for k, n in shares.items()))

    def _paint_name(self, painter: QPainter, line: QRectF, key: str, name: str, count: int) -> None:
        style, is_current = self.findings.paint_style, key == self._current
        if is_current:
            fill(painter, line.adjusted(-4, 0, 4, 0), style.theme.wash, 5)
        colour = None if count else style.theme.dim
        style.text(painter, line, name, 13, colour, weight=600 if is_current else 400)

    def _paint_finding(self, painter: QPainter, line: QRectF, at: int) -> None:
        style, (key, count) = self.findings.paint_style, list(self.counts.items())[at]
        self._paint_name(painter, line, key, FINDINGS[key].title, count)
        style.text(painter, line, f"{count:,}", 12.5, None if count else style.theme.dim, RIGHT)

    def _paint_script(self, painter: QPainter, line: QRectF, at: int) -> None:
        style, (name, count) = self.scripts.paint_style, list(self.shares.items())[at]
        px, share = style.px, count / sum(self.shares.values())
        self._paint_name(painter, line, name, name, count)
        length = max(2.0, (line.width() - px(160)) * share)
        bar = QRectF(line.left() + px(104), line.center().y() - px(6), length, px(12))
        fill(painter, bar, style.theme.bar, 3)
        style.text(painter, line, f"{share:.1%}" if share >= 0.001 else "< 0.1%", 12.5, align=RIGHT)
