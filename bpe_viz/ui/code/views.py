"""The two halves of the Code view. Each paints again only what has changed."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.text.spelling import visible
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.code import (
    CHIP_SIZE,
    LONGEST_LABEL,
    VARIABLE_HEIGHT,
    Listing,
    Row,
    notes_height,
    paint_notes,
    paint_title,
    paint_variable,
    variable_line,
)
from bpe_viz.paint.style import ring
from bpe_viz.story.code.listing import Function
from bpe_viz.story.code.state import CodeState, Entry, Variable
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.rows import ENTER, UP_DOWN
from bpe_viz.ui.widgets.view import View

_LEAST_VARIABLES = 5


class ListingView(View):
    """Functions with their lit lines. A click opens a helper, and so do Up, Down and Enter."""

    toggled = Signal(str)

    def __init__(self, workspace: Workspace, appearance: Appearance, name: str) -> None:
        super().__init__(workspace, appearance, name)
        self._shown: tuple[Sequence[Function], frozenset[str]] = (), frozenset()
        self._lit: tuple[Sequence[int], Sequence[str]] = (), ()
        self._cursor = 0
        self._revealed = 0, 0  # the numbers of the first and last line that were last scrolled to
        self.listing = Listing(self.paint_style, 0, (), ())
        self.viewport().setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)

    def show_code(
        self,
        functions: Sequence[Function],
        lines: Sequence[int],
        opened: frozenset[str] = frozenset(),
        at_work: Sequence[str] = (),
    ) -> None:
        if (functions, opened) != self._shown:
            self._shown = functions, opened
            self.restyle()
        if (lines, at_work) != self._lit:
            self._lit = lines, at_work
            for row in self.listing.lit(lines):
                self._reveal(row.line.number, row.line.number)
            self.setAccessibleDescription(self.lit_text)
            self.redraw()

    @property
    def lit_text(self) -> str:
        return "".join(row.line.text.strip() for row in self.listing.lit(self._lit[0])[-1:])

    @property
    def helpers(self) -> list[Row]:
        return [row for row in self.listing.rows if row.is_open is not None]

    def restyle(self) -> None:
        # As if the scroll bar were there, so that its coming does not change the font.
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        self.listing = Listing(self.paint_style, width, *self._shown)
        bar, room = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max(0, self.listing.height - room))
        bar.setPageStep(room)
        bar.setSingleStep(self.listing.pitch)
        super().restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()
        self.verticalScrollBar().setValue(0)
        self._reveal(*self._revealed)

    def sizeHint(self) -> QSize:
        return QSize(100, self.listing.height)

    def _reveal(self, first: int, last: int) -> None:
        self._revealed = first, last
        if rows := self.listing.lit([first, last]):
            bar, pitch = self.verticalScrollBar(), self.listing.pitch
            lowest = rows[-1].top + 2 * pitch - self.viewport().height()
            bar.setValue(min(max(bar.value(), lowest), rows[0].top - pitch))

    def draw(self, painter: QPainter) -> None:
        top = self.verticalScrollBar().value()
        painter.translate(0, -top)
        self.listing.paint(painter, self.box.translated(0, top), *self._lit)
        if self.shows_focus and self.hasFocus() and (helpers := self.helpers):
            box = self.listing.box_of(helpers[self._cursor % len(helpers)])
            ring(painter, box.adjusted(4, 0, -2, 0), self.paint_style.theme.ink, 5, 1)

    def _row_at(self, point: QPointF) -> Row | None:
        return self.listing.row_at(point.y() + self.verticalScrollBar().value())

    def tip_at(self, point: QPointF) -> str:
        row = self._row_at(point)
        return row.function.summary.replace("`", "") if row else ""

    def _toggle(self, name: str) -> None:
        self.toggled.emit(name)
        lines = [row.line.number for row in self.listing.rows if row.function.name == name]
        self._reveal(lines[0], lines[-1])

    def click(self, point: QPointF) -> None:
        if (row := self._row_at(point)) and row.is_open is not None:
            self._toggle(row.function.name)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row, shapes = self._row_at(event.position()), Qt.CursorShape
        is_switch = row is not None and row.is_open is not None
        self.viewport().setCursor(shapes.PointingHandCursor if is_switch else shapes.ArrowCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        helpers = self.helpers
        if helpers and event.key() in UP_DOWN:
            if self.shows_focus:  # the first press only shows where the focus is
                self._cursor += UP_DOWN[event.key()]
            self.shows_focus, row = True, helpers[self._cursor % len(helpers)]
            self._reveal(row.line.number, row.line.number)
            self.setAccessibleDescription(f"{row.line.text} {row.function.summary}")
            self.redraw()
        elif helpers and event.key() in ENTER and self.shows_focus:
            self._toggle(helpers[self._cursor % len(helpers)].function.name)
        else:
            event.ignore()


class VariablesView(View):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "Variables")
        self.state: CodeState | None = None
        self.variables: list[Variable] = []
        self._key: object = None
        # The most variables since a helper was last opened or closed, so the code stands still.
        self._most = _LEAST_VARIABLES
        self._chips: dict[int, Chips] = {}  # of each line, for tooltips and clicks
        self._dirty: QRegion | None = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.MinimumExpanding)

    def show_state(self, state: CodeState | None, opened: frozenset[str]) -> None:
        old, before = self.state, self.variables
        self.state, self.variables = state, state.variables(opened) if state else []
        key = state and (state.functions, state.notes, opened)
        if key != self._key or len(self.variables) > self._most:
            self._key, self._most = key, max(_LEAST_VARIABLES, len(self.variables))
            self.restyle()
        elif not (old and state and old.snapshot is state.snapshot and before and self.variables):
            self.redraw()
        else:
            for at, (was, now) in enumerate(zip_longest(before, self.variables)):
                if was != now:
                    self.viewport().update(variable_line(self.box, self.paint_style, at).toRect())

    def describe(self) -> None:
        """Give a screen reader the values. A playing run changes them too often for that."""

        def spoken(entry: Entry, state: CodeState) -> str:
            texts = (state.snapshot.token(t) if isinstance(t, int) else t for t in entry.tokens)
            return " ".join([*(visible(text[:80]) for text in texts), entry.figure]).strip()

        state = self.state
        lines = [
            f"{each.name}: {', '.join(spoken(entry, state) for entry in each.entries) or 'empty'}"
            for each in self.variables
            if state
        ]
        self.setAccessibleDescription("\n".join([*lines, *(state.notes if state else ())]))

    def sizeHint(self) -> QSize:
        style, notes = self.paint_style, self.state.notes if self.state else ()
        lines = (self._most + 1) * style.px(VARIABLE_HEIGHT)
        return QSize(100, lines + notes_height(style, self.box.width(), notes))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._dirty = event.region()
        super().paintEvent(event)
        self._dirty = None

    def _is_dirty(self, box: QRectF) -> bool:
        return self._dirty is None or self._dirty.intersects(box.toRect())

    def draw(self, painter: QPainter) -> None:
        state, style, box = self.state, self.paint_style, self.box
        if state is None:
            self.say_empty(painter, "This tokenizer is encode-only, so there is no code to follow.")
            return
        if self.variables and self._is_dirty(variable_line(box, style, -1)):
            paint_title(painter, box, style)
        for at, variable in enumerate(self.variables):
            if self._is_dirty(line := variable_line(box, style, at)):
                self._chips[at] = self.chips(state.snapshot, CHIP_SIZE, LONGEST_LABEL)
                paint_variable(painter, line, self._chips[at], variable)
        self.painted = [chips for at, chips in self._chips.items() if at < len(self.variables)]
        foot = box.adjusted(0, box.height() - notes_height(style, box.width(), state.notes), 0, 0)
        if state.notes and self._is_dirty(foot):
            paint_notes(painter, box, style, state.notes)
