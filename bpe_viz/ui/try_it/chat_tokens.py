"""A chat's tokens, in lines. Those that come from the template are underlined."""

from bisect import bisect_right
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, QSize, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from bpe_viz.controller.try_it import ChatResult
from bpe_viz.controller.workspace import Workspace
from bpe_viz.paint.chips import Chips, described
from bpe_viz.paint.style import ring
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.rows import ENTER, UP_DOWN
from bpe_viz.ui.widgets.view import View

_SIZE, _PITCH, _MARGIN, _LONGEST = 14, 31, 4, 40
_BATCH = 1000  # tokens that are put into lines at once; the window is free between two batches


def _ends_line(result: ChatResult, at: int) -> bool:
    """A message stays on the line of the heading that the template gives it."""
    sources = result.chat.sources[at : at + 2] if result.chat else []
    is_heading = len(sources) == 2 and not sources[0] and bool(sources[1])
    return "\n" in result.text[slice(*result.spans[at])] and not is_heading


class ChatTokens(View):
    chosen = Signal(int)  # the place of the token that was clicked

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "The chat's tokens")
        self.result: ChatResult | None = None
        self.boxes: dict[int, QRectF] = {}
        self.marked: int | None = None
        self._starts = [0]  # the first token of each line
        self._placed, self._x = 0, 0.0
        self._more = QTimer(self, singleShot=True, interval=0)
        self._more.timeout.connect(self._place_batch)

    def show_chat(self, result: ChatResult) -> None:
        self.result, self.marked = result, None
        self.setAccessibleDescription(result.text[:1000])
        self._place_anew()

    def _place_anew(self) -> None:
        self._starts, self._placed, self._x = [0], 0, 0.0
        self._place_batch()

    def _place_batch(self) -> None:
        if (result := self.result) is None:
            return
        chips = Chips(self.paint_style, result.tokenizer, _SIZE, None, _LONGEST)
        room, stop = self.box.width() - 2 * _MARGIN, min(self._placed + _BATCH, len(result.ids))
        for at in range(self._placed, stop):
            width = chips[result.ids[at]].width + chips.gap
            if self._x and self._x + width > room:
                self._starts.append(at)
                self._x = 0
            self._x = room if _ends_line(result, at) else self._x + width
        self._placed = stop
        bar = self.verticalScrollBar()
        most = max(0, len(self._starts) - self._visible_lines)
        if stop < len(result.ids):
            self._more.start()
            most = max(most, bar.maximum())  # so that typing does not scroll a long chat back
        bar.setRange(0, most)
        bar.setPageStep(self._visible_lines)
        self.redraw()

    @property
    def _visible_lines(self) -> int:
        return max(1, int(self.box.height()) // self.paint_style.px(_PITCH))

    def draw(self, painter: QPainter) -> None:
        self.boxes, result, style = {}, self.result, self.paint_style
        if result is None or result.chat is None:
            self.say_empty(painter, "" if result and result.problem else "Running the template…")
            return
        chips, first = (
            self.chips(result.tokenizer, _SIZE, _LONGEST),
            self.verticalScrollBar().value(),
        )
        edges = [*self._starts, self._placed][first : first + self._visible_lines + 2]
        for line, (start, stop) in enumerate(pairwise(edges)):
            x, y = float(_MARGIN), 3 + line * style.px(_PITCH)
            for at in range(start, stop):
                box = self.boxes[at] = chips.box(x, y, result.ids[at])
                x = chips.draw(painter, x, y, result.ids[at]) + chips.gap
                if not result.chat.sources[at]:
                    under = QRectF(box.left() + 1, box.bottom() + 2, box.width() - 2, style.px(2))
                    painter.fillRect(under, QColor(style.theme.outline))
                if at in result.chat.suspects:
                    ring(painter, box, style.theme.error, chips.radius, 2.5, 0)
        if self.marked in self.boxes:
            ring(painter, self.boxes[self.marked], style.theme.ink, chips.radius, 1.5, 1)

    def _place_at(self, point: QPointF) -> int | None:
        return next((at for at, box in self.boxes.items() if box.contains(point)), None)

    def _described(self, at: int | None) -> str:
        if at is None or not (self.result and self.result.chat):
            return ""
        token = described(self.result.tokenizer, self.result.ids[at])
        return f"{token}\nfrom {self.result.chat.sources[at] or 'the template'}"

    def tip_at(self, point: QPointF) -> str:
        return self._described(self._place_at(point))

    def click(self, point: QPointF) -> None:
        super().click(point)
        if (at := self._place_at(point)) is not None:
            self.chosen.emit(at)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in UP_DOWN and self._placed:
            at = 0 if self.marked is None else self.marked + UP_DOWN[event.key()]
            self.marked = min(max(at, 0), self._placed - 1)
            bar, line = self.verticalScrollBar(), bisect_right(self._starts, self.marked) - 1
            bar.setValue(min(max(bar.value(), line + 1 - self._visible_lines), line))
            self.setAccessibleDescription(self._described(self.marked))
            self.redraw()
        elif event.key() in ENTER and self.result and self.marked is not None:
            self.workspace.selection.select_like(
                self.result.tokenizer, self.result.ids[self.marked]
            )
            self.chosen.emit(self.marked)
        else:
            event.ignore()

    def resizeEvent(self, event: object) -> None:
        self._place_anew()

    def restyle(self) -> None:
        self._place_anew()
        super().restyle()

    def minimumSizeHint(self) -> QSize:
        lines = 4 if self.window().height() > self.paint_style.px(800) else 3
        return QSize(120, lines * self.paint_style.px(_PITCH) + 4)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()
