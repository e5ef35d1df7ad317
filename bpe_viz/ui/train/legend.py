"""The line under the stage that says what its marks and colours mean."""

from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.text.spelling import Spelling
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.training.history import History
from bpe_viz.paint.chips import Chips
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.view import PaintedLine

_MARKS = {" ": ("·", "a space"), "▁": ("▁", "a space")}
_WORDS_LOOKED_AT = 200
_SIZE = 11.5
_INSIDE, _BETWEEN = 5, 14  # the gaps within an entry and after it


class Entry(NamedTuple):
    """A colour's chip has no mark, because letters on it would pass for a token of the run."""

    name: str
    meaning: str
    fill: str
    mark: str = " "


def _marks(history: History, model: Model) -> list[tuple[str, str]]:
    """Return the marks that this run writes beside the corpus's own letters, with their meaning."""
    words, settings = history.words, history.settings
    text = b"".join(words[at][:80] for at in range(min(len(words), _WORDS_LOOKED_AT)))
    marks = [mark for character, mark in _MARKS.items() if character.encode() in text]
    if settings.end_of_word:
        marks.append((settings.end_of_word, "the end of a word"))
    if prefix := model.prefix:
        marks.append((prefix, "inside a word"))
    return marks


class Legend(PaintedLine):
    """`amber` is what that colour means on this stage."""

    def __init__(self, workspace: Workspace, appearance: Appearance, amber: str) -> None:
        super().__init__(workspace, appearance, "Legend", 24)
        self._amber = amber
        self.show_line(self._paint_entries)
        workspace.subject_changed.connect(self.redraw)

    @property
    def entries(self) -> list[Entry]:
        subject, style = self.workspace.subject, self.paint_style
        theme, symbol = (
            style.theme,
            "byte" if subject.final.model.alphabet.is_bytes else "character",
        )
        if subject.run and subject.run.history.settings.base is not None:
            symbol = "token that it started with"
        marks = (
            _marks(subject.run.history, subject.final.model)
            if subject.run and style.spelling is Spelling.TEXT
            else []
        )
        return [
            *(Entry(mark, meaning, theme.base, mark) for mark, meaning in marks),
            Entry("grey", f"a {symbol}", theme.base),
            Entry("a colour", "a learned token", theme.tokens[0]),
            Entry("amber", self._amber, theme.winner),
        ]

    def fitting(self, room: float) -> list[Entry]:
        """Leave out what can best be guessed: grey first, then the colours, and amber last."""
        style, entries = self.paint_style, self.entries
        chips = Chips(style, self.workspace.subject.final, _SIZE)

        def width(entry: Entry) -> float:
            chip = chips.plain(entry.mark, entry.fill, style.theme.ink)
            return chip[1] + style.width(entry.meaning, _SIZE) + style.px(_INSIDE + _BETWEEN)

        *marks, grey, learned, amber = entries
        for entry in (grey, learned, *reversed(marks), amber):
            if sum(map(width, entries)) > room + style.px(_BETWEEN):
                entries.remove(entry)
        return entries

    def _paint_entries(self, painter: QPainter, line: QRectF) -> None:
        if not self.workspace.subject.has_timeline:
            return
        style, entries = self.paint_style, self.entries
        self.setAccessibleDescription("; ".join(f"{e.name} is {e.meaning}" for e in entries))
        chips, x = Chips(style, self.workspace.subject.final, _SIZE), line.left()
        for _, meaning, fill, mark in self.fitting(line.width()):
            chip = chips.plain(mark, fill, style.theme.ink)
            end = x + chip[1] + style.px(_INSIDE)
            chips.put(painter, x, line.center().y() - chips.height / 2, chip)
            x = style.run(painter, end, line, meaning, _SIZE, style.theme.dim) + style.px(_BETWEEN)
