"""The corpus as chips, through the three beats of a round."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter

from bpe_viz.paint.merging.fraction import paint_fraction, share_stage
from bpe_viz.paint.merging.overline import paint_overline
from bpe_viz.paint.merging.paging import Pager, StagePage
from bpe_viz.paint.merging.placing import PlacedToken, Placement
from bpe_viz.paint.merging.race import below_race, paint_race
from bpe_viz.paint.style import CENTRE, RIGHT, Style, ease, fill, mix, ring, stroke
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.tally import SWEEP_START
from bpe_viz.story.moment import Beat

_INSET = 5  # room for rings


def _arc(painter: QPainter, width: float, height: float, colour: str, pen: float) -> None:
    stroke(painter, colour, pen)
    painter.drawArc(QRectF(pen, pen - height, width - 2 * pen, 2 * (height - pen)), 2960, 2720)


def page_in(pager: Pager, style: Style, state: StageState, box: QRectF) -> StagePage:
    box = share_stage(below_race(box, style, state.frame.race), style, state)[0]
    size = QSize(int(box.width()) - 2 * style.px(_INSET), int(box.height()))
    return pager.page(style, state, size)


class StagePainter:
    """One painting of one page."""

    def __init__(self, page: StagePage, state: StageState, box: QRectF) -> None:
        self.page, self.state = page, state
        self.chips, self.style = page.flow.chips, page.flow.chips.style
        self.theme = self.style.theme
        self._whole, box = box, below_race(box, self.style, state.frame.race)
        self.box, self._fraction = share_stage(box, self.style, state)
        self._left, self._top = box.left() + self.style.px(_INSET), box.top()
        self._number_size = max(10.5, self.chips.size * 0.48)

    def box_of(self, token: PlacedToken) -> QRectF:
        return QRectF(self._left + token.x, self._top + token.top, token.width, self.chips.height)

    def _around(self, tokens: Iterable[PlacedToken]) -> list[QRectF]:
        """Return a box around these tokens, or one for each row if they are in several."""
        boxes: dict[int, QRectF] = {}
        for token in tokens:
            boxes[token.top] = boxes.get(token.top, QRectF()).united(self.box_of(token))
        return list(boxes.values())

    @property
    def standing(self) -> list[PlacedToken]:
        """The chips as they are when nothing moves."""
        merged = self.state.through(Beat.MERGE) == 1
        return self.page.layout_after.tokens if merged else self.page.before

    def token_at(self, point: QPointF) -> int | None:
        """Return the index in `standing` of the token at a point, if there is one."""
        boxes = (self.box_of(token).adjusted(-1, -3, 1, 3) for token in self.standing)
        return next((at for at, box in enumerate(boxes) if box.contains(point)), None)

    def paint(self, painter: QPainter) -> None:
        self.chips.begin()
        count, pick, merge = map(self.state.through, Beat)
        painter.save()
        painter.setClipRect(self.box)
        closing = 0 < count < SWEEP_START and not self.state.at_rest
        if merge:
            self._merge(painter, merge)
        elif closing and (earlier := self.page.layout_earlier):
            self._rewrap(painter, earlier, ease(count, 0, SWEEP_START))
        else:
            lit = ease(pick, 0.1, 0.55)
            self._bystanders(painter)
            for token in self.page.winning.values():
                self._chip(painter, token, token.x, lit)
            if self.page.frame.looks_at_pairs and count and pick < 0.3:
                self._sweep(painter, count, 1 - ease(pick, 0, 0.3))
            if lit:
                self._mark_winners(painter, lit, pick, 1)
        if merge in (0, 1):
            self._mark_inspected(painter)
        painter.restore()
        paint_race(painter, self._whole, self.style, self.state)
        if self._fraction:
            paint_fraction(painter, self._fraction, self.style, self.state)

    def _bystanders(self, painter: QPainter) -> None:
        """Paint all but the winner's chips. They stand still until the rows close up."""
        page = self.page

        def draw(painter: QPainter) -> None:
            for token in page.before:
                if token.place not in page.winning:
                    self._chip(painter, token, token.x)
            self._annotate(painter, page.layout_before)

        page.backdrop.paint(painter, self.box, self.style, "before", draw, self.chips)

    def _chip(self, painter: QPainter, token: PlacedToken, x: float, lit: float = 0) -> None:
        y = self._top + token.top
        self.chips.draw(painter, self._left + x, y, token.id, lit, token.right_to_left)

    def _annotate(
        self, painter: QPainter, layout: Placement, shifts: Mapping[int, float] | None = None
    ) -> None:
        """Paint words' counts, and characters over their bytes. `shifts` moves them along."""
        flow, shifts = layout.flow, shifts or {}
        for place, (count, right, top) in layout.weights.items():
            box = QRectF(0, self._top + top, flow.count_width(count), flow.chips.height)
            box.moveRight(self._left + right + shifts.get(place, 0))
            self.style.text(painter, box, f"{count:,}×", flow.count_size, self.theme.dim, RIGHT)
        for line, first, _ in layout.overlines:
            x = self._left + shifts.get(first.place, 0)
            paint_overline(painter, flow.chips, line, x, self._top + first.top)

    def _number(self, painter: QPainter, under: QRectF, text: str, colour: str) -> QRectF:
        size = self._number_size
        label = QRectF(0, 0, self.style.width(text, size, 600), self.style.px(size))
        label.moveCenter(under.center())
        label.moveTop(under.bottom() + 3.5)
        label.moveLeft(max(self.box.left(), min(label.left(), self.box.right() - label.width())))
        self.style.text(painter, label, text, size, colour, CENTRE, 600)
        return label

    # Between rounds

    def _rewrap(self, painter: QPainter, earlier: Placement, progress: float) -> None:
        """Change the line breaks: a chip that keeps its row and size slides, and the rest fade."""
        now, old_chips = self.page.layout_before, earlier.flow.chips.begin()
        same_size = old_chips.pixels == self.chips.pixels
        old = {token.place: token for token in earlier.tokens}
        staying = {
            token.place: old[token.place].x
            for token in now.tokens
            if same_size and token.place in old and old[token.place].top == token.top
        }
        for token in now.tokens:
            if token.place in staying:
                self._chip(painter, token, mix(staying[token.place], token.x, progress))
        layout, chips = (earlier, old_chips) if progress < 0.5 else (now, self.chips)
        painter.setOpacity(abs(2 * progress - 1))
        for token in layout.tokens:
            if token.place not in staying:
                x, y = self._left + token.x, self._top + token.top
                chips.draw(painter, x, y, token.id, right_to_left=token.right_to_left)
        self._annotate(painter, layout)
        painter.setOpacity(1)

    # Count

    def _sweep(self, painter: QPainter, progress: float, opacity: float) -> None:
        chips, theme, swept = self.chips, self.theme, self.page.tally.swept(progress)
        passed = self.page.neighbours[: swept.in_view]
        height, pen = round(chips.height * 0.3), max(1.3, chips.pixels / 13)
        painter.setOpacity(opacity)
        for a, b in passed:
            if a.top == b.top:
                ends = a.x + a.width // 2, b.x + b.width // 2
                arc = _arc, abs(ends[1] - ends[0]), height, (theme.bar, pen)
                chips.put(
                    painter, self._left + min(ends), self._top + a.top + chips.height + 1, arc
                )
        painter.setOpacity(1)
        if passed and not swept.rest and not swept.done:
            boxes = self._around(passed[-1])
            for box in boxes:
                ring(painter, box, theme.accent, chips.radius, 2, 1)
            if self.page.frame.history:
                below = boxes[-1].translated(0, height / 2)
                self._number(painter, below, f"+{max(1, passed[-1][1].weight):,}", theme.accent)
        elif swept.rest and not swept.done:
            self._run_through_rest(painter, self.page.tally.share_of_corpus(swept))

    def _run_through_rest(self, painter: QPainter, share: float) -> None:
        style, theme, px = self.style, self.theme, self.style.px
        card = QRectF(0, 0, min(px(340), self.box.width() - 8), px(56))
        card.moveCenter(self.box.center())
        fill(painter, card, theme.card, 9)
        ring(painter, card, theme.accent, 9, 1.5)
        line = card.adjusted(px(14), px(6), -px(14), -px(22))
        style.text(painter, line, "Counting the rest of the corpus", 14, weight=600)
        style.text(painter, line, f"{share:.0%}", 13, theme.dim, RIGHT)
        track = QRectF(line.left(), line.bottom() + px(3), line.width(), px(7))
        fill(painter, track, theme.line, 3)
        track.setWidth(track.width() * share)
        fill(painter, track, theme.accent, 3)

    # Pick

    def _mark_winners(self, painter: QPainter, lit: float, pick: float, opacity: float) -> None:
        winners, pen = self.page.winners, max(1.4, self.chips.pixels / 13)
        taken, raised = QRectF(), False
        for at, (tokens, number) in enumerate(zip(winners, self.page.numbers, strict=True)):
            overlaps = at > 0 and winners[at - 1][-1] is tokens[0]
            raised = overlaps and not raised
            painter.setOpacity(opacity * lit)
            boxes = self._around(tokens)
            for box in boxes:
                if raised:
                    box = box.adjusted(0, -pen * 1.5, 0, pen * 1.5)
                ring(painter, box, self.theme.ink, self.chips.radius, pen, pen + 4 * (1 - lit))
            turn = 0.3 + 0.5 * at / len(winners)
            painter.setOpacity(opacity * ease(pick, turn, turn + 0.2))
            under = boxes[-1].translated(0, pen - 1)
            reach = self.style.width(number, self._number_size, 600) / 2 + 2
            if not taken.adjusted(-reach, -5, reach, 0).contains(
                under.center().x(), under.bottom()
            ):
                taken = self._number(painter, under, number, self.theme.dim).adjusted(0, -1, 0, 0)
        painter.setOpacity(1)

    def _mark_inspected(self, painter: QPainter) -> None:
        number = 0
        for a, b in pairwise(self.standing if self.state.pair else ()):
            if b.joined and (a.id, b.id) == self.state.pair:
                boxes, number = self._around([a, b]), number + 1
                for box in boxes:
                    ring(painter, box, self.theme.accent, self.chips.radius, 2, 1.5)
                if self.state.predicting and self._numbers_run_from_one():
                    self._number(painter, boxes[-1], str(number), self.theme.accent)

    def _numbers_run_from_one(self) -> bool:
        """Whether the view starts with the corpus, so that numbering its occurrences is true."""
        return not self.state.passage.distinct and self.page.before[0].place == 0

    # Merge

    def _merge(self, painter: QPainter, progress: float) -> None:
        """First the pairs fuse where they stand; then each row closes up."""
        page, fused, closed = self.page, ease(progress, 0.05, 0.5), ease(progress, 0.45, 1)
        if closed:
            self._close_up(painter, closed)
            return
        fading = 1 - ease(progress, 0, 0.2)
        self._bystanders(painter)
        for old, _ in page.moves:
            if len(old) == 1 and old[0].place in page.winning:  # an overlap that is not replaced
                self._chip(painter, old[0], old[0].x, fading)
        for old, new in page.moves:
            if len(old) > 1:
                self._fuse(painter, old, new, fused)
        if fading:
            self._mark_winners(painter, 1, 1, fading)

    def _close_up(self, painter: QPainter, progress: float) -> None:
        page = self.page
        ways = {new.place: self._fused_x(old, new) - new.x for old, new in page.moves}

        def draw(painter: QPainter) -> None:
            for old, new in page.moves:
                if len(old) == 1 and not ways[new.place]:
                    self._chip(painter, new, new.x)

        page.backdrop.paint(painter, self.box, self.style, "after", draw, self.chips)
        shifts = {place: way * (1 - progress) for place, way in ways.items()}
        for old, new in page.moves:
            if len(old) > 1 or ways[new.place]:
                self._landed(painter, new, new.x + shifts[new.place], len(old) > 1)
        self._annotate(painter, page.layout_after, shifts)

    def _fused_x(self, old: list[PlacedToken], new: PlacedToken) -> float:
        if len(old) == 1:
            return old[0].x
        in_row = [token for token in old if token.top == new.top]
        left, right = min(t.x for t in in_row), max(t.x + t.width for t in in_row)
        return left if new.weight and not new.joined else (left + right - new.width) / 2

    def _landed(self, painter: QPainter, token: PlacedToken, x: float, made: bool) -> None:
        self._chip(painter, token, x)
        if made:
            box = self.box_of(token).translated(round(x) - token.x, 0)
            pen = max(2, self.chips.pixels / 9)
            ring(painter, box, self.theme.winner, self.chips.radius, pen, pen / 2)

    def _fuse(
        self, painter: QPainter, old: list[PlacedToken], new: PlacedToken, progress: float
    ) -> None:
        chips, theme = self.chips, self.theme
        close, turn = ease(progress, 0, 0.7), ease(progress, 0.55, 1)
        x = target = self._fused_x(old, new)
        parts = []
        for token in sorted(old, key=lambda token: (token.top, token.x)):
            chip = chips.facing(token.id, token.right_to_left)
            prefix, text = (None, chip) if token is old[0] else chips.without_prefix(token.id, chip)
            if prefix:  # the text closes up over it
                target -= prefix.runs[0].width
            shift = (target - token.x) * close if token.top == new.top else 0
            parts.append((prefix, text, self.box_of(token).translated(shift, 0)))
            target += token.width - 2 * min(run.left for run in chip.runs)
        painter.setOpacity(1 - turn**3)
        for prefix, _, box in parts:
            gone = prefix.runs[0].width * close if prefix else 0
            fill(painter, box.adjusted(gone, 0, 0, 0), theme.winner, chips.radius)
        for prefix, text, box in parts:
            for part, opacity in ((prefix, 1 - ease(progress, 0, 0.3)), (text, 1 - turn**3)):
                if part and opacity:
                    painter.setOpacity(opacity)
                    drawing = chips.recoloured(part, "", theme.on_winner, "")
                    chips.put(painter, box.left(), box.top(), drawing)
        if turn:
            painter.setOpacity(turn)
            self._landed(painter, new, x, made=True)
        painter.setOpacity(1)
