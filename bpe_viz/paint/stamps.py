"""The image cache. A small drawing is made once as an image, and from then on *stamped*.

Stamping a chip is ten times as fast as drawing it.
"""

import math
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TypeAlias

from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from bpe_viz.paint.style import smooth

# A function that takes (painter, width, height, *details), then those three.
Drawing: TypeAlias = tuple[Callable[..., None], float, float, tuple[Hashable, ...]]


@lru_cache(maxsize=1000)
def _blank(width: int, height: int, scale: float) -> QImage:
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(0)
    return image


@lru_cache(maxsize=6000)
def _image(drawing: Drawing, scale: float) -> QImage:
    draw, width, height, details = drawing
    size = math.ceil(width * scale), math.ceil(height * scale)
    image = _blank(*size, scale).copy()
    with QPainter(image) as painter:
        draw(smooth(painter), width, height, *details)
    return image


def scale_of(painter: QPainter, vector: bool) -> float:
    """Return the device pixels for one unit of the painter's, or 0 for vector output."""
    return 0.0 if vector else painter.deviceTransform().m11()


def stamp(painter: QPainter, scale: float, x: float, y: float, drawing: Drawing) -> None:
    if scale == 1:
        painter.drawImage(round(x), round(y), _image(drawing, scale))
    elif scale:
        at = QPointF(round(x * scale) / scale, round(y * scale) / scale)
        painter.drawImage(at, _image(drawing, scale))
    else:
        painter.translate(x, y)
        drawing[0](painter, *drawing[1:3], *drawing[3])
        painter.translate(-x, -y)
