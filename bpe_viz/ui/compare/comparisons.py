"""The three views of the Compare tab."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.comparison import Overlap, misread, overlap
from bpe_viz.controller.try_it import encode_typed
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core import encoding
from bpe_viz.core.encoding import Encoding
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import printable, utf8
from bpe_viz.core.wording import file_size, plural, shortened
from bpe_viz.formats.encode_only import EncodeOnlyTokenizer, ids_of
from bpe_viz.project.lessons import languages
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.paint.style import RIGHT, fill
from bpe_viz.ui.widgets.aligned import Aligned, AlignedView
from bpe_viz.ui.widgets.controls import Choice
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import Line, label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.rows import Rows
from bpe_viz.ui.widgets.view import PaintedLine

Named = tuple[str, Snapshot | EncodeOnlyTokenizer]
_NONE = "Choose tokenizers from the menu above."


class _Comparison(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._result = self.derived(type(self).__name__)
        self.follow(workspace.library.changed, workspace.subject_changed, workspace.try_it.encoded)

    def compared(self) -> tuple[list[Named], object, object]:
        """The tokenizers, then what they are and at which step, as keys for the result."""
        workspace, run = self.workspace, self.workspace.run_snapshot
        named: list[Named] = []
        for entry in workspace.library.compared:
            if entry is None:
                named.append((f"Your run ({plural(run.step, 'merge')})", run))
            elif isinstance(entry.tokenizer, EncodeOnlyTokenizer):
                named.append((f"{entry.name} (encode-only)", entry.tokenizer))
            elif entry.tokenizer is workspace.final and not workspace.typing_snapshot.is_final:
                now = workspace.typing_snapshot
                named.append((f"{entry.name} ({plural(now.step, 'merge')})", now))
            elif entry.tokenizer:
                named.append((entry.name, entry.tokenizer))
        return (
            named,
            (run.vocabulary, *workspace.library.compared),
            tuple(name for name, _ in named),
        )


def _aligned(named: list[Named], text: str, special: bool, _: Monitor) -> Aligned:
    rows = []
    for name, tokenizer in named:
        found = encode_typed(tokenizer, text, special)
        if found.problem:
            raise BpeVizError(f"{name}: {found.problem}")
        rows.append((name, tokenizer, Encoding(found.ids, found.spans)))
    return Aligned.of(rows)


class SameText(_Comparison):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.view = AlignedView(workspace, appearance, "The same text under each tokenizer")
        note = Line()
        note.setText(
            "The try-it text, with each tokenizer's token count. Boxes mark where their "
            "boundaries differ."
        )
        self.setLayout(column(note, (self.view, 1)))

    def refresh(self) -> None:
        named, subject, steps = self.compared()
        request = self.workspace.try_it.text, self.workspace.try_it.special
        aligned = self._result.get(subject, (steps, request), partial(_aligned, named, *request))
        empty = "Type something in the try-it field below." if named else _NONE
        self.view.show_aligned(
            aligned or Aligned([], [], [], []), empty if aligned else self._result.problem
        )


@dataclass(frozen=True)
class TokenCounts:
    tokenizers: list[str]
    texts: list[tuple[str, int, list[int]]]  # a name, its bytes, and its tokens under each
    unknown: list[list[int]]  # how many of those stand for text that the tokenizer cannot spell


def _count_tokens(
    named: list[Named], texts: list[tuple[str, str]], monitor: Monitor
) -> TokenCounts:
    rows, unknown = [], []
    for name, text in texts:
        monitor.check()
        ids = [ids_of(each, text, monitor) for _, each in named]
        rows.append((name, len(utf8(text)), [len(some) for some in ids]))
        unknown.append(
            [some.count(each.unknown) for some, (_, each) in zip(ids, named, strict=True)]
        )
    return TokenCounts([name for name, _ in named], rows, unknown)


class TokensPerText(_Comparison):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.token_counts = TokenCounts([], [], [])
        self.head = PaintedLine(workspace, appearance, "Tokenizers", 22)
        self.rows = Rows(workspace, appearance, "Tokens per text", 23)
        note = Line()
        note.setText(
            "Tokens for one paragraph in each language (model-translated from the English), and "
            "for your own texts."
        )
        self.setLayout(column(note, 8, self.head, (self.rows, 1), spacing=0))

    def refresh(self) -> None:
        named, subject, steps = self.compared()
        own = [text for text in self.workspace.library.texts if text[0] not in languages()]
        texts = [*own, *languages().items()]
        self.token_counts = self._result.get(
            subject, (steps, own), partial(_count_tokens, named, texts)
        ) or TokenCounts([], [], [])
        empty = self._result.problem or ("Counting…" if named else _NONE)
        self.rows.show_rows(
            len(self.token_counts.texts) * bool(named), self._paint_row, empty=empty
        )
        self.rows.setAccessibleDescription(
            "; ".join(f"{name}: {counts}" for name, _, counts in self.token_counts.texts)
        )
        self.head.show_line(self._paint_head)

    def _cells(self, line: QRectF) -> list[QRectF]:
        left, count = self.appearance.style.px(190), max(1, len(self.token_counts.tokenizers))
        width = (self.rows.box.width() - 8 - left) / count
        return [
            QRectF(line.left() + left + at * width, line.top(), width - 12, line.height())
            for at in range(count)
        ]

    def _paint_head(self, painter: QPainter, line: QRectF) -> None:
        for cell, name in zip(self._cells(line), self.token_counts.tokenizers, strict=False):
            self.appearance.style.text(painter, cell, name, 12.5, weight=600)

    def _paint_row(self, painter: QPainter, line: QRectF, at: int) -> None:
        style, (name, size, counts) = self.appearance.style, self.token_counts.texts[at]
        # The translations say the same, so they share a scale; any other text has its own.
        alike = (
            [c for other, _, c in self.token_counts.texts if other in languages()]
            if name in languages()
            else [counts]
        )
        top = max(1, *map(max, alike))
        box = QRectF(line.left(), line.top(), style.px(174), line.height())
        style.text(painter, box.adjusted(0, 0, -style.px(66), 0), name, 13)
        style.text(painter, box, file_size(size), 11.5, style.theme.dim, RIGHT)
        unknown = self.token_counts.unknown[at]
        # A tokenizer that loses text needs few tokens, but that is no win.
        least = min((c for c, lost in zip(counts, unknown, strict=True) if not lost), default=0)
        room = style.width(f"{top:,}", 12.5, 700) + style.px(
            100 * any(map(any, self.token_counts.unknown)) + 8
        )
        for cell, count, lost in zip(self._cells(line), counts, unknown, strict=True):
            fewest = count == least and not lost and (count < max(counts) or any(unknown))
            length = max(2.0, (cell.width() - room) * count / top)
            bar = QRectF(cell.left(), cell.center().y() - style.px(7), length, style.px(14))
            fill(painter, bar, style.theme.accent if fewest else style.theme.bar, 3)
            x = style.run(
                painter, bar.right() + 6, cell, f"{count:,}", 12.5, weight=700 if fewest else 400
            )
            if lost:
                style.run(painter, x + 6, cell, f"{lost:,} unknown", 11.5, style.theme.error)


@dataclass(frozen=True)
class VocabularySwap:
    first: tuple[str, Snapshot]
    second: tuple[str, Snapshot]
    overlap: Overlap
    ids: list[int]
    misread: str


def _swap(
    first: tuple[str, Snapshot], second: tuple[str, Snapshot], text: str, _: Monitor
) -> VocabularySwap:
    ids = encoding.encode_ids(first[1], text[:2000])
    return VocabularySwap(first, second, overlap(first[1], second[1]), ids, misread(ids, second[1]))


class TwoVocabularies(_Comparison):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._offered: list[str] = []
        self.first = Choice("First vocabulary", {}, lambda _: self.outdate()).narrow(20)
        self.second = Choice("Second vocabulary", {}, lambda _: self.outdate()).narrow(20)
        self.summary = label(wrap=True)
        why = "A model knows only ids. That is why its tokenizer cannot be swapped after training."
        self.moved = Rows(workspace, appearance, "Shared tokens whose id changed")
        self.misread = Editor("The first's ids, decoded by the second")
        self.misread.setObjectName("code")
        self.misread.setReadOnly(True)
        left = column(label("Same token, another id", "title"), (self.moved, 1), spacing=4)
        right = column(
            label("If they were swapped", "title"),
            (self.misread, 1),
            label(why, "small", wrap=True),
            spacing=4,
        )
        self._body = frame(row((left, 2), (right, 3), spacing=18, margins=(0, 6, 0, 0)))
        choices = row(self.first, label("against", "dim"), self.second, STRETCH)
        self.setLayout(column(choices, self.summary, (self._body, 99), STRETCH))

    def refresh(self) -> None:
        named, subject, steps = self.compared()
        exact = [(name, each) for name, each in named if isinstance(each, Snapshot)]
        if (names := [name for name, _ in exact]) != self._offered:
            fresh, self._offered = len(names) != len(self._offered), names
            for choice in (self.first, self.second):
                choice.offer({str(at): name for at, name in enumerate(names)})
                choice.setEnabled(len(names) > 1)
            if fresh:
                self.second.setCurrentIndex(len(names) - 1)
        swap = None
        if len(exact) > 1:
            a, b, text = (
                self.first.currentIndex(),
                self.second.currentIndex(),
                self.workspace.try_it.text,
            )
            swap = self._result.get(
                (subject, a, b), (steps, text), partial(_swap, exact[a], exact[b], text)
            )
        self._body.setVisible(swap is not None)
        if swap is None:
            need = "This view needs two tokenizers that are not encode-only."
            self.summary.setText(self._result.problem or "Comparing…" if len(exact) > 1 else need)
            return
        found = swap.overlap
        self.summary.setText(
            f"They share {plural(found.shared, 'token')}: {found.same_id:,} with the same id and "
            f"{len(found.moved):,} with another. {found.only_first:,} are only in the first, and "
            f"{found.only_second:,} only in the second."
        )
        self.moved.show_rows(
            len(found.moved),
            partial(self._paint_moved, swap),
            empty="No shared token changed its id.",
        )
        ids = shortened(" ".join(map(str, swap.ids)), 300)
        self.misread.show_text(
            f"{swap.first[0]} encodes your text as\n{ids}\n\n{swap.second[0]} decodes that "
            f"as\n{printable(swap.misread)}"
        )

    def _paint_moved(self, swap: VocabularySwap, painter: QPainter, line: QRectF, at: int) -> None:
        before, after = swap.overlap.moved[-1 - at]  # merged tokens say more than base symbols
        style = self.appearance.style
        style.text(painter, line, f"{before} → {after}", 12.5, align=RIGHT)
        line = line.adjusted(0, 0, -style.px(120), 0)
        self.moved.chips(swap.first[1], 12.5, 14).row(painter, line.left(), line, [before])
