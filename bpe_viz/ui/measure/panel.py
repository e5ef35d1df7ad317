"""The Measure tab: what each further token buys, and what it costs."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent

from bpe_viz.analysis.curves import Measures, SplitHint, first_split_hint, measures
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.tokenizer.settings import with_split
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.teaching.lessons.samples import translations
from bpe_viz.ui.measure.readout_table import ReadoutTable, TextBars, rows_of
from bpe_viz.ui.measure.scoring import Overlay, at_step, overlays, rivals_of, scored_texts
from bpe_viz.ui.measure.variant_chart import VariantChart
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.chart import Chart
from bpe_viz.ui.widgets.controls import Number, Segments, button, menu_button
from bpe_viz.ui.widgets.labels import SPLIT_TITLES, Line, label, tip
from bpe_viz.ui.widgets.layouts import banner, column, frame, row, rule
from bpe_viz.ui.widgets.library_menus import fill_texts_menu
from bpe_viz.ui.widgets.panel import Panel, Placeholder

_LONGEST = 24  # bytes; longer tokens share the last bar
_ROOM_FOR_BOTH = 380  # pixels of height


def _marked(name: str, loses_text: bool) -> str:
    """A curve can be high only because text is thrown away, and the legend must say so."""
    return f"{name} (loses text)" if loses_text else name


class MeasurePanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._measures, self._hints = self.derived("measures"), self.derived("split-hint")
        self._drawn: object = None
        self._hint: SplitHint | None = None
        self.measures: Measures | None = None
        self.compression = Chart(appearance, "Bytes per token, by vocabulary size")
        self.counts = Chart(appearance, "How often each merged pair occurred")
        self.scores = Chart(appearance, "Token scores, the likeliest first")
        self.lengths = Chart(appearance, "Learned tokens, by length in bytes")
        self.by_text = TextBars(workspace, appearance)
        self.variant = VariantChart(workspace, appearance, self.compression.name, self._go_to_size)
        self.variant.choice.activated.connect(self.outdate)
        self._lengths_drawn: object = None
        self._sized: object = None
        self._size = 0  # kept, since every key in Try it comes by here
        self._heading = Line("title")
        self._counts, self._scores = (
            frame(column(Line("title", text=chart.name), (chart, 1), 4, spacing=3))
            for chart in (self.counts, self.scores)
        )
        fill = partial(
            fill_texts_menu, workspace.library, self.requester("add-texts"), bundled=True
        )
        self.texts = menu_button(
            "Held-out texts", fill, "Measure on texts that the tokenizer was not trained on"
        )
        self.size_field = Number("Vocabulary size", 1, limits.TOKENS)
        self.width_field = Number("Embedding width", 1, 1_000_000, 768)
        self.parameters = Line("")
        self.readout = ReadoutTable(workspace, appearance, self._choose_text)
        self.explain = button("Explain the columns", self.readout.explain, "link")
        self._scored, self._recounts = self.derived("scorecard"), self.derived("recounts")
        self._overlays = self.derived("overlays")
        self.overlays: list[Overlay] = []
        self._overlaid = ""  # the name of the text that the user wants pinned runs drawn for
        self._lossy: set[str] = set()  # the names of the texts that lose characters
        self.hint = label(role="note", wrap=True)
        self.change = button("", self._change_split, "link")
        self.banner = banner(self.hint, self.change, padding=4)
        self._sizing = frame(row(label("Vocabulary size", "dim"), self.size_field, 8, spacing=6))
        width = label("Embedding width", "dim")
        width.setToolTip(tip("How many numbers a model keeps for each token"))
        main = column(
            row((self._heading, 1), (self.variant.choice, 1), self.texts),
            self.banner,
            (self.compression, 1),
            (self.variant, 1),
            (self.by_text, 1),
            spacing=5,
            margins=(18, 8, 14, 4),
        )
        side = column(
            (self._counts, 1),
            (self._scores, 1),
            (column(Line("title", text=self.lengths.name), (self.lengths, 1), spacing=3), 1),
            spacing=3,
            margins=(14, 13, 12, 6),
        )
        self._charts = frame(row((main, 5), rule(vertical=True), (side, 3), spacing=0))
        self._table = self.readout.with_head()
        self.parts = Segments({"charts": "Charts", "scorecard": "Scorecard"})
        self.parts.chosen.connect(self.outdate)
        sizes = row(
            self._sizing,
            width,
            self.width_field,
            (self.parameters, 1),
            self.explain,
            self.parts,
            spacing=6,
        )
        sizes.setContentsMargins(18, 4, 12, 4)
        self._body = column((self._charts, 1), rule(), self._table, sizes, spacing=0)
        self.placeholder = Placeholder(workspace, self._body)
        self.setLayout(column(self.placeholder))
        self.compression.go = self._go_to_size
        self.compression.read = self._read_size
        self.counts.go = lambda x: workspace.navigation.measure_at(round(x))
        self.size_field.setKeyboardTracking(False)
        self.size_field.valueChanged.connect(self._go_to_size)
        self.follow(
            workspace.navigation.tab_snapshot_changed,
            workspace.library.changed,
            workspace.library.switched,
            workspace.quiz.changed,
        )
        self.follow(workspace.try_it.changed, self.width_field.valueChanged)

    def refresh(self) -> None:
        workspace = self.workspace
        if self.placeholder.take_over():
            return
        final, texts = workspace.subject.final, tuple(workspace.library.texts)
        history = workspace.subject.run.history if workspace.subject.run else None
        self._arrange()
        if not (workspace.subject.has_timeline or texts):
            texts = tuple(translations())
        self.measures = found = self._measures.latest(
            final, texts, partial(measures, final, history, texts)
        )
        snapshot = workspace.navigation.snapshot_in(Tab.MEASURE)
        step, last = snapshot.step, workspace.navigation.last_revealed_step
        self._show_scorecard(found, texts, snapshot)
        looks = self.appearance.style, self.size(), self.parts.value
        key = found, self.overlays, self._lossy, self._measures.problem, last, looks
        if key != self._drawn:
            self._drawn = key
            self.by_text.show_curves(found.curves if found else (), self._why_unmeasured)
            self._draw_compression(found, last)
            self._draw_counts(found, last)
        self._show_hint(texts)
        if snapshot is not self._sized:
            self._sized, self._size = snapshot, snapshot.size
        with QSignalBlocker(self.size_field):
            self.size_field.setValue(self._size)
        parameters = self._size * self.width_field.value()
        self.parameters.setText(f"gives {parameters:,} parameters")

        if (key, step) != self._lengths_drawn:
            self._lengths_drawn = key, step
            self._draw_lengths(found, step)
            self._draw_scores(found.scores_at(step) if found else np.empty(0))
        if found:
            self.compression.set_cursor(found.sizes[step])
            self.counts.set_cursor(max(step, 1))

    def _show_scorecard(
        self, found: Measures | None, texts: tuple[HeldOut, ...], snapshot: Snapshot
    ) -> None:
        """Fill in the table, and find the curves of the pinned runs."""
        final, run = self.workspace.subject.final, self.workspace.subject.run
        rivals, listed = rivals_of(self.workspace), [None, *texts] if run else [*texts]
        curves, scored, recounts = found.curves if found else [], None, None
        measured = [(curve.name, curve.size) for curve in curves[1 if run else 0 :]]
        if found and measured == [(text.name, text.size) for text in texts]:  # they may be stale
            work = partial(scored_texts, final, run, texts, rivals)
            scored = self._scored.get((final, texts, rivals), None, work)
        if scored and snapshot.is_final:
            recounts = [each and each.readout for each in scored]
        elif scored:
            recounts = self._recounts.get(scored, snapshot.step, partial(at_step, scored, snapshot))
        self.readout.show_scores(list(rows_of(curves, snapshot.step, listed, scored, recounts)))
        self._share_the_height()
        known = [each for each in scored or () if each]
        self._lossy = {each.text.name for each in known if each.readout.lost}
        self.overlays = []
        if rivals and known:
            # Until the user clicks a text, it is the first held-out one, or else the corpus.
            wanted = (self._overlaid, *(text.name for text in texts))
            chosen = next((k for name in wanted for k in known if k.text.name == name), known[0])
            work_out = partial(overlays, rivals, chosen)
            self.overlays = self._overlays.get((rivals, chosen), None, work_out) or []

    def _choose_text(self, name: str) -> None:
        self._overlaid = name
        self.outdate()

    def _share_the_height(self) -> None:
        """A low window has no room for both the charts and the scorecard, so the user picks one."""
        px, has_rows = self.appearance.style.px, bool(self.readout.rows)
        is_low = self.height() < px(_ROOM_FOR_BOTH)
        is_alone = is_low and has_rows and self.parts.value == "scorecard"
        shows_table = is_alone or (has_rows and not is_low)
        self.parts.setVisible(is_low and has_rows)
        self._charts.setVisible(not is_alone)
        self._table.setVisible(shows_table)
        self.explain.setVisible(shows_table)
        self._body.setStretchFactor(self._table, int(is_alone))
        self.readout.limit_rows(None if is_alone else self.height() // px(85))

    def _arrange(self) -> None:
        """Show only the charts that this tokenizer has figures for."""
        workspace, has_steps = self.workspace, self.workspace.subject.has_timeline
        self.by_text.setVisible(not has_steps)
        self.compression.setVisible(not self.variant.take_over() and has_steps)
        self._heading.setVisible(self.variant.choice.isHidden())
        self._sizing.setVisible(has_steps)
        self._counts.setVisible(
            bool(workspace.subject.history or workspace.subject.final.model.counts)
        )
        self._scores.setVisible(bool(workspace.subject.final.ordinary_scores))
        sample = "Bytes per token, on one model-translated paragraph"
        by_text = self.by_text.accessibleName() if workspace.library.texts else sample
        self._heading.setText(self.compression.name if has_steps else by_text)

    def _draw_scores(self, scores: Array) -> None:
        if not len(scores):
            self.scores.say("")
            return
        self.scores.begin((1, max(2, len(scores))), (min(float(scores[-1]), -1), 0))
        self.scores.curve(np.arange(1, len(scores) + 1), scores)
        self.scores.read_whole(1, len(scores), lambda n: f"rank {n:,}: score {scores[n - 1]:.2f}")

    @property
    def _why_unmeasured(self) -> str:
        return self._measures.problem or "Measuring…"

    def _draw_compression(self, found: Measures | None, last: int) -> None:
        chart = self.compression
        if found is None:
            chart.say(self._why_unmeasured)
        elif not found.curves:
            chart.say("Choose a text under “Held-out texts” to measure this tokenizer on.")
        elif len(found.sizes) < 2:
            steps = "rounds" if self.workspace.stage.pruning else "merges"
            chart.say(f"There are no {steps} to measure.")
        else:
            sizes = found.sizes[: last + 1]
            ratios = [curve.bytes_per_token[: last + 1] for curve in found.curves]
            pinned = [each.curve.bytes_per_token for each in self.overlays]
            top = max(float(ratio.max()) for ratio in (*ratios, *pinned))
            every = np.concatenate([found.sizes, *(each.sizes for each in self.overlays)])
            chart.begin((every.min(), every.max()), (0, top * 1.12))
            rising = slice(None, None, -1 if found.earlier else 1)  # pruning's sizes fall
            for series, (curve, ratio) in enumerate(zip(found.curves, ratios, strict=True)):
                chart.curve(
                    sizes[rising],
                    ratio[rising],
                    series,
                    _marked(shortened(curve.name, 30), curve.name in self._lossy),
                )
            for series, overlay in enumerate(self.overlays, len(ratios)):
                self._draw_overlay(overlay, series)

    def _draw_overlay(self, overlay: Overlay, series: int) -> None:
        """A diamond marks where a pinned run ends. Of a Unigram run, only that end was kept."""
        sizes, ratios, colours = (
            overlay.sizes,
            overlay.curve.bytes_per_token,
            self.appearance.style.theme.series,
        )
        name = f"{shortened(overlay.curve.name, 16)} with {shortened(overlay.name, 30)}"
        self.compression.curve(sizes, ratios, series, _marked(name, overlay.loses_text))
        self.compression.diamonds(
            sizes[-1:].tolist(), ratios[-1:].tolist(), colours[series % len(colours)]
        )

    def _draw_counts(self, found: Measures | None, last: int) -> None:
        if not (found and len(found.counts)):
            self.counts.say("There are no counts." if found else "")
            return
        counts = found.counts[:last]
        self.counts.begin(
            (1, len(found.counts)), (0, float(np.log10(counts.max(initial=1)))), log=True
        )
        self.counts.curve(np.arange(1, len(counts) + 1), np.log10(counts))
        self.counts.read_whole(
            1, len(counts), lambda n: f"round {n:,}: count {counts[n - 1]:,}" if n else ""
        )

    def _draw_lengths(self, found: Measures | None, step: int) -> None:
        lengths = found.lengths_at(step) if found else np.empty(0)
        if not len(lengths):
            self.lengths.say("There are no learned tokens yet." if found else "")
            return
        heights = np.bincount(np.minimum(lengths, _LONGEST))
        self.lengths.begin((0.4, max(len(heights), 8) - 0.4), (0, int(heights.max())), whole=True)
        self.lengths.bars(np.arange(len(heights)), heights)

        def tooltip(length: int) -> str:
            more = " or more" if length == _LONGEST else ""
            return f"{plural(length, 'byte')}{more}: {plural(heights[length], 'token')}"

        self.lengths.read_whole(1, len(heights) - 1, tooltip)

    def _step_at(self, size: float) -> int:
        sizes = self.measures.sizes if self.measures else np.zeros(1)
        if self.measures and self.measures.earlier:  # few steps, far apart and falling
            return int(np.abs(sizes - size).argmin())
        return min(int(np.searchsorted(sizes, round(size))), len(sizes) - 1)

    def _go_to_size(self, size: float) -> None:
        if not self.measures:
            return
        step = self._step_at(size)
        if self.measures.earlier and abs(size - self._size) == 1:  # an arrow goes a whole step
            shown = self.workspace.navigation.snapshot_in(Tab.MEASURE)
            step = shown.step - round(size - self._size)
        self.workspace.navigation.measure_at(max(step, 0))
        self.outdate()  # the field shows the step's own size

    def _read_size(self, size: float) -> str:
        found, step = self.measures, self._step_at(size)
        if not found or step > self.workspace.navigation.last_revealed_step:
            return ""
        lines = (
            f"{curve.name}: {curve.bytes_per_token[step]:.2f} bytes per token"
            for curve in found.curves
        )
        return "\n".join([f"{found.sizes[step]:,} tokens (after {plural(step, 'round')})", *lines])

    def _show_hint(self, held_out: tuple[HeldOut, ...]) -> None:
        workspace, document = self.workspace, self.workspace.training.result.document
        splitter = workspace.subject.final.vocabulary.splitter
        texts = (*held_out, HeldOut.of("your try-it text", workspace.try_it.text))
        if not document.options.counts:
            texts += (HeldOut.of("the corpus", document.raw),)
        found = (
            self._hints.latest(splitter, texts, lambda _: first_split_hint(splitter, texts))
            if workspace.subject.history
            else None
        )
        self.banner.setVisible(found is not None)
        if found:
            name, hint = found
            self._hint, better = hint, SPLIT_TITLES[hint.better]
            self.hint.setText(
                f"The split cuts {name} into {plural(hint.words, 'word')}, and each needs at least "
                f"one token. The {better} would make only {hint.better_words:,}."
            )
            self.change.setText(f"Use the {better}")

    def _change_split(self) -> None:
        if self._hint:
            training = self.workspace.training
            training.ask(settings=with_split(training.settings, self._hint.better))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.outdate()

    def pictures(self) -> list[Picture]:
        main = self.compression if self.variant.isHidden() else self.variant.chart
        return [
            chart.picture()
            for chart in (main, self.counts, self.scores, self.lengths)
            if chart.curves and not self.placeholder.active
        ]
