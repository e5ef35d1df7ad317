"""A worksheet and its answer key, as two PDFs."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPageSize, QPainter

from bpe_viz.core.bpe.history import History
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.ties import TIE_RULES
from bpe_viz.core.wording import plural
from bpe_viz.ui.paint.chips import Chips
from bpe_viz.ui.paint.style import RIGHT, WRAPPED, Style, fill
from bpe_viz.ui.paint.theme import theme
from bpe_viz.ui.pictures.round_range import pdf_pages
from bpe_viz.ui.pictures.still import writable_buffer

_LEFT, _WIDTH = 56, 483
_COLUMNS = {
    "Round": 0,
    "Winning pair": 56,
    "Count": 200,
    "New token": 260,
    "Tokens in the corpus": 370,
}


def _words(painter: QPainter, chips: Chips, history: History, top: float, step: int | None) -> None:
    """Without a step, a blank for each word."""
    style = chips.style
    for word, count in enumerate(history.symbols.counts.tolist()):
        line = QRectF(_LEFT, top + 29 * word, _WIDTH, 29)
        style.text(painter, line.adjusted(0, 0, 24 - _WIDTH, 0), f"{count} ×", 12, align=RIGHT)
        if step is None:
            x = style.run(painter, _LEFT + 34, line, history.words[word].decode(), 12)
            fill(
                painter,
                QRectF(max(x, _LEFT + 90), line.bottom() - 5, 230, 0.5),
                style.theme.outline,
                0,
            )
        else:
            chips.row(
                painter, _LEFT + 34, line, (id for _, id in history.segmentation.word(word, step))
            )


def _rounds(painter: QPainter, chips: Chips, history: History, top: float, answers: bool) -> None:
    style = chips.style
    line = QRectF(_LEFT, top, _WIDTH, 22)
    for title, x in _COLUMNS.items():
        style.run(painter, _LEFT + x, line, title, 10, style.theme.dim)
    _, pair, count, token, length = (_LEFT + x for x in _COLUMNS.values())
    for number in range(history.steps + 1):
        fill(painter, QRectF(_LEFT, line.bottom(), _WIDTH, 0.5), style.theme.outline, 0)
        if number == history.steps:
            break
        line, round = QRectF(_LEFT, line.bottom(), _WIDTH, 34), history.round(number + 1)
        style.run(painter, _LEFT, line, str(round.number), 12)
        if answers:
            end = chips.row(painter, pair, line, round.pair)
            if round.tied > 1:
                style.run(painter, end + 6, line, f"tie of {round.tied}", 9, style.theme.dim)
            style.run(painter, count, line, str(round.count), 12)
            chips.row(painter, token, line, [round.id])
            style.run(painter, length, line, str(round.tokens), 12)


def worksheet(history: History, name: str, answers: bool) -> bytes:
    style = Style(theme("light"), outlined=True, vector=True)
    chips, buffer = Chips(style, Snapshot.final(history.vocabulary), 13), writable_buffer()
    title = "Byte-pair encoding" + (": answer key" if answers else " by hand")
    rounds = plural(history.steps, "round")
    task = (
        f"Each word occurs as often as its count says, {history.lengths[0]} tokens in all. In each "
        "round, count every pair of neighbouring tokens, weighed by its word's count, and merge "
        f"the most frequent. In a tie, a pair wins if {TIE_RULES[history.settings.tie].reason}."
    )
    with pdf_pages(buffer, QPageSize(QPageSize.PageSizeId.A4), title) as (painter, _):

        def heading(text: str, y: float) -> None:
            style.text(painter, QRectF(_LEFT, y, _WIDTH, 20), text, 12, weight=600)

        top = QRectF(_LEFT, 46, _WIDTH, 30)
        style.text(painter, top, title, 19, weight=600)
        style.text(painter, top, name, 10, style.theme.dim, RIGHT)
        style.text(painter, QRectF(_LEFT, 86, _WIDTH, 60), task, 11, align=WRAPPED)
        _words(painter, chips, history, 146, 0)
        heading(f"1. Carry out {rounds}.", 312)
        _rounds(painter, chips, history, 336, answers)
        heading(f"2. How is each word cut into tokens after {rounds}?", 556)
        _words(painter, chips, history, 584, history.steps if answers else None)
    return bytes(buffer.data().data())
