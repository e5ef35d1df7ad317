"""A lesson as a PDF: a slide for each page, and one more for an answer."""

from dataclasses import replace

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QPageSize, QPainter

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.paint.pictures.headless import start_qt
from bpe_viz.paint.pictures.round_range import pdf_pages
from bpe_viz.paint.pictures.still import writable_buffer
from bpe_viz.paint.style import Style, fill
from bpe_viz.paint.theme import theme
from bpe_viz.teaching.lessons.page import Lesson
from bpe_viz.teaching.lessons.showing import runs_of
from bpe_viz.ui.teaching.canvas import MARGIN, SLIDE_SIZE, Canvas, Figure
from bpe_viz.ui.teaching.figures import figure_of
from bpe_viz.ui.teaching.head import Head

_STAGE_ZOOM = 1.3


def render_slides(lesson: Lesson, theme_name: str, progress: Progress) -> tuple[bytes, str]:
    """Draw the slides without a window. Return the PDF, and a phrase that counts them."""
    start_qt()
    count = sum(2 if page.answer else 1 for page in lesson.pages)
    return slides_pdf(lesson, Style(theme(theme_name)), progress), plural(count, "slide")


def slides_pdf(lesson: Lesson, style: Style, progress: Progress) -> bytes:
    buffer, style = writable_buffer(), replace(style, zoom=1, outlined=True, vector=True)
    exact = QPageSize.SizeMatchPolicy.ExactMatch
    size = QPageSize(QSizeF(*SLIDE_SIZE), QPageSize.Unit.Point, "", exact)
    with pdf_pages(buffer, size, lesson.title) as (painter, writer):
        for index, (page, run) in enumerate(
            zip(lesson.pages, runs_of(lesson, progress), strict=True)
        ):
            progress.report("Drawing the slides", index, len(lesson.pages))
            figure = figure_of(page, run, "", (), progress)
            for answered in (False, True) if page.answer else (False,):
                if index or answered:
                    writer.newPage()
                head = Head.of(lesson, index, answered)
                paint_slide(painter, style, head, figure, page.is_stage)
    return bytes(buffer.data().data())


def paint_slide(
    painter: QPainter, style: Style, head: Head, figure: Figure, is_stage: bool
) -> None:
    slide = QRectF(0, 0, *SLIDE_SIZE)
    painter.fillRect(slide, QColor(style.theme.card))
    box = slide.adjusted(MARGIN, MARGIN / 2, -MARGIN, -MARGIN / 2)
    head.paint(Canvas(painter, box, style), slide.height())
    rule = box.top() + head.height(style, box.width(), slide.height()) + 6
    fill(painter, QRectF(box.left(), rule, box.width(), 1), style.theme.line, 0)
    box.setTop(rule + 16)
    if is_stage:  # the stage has margins of its own
        box, style = box.adjusted(-30, -14, 26, 14), replace(style, zoom=_STAGE_ZOOM)
    painter.save()
    painter.setClipRect(box.adjusted(-4, -4, 4, 4))
    figure(Canvas(painter, box, style, answered=bool(head.answer)))
    painter.restore()
