"""What two vocabularies share, and what swapping them would do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter

from bpe_viz.analysis.comparison import Overlap, misread, overlap
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.text.spelling import printable
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.paint.pictures.still import Picture, captioned, wrapped_height
from bpe_viz.paint.style import RIGHT, WRAPPED, Style
from bpe_viz.ui.compare.view import ComparisonView
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Choice
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row
from bpe_viz.ui.widgets.rows import RowList

_MOVED, _SWAPPED = "Same token, another id", "If they were swapped"
_NONE_MOVED = "No shared token changed its id."
_PICTURED_ROWS = 12


@dataclass(frozen=True, eq=False)
class VocabularySwap:
    """The ids in `overlap` mean something only in these two snapshots."""

    first: tuple[str, Snapshot]
    second: tuple[str, Snapshot]
    overlap: Overlap
    ids: Sequence[int] = ()  # the try-it text under the first
    misread: str = ""  # what the second decodes those ids to


def _compare(
    first: tuple[str, Snapshot], second: tuple[str, Snapshot], _: Progress
) -> VocabularySwap:
    return VocabularySwap(first, second, overlap(first[1], second[1]))


def _swap(both: VocabularySwap, text: str, _: Progress) -> VocabularySwap:
    ids = both.first[1].encode_ids(text[:2000])
    return replace(both, ids=ids, misread=misread(ids, both.second[1]))


def _paint_own(
    rows: RowList, snapshot: Snapshot, ids: list[int], painter: QPainter, line: QRectF, at: int
) -> None:
    style = rows.paint_style
    style.text(painter, line, str(ids[at]), 11.5, style.theme.dim, RIGHT)
    line = line.adjusted(0, 0, -style.px(48), 0)
    rows.chips(snapshot, 12.5, 14).row(painter, line.left(), line, [ids[at]])


class TwoVocabularies(ComparisonView):
    paired = Signal(object)  # the places of the two on show among the compared, or None

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._overlap = self.derived("overlap")  # a job of its own, which typing does not restart
        self._offered: list[str] = []
        self._swap: VocabularySwap | None = None
        self.first = Choice("First vocabulary", {}, lambda _: self.outdate()).narrow(20)
        self.second = Choice("Second vocabulary", {}, lambda _: self.outdate()).narrow(20)
        self.summary = label(role="note", wrap=True)
        why = "A model knows only ids, so it cannot take another tokenizer."
        self.moved = RowList(workspace, appearance, "Shared tokens whose id changed")
        self.misread = Editor("The first's ids, decoded by the second")
        self.misread.setObjectName("code")
        self.misread.setReadOnly(True)
        self.only_first = RowList(workspace, appearance, "Tokens only in the first")
        self.only_second = RowList(workspace, appearance, "Tokens only in the second")
        lists = (
            (column(label(f"Only in the {which}", "title"), (rows, 1), spacing=4), 3)
            for which, rows in (("first", self.only_first), ("second", self.only_second))
        )
        left = column(label(_MOVED, "title"), (self.moved, 1), spacing=4)
        right = column(
            label(_SWAPPED, "title"),
            (self.misread, 1),
            label(why, "small", wrap=True),
            spacing=4,
        )
        self._body = frame(row(*lists, (left, 4), (right, 7), spacing=14))
        choices = row(self.first, label("against", "dim"), self.second, (self.summary, 1))
        self.setLayout(column(choices, (self._body, 99), STRETCH, spacing=6))

    def refresh(self) -> None:
        named, source, steps = self.compared()
        exact = [(name, found) for name, each in named if (found := as_snapshot(each))]
        if (names := [name for name, _ in exact]) != self._offered:
            fresh, self._offered = len(names) != len(self._offered), names
            for choice in (self.first, self.second):
                choice.offer({str(at): name for at, name in enumerate(names)})
                choice.setEnabled(len(names) > 1)
            if fresh:
                for choice, at in zip(
                    (self.first, self.second), self.usual_pair(list(exact)), strict=True
                ):
                    choice.setCurrentIndex(max(at, 0))
        swap, places = None, [at for at, (_, each) in enumerate(named) if as_snapshot(each)]
        a, b = self.first.currentIndex(), self.second.currentIndex()
        self.paired.emit((places[a], places[b]) if len(exact) > 1 else None)
        if len(exact) > 1:
            text = self.workspace.try_it.shown_text
            pair = source, a, b
            if both := self._overlap.latest(pair, steps, partial(_compare, exact[a], exact[b])):
                swap = self._result.latest(pair, (both, text), partial(_swap, both, text))
        self._swap = swap
        self._body.setVisible(swap is not None)
        if swap is None:
            need = "This view needs two tokenizers. One that can only encode does not count."
            self.summary.setText(self._result.problem or "Comparing…" if len(exact) > 1 else need)
            return
        found = swap.overlap
        self.summary.setText(
            f"They share {plural(found.shared, 'token')}: {found.same_id:,} with the same id and "
            f"{len(found.moved):,} with another. {len(found.only_first):,} are only in the "
            f"first, and {len(found.only_second):,} only in the second."
        )
        for rows, (_, snapshot), own in (
            (self.only_first, swap.first, found.only_first),
            (self.only_second, swap.second, found.only_second),
        ):
            rows.show_rows(len(own), partial(_paint_own, rows, snapshot, own), empty="None.")
        self.moved.show_rows(len(found.moved), partial(self._paint_moved, swap), empty=_NONE_MOVED)
        ids = shortened(" ".join(map(str, swap.ids)), 300)
        self.misread.show_text(
            f"{swap.first[0]} encodes your text as\n{ids}\n{swap.second[0]} decodes that "
            f"as\n{printable(swap.misread)}"
        )

    def _paint_moved(self, swap: VocabularySwap, painter: QPainter, line: QRectF, at: int) -> None:
        before, after = swap.overlap.moved[-1 - at]  # merged tokens say more than base symbols
        style = self.moved.paint_style
        style.text(painter, line, f"{before} → {after}", 12.5, align=RIGHT)
        line = line.adjusted(0, 0, -style.px(120), 0)
        first, second = (self.moved.chips(each, 12.5, 14) for _, each in (swap.first, swap.second))
        x = first.row(painter, line.left(), line, [before])
        if second.tokenizer.token(after) != first[before].data and x < line.right() - style.px(30):
            x = style.run(painter, x + 5, line, "=", 12, style.theme.dim)
            second.row(painter, x + 5, line, [after])

    def pictures(self) -> list[Picture]:
        swap, px = self._swap, self.appearance.style.px
        if swap is None:
            return []
        first, text = self.moved.verticalScrollBar().value(), self.misread.text
        rows = range(first, min(first + _PICTURED_ROWS, len(swap.overlap.moved)))
        left, right = QRectF(4, 0, px(290), px(25)), QRectF(px(330), 0, px(520), px(25))
        prose = right.translated(0, px(29))
        prose.setHeight(wrapped_height(self.appearance.style, text, 12, right.width(), mono=True))

        def paint(painter: QPainter, style: Style) -> None:
            style.text(painter, left, _MOVED, 14, weight=600)
            style.text(painter, right, _SWAPPED, 14, weight=600)
            style.text(painter, prose, text, 12, align=WRAPPED, mono=True)
            if not rows:
                style.text(painter, left.translated(0, px(25)), _NONE_MOVED, 13, style.theme.dim)
            with self.moved.drawing_in(style):
                for line, at in enumerate(rows, 1):
                    self._paint_moved(swap, painter, left.translated(0, line * px(25)), at)

        size = round(right.right()), round(max(prose.bottom(), (len(rows) + 1) * px(25)))
        body = Picture("Two vocabularies", "two-vocabularies", *size, self.appearance.style, paint)
        return [captioned(body, f"{swap.first[0]} against {swap.second[0]}. {self.summary.text()}")]
