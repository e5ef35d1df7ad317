"""The short cuts in painting give the pixels and widths that Qt's own way gives."""

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QImage, QPainter

from bpe_viz.paint.style import CENTRE, LEFT, RIGHT, Style, advance, font_of, smooth
from bpe_viz.paint.theme import theme


def painted(style, text, align):
    image = QImage(160, 40, QImage.Format.Format_RGB32)
    image.fill(0xFFFFFFFF)
    with QPainter(image) as painter:
        style.text(smooth(painter), QRectF(3.25, 4, 140, 27), text, 12.5, align=align)
    return image


@pytest.mark.parametrize("align", [LEFT, CENTRE, RIGHT])
def test_text_that_recurs_looks_as_it_did_the_first_time(app, align):
    plain, quick = Style(theme("light"), vector=True), Style(theme("light"))
    for text in ("×1,047", "<b>tied</b>", "שלום 12", "中文", "ends in a space ", "W" * 30):
        for _ in range(5):
            assert painted(quick, text, align) == painted(plain, text, align), text


def test_a_label_is_as_wide_as_qt_measures_it(app):
    for label in ("·hello", "↵↵··", "->fi", "▁the", "é中", ""):
        for pixels in (11, 16, 35):
            measured = QFontMetricsF(font_of(pixels, mono=True)).horizontalAdvance(label)
            assert advance(label, pixels, 400, True) == measured
