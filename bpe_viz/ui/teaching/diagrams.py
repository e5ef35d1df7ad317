"""A token's tree, the stages of an encoding and the course's lessons, filling a page's view."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import CENTRE, fill
from bpe_viz.paint.tree import Tree
from bpe_viz.story.encoding.stages import EncodingStages, Stage
from bpe_viz.story.moment import Moment
from bpe_viz.ui.encode.cells import Cells, model_ground
from bpe_viz.ui.teaching.canvas import Canvas

_HEADINGS, _GAP, _ROW, _LATTICE, _SENTENCE = 170, 12, 40, 130, 26
_LIST_PITCH, _LIST_WIDTH = 40, 400


def paint_tree(snapshot: Snapshot, id: int, canvas: Canvas) -> None:
    box = canvas.box
    for size in range(48, 8, -2):
        tree = Tree(canvas.chips(snapshot, size), snapshot, id)
        if tree.width <= box.width() and tree.height <= box.height():
            break
    middle = box.center()
    top = max(box.top(), middle.y() - tree.height / 2)
    tree.paint(canvas.painter, round(middle.x() - tree.width / 2), round(top))


def paint_stages(stages: EncodingStages, shown: Sequence[Stage], canvas: Canvas) -> None:
    painter, box = canvas.painter, canvas.box
    moment = canvas.moment or Moment.after(stages.timeline.steps)
    heights = dict.fromkeys(shown, _ROW)
    heights[Stage.SPLIT] = heights[Stage.TOKENS] = _ROW + 4  # each has a line under its chips
    if stages.timeline.lattices:
        heights[Stage.MODEL] = _LATTICE
    plain = partial(Chips, replace(canvas.style, zoom=1), stages.snapshot)
    measured = Cells(stages, plain, moment, QRectF(), {})
    columns = range(len(stages.columns))
    width = _HEADINGS + sum(measured.width(at) + _GAP for at in columns)
    height = sum(heights.values()) + _SENTENCE
    zoom = max(0.7, min(box.height() / height, 0.96 * box.width() / width, 2 * canvas.style.zoom))
    canvas = replace(canvas, style=replace(canvas.style, zoom=int(zoom * 20) / 20))
    style, theme, px = canvas.style, canvas.style.theme, canvas.style.px
    sentence = QRectF(box.left(), box.bottom() - px(_SENTENCE), box.width(), px(_SENTENCE))
    style.text(painter, sentence, stages.timeline.sentence(moment), 12, theme.dim, CENTRE)
    spare = max(0, box.width() - px(width + 2 * _GAP)) / 2
    box = box.adjusted(spare, 0, -spare, 0)
    words = box.adjusted(px(_HEADINGS), 0, 0, 0)
    cells = Cells(stages, partial(canvas.chips, stages.snapshot), moment, words, {})
    top = box.top() + max(0, box.height() - px(height)) / 2
    for stage, row_height in heights.items():
        row = QRectF(box.left(), top, box.width(), px(row_height))
        if stage is Stage.MODEL:
            fill(painter, row, model_ground(theme), 8)
        title, note = stages.heading(stage, moment)
        line = QRectF(row.left() + px(10), row.center().y() - px(17), px(_HEADINGS - 16), px(18))
        style.text(painter, line, title, 13, weight=600)
        style.text(painter, line.translated(0, px(17)), note, 11, theme.dim)
        x = words.left()
        for at in columns:
            if x > box.right():
                break
            cell = QRectF(round(x), top, round(cells.width(at)), row.height())
            cells.paint(painter, stage, at, cell)
            x = cell.right() + px(_GAP)
        top = row.bottom()


def paint_course(lessons: Sequence[tuple[str, str, bool]], following: int, canvas: Canvas) -> None:
    """Each lesson's name, title and whether it is done. The one at `following` is picked out."""
    painter, style, box = canvas.painter, canvas.style, canvas.box
    theme, px = style.theme, style.px
    columns = -(-len(lessons) // max(1, int(box.height() // px(_LIST_PITCH))))
    rows, width = -(-len(lessons) // columns), min(px(_LIST_WIDTH), box.width() / columns)
    left = box.center().x() - columns * width / 2
    top = box.center().y() - rows * px(_LIST_PITCH) / 2
    for at, (name, title, done) in enumerate(lessons):
        x, y = left + at // rows * width, top + at % rows * px(_LIST_PITCH)
        line = canvas.links[name] = QRectF(x, y, width - px(12), px(_LIST_PITCH))
        if at == following:
            fill(painter, line, theme.wash, 8)
        mark = QRectF(x + px(8), line.center().y() - px(13), px(26), px(26))
        fill(painter, mark, theme.accent if done else theme.base, px(13))
        ink = theme.on_accent if done else theme.dim
        style.text(painter, mark, "✓" if done else str(at + 1), 13, ink, CENTRE, 600)
        weight = 600 if at == following else 400
        style.run(painter, mark.right() + px(12), line, title, 18, weight=weight)
