"""Pieces of a text that are not tokens yet: stretches, words, special tokens."""

from PySide6.QtGui import QPainter

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.spelling import utf8, visible
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.paint.style import advance
from bpe_viz.ui.widgets.view import View


class PiecesView(View):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "Pieces of the text")
        self.pieces: list[tuple[str, bool]] = []
        self._empty = ""

    def show_pieces(self, pieces: list[tuple[str, bool]], empty: str = "") -> None:
        self.pieces, self._empty = pieces, empty
        self.setAccessibleDescription(" | ".join(text for text, _ in pieces[:100]) or empty)
        self.redraw()

    def draw(self, painter: QPainter) -> None:
        if not self.pieces:
            self.say_empty(painter, self._empty)
        chips, theme = self.chips(self.workspace.final, 20), self.paint_style.theme
        room, pitch = self.box.width() - 10, round(chips.height * 1.4)
        most = max(1, int(room / advance("0", chips.pixels, 400, True)) - 2)
        first, x, row = self.verticalScrollBar().value(), 0.0, 0
        for text, special in self.pieces:
            label, colours = visible(utf8(text)), (theme.wash, theme.ink, theme.accent)
            for start in range(0, len(label), most):
                drawing = chips.plain(
                    label[start : start + most], *(colours if special else (theme.base, theme.ink))
                )
                if x and x + drawing[1] > room:
                    x, row = 0, row + 1
                if 0 <= (row - first) * pitch < self.box.height():
                    chips.put(painter, 5 + x, 14 + (row - first) * pitch, drawing)
                x += drawing[1] + 4 * chips.gap
        self.verticalScrollBar().setRange(0, max(0, row + 1 - int(self.box.height() - 14) // pitch))
