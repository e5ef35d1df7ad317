"""One text under each tokenizer, aligned."""

import time
from functools import partial

from bpe_viz.controller.try_it import KEY_SECONDS, encode_typed
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.encoding import Encoding
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.compare.view import NONE_CHOSEN, ComparisonView, Named
from bpe_viz.ui.pictures.still import Picture
from bpe_viz.ui.widgets.aligned import Aligned, AlignedView
from bpe_viz.ui.widgets.labels import Line
from bpe_viz.ui.widgets.layouts import column

_NOTE = (
    "The try-it text, with each tokenizer's token count. Boxes mark where their boundaries differ."
)


def _aligned(named: list[Named], text: str, special: bool, _: Monitor) -> Aligned:
    time.sleep(KEY_SECONDS)
    rows = []
    # Those without spans go last, clear of the boxes that join the other rows.
    for name, tokenizer in sorted(named, key=lambda each: bool(each[1].limitation)):
        found = encode_typed(tokenizer, text, special)
        if found.problem:
            raise BpeVizError(f"{name}: {found.problem}")
        rows.append((name, tokenizer, Encoding(found.ids, list(found.spans))))
    return Aligned.of(rows)


class SameText(ComparisonView):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.view = AlignedView(workspace, appearance, "The same text under each tokenizer")
        note = Line()
        note.setText(_NOTE)
        self.setLayout(column(note, (self.view, 1)))

    def refresh(self) -> None:
        named, subject, steps = self.compared()
        request = self.workspace.try_it.text, self.workspace.try_it.special
        aligned = self._result.latest(subject, (steps, request), partial(_aligned, named, *request))
        empty = "Type something in the try-it field below." if named else NONE_CHOSEN
        self.view.show_aligned(
            aligned or Aligned([], [], [], []), empty if aligned else self._result.problem
        )

    def pictures(self) -> list[Picture]:
        if not self.view.aligned.columns:
            return []
        self.view.viewport().repaint()  # which measures it
        return [self.view.picture("Same text", "same-text", _NOTE, self.view.drawn_height)]
