"""Why a pair wins or loses: its count and place, its words, and what becomes of it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.inspection import PairReport, pair_report, search_pairs
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.wording import plural, times
from bpe_viz.core.training.merging.history import MergeHistory, Ratio
from bpe_viz.paint.lines import paint_example, paint_merge
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.paint.style import RIGHT, fill
from bpe_viz.story.merging.standings import score_text, short_score_text
from bpe_viz.story.moment import Beat
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.chart import Chart
from bpe_viz.ui.widgets.controls import Segments, button, field
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, row
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.rows import RowList
from bpe_viz.ui.widgets.view import PaintedLine

_NO_PAIR = "Click a bar, two neighbouring tokens on the stage, or a pair below."


def _when(step: int) -> str:
    return f"After round {step:,}" if step else "Before round 1"


def summary_of(report: PairReport) -> str:
    when = _when(report.step)
    now = f"{when} it does not occur."
    if report.count:
        words = plural(report.words, "distinct word")
        now = f"{when} it occurs {times(report.count)} in {words}"
        if ratio := report.ratio:
            now += f", and scores {ratio.pair:,}/({ratio.left:,} × {ratio.right:,}) = "
            now += score_text(ratio)
        now += f". That is place {report.rank:,} of {report.pairs:,} pairs." if report.rank else "."
    if report.obstacle:
        return f"{now} The rules do not let it merge: {report.obstacle.title}."
    if report.merged:
        verb = "merges" if report.merged > report.step else "merged"
        return f"{now} Round {report.merged:,} {verb} it."
    if report.losses:
        return f"{now} It is never merged, because other merges take its tokens first."
    return f"{now} It is never merged."


class Inspector(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "card")
        self._report, self._pairs = self.derived("pair"), self.derived("pairs")
        self._charted: object = None
        self.head = PaintedLine(workspace, appearance, "Inspected pair", 34)
        self.summary = label(role="dim", wrap=True)
        self.chart = Chart(appearance, "The pair's count after each round")
        self.chart.go = lambda step: workspace.playback.go_to_round(round(step))
        self.force = button(
            "Merge this pair instead", workspace.force, hint="What if it won this round?"
        )
        self.views = Segments(
            {"words": "Words", "eaten": "Rival merges", "all": "All pairs"}, "choice"
        )
        self.views.buttons["words"].setToolTip("The words that have this pair, and how often")
        self.views.buttons["eaten"].setToolTip("The merges that use up one of its two tokens")
        self.search = field("Search pairs", "Search pairs")
        self.rows = RowList(workspace, appearance, "Details of the pair")
        close = button("Close", lambda: workspace.selection.inspect(False), "link")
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
        workspace.selection.changed.connect(self._offer_all_pairs)
        self.follow(
            workspace.selection.changed,
            workspace.navigation.stepped,
            self.views.chosen,
            self.search.textChanged,
        )

    def _offer_all_pairs(self) -> None:
        if self.workspace.selection.inspecting and self.workspace.selection.pair is None:
            self.views.show_value("all")

    def refresh(self) -> None:
        history = self.workspace.subject.history
        pair = self.workspace.selection.pair
        step = self.workspace.navigation.snapshot.step
        if history is None:
            return
        report, language, history = None, history.counted_in(step), history.counted_at(step)
        if pair:
            report = self._report.latest(
                (history, pair), step, lambda _: pair_report(history, pair, step)
            )
        final = self.workspace.subject.final
        self.head.show_line(
            lambda p, line: self.head.chips(final, 16, 9).row(p, line.left(), line, pair or ())
        )
        summary = summary_of(report) if report else "Counting…" if pair else _NO_PAIR
        self.summary.setText(f"Only {language} counts now. {summary}" if language else summary)
        for widget in (self.chart, self.force, self.views):
            widget.setVisible(pair is not None)
        self.force.setEnabled(self.workspace.selection.can_force)
        self.search.setVisible(self.views.value == "all")
        if report:
            self._show_chart(history, report)
        if self.views.value == "all":
            self._show_pairs(history, step)
        elif report is None:
            self.rows.show_rows(0, lambda *_: None)
        elif self.views.value == "words":
            paint = partial(self._paint_word, history, report)
            self.rows.show_rows(len(report.examples), paint, empty="No word has this pair now.")
        else:
            self.rows.show_rows(
                len(report.losses),
                partial(self._paint_loss, report),
                lambda at: self.workspace.playback.go_to_round(report.losses[at][0], Beat.PICK),
                "No later merge uses up one of its tokens.",
            )

    def _show_chart(self, history: MergeHistory, report: PairReport) -> None:
        counts = report.counts
        key = history, report.pair, self.appearance.style
        if key != self._charted:
            self._charted = key
            self.chart.setFixedHeight(self.appearance.style.px(104))
            self.chart.begin((0, len(counts) - 1), (0, int(counts.max())), whole=True)
            self.chart.curve(np.arange(len(counts)), counts)
            self.chart.read_whole(0, len(counts) - 1, lambda n: f"{_when(n)}: {times(counts[n])}")
        self.chart.set_cursor(report.step)

    def _show_pairs(self, history: MergeHistory, step: int) -> None:
        query = self.search.text()
        found = self._pairs.latest(
            history, (step, query), lambda _: (step, *search_pairs(history, step, query))
        )
        listed_at, ranks, entries = found or (step, np.empty(0), np.empty(0))
        uses = history.uses(listed_at) if history.by_ratio else None
        self.rows.show_rows(
            len(entries),
            partial(self._paint_pair, history, ranks, entries, uses),
            lambda at: self.workspace.selection.inspect(
                True, history.pairs_of(entries[at : at + 1])[0][0]
            ),
            "No pair matches." if found else "Counting…",
        )

    def _paint_pair(
        self,
        history: MergeHistory,
        ranks: Array,
        entries: Array,
        uses: Array | None,
        painter: QPainter,
        line: QRectF,
        at: int,
    ) -> None:
        style = self.rows.paint_style
        pair, count = history.pairs_of(entries[at : at + 1])[0]
        if pair == self.workspace.selection.pair:
            fill(painter, line.adjusted(-4, 0, 4, 0), style.theme.wash, 5)
        rank, figure = f"{ranks[at] + 1:,}", f"{count:,}"
        if ranks[at] < 0:
            rank, figure = "–", f"{history.obstacle(pair).title} · {figure}"
        elif uses is not None:
            ratio = Ratio(count, int(uses[pair[0]]), int(uses[pair[1]]))
            figure = f"{short_score_text(ratio)} · {figure}"
        style.run(painter, line.left(), line, rank, 11.5, style.theme.dim)
        style.text(painter, line, figure, 12, align=RIGHT)
        taken = max(style.px(50), style.width(figure, 12) + 6)
        line = line.adjusted(style.px(46), 0, -taken, 0)
        self.rows.chips(self.workspace.subject.final, 12.5, 10).row(
            painter, line.left(), line, pair
        )

    def _paint_word(
        self, history: MergeHistory, report: PairReport, painter: QPainter, line: QRectF, at: int
    ) -> None:
        chips = self.rows.chips(self.workspace.subject.final, 12.5, 12)
        paint_example(painter, line, chips, history, report.examples[at], report.step)

    def _paint_loss(self, report: PairReport, painter: QPainter, line: QRectF, at: int) -> None:
        round, taken = report.losses[at]
        paint_merge(
            painter, line, self.rows.chips, self.workspace.subject.final, round, f"−{taken:,}"
        )

    def pictures(self) -> list[Picture]:
        return [self.chart.picture()] if self.chart.isVisible() else []
