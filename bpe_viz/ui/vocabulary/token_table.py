"""The table of tokens. Only visible cells are ever computed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from bpe_viz.analysis.inspection import parents
from bpe_viz.analysis.meanings import stands_for
from bpe_viz.analysis.token_table import COLUMNS, LaterMatches, TokenListing
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.text.spelling import Spelling, visible
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.paint.chips import Chips, described, spelled
from bpe_viz.paint.style import CENTRE, LEFT, RIGHT, fill, smooth
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_SHARES = {
    "id": 12,
    "token": 18,
    "bytes": 14,
    "parents": 20,
    "round": 13,
    "count": 13,
    "uses": 12,
    "score": 12,
}
TITLES = {name: name.title() for name in COLUMNS} | {"parents": "Parts", "round": "Merge"}
_HINTS = {
    "id": "The token's number, which is all that a model sees of it",
    "parents": "The two tokens that were merged to make it",
    "round": "Which merge made it: its place in the merge list",
    "bytes": "The bytes that it stands for, in hexadecimal. This column sorts by length",
    "score": "The logarithm of its probability: the nearer to 0, the likelier the token",
    "count": "How often its pair occurred when it was merged",
    "uses": "How often the corpus uses it, with the vocabulary on show",
}
_NUMBERS = ("id", "round", "count", "uses", "score")


def _first_order(columns: tuple[str, ...]) -> tuple[str, bool]:
    """Return the order that a table starts in: the newest or the likeliest token first."""
    return next(((name, True) for name in ("round", "score") if name in columns), ("id", False))


@dataclass(frozen=True, eq=False)
class Listing:
    table: TokenListing
    snapshot: Snapshot
    rows: Array
    uses: Array | None
    later: LaterMatches | None

    def lasting_id(self, row: int) -> int:
        return int(self.table.ids[self.rows[row]])

    def id(self, row: int) -> int:
        """Return the row's id at this step. Special tokens move up as merges are added."""
        final = self.table.final
        moves = self.table.special[self.rows[row]] and final.vocabulary.specials_follow
        return self.lasting_id(row) - (final.step - self.snapshot.step if moves else 0)

    def cell(self, row: int, column: str) -> str:
        id, at = self.id(row), self.rows[row]
        final = self.table.final  # an imported merge may use a token that a later one makes
        if column == "parents":
            return " ".join(visible(final.token(p)[:99]) for p in parents(self.snapshot, id) or ())
        if column == "token":
            return spelled(self.table.texts[at], id, Spelling.TEXT, 80)
        if column == "bytes":
            return spelled(stands_for(self.snapshot, id), id, Spelling.HEX, 80)
        if column == "score":
            score = self.table.columns[column][at]
            return "" if np.isnan(score) else f"{score:.3f}".replace("-", "−")
        if column == "uses":
            return "" if self.uses is None or self.table.special[at] else f"{self.uses[at]:,}"
        value = int(self.table.columns[column][at])
        return str(id) if column == "id" else (f"{value:,}" if value > 0 else "")


class _Model(QAbstractTableModel):
    listing: Listing | None = None
    order = "round", True  # a column, and whether it descends

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.listing.rows) if self.listing else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return None
        name, roles = COLUMNS[section], Qt.ItemDataRole
        arrow = " ↓" if self.order[1] else " ↑"
        answers: dict[int, Any] = {
            roles.DisplayRole: TITLES[name] + (arrow if name == self.order[0] else ""),
            roles.TextAlignmentRole: RIGHT if name in _NUMBERS else LEFT,
            roles.ToolTipRole: _HINTS.get(name),
        }
        return answers.get(role)

    def data(self, index: Index, role: int = 0) -> Any:
        if self.listing and role in (
            Qt.ItemDataRole.DisplayRole,
            Qt.ItemDataRole.AccessibleTextRole,
        ):
            return self.listing.cell(index.row(), COLUMNS[index.column()])
        if self.listing and role == Qt.ItemDataRole.ToolTipRole:
            return tip(described(self.listing.snapshot, self.listing.id(index.row())))
        return None


class _Cells(QStyledItemDelegate):
    def __init__(self, view: "TokenTableView") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        listing, style = self._view.listing, self._view.appearance.style
        if listing is None:
            return
        row, name, box = index.row(), COLUMNS[index.column()], QRectF(option.rect)
        if listing.lasting_id(row) == self._view.workspace.selection.token:
            fill(painter, box, style.theme.wash, 0)
        box.adjust(6, 0, -6, 0)
        if name in ("token", "parents"):
            ids = (
                [listing.id(row)]
                if name == "token"
                else parents(listing.snapshot, listing.id(row)) or ()
            )
            tokenizer = listing.snapshot if name == "token" else listing.table.final
            for longest in (28, 12, 8, 5, 3):
                chips = Chips(style, tokenizer, 12.5, longest=longest)
                if chips.width(ids) <= box.width():
                    break
            chips.row(smooth(painter), box.left(), box, ids)
        elif name == "bytes":
            style.text(painter, box, listing.cell(row, name), 11, style.theme.dim, mono=True)
        else:
            style.text(painter, box, listing.cell(row, name), 12.5, align=RIGHT)


class TokenTableView(QTableView):
    resorted = Signal()

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Tokens")
        self.workspace, self.appearance = workspace, appearance
        self._model, self.empty, self._following = _Model(self), "", False
        self.columns: tuple[str, ...] = COLUMNS
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self))
        self.setSelectionMode(self.SelectionMode.NoSelection)  # the workspace holds the selection
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Always there: coming and going would shift the columns.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(8)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setHighlightSections(False)
        header.sectionClicked.connect(lambda section: self.sort_by(COLUMNS[section]))
        self.clicked.connect(self._choose)
        workspace.selection.changed.connect(self._show_selected)

    @property
    def listing(self) -> Listing | None:
        return self._model.listing

    @property
    def order(self) -> tuple[str, bool]:
        return self._model.order

    def sort_by(self, column: str) -> None:
        """Sort by a column, or reverse the order if it is the same one. Counts start high."""
        again = column == self.order[0]
        self._model.order = (
            column,
            not self.order[1] if again else column in ("count", "uses", "bytes", "score"),
        )
        self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(COLUMNS) - 1)
        self.resorted.emit()

    def show_columns(self, columns: tuple[str, ...]) -> None:
        if self.order[0] not in columns or self.order == _first_order(self.columns):
            self._model.order = _first_order(columns)
        self.columns = columns
        self._fit_columns()

    def _fit_columns(self) -> None:
        total = sum(_SHARES[name] for name in self.columns)
        for at, name in enumerate(COLUMNS):
            self.setColumnHidden(at, name not in self.columns)
            self.setColumnWidth(at, self.viewport().width() * _SHARES[name] // total)

    def show_listing(self, listing: Listing | None, empty: str) -> None:
        self.empty = empty
        self.verticalHeader().setDefaultSectionSize(self.appearance.style.px(27))
        if listing is not self.listing:
            first = self.listing is None
            self._model.beginResetModel()
            self._model.listing = listing
            self._model.endResetModel()
            self.executeDelayedItemsLayout()
            if first:
                self._show_selected()
        self.viewport().update()

    def _show_selected(self) -> None:
        listing, token = self.listing, self.workspace.selection.token
        if listing and token is not None:
            found = np.flatnonzero(listing.table.ids[listing.rows] == token)
            if len(found):
                self._following = True
                self.setCurrentIndex(self._model.index(int(found[0]), 0))
                self._following = False
        self.viewport().update()

    def _choose(self, index: Index) -> None:
        listing, selection = self.listing, self.workspace.selection
        if listing and index.isValid() and listing.table.final is selection.numbering:
            selection.select_token(listing.lasting_id(index.row()))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self._following and previous.isValid():
            self._choose(current)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._model.rowCount():
            style, box = self.appearance.style, QRectF(self.viewport().rect())
            with QPainter(self.viewport()) as painter:
                style.text(painter, box, self.empty, 13, style.theme.dim, CENTRE)
