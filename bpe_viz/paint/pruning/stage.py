"""A round of pruning: one word's lattice with its sums, over the corpus's words."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.lattice import Lattice, node_offsets
from bpe_viz.paint.pruning.words import Slot, lay_out_words, paint_words, word_pitch
from bpe_viz.paint.style import Style, ease, fill
from bpe_viz.story.pruning.state import PRUNE, SPLIT, WEIGH, PruneState, sums, words_note
from bpe_viz.story.pruning.timeline import Focus

_LEAST_LATTICE, _MOST_LATTICE = 120, 310  # heights, with the sums


class Painted(NamedTuple):
    slots: list[Slot]
    chips: list[Chips]


def paint_prune_heading(painter: QPainter, box: QRectF, style: Style, state: PruneState) -> None:
    frame, dim = state.frame, style.theme.dim
    if not frame.timeline.steps:
        style.run(painter, box.left(), box, "No rounds", 23, weight=600)
        return
    x = style.run(painter, box.left(), box, f"Round {frame.round:,}", 23, weight=600)
    line = box.translated(0, style.px(3))
    x = style.run(painter, x + style.px(8), line, f"of {frame.timeline.steps:,}", 14, dim)
    style.run(painter, x + style.px(22), line, state.sizes, 14)


def paint_prune_stage(
    painter: QPainter, box: QRectF, style: Style, state: PruneState, selected: bytes | None = None
) -> Painted:
    """Paint the words in up to about half of the room, and a lattice in the rest."""
    frame, px = state.frame, style.px
    before, after = (
        Chips(style, step.snapshot, 16 if len(frame.words) < 20 else 14, selected)
        for step in (frame.before, frame.after)
    )
    painted = Painted([], [before, after])
    note = QRectF(box.left(), box.bottom() - px(20), box.width(), px(20))
    words = box.adjusted(0, px(4), 0, -note.height())
    if words.height() < px(_LEAST_LATTICE) + 2 * word_pitch(before):
        words.setBottom(box.bottom())  # in a low window the note goes first
    most = words.height() - word_pitch(before) - px(12)
    if state.focus and most >= px(_LEAST_LATTICE) * 0.8:
        slots = lay_out_words(words, before, after, state)
        spare = words.bottom() - slots[-1].box.bottom() - px(22)
        height = min(max(spare, words.height() * 0.56, px(_LEAST_LATTICE)), px(_MOST_LATTICE), most)
        top = QRectF(box.left(), box.top(), box.width(), round(height))
        painted.chips.append(_paint_lattice(painter, top, style, state, state.focus))
        fill(painter, QRectF(top.left(), top.bottom() + px(2), top.width(), 1), style.theme.line, 0)
        words.setTop(top.bottom() + px(14))
    painted.slots.extend(lay_out_words(words, before, after, state))
    paint_words(painter, painted.slots, before, after, state)
    if painted.slots and words.bottom() < box.bottom():
        note.moveTop(min(note.top(), painted.slots[-1].box.bottom() + px(10)))
        text = words_note(len(painted.slots), len(frame.timeline.words), not style.outlined)
        style.text(painter, note, text, 12, style.theme.dim)
    return painted


def _paint_lattice(
    painter: QPainter, box: QRectF, style: Style, state: PruneState, focus: Focus
) -> Chips:
    """Paint a word's lattice. In Prune it fades out, and comes back as the next step has it."""
    frame, word, px, theme = state.frame, focus.word.text, style.px, style.theme
    split, weigh, prune = map(state.through, (SPLIT, WEIGH, PRUNE))
    is_pruned = prune > 0.5
    step = frame.after if is_pruned else frame.before
    count = f"{focus.word.times:,} ×"
    line = QRectF(box.left(), box.bottom() - px(26), box.width(), px(26))
    area = box.adjusted(style.width(count, 14) + px(22), 0, -px(10), -line.height())
    edges, best = step.model.lattice(word), step.best_path(word)
    rows = 5.8 if len(edges) - len(word) in (3, 4) else 4.2  # so few arcs should all get a label
    for size in (18, 16, 14, 12, 10, 8):
        chips = Chips(style, step.snapshot, size)
        least = node_offsets(chips, word)[-1]
        if least <= area.width() and (size <= 12 or rows * chips.height <= area.height()):
            break
    second = focus.second or [edge for edge in edges if edge.id == focus.token]
    shows_second = focus.second and weigh > 0.45 and not is_pruned
    width = min(area.width(), max(least, px(150) * len(word)))
    lattice = Lattice(
        chips, word, edges, best, () if is_pruned else second, height=area.height(), width=width
    )
    if not shows_second:  # its lanes stay reserved, so that no arc jumps
        lattice.second = ()
    reached = int(min(1, split / 0.9) * len(word))
    lit = 0 if is_pruned else ease(weigh, 0, 0.3)
    painter.save()
    painter.setClipRect(box)
    lattice.paint(
        painter,
        chips,
        QPointF(area.topLeft()),
        box,
        lit=lit if focus.second else 0,
        marked={} if focus.token is None else {focus.token: lit},
        reached=reached,
        path=step.best_path(word[:reached]) if reached else [],
    )
    painter.restore()
    style.run(painter, box.left(), area.translated(0, -px(7)), count, 14, theme.dim)
    if reached == len(word):
        _paint_sums(painter, line, style, state, focus)
    if veil := ease(prune, 0.25, 0.5) - ease(prune, 0.5, 0.8):
        painter.setOpacity(veil)
        fill(painter, box, theme.card, 0)
        painter.setOpacity(1)
    return chips


def _paint_sums(
    painter: QPainter, line: QRectF, style: Style, state: PruneState, focus: Focus
) -> None:
    frame, weigh, gap = state.frame, state.through(WEIGH), style.px(26)
    step = frame.before
    if state.through(PRUNE) > 0.5:
        step = frame.after
        focus = Focus(focus.word, None, step.best_path(focus.word.text), [])
    for size, longest in ((13.5, 48), (12, 48), (12, 24), (11, 16), (10, 8)):
        parts = sums(step, focus, longest)
        if sum(style.width(part, size) + gap for part in parts) - gap <= line.width():
            break
    x, theme = line.left(), style.theme
    shown = 1, ease(weigh, 0.45, 0.65), ease(weigh, 0.7, 0.9)
    for part, opacity, colour in zip(
        parts, shown, (theme.ink, theme.accent, theme.ink), strict=False
    ):
        painter.setOpacity(opacity)
        x = style.run(painter, x, line, part, size, colour) + gap
    painter.setOpacity(1)
