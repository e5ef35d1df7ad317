"""The part of an animation that stands still, kept as an image under the part that moves."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import Style, smooth


class Backdrop:
    """Draws directly at first. Asked for the same picture again, it makes an image to copy.

    So a jump or a saved picture, which is painted once, pays nothing for the cache.
    """

    def __init__(self) -> None:
        self._key: object = None
        self._image: QImage | None = None
        self._drawn: list[list[tuple[float, float, int]]] = []

    def paint(
        self,
        painter: QPainter,
        box: QRectF,
        style: Style,
        key: object,
        draw: Callable[[QPainter], object],
        *chips: Chips,
    ) -> None:
        """Paint what `draw` does, on a box in which there is only the card's colour so far.

        `key` must hold all else that decides the picture. The `chips` that `draw` uses begin a new
        painting, and know where their tokens are even if the image is copied.
        """
        for each in chips:
            each.begin()
        if style.vector:
            draw(painter)
            return
        to_device = painter.deviceTransform()
        pixels = to_device.mapRect(box).toAlignedRect()
        box = to_device.inverted()[0].mapRect(QRectF(pixels))
        key = key, style, box, pixels.size()
        if key != self._key or pixels.isEmpty():
            self._key, self._image = key, None
            painter.save()
            painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
            draw(painter)
            painter.restore()
            return
        if self._image is None:
            # Whether text gets coloured fringes depends on whether there is an alpha channel.
            device = painter.device()
            format = device.format() if isinstance(device, QImage) else QImage.Format.Format_RGB32
            self._image = QImage(pixels.size(), format)
            self._image.setDevicePixelRatio(to_device.m11())
            self._image.fill(QColor(style.theme.card))
            with QPainter(self._image) as inner:
                smooth(inner).translate(-box.topLeft())
                draw(inner)
            self._drawn = [each.drawn for each in chips]
        painter.drawImage(box.topLeft(), self._image)
        for each, drawn in zip(chips, self._drawn, strict=True):
            each.drawn = list(drawn)
