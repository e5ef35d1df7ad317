"""The chart that only a run of parity-aware BPE or of SuperBPE has."""

from collections.abc import Callable
from functools import partial

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.project.variant_curves import VARIANTS, Curves, Variant
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.chart import Chart
from bpe_viz.ui.widgets.controls import Choice
from bpe_viz.ui.widgets.labels import label, say
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.panel import Panel


class VariantChart(Panel):
    """It takes the place of the chart named `usual`, and `choice` switches between them."""

    def __init__(
        self,
        workspace: Workspace,
        appearance: Appearance,
        usual: str,
        go_to_size: Callable[[float], object],
    ) -> None:
        super().__init__(workspace, appearance)
        self._usual, self._curves = usual, self.derived("variant")
        self._drawn: object = None
        self._offered: dict[str, Variant] = {}
        self.choice = Choice("Chart", {}, lambda _: None).narrow(20)
        self.chart = Chart(appearance, "The chart for this way of training")
        self.chart.go = go_to_size
        self.finding = label(role="dim", wrap=True)
        self.setLayout(column(self.finding, (self.chart, 1), spacing=3))
        self.hide()

    def take_over(self) -> bool:
        """Offer the charts that suit the run on show, and return whether one of them is chosen."""
        run = self.workspace.subject.run
        offered = {each.title: each for each in VARIANTS if run and each.applies(run)}
        if offered != self._offered:
            self._offered = offered
            self.choice.offer({title: title for title in (*offered, self._usual)})
            self.choice.setCurrentIndex(0)
        self.choice.setVisible(bool(offered))
        self.setVisible(is_chosen := self.choice.value in offered)
        self.outdate()
        return is_chosen

    def refresh(self) -> None:
        workspace, run = self.workspace, self.workspace.subject.run
        variant = self._offered.get(self.choice.value)
        if not (run and variant and variant.applies(run)):
            return
        texts, navigation = tuple(workspace.library.texts), workspace.navigation
        found = self._curves.get((run, texts, variant), None, partial(variant.work_out, run, texts))
        self.chart.name = variant.title
        step, last = navigation.snapshot_in(Tab.MEASURE).step, navigation.last_revealed_step
        say(self.finding, found.finding(step) if found else "")
        if found is None:
            self._drawn = None
            self.chart.say(self._curves.problem or "Measuring…")
            return
        if (key := (found, last, self.appearance.style, self.size())) != self._drawn:
            self._drawn = key
            self._draw(found, last)
        self.chart.set_cursor(found.sizes[step])

    def _draw(self, found: Curves, last: int) -> None:
        chart, sizes = self.chart, found.sizes[: last + 1]
        top = max(float(values[: last + 1].max()) for _, values in found.curves)
        chart.begin((found.sizes[0], found.sizes[-1]), (0, top * 1.05))
        for series, (name, values) in enumerate(found.curves):
            chart.curve(sizes, values[: last + 1], series, shortened(name, 36))

        def tooltip(size: int) -> str:
            step = size - int(sizes[0])
            lines = (f"{name}: {round(ys[step], 2):,} {found.unit}" for name, ys in found.curves)
            return "\n".join([f"A vocabulary of {size:,} (after {plural(step, 'round')})", *lines])

        chart.read_whole(int(sizes[0]), int(sizes[-1]), tooltip)
