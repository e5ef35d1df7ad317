"""Bytes per token on each text, for a tokenizer that has one size only and so no curve."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.curves import Curve
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.wording import plural
from bpe_viz.paint.style import RIGHT, fill
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.rows import Rows


class TextBars(Rows):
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
