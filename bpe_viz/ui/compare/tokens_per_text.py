"""How many tokens each tokenizer needs for each text."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.held_out import HeldOut, count_tokens, lost_characters
from bpe_viz.analysis.scorecard import winners
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import file_size
from bpe_viz.paint.pictures.still import Picture, captioned
from bpe_viz.paint.style import RIGHT, Style, fill
from bpe_viz.teaching.lessons.samples import translations
from bpe_viz.ui.compare.view import NONE_CHOSEN, ComparisonView, Named
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.rows import RowList
from bpe_viz.ui.widgets.view import PaintedLine

_NOTE = (
    "Tokens for your own texts, and for one paragraph in several languages (model-translated). "
    "Bold is the fewest with no characters lost."
)


@dataclass(frozen=True)
class TokenCounts:
    tokenizers: list[str]
    texts: list[tuple[str, int, list[int]]]  # a name, its bytes, and its tokens under each
    lost: list[list[int]]  # how many of its characters each one does not give back
    own: int = 0  # the user's texts come first, then the translations


def _count_tokens(named: list[Named], own: list[HeldOut], progress: Progress) -> TokenCounts:
    rows, lost = [], []
    for text in (*own, *translations()):
        counts = [count_tokens(each, text, progress) for _, each in named]
        rows.append((text.name, text.size, [count.tokens for count in counts]))
        lost.append([lost_characters(each, text, progress) for _, each in named])
    return TokenCounts([name for name, _ in named], rows, lost, len(own))


class TokensPerText(ComparisonView):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.token_counts = TokenCounts([], [], [])
        self.head = PaintedLine(workspace, appearance, "Tokenizers", 22)
        self.rows = RowList(workspace, appearance, "Tokens per text", 23)
        self.setLayout(
            column(label(_NOTE, "small", wrap=True), 8, self.head, (self.rows, 1), spacing=0)
        )

    def refresh(self) -> None:
        named, source, steps = self.compared()
        own = [text for text in self.workspace.library.texts if text not in translations()]
        self.token_counts = self._result.latest(
            source, (steps, own), partial(_count_tokens, named, own)
        ) or TokenCounts([], [], [])
        empty = self._result.problem or ("Counting…" if named else NONE_CHOSEN)
        self.rows.show_rows(
            len(self.token_counts.texts) if named else 0, self._paint_row, empty=empty
        )
        self.rows.setAccessibleDescription(
            "; ".join(f"{name}: {counts}" for name, _, counts in self.token_counts.texts)
        )
        self.head.show_line(self._paint_head)

    def _cells(self, line: QRectF) -> list[QRectF]:
        left, count = self.appearance.style.px(190), max(1, len(self.token_counts.tokenizers))
        width = (self.rows.box.width() - 8 - left) / count
        return [
            QRectF(line.left() + left + at * width, line.top(), width - 12, line.height())
            for at in range(count)
        ]

    def _paint_head(self, painter: QPainter, line: QRectF) -> None:
        for cell, name in zip(self._cells(line), self.token_counts.tokenizers, strict=False):
            self.rows.paint_style.text(painter, cell, name, 12.5, weight=600)

    def _paint_row(self, painter: QPainter, line: QRectF, at: int) -> None:
        style, (name, size, counts) = self.rows.paint_style, self.token_counts.texts[at]
        # The translations say the same, so they share a scale; any other text has its own.
        own = self.token_counts.own
        alike = [counts] if at < own else [c for _, _, c in self.token_counts.texts[own:]]
        top = max(1, *map(max, alike))
        box = QRectF(line.left(), line.top(), style.px(174), line.height())
        style.text(painter, box.adjusted(0, 0, -style.px(66), 0), name, 13)
        style.text(painter, box, file_size(size), 11.5, style.theme.dim, RIGHT)
        losses, most_lost = self.token_counts.lost[at], max(map(max, self.token_counts.lost))
        room = style.width(f"{top:,}", 12.5, 700) + style.px(8)
        room += style.width(f"{most_lost:,} lost", 11.5) + style.px(8) if most_lost else 0
        cells = zip(self._cells(line), counts, losses, winners(counts, losses), strict=True)
        for cell, count, lost, fewest in cells:
            length = max(2.0, (cell.width() - room) * count / top)
            bar = QRectF(cell.left(), cell.center().y() - style.px(7), length, style.px(14))
            fill(painter, bar, style.theme.accent if fewest else style.theme.bar, 3)
            x = style.run(
                painter, bar.right() + 6, cell, f"{count:,}", 12.5, weight=700 if fewest else 400
            )
            if lost:
                style.run(painter, x + 6, cell, f"{lost:,} lost", 11.5, style.theme.error)

    def pictures(self) -> list[Picture]:
        """The picture has every text, also those that are scrolled out of sight."""
        style, count, width = self.appearance.style, self.rows.count, round(self.rows.box.width())
        pitch = self.rows.line(0).height()

        def paint(painter: QPainter, style: Style) -> None:
            line = QRectF(4, 0, width - 8, pitch)
            with self.rows.drawing_in(style):
                self._paint_head(painter, line)
                for at in range(min(count, self.rows.count)):
                    self._paint_row(painter, line.translated(0, (at + 1) * pitch), at)

        size = width, round((count + 1) * pitch)
        body = Picture("Tokens per text", "tokens-per-text", *size, style, paint)
        return [captioned(body, _NOTE)] if count else []
