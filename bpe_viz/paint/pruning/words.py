"""The corpus's words, each on its best path."""

from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.core.text.spelling import utf8, visible
from bpe_viz.paint.backdrop import Backdrop
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import ease, fill, mix
from bpe_viz.story.pruning.state import PRUNE, SPLIT, WEIGH, PruneState
from bpe_viz.story.pruning.steps import CountedWord
from bpe_viz.story.pruning.timeline import PruneFrame, StagedWord

_SWEEP = 0.6  # the share of Split in which the words begin, one after another


class Slot(NamedTuple):
    """A word's place, wide enough for it before and after pruning, so that nothing moves aside."""

    staged: StagedWord
    box: QRectF
    left: float  # of the chips


def _count(word: CountedWord) -> str:
    return f"{word.times:,} ×"


def word_pitch(chips: Chips) -> int:
    return chips.height + chips.style.px(9)


def lay_out_words(box: QRectF, before: Chips, after: Chips, frame: PruneFrame) -> list[Slot]:
    style, slots, x, y = before.style, list[Slot](), box.left(), box.top()
    for staged in frame.words:
        lead = style.width(_count(staged.word), 12.5) + style.px(6)
        width = lead + max(
            before.width(edge.id for edge in staged.before),
            after.width(edge.id for edge in staged.after),
        )
        width += style.px(14) if staged.word.is_part else 0
        if x > box.left() and x + width > box.right():
            x, y = box.left(), y + word_pitch(before)
        if slots and y + before.height > box.bottom():
            break
        slots.append(Slot(staged, QRectF(x, y, width, before.height), round(x + lead)))
        x += width + style.px(22)
    return slots


def _moves(slot: Slot, state: PruneState) -> bool:
    """Whether a word's chips change during the present beat."""
    if state.through(SPLIT) < 1:
        return True
    ids = [edge.id for edge in slot.staged.before]
    if state.focus and state.focus.token in ids:
        return True
    return state.through(PRUNE) > 0 and (slot.staged.changes or any(state.frame.goes[ids]))


class Words:
    """The words of one round, laid out in a box."""

    def __init__(self, box: QRectF, before: Chips, after: Chips, frame: PruneFrame) -> None:
        self.slots = lay_out_words(box, before, after, frame)
        self._box, self._before, self._after = box.adjusted(-4, -3, 4, 5), before, after
        self._backdrop = Backdrop()
        self._phase: object = None
        self._moving: list[bool] = []

    def paint(self, painter: QPainter, state: PruneState) -> None:
        before, after, prune = self._before, self._after, state.through(PRUNE)
        phase = state.focus, state.through(SPLIT) < 1, prune > 0, _apart(prune) > 0
        if phase != self._phase:
            self._phase, self._moving = phase, [_moves(slot, state) for slot in self.slots]

        def draw_still(painter: QPainter) -> None:
            for slot, moves in zip(self.slots, self._moving, strict=True):
                self._paint_count(painter, slot, state)
                if not moves:
                    _paint_path(painter, slot, before, after, state, 1)

        self._backdrop.paint(painter, self._box, before.style, phase, draw_still, before, after)
        theme, swept = before.style.theme, state.through(SPLIT)
        for at, slot in enumerate(self.slots):
            if not self._moving[at]:
                continue
            start = _SWEEP * at / len(self.slots)
            if (split := ease(swept, start, start + 1 - _SWEEP)) < 1:
                painter.setOpacity(1 - split)
                whole = before.plain(visible(utf8(slot.staged.word.text)), theme.base, theme.ink)
                before.put(painter, slot.left, slot.box.top(), whole)
            if split:
                _paint_path(painter, slot, before, after, state, split)
        painter.setOpacity(1)

    def _paint_count(self, painter: QPainter, slot: Slot, state: PruneState) -> None:
        word, style = slot.staged.word, self._before.style
        if state.focus and state.focus.word == word:
            fill(
                painter, slot.box.adjusted(-4, -3, 4, 3), style.theme.wash, self._before.radius + 2
            )
        style.run(painter, slot.box.left(), slot.box, _count(word), 12.5, style.theme.dim)
        if word.is_part:
            style.run(painter, slot.box.right() - style.px(13), slot.box, "…", 12, style.theme.dim)


def _apart(prune: float) -> float:
    return ease(prune, 0.35, 0.9)


def _paint_path(
    painter: QPainter, slot: Slot, before: Chips, after: Chips, state: PruneState, split: float
) -> None:
    """Chips slide apart from where their letters stood in the whole word, or in the old chip."""
    frame, staged, top = state.frame, slot.staged, slot.box.top()
    prune, letter = state.through(PRUNE), before.style.width("m", before.size, mono=True)
    apart, picked = _apart(prune), ease(prune, 0, 0.25)
    kept = {(edge.start, edge.end) for edge in staged.after}
    weighed = state.focus.token if state.focus else None
    x, places = slot.left, list[float]()  # of each character
    for edge in staged.before:
        places += (x + letter * at for at in range(edge.end - edge.start))
        lit = ease(state.through(WEIGH), 0, 0.3) if edge.id == weighed else 0.0
        if picked:
            lit = mix(lit, float(frame.goes[edge.id]), picked)
        if not apart or ((edge.start, edge.end) not in kept and apart < 1):
            painter.setOpacity(split * (1 - ease(apart, 0, 0.45)) if apart else split)
            left = mix(slot.left + letter * edge.start, x, split)
            before.draw(painter, left, top + apart * before.height / 3, edge.id, lit)
        x += before[edge.id].width + before.gap
    x, old = slot.left, {(edge.start, edge.end) for edge in staged.before}
    for edge in staged.after if apart else ():
        painter.setOpacity(1 if (edge.start, edge.end) in old else ease(apart, 0.2, 0.7))
        after.draw(painter, mix(places[edge.start], x, apart), top, edge.id)
        x += after[edge.id].width + after.gap
    if staged.changes and apart:  # so that it can still be found at rest
        painter.setOpacity(apart)
        line = QRectF(slot.left, slot.box.bottom() + 2, x - after.gap - slot.left, 2.5)
        fill(painter, line, before.style.theme.winner, 1)
