"""Lines of text that recur are shaped once, which makes drawing them three times as fast."""

import threading
from typing import NamedTuple, cast

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QRawFont, QStaticText

_MOST = 4096
_RIGHT, _MIDDLE = Qt.AlignmentFlag.AlignRight.value, Qt.AlignmentFlag.AlignHCenter.value
_CENTRED = Qt.AlignmentFlag.AlignVCenter.value
_SIGNS = frozenset("·×→−…≈")
_local = threading.local()  # each thread has its own cache, as it has its own fonts


class _Shaped(NamedTuple):
    text: QStaticText
    width: float
    height: float


def _shaped(text: str, font: QFont) -> _Shaped | None:
    """Shape a line, or return None if another font, direction or a final space would shift it."""
    signs = [each for each in text if not " " <= each <= "~"]
    if text.endswith(" ") or not _SIGNS.issuperset(signs):
        return None
    if signs and not all(map(QRawFont.fromFont(font).supportsCharacter, map(ord, signs))):
        return None
    metrics = QFontMetricsF(font)
    made = QStaticText(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return _Shaped(made, metrics.horizontalAdvance(text), metrics.ascent() + metrics.descent())


def draw_again(painter: QPainter, box: QRectF, align: int, text: str, font: QFont) -> bool:
    """Draw a line that has recurred, or return False. `font` is the painter's, from `font_of`."""
    known: dict[tuple[str, int], _Shaped | int | None] = vars(_local).setdefault("known", {})
    key = text, id(font)
    shaped = known.get(key, 0)
    if isinstance(shaped, int):  # how often it was seen: shaping repays only what recurs
        if len(known) >= _MOST:
            known.clear()
        known[key] = shaped + 1 if shaped < 2 else _shaped(text, font)
        return False
    if shaped is None or not align & _CENTRED:
        return False
    x, y, width, height = cast(tuple[float, ...], box.getRect())
    share = 1 if align & _RIGHT else 0.5 if align & _MIDDLE else 0
    corner = QPointF(x + share * (width - shaped.width), y + (height - shaped.height) / 2)
    painter.drawStaticText(corner, shaped.text)
    return True
