"""Worksheets as one PDF, and their answer keys as another."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPageSize, QPainter, QPdfWriter

from bpe_viz.core.support.progress import Progress, ProgressReport
from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.ties import TIE_RULES, TieKey
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.pictures.round_range import pdf_pages
from bpe_viz.paint.pictures.still import writable_buffer
from bpe_viz.paint.style import RIGHT, WRAPPED, Style, fill, font_of
from bpe_viz.paint.theme import theme
from bpe_viz.teaching.worksheet import Exercise

_LEFT, _WIDTH, _TOP, _BOTTOM = 56, 483, 40, 806
_WORD, _ROUND, _HEADING = 26, 29, 40  # the heights of lines
_COLUMNS = {
    "Round": 0,
    "Winning pair": 44,
    "Count": 228,
    "New token": 270,
    "Tokens in all": 420,
}


def _title(answers: bool) -> str:
    return "Byte-pair encoding" + (": answer key" if answers else " by hand")


def _task(history: MergeHistory) -> str:
    settings, rounds = history.settings, map(history.round, range(1, history.steps + 1))
    sentences = [
        f"Each word occurs as often as its count says, {history.lengths[0]} tokens in all.",
        "In each round, count every pair of neighbouring tokens, weighed by its word's count, and "
        "merge the most frequent.",
        f"In a tie, a pair wins if {TIE_RULES[settings.tie].reason}.",
    ]
    if any(round.pair[0] == round.pair[1] for round in rounds):
        sentences.append("Overlapping pairs all count, and are merged from the left.")
    if settings.max_token_length:
        sentences.append(f"No token may have over {plural(settings.max_token_length, 'symbol')}.")
    return " ".join(sentences)


class _Sheet:
    """One worksheet, drawn from the top down on as many pages as it takes."""

    def __init__(
        self, painter: QPainter, writer: QPdfWriter, exercise: Exercise, name: str, answers: bool
    ) -> None:
        self._painter, self._writer, self._name, self._answers = painter, writer, name, answers
        self._exercise, self._history = exercise, exercise.history
        self._style = Style(theme("light"), outlined=True, vector=True)
        self._final = Snapshot.final(exercise.history.vocabulary)
        self._chips = Chips(self._style, self._final, 12)
        self._y: float = _TOP

    def draw(self) -> None:
        history, rounds = self._history, plural(self._history.steps, "round")
        self._head()
        line = self._line(34)
        if not self._answers:
            self._blank(self._style.run(self._painter, _LEFT, line, "Name", 11) + 8, line, 300)
        self._paragraph(_task(history))
        self._words(0)
        if TIE_RULES[history.settings.tie].key is TieKey.IDS and self._exercise.has_ties:
            self._id_order()
        self._heading(f"1. Carry out {rounds}.", 2 * _ROUND)
        self._rounds()
        self._heading(f"2. How is each word cut after {rounds}?", _WORD * len(history.words))
        self._words(history.steps if self._answers else None)
        self._unseen()

    def _head(self) -> None:
        style, top = self._style, QRectF(_LEFT, _TOP, _WIDTH, 28)
        style.text(self._painter, top, _title(self._answers), 19, weight=600)
        style.text(self._painter, top, self._name, 10, style.theme.dim, RIGHT)
        self._y = top.bottom()

    def _line(self, height: float, followed_by: float = 0) -> QRectF:
        if self._y + height + followed_by > _BOTTOM:
            self._writer.newPage()
            self._head()
        self._y += height
        return QRectF(_LEFT, self._y - height, _WIDTH, height)

    def _paragraph(self, text: str) -> None:
        room = QRectF(0, 0, _WIDTH, _BOTTOM)
        height = QFontMetricsF(font_of(11, 400, False)).boundingRect(room, WRAPPED, text).height()
        box = self._line(height + 16).adjusted(0, 8, 0, 8)
        self._style.text(self._painter, box, text, 11, align=WRAPPED)

    def _heading(self, text: str, followed_by: float) -> None:
        line = self._line(_HEADING, followed_by).adjusted(0, 16, 0, 0)
        self._style.text(self._painter, line, text, 12, weight=600)

    def _blank(self, x: float, line: QRectF, width: float) -> None:
        rule = QRectF(x, line.bottom() - 5, min(width, line.right() - x), 0.5)
        fill(self._painter, rule, self._style.theme.outline, 0)

    def _tokens(self, line: QRectF, ids: Iterable[int]) -> None:
        self._chips.row(self._painter, _LEFT + 34, line, ids)

    def _words(self, step: int | None) -> None:
        """List the words as they are cut at a step or, without a step, each with a blank."""
        painter, style, history = self._painter, self._style, self._history
        for word, count in enumerate(history.symbols.counts.tolist()):
            line = self._line(_WORD)
            style.text(painter, line.adjusted(0, 0, 24 - _WIDTH, 0), f"{count} ×", 12, align=RIGHT)
            if step is None:
                x = style.run(painter, _LEFT + 34, line, history.words[word].decode(), 12)
                self._blank(max(x + 8, _LEFT + 110), line, 300)
            else:
                self._tokens(line, (id for _, id in history.segmentation.word(word, step)))

    def _id_order(self) -> None:
        self._paragraph("Ids rise in this order, and each new token gets a higher one.")
        ids = sorted(set(self._history.symbols.ids.tolist()))
        for at in range(0, len(ids), 14):
            self._tokens(self._line(_WORD), ids[at : at + 14])

    def _rounds(self) -> None:
        painter, style, chips = self._painter, self._style, self._chips
        line = self._line(20)
        for title, x in _COLUMNS.items():
            style.run(painter, _LEFT + x, line, title, 10, style.theme.dim)
        fill(painter, QRectF(_LEFT, line.bottom(), _WIDTH, 0.5), style.theme.outline, 0)
        _, pair, count, token, length = (_LEFT + x for x in _COLUMNS.values())
        for round in map(self._history.round, range(1, self._history.steps + 1)):
            line = self._line(_ROUND)
            fill(painter, QRectF(_LEFT, line.bottom(), _WIDTH, 0.5), style.theme.outline, 0)
            style.run(painter, _LEFT, line, str(round.number), 12)
            if self._answers:
                end = chips.row(painter, pair, line, round.pair)
                if round.tied > 1:
                    style.run(painter, end + 6, line, f"tie of {round.tied}", 9, style.theme.dim)
                style.run(painter, count, line, str(round.count), 12)
                chips.row(painter, token, line, [round.id])
                style.run(painter, length, line, str(round.tokens), 12)

    def _unseen(self) -> None:
        word = self._exercise.unseen
        self._heading(f"3. Encode the new word “{word}”: apply your merges in order.", 2 * _WORD)
        self._tokens(self._line(_WORD), self._final.earlier(0).encode_ids(word))
        line = self._line(_WORD)
        self._style.text(self._painter, line.adjusted(0, 0, 24 - _WIDTH, 0), "→", 12, align=RIGHT)
        if self._answers:
            self._tokens(line, self._final.encode_ids(word))
        else:
            self._blank(_LEFT + 34, line, 376)


def worksheets(sheets: Sequence[Exercise], seed: int, answers: bool, progress: Progress) -> bytes:
    buffer, size = writable_buffer(), QPageSize(QPageSize.PageSizeId.A4)
    with pdf_pages(buffer, size, _title(answers)) as (painter, writer):
        for done, exercise in enumerate(sheets):
            progress.check()
            progress.tell(ProgressReport("Drawing the sheets", done, len(sheets)))
            if done:
                writer.newPage()
            _Sheet(painter, writer, exercise, f"Sheet {done + 1} · seed {seed}", answers).draw()
    return bytes(buffer.data().data())
