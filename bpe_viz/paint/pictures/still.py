"""One picture, as PNG or SVG."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import regex
from PySide6.QtCore import QBuffer, QIODevice, QPointF, QRect, QRectF, QSize
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter, QTextLayout, QTextOption

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.scenes import (
    SCENE_SIZE,
    SCENE_ZOOM,
    paint_frame,
    paint_merge_scene,
    paint_prune_scene,
)
from bpe_viz.paint.style import WRAPPED, Style, family, font_of, smooth
from bpe_viz.paint.tree import Tree
from bpe_viz.paint.underlay import Underlay
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.moment import Moment
from bpe_viz.story.pruning.state import PruneState
from bpe_viz.story.timeline import Frame
from bpe_viz.story.typed_text import TryItResult

_MARGIN = 20
_MOST_LINES = 40
_MOST_PIXELS = 40_000_000
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Picture:
    name: str
    file_stem: str
    width: int
    height: int
    style: Style
    paint: Callable[[QPainter, Style], None]

    def image(self, scale: float = 2) -> QImage:
        scale = min(scale, (_MOST_PIXELS / self.width / self.height) ** 0.5)
        size = round(self.width * scale), round(self.height * scale)
        # With an alpha channel, text gets no coloured fringes.
        image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(QColor(self.style.theme.card))
        with QPainter(image) as painter:
            smooth(painter).scale(scale, scale)
            self.paint(painter, replace(self.style, outlined=True))
        return image

    def png(self) -> bytes:
        return png_of(self.image())

    def svg(self) -> bytes:
        from PySide6.QtSvg import QSvgGenerator

        buffer, generator = writable_buffer(), QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(72)  # at which a pixel is a point
        generator.setSize(QSize(self.width, self.height))
        generator.setViewBox(QRect(0, 0, self.width, self.height))
        generator.setTitle(self.name)
        generator.setDescription("Made with bpe-viz")
        with QPainter(generator) as painter:
            painter.fillRect(generator.viewBox(), QColor(self.style.theme.card))
            self.paint(smooth(painter), replace(self.style, outlined=True, vector=True))
        text = bytes(buffer.data().data()).decode(errors="replace")
        for mono, fallback in ((True, "monospace"), (False, "sans-serif")):
            named = f'font-family="{family(mono)}'
            text = text.replace(f'{named}"', f'{named}, {fallback}"')
        return _NOT_IN_XML.sub("\ufffd", text).encode()


def writable_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def png_of(image: QImage) -> bytes:
    buffer = writable_buffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _scene_picture(style: Style, scene: Callable[[QPainter, QRectF, Style], None]) -> Picture:
    def paint(painter: QPainter, style: Style) -> None:
        scene(painter, QRectF(0, 0, *SCENE_SIZE), style)

    return Picture("Stage", "stage", *SCENE_SIZE, replace(style, zoom=SCENE_ZOOM), paint)


def stage_picture(style: Style, state: StageState, pager: Pager) -> Picture:
    return _scene_picture(style, partial(paint_merge_scene, state=state, pager=pager))


def prune_picture(style: Style, state: PruneState) -> Picture:
    return _scene_picture(style, partial(paint_prune_scene, state=state))


def frame_picture(style: Style, frame: Frame, moment: Moment, pager: Pager) -> Picture:
    return _scene_picture(style, partial(paint_frame, frame=frame, moment=moment, pager=pager))


def tree_picture(style: Style, snapshot: Snapshot, id: int) -> Picture:
    def tree(style: Style) -> Tree:
        return Tree(Chips(style, snapshot, 18), snapshot, id)

    size = tree(style)
    return Picture(
        "Token tree",
        "token-tree",
        round(size.width) + 2 * _MARGIN,
        size.height + 2 * _MARGIN,
        style,
        lambda painter, style: tree(style).paint(painter, _MARGIN, _MARGIN),
    )


def text_picture(style: Style, result: TryItResult) -> Picture:
    layout = QTextLayout(result.text[: 200 * _MOST_LINES].replace("\n", "\u2028"))
    layout.setFont(font_of(26, mono=True))
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    width = height = 0.0
    while layout.lineCount() < _MOST_LINES and (line := layout.createLine()).isValid():
        line.setLineWidth(980)
        line.setPosition(QPointF(0, height))
        width, height = max(width, line.naturalTextWidth() + 16), height + line.height() + 6
    layout.endLayout()

    def paint(painter: QPainter, style: Style) -> None:
        underlay, origin = Underlay(style, result), QPointF(_MARGIN, _MARGIN)
        for index in range(layout.lineCount()):
            underlay.paint(painter, layout.lineAt(index), 0, origin)
        painter.setPen(QColor(style.theme.ink))
        layout.draw(painter, origin)

    size = round(width) + 2 * _MARGIN, round(height) + 2 * _MARGIN - 6
    return Picture("Coloured text", "coloured-text", *size, style, paint)


def wrapped_height(style: Style, text: str, size: float, width: float, mono: bool = False) -> int:
    metrics = QFontMetrics(font_of(style.px(size), 400, mono))
    return metrics.boundingRect(QRect(0, 0, int(width), 0), WRAPPED, text).height()


def captioned(body: Picture, caption: str) -> Picture:
    """Put a title and a sentence over a picture, so that it can be read away from the window."""
    width, title = body.width - 8, body.style.px(26)
    sentence = wrapped_height(body.style, caption, 13, width) + body.style.px(12)

    def paint(painter: QPainter, style: Style) -> None:
        painter.save()
        painter.translate(_MARGIN, _MARGIN)
        style.text(painter, QRectF(4, 0, width, title), body.name, 16, weight=600)
        style.text(
            painter, QRectF(4, title, width, sentence), caption, 13, style.theme.dim, WRAPPED
        )
        painter.translate(0, title + sentence)
        painter.setClipRect(0, 0, body.width, body.height)
        body.paint(painter, style)
        painter.restore()

    height = body.height + title + sentence
    return replace(body, width=body.width + 2 * _MARGIN, height=height + 2 * _MARGIN, paint=paint)
