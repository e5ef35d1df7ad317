"""The selected token: its merge tree, the tokens built from it, and words that have it."""

from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.inspection import Example, children, examples, holders, merges_using
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.paint.chips import described, origin_of
from bpe_viz.paint.lines import paint_example, paint_merge
from bpe_viz.paint.pictures.still import Picture, tree_picture
from bpe_viz.paint.style import RIGHT
from bpe_viz.paint.tree import Tree
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Segments
from bpe_viz.ui.widgets.labels import Line, label
from bpe_viz.ui.widgets.layouts import STRETCH, column, row
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.rows import RowList
from bpe_viz.ui.widgets.view import View

_MOST_EXAMPLES = 40
_MOST_SEARCHED = 2000  # places where a token's text stands


@dataclass(frozen=True)
class _Related:
    step: int
    children: list[int]
    examples: list[Example]
    rounds: list[int] = field(default_factory=list)  # the round that makes each child
    paths: list[tuple[int, list[int]]] = field(default_factory=list)  # Unigram: count and ids


def _related_by_pruning(
    timeline: PruneTimeline, snapshot: Snapshot, id: int, _: object
) -> _Related:
    if id in snapshot.special_by_id or not snapshot.has(id):
        return _Related(snapshot.step, [], [])
    step = timeline.by_step[snapshot.step]
    words = islice(step.users_of(id, timeline.words, _MOST_SEARCHED), _MOST_EXAMPLES)
    paths = [(word.times, [edge.id for edge in step.best_path(word.text)]) for word in words]
    return _Related(snapshot.step, holders(snapshot, id), [], paths=paths)


def _related_by_merging(
    snapshot: Snapshot, history: MergeHistory | None, id: int, _: object
) -> _Related:
    if id in snapshot.special_by_id or not snapshot.has(id):
        return _Related(snapshot.step, [], [])
    if not (snapshot.model.merges_apply or snapshot.model.merges):
        return _Related(snapshot.step, holders(snapshot, id), [])
    found = (
        examples(history, history.positions(id, snapshot.step), _MOST_EXAMPLES)[0]
        if history
        else []
    )
    return _Related(snapshot.step, children(snapshot, id), found, merges_using(snapshot, id))


class MergeTreeView(View):
    def draw(self, painter: QPainter) -> None:
        selection, box = self.workspace.selection, self.box
        id, final = selection.revealed_token, selection.numbering
        width = height = 0.0
        if id is None:
            has_trees = final.model.merges_apply or final.model.merges
            purpose = "how it was built" if has_trees else "the longer tokens that contain it"
            self.say_empty(painter, f"Click a token, here or anywhere, to see {purpose}.")
        else:
            for size in (18, 15, 13, 11):
                self.painted = []
                tree = Tree(self.chips(final, size), final, id)
                width, height = tree.width + 6, tree.height + 6
                if width <= box.width() and height <= box.height():
                    break
            x = max(3, (box.width() - tree.width) / 2) - self.horizontalScrollBar().value()
            y = max(3, (box.height() - tree.height) / 2) - self.verticalScrollBar().value()
            tree.paint(painter, round(x), round(y))
        self.scroll_over(QSizeF(width, height), box.size(), 12)


class TokenDetails(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._related = self.derived("related-tokens")
        self.title, self.facts = label(role="title"), Line(right=True)
        self.tree = MergeTreeView(workspace, appearance, "Merge tree")
        self.views = Segments({"children": "Built from it", "words": "Example words"}, "choice")
        self.rows = RowList(workspace, appearance, "Related tokens and words")
        self._column = column(
            row(self.title, (self.facts, 1)),
            (self.tree, 5),
            row(self.views, STRETCH),
            (self.rows, 2),
            spacing=4,
            margins=(14, 12, 14, 4),
        )
        self.setLayout(self._column)
        self.follow(
            workspace.selection.changed,
            workspace.navigation.tab_snapshot_changed,
            workspace.quiz.changed,
            self.views.chosen,
        )

    def refresh(self) -> None:
        workspace, history = self.workspace, self.workspace.subject.history
        id, final = workspace.selection.revealed_token, workspace.selection.numbering
        has_trees = final.model.merges_apply
        has_trees |= bool(final.model.merges)  # WordPiece learns by merges, and encodes without
        self.title.setText("How it was built" if has_trees else "Token")
        self._column.setStretchFactor(self.rows, 2 if has_trees else 20)
        self.views.buttons["children"].setText(
            "Built from it" if has_trees else "Tokens that contain it"
        )
        self.views.buttons["words"].setVisible(workspace.subject.run is not None)
        if workspace.subject.run is None:
            self.views.show_value("children")
        self.tree.redraw()
        self.views.setVisible(id is not None)
        self.rows.setVisible(id is not None)
        if id is None:
            self.facts.setText("")
            return
        origin = origin_of(final, id)
        self.facts.setText(origin if id in final.special_by_id else f"id {id} · {origin}")
        self.tree.setAccessibleDescription(described(final, id))
        snapshot = workspace.navigation.snapshot_in(Tab.VOCABULARY)
        source = final, id, workspace.quiz.reveals_later_rounds
        if workspace.stage.pruning:
            work = partial(_related_by_pruning, workspace.stage.pruning.timeline, snapshot, id)
        else:
            work = partial(_related_by_merging, snapshot, history, id)
        related = self._related.latest(source, snapshot.step, work) or _Related(0, [], [])

        def paint_child(painter: QPainter, line: QRectF, at: int) -> None:
            child = related.children[at]
            if has_trees:
                paint_merge(
                    painter, line, self.rows.chips, final, related.rounds[at], f"id {child}"
                )
            else:
                style = self.rows.paint_style
                style.text(painter, line, f"id {child}", 11.5, style.theme.dim, RIGHT)
                self.rows.chips(final, 12.5).row(painter, line.left(), line, [child])

        def paint_word(painter: QPainter, line: QRectF, at: int) -> None:
            chips = self.rows.chips(final, 12.5)
            if history:
                paint_example(painter, line, chips, history, related.examples[at], related.step)
            else:
                count, ids = related.paths[at]
                chips.style.text(painter, line, f"×{count:,}", 11.5, chips.style.theme.dim, RIGHT)
                chips.row(painter, line.left(), line.adjusted(0, 0, -chips.style.px(60), 0), ids)

        if self.views.value == "children":
            self.rows.show_rows(
                len(related.children),
                paint_child,
                lambda at: workspace.selection.select_token(related.children[at]),
                "No token is built from it so far." if has_trees else "No other token contains it.",
            )
        else:
            empty = "No word uses it in this round."
            self.rows.show_rows(len(related.examples or related.paths), paint_word, empty=empty)

    def pictures(self) -> list[Picture]:
        id, final = self.workspace.selection.revealed_token, self.workspace.selection.numbering
        return [] if id is None else [tree_picture(self.appearance.style, final, id)]
