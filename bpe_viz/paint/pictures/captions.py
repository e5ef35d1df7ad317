"""A title and a sentence over a picture, so that it can be read away from the window."""

from dataclasses import replace

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QFontMetrics, QPainter

from bpe_viz.paint.pictures.still import Picture
from bpe_viz.paint.style import WRAPPED, Style, font_of

_MARGIN = 20


def wrapped_height(style: Style, text: str, size: float, width: float, mono: bool = False) -> int:
    metrics = QFontMetrics(font_of(style.px(size), 400, mono))
    return metrics.boundingRect(QRect(0, 0, int(width), 0), WRAPPED, text).height()


def captioned(body: Picture, caption: str) -> Picture:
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
