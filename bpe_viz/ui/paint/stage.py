"""The corpus as chips, through the three beats of a round."""

from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from bpe_viz.story.moment import Beat
from bpe_viz.story.stage_state import StageState
from bpe_viz.ui.paint.flow import PlacedToken
from bpe_viz.ui.paint.motion import blend, ease, mix
from bpe_viz.ui.paint.paging import Page, Pager
from bpe_viz.ui.paint.style import CENTRE, RIGHT, Style, fill, ring, stroke

SWEEP = 0.12, 1.0  # the part of Count in which the sweep runs and the bars rise
_INSET = 5  # room for rings


def _arc(painter: QPainter, width: float, height: float, colour: str, pen: float) -> None:
    stroke(painter, colour, pen)
    painter.drawArc(QRectF(pen, pen - height, width - 2 * pen, 2 * (height - pen)), 2960, 2720)


def page_in(pager: Pager, style: Style, state: StageState, box: QRectF) -> Page:
    return pager.page(
        style, state, int(box.width()) - 2 * style.px(_INSET), int(box.height()) - style.px(7)
    )


class Stage:
    """One painting of one page."""

    def __init__(self, page: Page, state: StageState, box: QRectF) -> None:
        self.page, self.state, self.box = page, state, box
        self.chips, self.style = page.flow.chips, page.flow.chips.style
        self.theme = self.style.theme
        self._pitch = page.flow.pitch
        self._left = box.left() + self.style.px(_INSET)
        self._top = box.top() + self._pitch - self.chips.height

    def box_of(self, spot: PlacedToken) -> QRectF:
        top = self._top + spot.row * self._pitch
        return QRectF(self._left + spot.x, top, spot.width, self.chips.height)

    def _around(self, spots: list[PlacedToken]) -> list[QRectF]:
        """One box, or one for each row that these spots are in."""
        boxes: dict[int, QRectF] = {}
        for spot in spots:
            boxes[spot.row] = boxes.get(spot.row, QRectF()).united(self.box_of(spot))
        return list(boxes.values())

    @property
    def standing(self) -> list[PlacedToken]:
        """The chips as they are when nothing moves."""
        if self.state.through(Beat.MERGE) < 1:
            return self.page.before
        return [spot for _, spot in self.page.moves if spot.row < self.page.rows]

    def spot_at(self, point: QPointF) -> int | None:
        """As an index into `standing`."""
        boxes = (self.box_of(spot).adjusted(-1, -3, 1, 3) for spot in self.standing)
        return next((at for at, box in enumerate(boxes) if box.contains(point)), None)

    def paint(self, painter: QPainter) -> None:
        self.chips.begin()
        count, pick, merge = map(self.state.through, Beat)
        painter.save()
        painter.setClipRect(self.box)
        if merge:
            self._merge(painter, merge)
        else:
            lit = ease(pick, 0.1, 0.55)
            if self.page.frame.looks_at_pairs:
                self._sweep(painter, count, 1 - ease(pick, 0, 0.3))
            winning = {spot.place for spots in self.page.winners for spot in spots} if lit else ()
            for spot in self.page.before:
                self._chip(painter, spot, spot.x, lit if spot.place in winning else 0)
            if lit:
                self._mark_winners(painter, lit, pick, 1)
        if merge in (0, 1):
            self._mark_inspected(painter)
        painter.restore()

    def _chip(self, painter: QPainter, spot: PlacedToken, x: float, lit: float = 0) -> None:
        y = self._top + spot.row * self._pitch
        self.chips.draw(painter, self._left + x, y, spot.id, lit)
        self._count(painter, spot, x)

    def _count(self, painter: QPainter, spot: PlacedToken, x: float) -> None:
        if spot.weight and not spot.joined and spot.x:
            flow = self.page.flow
            width = flow.count_width(spot.weight)
            box = QRectF(0, 0, width - 2 * self.chips.gap, self.chips.height)
            box.translate(self._left + x - width, self._top + spot.row * self._pitch)
            self.style.text(
                painter, box, f"{spot.weight:,}×", flow.count_size, self.theme.dim, RIGHT
            )

    # Count

    def _sweep(self, painter: QPainter, progress: float, opacity: float) -> None:
        pairs = [(a, b) for a, b in pairwise(self.page.before) if b.joined]
        if not (pairs and progress and opacity):
            return
        tail = max(2.0, len(pairs) / 12)
        head = mix(0, len(pairs) + tail, (progress - SWEEP[0]) / (SWEEP[1] - SWEEP[0]))
        height, pen = round(self.chips.height * 0.3), max(1.3, self.chips.pixels / 13)
        for at, (a, b) in enumerate(pairs[: max(0, int(head) + 1)]):
            if a.row == b.row and head > at:
                start, end = a.x + a.width // 2, b.x + b.width // 2
                faded = round(4 * min(1, (head - at) / tail)) / 4
                arc = (
                    _arc,
                    end - start,
                    height,
                    (blend(self.theme.accent, self.theme.bar, faded), pen),
                )
                y = self._top + a.row * self._pitch + self.chips.height + 1
                painter.setOpacity(opacity * min(1, head - at))
                self.chips.put(painter, self._left + start, y, arc)
        painter.setOpacity(1)

    # Pick

    def _mark_winners(self, painter: QPainter, lit: float, pick: float, opacity: float) -> None:
        winners, pen = self.page.winners, max(1.4, self.chips.pixels / 13)
        size = max(10.5, self.chips.size * 0.48)
        taken, raised = QRectF(), False
        for at, (spots, number) in enumerate(zip(winners, self.page.numbers, strict=True)):
            overlaps = at > 0 and winners[at - 1][-1] is spots[0]
            raised = overlaps and not raised
            painter.setOpacity(opacity * lit)
            boxes = self._around(spots)
            for box in boxes:
                if raised:
                    box = box.adjusted(0, -pen * 1.5, 0, pen * 1.5)
                ring(painter, box, self.theme.ink, self.chips.radius, pen, pen + 4 * (1 - lit))
            turn = 0.3 + 0.5 * at / len(winners)
            painter.setOpacity(opacity * ease(pick, turn, turn + 0.2))
            width, height = self.style.width(number, size, 600), self.style.px(size)
            label = QRectF(0, boxes[-1].top() - height - 2.2 * pen - raised * pen, width, height)
            label.moveLeft(max(self.box.left(), boxes[-1].right() - width))
            if not label.intersects(taken):
                self.style.text(painter, label, number, size, self.theme.dim, CENTRE, 600)
                taken = label.adjusted(0, 0, 3, 0)
        painter.setOpacity(1)

    def _mark_inspected(self, painter: QPainter) -> None:
        for a, b in pairwise(self.standing if self.state.pair else ()):
            if b.joined and (a.id, b.id) == self.state.pair:
                for box in self._around([a, b]):
                    ring(painter, box, self.theme.accent, self.chips.radius, 2, 1.5)

    # Merge

    def _merge(self, painter: QPainter, progress: float) -> None:
        """First the pairs fuse where they stand; then the text closes up."""
        fused, flowed = ease(progress, 0.05, 0.5), ease(progress, 0.45, 1)
        rows, moves = self.page.rows, self.page.moves
        if not flowed:
            fading = 1 - ease(progress, 0, 0.2)
            winning = {spot.place for spots in self.page.winners for spot in spots}
            for old, _ in moves:
                if len(old) == 1 and old[0].row < rows:  # an overlap that is not replaced dims
                    self._chip(painter, old[0], old[0].x, fading if old[0].place in winning else 0)
            for old, new in moves:
                if len(old) > 1 and old[0].row < rows:
                    self._fuse(painter, old, new, fused)
            if fading:
                self._mark_winners(painter, 1, 1, fading)
            return

        # A chip that changes rows leaves with its old row and arrives with its new one.
        leaving: dict[int, float] = {}
        arriving: dict[int, float] = {}
        for old, new in moves:
            if old[0].row == new.row:
                leaving.setdefault(new.row, new.x - self._fused_x(old, new))
                arriving[new.row] = new.x - self._fused_x(old, new)
        drift = -2.0 * self.chips.pixels
        for old, new in moves:
            x, row, made = self._fused_x(old, new), old[0].row, len(old) > 1
            if row == new.row:
                self._moved(painter, new, mix(x, new.x, flowed), made, 1)
                continue
            x += leaving.get(row, drift) * flowed
            self._moved(painter, new._replace(row=row), x, made, 1 - ease(flowed, 0, 0.6))
            x = new.x - arriving.get(new.row, drift) * (1 - flowed)
            self._moved(painter, new, x, made, ease(flowed, 0.4, 1))

    def _fused_x(self, old: list[PlacedToken], new: PlacedToken) -> float:
        if len(old) == 1 or old[0].row != old[-1].row or (new.weight and not new.joined):
            return old[0].x
        return (old[0].x + old[-1].x + old[-1].width - new.width) / 2

    def _moved(
        self, painter: QPainter, spot: PlacedToken, x: float, made: bool, opacity: float
    ) -> None:
        if spot.row >= self.page.rows or not opacity:
            return
        if opacity < 1:
            painter.setOpacity(opacity)
        self._chip(painter, spot, x)
        if made:
            box = self.box_of(spot).translated(round(x) - spot.x, 0)
            pen = max(2, self.chips.pixels / 9)
            ring(painter, box, self.theme.winner, self.chips.radius, pen, pen / 2)
        if opacity < 1:
            painter.setOpacity(1)

    def _fuse(
        self, painter: QPainter, old: list[PlacedToken], new: PlacedToken, progress: float
    ) -> None:
        chips, theme = self.chips, self.theme
        close, turn = ease(progress, 0, 0.7), ease(progress, 0.55, 1)
        x = target = self._fused_x(old, new)
        boxes = []
        for spot in old:
            shift = (target - spot.x) * close if spot.row == old[0].row else 0
            boxes.append(self.box_of(spot).translated(shift, 0))
            target += spot.width - 2 * chips.padding
        painter.setOpacity(1 - turn**3)
        visible = [(s, box) for s, box in zip(old, boxes, strict=True) if s.row < self.page.rows]
        for _, box in visible:
            fill(painter, box, theme.winner, chips.radius)
        for spot, box in visible:
            label = chips.plain(chips[spot.id].label, "", theme.on_winner, "")
            chips.put(painter, box.left(), box.top(), label)
        self._count(painter, old[0], old[0].x)
        painter.setOpacity(1)
        self._moved(painter, new._replace(row=old[0].row), x, True, turn)
