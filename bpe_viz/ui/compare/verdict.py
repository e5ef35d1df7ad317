"""The strip in Compare that says whether two tokenizers give the same ids."""

from dataclasses import dataclass
from functools import partial

from bpe_viz.analysis.agreement import EXPLANATIONS, Agreement, agreement
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.spelling import utf8, visible
from bpe_viz.ui.compare.view import ComparisonView, Named
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import banner, column


@dataclass(frozen=True)
class _Verdict:
    names: str  # the two that were tried, which in playback may be some steps behind
    found: Agreement

    @property
    def sentence(self) -> str:
        example = self.found.example
        if example is None:
            said = (
                f"agree: all {plural(self.found.texts, 'text')} that were tried get the same ids."
            )
        else:
            text = shortened(visible(utf8(example.text)), 30)
            first, second = (shortened(str(ids), 30) for ids in (example.first, example.second))
            said = f"differ on “{text}”: {first} against {second}. {EXPLANATIONS[example.stage]}"
        return " ".join([self.names, said, *self.found.notes])


def _names(first: Named, second: Named) -> str:
    return f"{shortened(first[0], 36)} and {shortened(second[0], 36)}"


def _verify(first: Named, second: Named, corpora: list[Corpus], progress: Progress) -> _Verdict:
    return _Verdict(_names(first, second), agreement(first[1], second[1], corpora, progress))


class VerdictStrip(ComparisonView):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._verdict: _Verdict | None = None
        self._chosen: tuple[int, int] | None = None
        self.text = label(role="note", wrap=True)
        self.try_it = button("Put it in Try it", self._try, "link", "See this text under each")
        self.setLayout(column(banner(self.text, self.try_it, padding=4)))

    def judge(self, chosen: tuple[int, int] | None) -> None:
        """Choose two of the compared tokenizers by their places, or leave the choice to it."""
        self._chosen = chosen
        self.outdate()

    def refresh(self) -> None:
        named, source, steps = self.compared()
        if len(named) < 2:
            return
        a, b = (
            self._chosen
            if self._chosen and max(self._chosen) < len(named)
            else self.usual_pair(named)
        )
        texts = tuple(self.workspace.library.texts)
        work = partial(_verify, named[a], named[b], [text.corpus for text in texts])
        self._verdict = verdict = self._result.latest((source, a, b, texts), steps, work)
        waiting = f"Checking whether {_names(named[a], named[b])} give the same ids…"
        self.text.setText(verdict.sentence if verdict else self._result.problem or waiting)
        self.try_it.setVisible(verdict is not None and not verdict.found.agree)

    def _try(self) -> None:
        if not (self._verdict and (example := self._verdict.found.example)):
            return
        typing, try_it = self.workspace.typing, self.workspace.try_it
        replaced = typing.retire_try_it()
        try_it.set_special(True)
        if example.stage == "template":
            try_it.set_with_template(True)
        try_it.set_text(example.text)
        typing.offer_back("The example has replaced what you typed in Try it.", replaced)
        self.workspace.navigation.go_to(Tab.COMPARE, "text")
