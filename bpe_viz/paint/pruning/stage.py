"""A round of pruning: one word's lattice with its sums, over the corpus's words."""

from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.backdrop import Backdrop
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.lattice import Lattice, node_offsets
from bpe_viz.paint.pruning.words import Slot, Words, lay_out_words, word_pitch
from bpe_viz.paint.style import Style, ease, fill
from bpe_viz.paint.titles import first_fitting, paint_round_title
from bpe_viz.story.pruning.state import PRUNE, SPLIT, WEIGH, PruneState, sums, words_note
from bpe_viz.story.pruning.timeline import Focus, PruneFrame

_LEAST_LATTICE, _MOST_LATTICE = 120, 310  # heights, with the sums


class Painted(NamedTuple):
    slots: list[Slot]
    chips: list[Chips]


def paint_prune_heading(painter: QPainter, box: QRectF, style: Style, state: PruneState) -> None:
    frame = state.frame
    if not frame.timeline.steps:
        paint_round_title(painter, box, style, "No rounds")
        return
    total = f"of {frame.timeline.steps:,}"
    x = paint_round_title(painter, box, style, f"Round {frame.round:,}", total)
    sizes = first_fitting(style, box.right() - x, 14, state.sizes, state.sizes.split("→ ")[-1])
    style.run(painter, x, box.translated(0, style.px(3)), sizes, 14)


class PruneStagePainter:
    """Paints the stage. It lays the stage out again only for another round, word or look."""

    def __init__(self) -> None:
        self._key: object = None
        self._lattice: _FocusedWord | None = None
        self._rule: QRectF | None = None
        self._note: QRectF | None = None

    def paint(
        self,
        painter: QPainter,
        box: QRectF,
        style: Style,
        state: PruneState,
        selected: bytes | None = None,
    ) -> Painted:
        if (key := (QRectF(box), style, state.frame, state.focus, selected)) != self._key:
            self._lay_out(box, style, state, selected)
            self._key = key
        slots, chips = self._words.slots, list(self._chips)
        if self._lattice:
            chips.append(self._lattice.paint(painter, state))
        self._words.paint(painter, state)
        if self._rule:
            fill(painter, self._rule, style.theme.line, 0)
        if self._note:
            amounts = len(slots), len(state.frame.timeline.words)
            wordings = (words_note(*amounts, hint) for hint in (not style.outlined, False))
            text = first_fitting(style, box.width(), 12, *wordings)
            style.text(painter, self._note, text, 12, style.theme.dim)
        return Painted(slots, chips)

    def _lay_out(
        self, box: QRectF, style: Style, state: PruneState, selected: bytes | None
    ) -> None:
        """Give the words up to about half of the room, and a lattice the rest."""
        frame, px = state.frame, style.px
        before, after = self._chips = [
            Chips(style, step.snapshot, 16 if len(frame.words) < 20 else 14, selected)
            for step in (frame.before, frame.after)
        ]
        note = QRectF(box.left(), box.bottom() - px(20), box.width(), px(20))
        words = box.adjusted(0, px(4), 0, -note.height())
        if words.height() < px(_LEAST_LATTICE) + 2 * word_pitch(before):
            words.setBottom(box.bottom())  # in a low window the note goes first
        most = words.height() - word_pitch(before) - px(12)
        self._lattice = self._rule = self._note = None
        if state.focus and most >= px(_LEAST_LATTICE) * 0.8:
            spare = words.bottom() - lay_out_words(words, before, after, frame)[-1].box.bottom()
            height = max(spare - px(22), words.height() * 0.56, px(_LEAST_LATTICE))
            top = QRectF(box)
            top.setHeight(round(min(height, px(_MOST_LATTICE), most)))
            self._lattice = _FocusedWord(top, style, frame, state.focus)
            self._rule = QRectF(top.left(), top.bottom() + px(2), top.width(), 1)
            words.setTop(top.bottom() + px(14))
        self._words = Words(words, before, after, frame)
        if self._words.slots and words.bottom() < box.bottom():
            note.moveTop(min(note.top(), self._words.slots[-1].box.bottom() + px(10)))
            self._note = note


class _FocusedWord:
    """A word's lattice. In Prune it fades out, and comes back as the next step has it."""

    def __init__(self, box: QRectF, style: Style, frame: PruneFrame, focus: Focus) -> None:
        self._box, self._style, self._frame, self._focus = box, style, frame, focus
        self._count, px = f"{focus.word.times:,} ×", style.px
        self._sums = QRectF(box.left(), box.bottom() - px(26), box.width(), px(26))
        self._area = box.adjusted(style.width(self._count, 14) + px(22), 0, -px(10), -px(26))
        self._lattices: dict[bool, tuple[Lattice, Chips]] = {}  # before and after pruning
        self._backdrop = Backdrop()

    def _laid_out(self, is_pruned: bool) -> tuple[Lattice, Chips]:
        step = self._frame.after if is_pruned else self._frame.before
        focus, word, area = self._focus, self._focus.word.text, self._area
        edges, best = step.model.lattice(word), step.best_path(word)
        rows = 5.8 if len(edges) - len(word) in (3, 4) else 4.2  # so few arcs all get a label
        for size in (18, 16, 14, 12, 10, 8):
            chips = Chips(self._style, step.snapshot, size)
            least = node_offsets(chips, word)[-1]
            if least <= area.width() and (size <= 12 or rows * chips.height <= area.height()):
                break
        # The second path gets its lanes from the start, so that no arc jumps when it is shown.
        second = focus.second or [edge for edge in edges if edge.id == focus.token]
        width = min(area.width(), max(least, self._style.px(150) * len(word)))
        lattice = Lattice(
            chips, word, edges, best, () if is_pruned else second, height=area.height(), width=width
        )
        return lattice, chips

    def paint(self, painter: QPainter, state: PruneState) -> Chips:
        focus, word, box, style = self._focus, self._focus.word.text, self._box, self._style
        split, weigh, prune = map(state.through, (SPLIT, WEIGH, PRUNE))
        is_pruned = prune > 0.5
        if is_pruned not in self._lattices:
            self._lattices[is_pruned] = self._laid_out(is_pruned)
        lattice, chips = self._lattices[is_pruned]
        step = self._frame.after if is_pruned else self._frame.before
        lattice.second = focus.second if weigh > 0.45 and not is_pruned else ()
        reached = int(min(1, split / 0.9) * len(word))
        lit = 0 if is_pruned else ease(weigh, 0, 0.3)

        def draw(painter: QPainter) -> None:
            painter.save()
            painter.setClipRect(box)
            lattice.paint(
                painter,
                chips,
                self._area.topLeft(),
                box,
                lit=lit if focus.second else 0,
                marked={} if focus.token is None else {focus.token: lit},
                reached=reached,
                path=step.best_path(word[:reached]) if reached else [],
            )
            painter.restore()
            line = self._area.translated(0, -style.px(7))
            style.run(painter, box.left(), line, self._count, 14, style.theme.dim)

        key = is_pruned, bool(lattice.second), reached, lit
        self._backdrop.paint(painter, box, style, key, draw, chips)
        if reached == len(word):
            _paint_sums(painter, self._sums, style, state, focus)
        if veil := ease(prune, 0.25, 0.5) - ease(prune, 0.5, 0.8):
            painter.setOpacity(veil)
            fill(painter, box, style.theme.card, 0)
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
