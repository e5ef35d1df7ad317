"""Why a pair wins or loses: its count and rank, its words, and what becomes of it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.inspection import PairStory, pair_story, search_pairs
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.history import History
from bpe_viz.core.wording import plural, times
from bpe_viz.story.frame import Beat
from bpe_viz.ui.appearance import Look
from bpe_viz.ui.paint.lines import paint_example, paint_merge
from bpe_viz.ui.paint.style import RIGHT, fill
from bpe_viz.ui.pictures.still import Picture
from bpe_viz.ui.widgets.chart import Chart
from bpe_viz.ui.widgets.controls import Segments, button, field
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, row
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.rows import Rows
from bpe_viz.ui.widgets.view import PaintedLine

_NO_PAIR = "Click a bar, two neighbouring tokens on the stage, or a pair below."


def summary_of(story: PairStory) -> str:
    if story.rank is None:
        now = f"At step {story.step:,} it does not occur."
    else:
        now = (
            f"At step {story.step:,} it occurs {times(story.count)} in "
            f"{plural(story.words, 'distinct word')}: rank {story.rank:,} of {story.pairs:,}."
        )
    if story.merged:
        return f"{now} Round {story.merged:,} merge{'s' if story.merged > story.step else 'd'} it."
    if story.eaten:
        return f"{now} It is never merged; other merges take its tokens."
    return f"{now} It is never merged."


class Inspector(Panel):
    def __init__(self, workspace: Workspace, look: Look) -> None:
        super().__init__(workspace, look, "card")
        self._story, self._pairs = self.derived("pair"), self.derived("pairs")
        self._charted: object = None
        self.head = PaintedLine(workspace, look, "Inspected pair", 34)
        self.summary = label(role="dim", wrap=True)
        self.chart = Chart(look, "The pair's count at each step")
        self.chart.go = lambda step: workspace.playback.go_to_round(round(step))
        self.force = button(
            "Merge this pair instead", workspace.force, hint="What if it won this round?"
        )
        self.views = Segments({"words": "Words", "eaten": "Eaten by", "all": "All pairs"}, "choice")
        self.search = field("Search pairs", "Search pairs")
        self.rows = Rows(workspace, look, "Details of the pair")
        close = button("Close", lambda: workspace.inspect(False), "link")
        self.setLayout(
            column(
                row(label("Pair", "title"), (self.head, 1), close),
                self.summary,
                self.chart,
                self.force,
                row(self.views, STRETCH),
                self.search,
                (self.rows, 1),
                spacing=6,
                margins=(14, 6, 12, 8),
            )
        )
        self.follow(
            workspace.selected, workspace.stepped, self.views.chosen, self.search.textChanged
        )

    def refresh(self) -> None:
        history, pair, step = (
            self.workspace.history,
            self.workspace.pair,
            self.workspace.snapshot.step,
        )
        if history is None:
            return
        story = None
        if pair:
            story = self._story.get(
                (history, pair), step, lambda _: pair_story(history, pair, step)
            )
        elif self.workspace.inspecting:
            self.views.show_value("all")
        final = self.workspace.final
        self.head.show_line(
            lambda p, line: self.head.chips(final, 16, 9).row(p, line.left(), line, pair or ())
        )
        self.summary.setText(summary_of(story) if story else "Counting…" if pair else _NO_PAIR)
        for widget in (self.chart, self.force, self.views):
            widget.setVisible(pair is not None)
        self.force.setEnabled(self.workspace.can_force)
        self.search.setVisible(self.views.value == "all")
        if story:
            self._show_chart(story)
        if self.views.value == "all":
            self._show_pairs(history, step)
        elif story is None:
            self.rows.show_rows(0, lambda *_: None)
        elif self.views.value == "words":
            paint = partial(self._paint_word, history, story)
            self.rows.show_rows(len(story.examples), paint, empty="No word has this pair now.")
        else:
            self.rows.show_rows(
                len(story.eaten),
                partial(self._paint_eater, story),
                lambda at: self.workspace.playback.go_to_round(story.eaten[at][0], Beat.PICK),
                "No later merge takes one of its tokens.",
            )

    def _show_chart(self, story: PairStory) -> None:
        counts, key = story.counts, (self.workspace.history, story.pair, self.look.style)
        if key != self._charted:
            self._charted = key
            self.chart.setFixedHeight(self.look.style.px(104))
            self.chart.begin((0, len(counts) - 1), (0, int(counts.max())))
            self.chart.curve(np.arange(len(counts)), counts)

            def read(x: float) -> str:
                step = min(max(round(x), 0), len(counts) - 1)
                return f"step {step:,}: count {counts[step]:,}"

            self.chart.read = read
        self.chart.set_cursor(story.step)

    def _show_pairs(self, history: History, step: int) -> None:
        query = self.search.text()
        found = self._pairs.get(
            history, (step, query), lambda _: search_pairs(history, step, query)
        )
        ranks, entries = found or (np.empty(0), np.empty(0))
        self.rows.show_rows(
            len(entries),
            partial(self._paint_pair, history, ranks, entries),
            lambda at: self.workspace.inspect(True, history.pairs_of(entries[at : at + 1])[0][0]),
            "No pair matches." if found else "Counting…",
        )

    def _paint_pair(
        self,
        history: History,
        ranks: Array,
        entries: Array,
        painter: QPainter,
        line: QRectF,
        at: int,
    ) -> None:
        pen, (pair, count) = self.rows.pen, history.pairs_of(entries[at : at + 1])[0]
        if pair == self.workspace.pair:
            fill(painter, line.adjusted(-4, 0, 4, 0), pen.theme.wash, 5)
        pen.run(painter, line.left(), line, f"{ranks[at] + 1:,}", 11.5, pen.theme.dim)
        pen.text(painter, line, f"{count:,}", 12, align=RIGHT)
        line = line.adjusted(pen.px(46), 0, -pen.px(50), 0)
        self.rows.chips(self.workspace.final, 12.5, 10).row(painter, line.left(), line, pair)

    def _paint_word(
        self, history: History, story: PairStory, painter: QPainter, line: QRectF, at: int
    ) -> None:
        chips = self.rows.chips(self.workspace.final, 12.5, 12)
        paint_example(painter, line, chips, history, story.examples[at], story.step)

    def _paint_eater(self, story: PairStory, painter: QPainter, line: QRectF, at: int) -> None:
        round, taken = story.eaten[at]
        paint_merge(
            painter, line, partial(self.rows.chips, self.workspace.final), round, f"−{taken:,}"
        )

    def pictures(self) -> list[Picture]:
        return [self.chart.picture()] if self.chart.isVisible() else []
