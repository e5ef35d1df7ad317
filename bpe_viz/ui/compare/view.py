"""What the three views of the Compare tab share."""

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.wording import steps_taken
from bpe_viz.core.tokenizer.base import Base, base_of
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import as_snapshot
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.panel import Panel

Named = tuple[str, BaseTokenizer]
NONE_CHOSEN = "Choose what to compare under Tokenizers, above."


def implied_base(workspace: Workspace) -> Base | None:
    """Return the tokenizer that the run continues, if no other was chosen to compare with."""
    is_alone = list(workspace.library.compared) == [None]
    return base_of(workspace.training.result.history.settings) if is_alone else None


class ComparisonView(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._result = self.derived(type(self).__name__)
        self.follow(workspace.library.changed, workspace.subject_changed, workspace.try_it.encoded)

    def usual_pair(self, named: list[Named]) -> tuple[int, int]:
        """Pair the tokenizer on show with the newest other one. Return their places in `named`."""
        active, last = self.workspace.library.active, len(named) - 1
        places = (at for at, (_, each) in enumerate(named) if active and each is active.tokenizer)
        return min(next(places, 0), last - 1), last

    def compared(self) -> tuple[list[Named], object, object]:
        """Return the tokenizers, and the source and detail that key a result about them."""
        workspace, run = self.workspace, self.workspace.run_snapshot
        named: list[Named] = []
        for entry in workspace.library.compared:
            if entry is None:
                steps = steps_taken(run.step, prunes=workspace.training.result.merging is None)
                if base := base_of(workspace.training.result.history.settings):
                    steps = f"{base} + {steps}"
                named.append((f"Your run ({steps})", run))
            elif entry.tokenizer and entry.tokenizer.limitation:
                named.append((f"{entry.name} (encode-only)", entry.tokenizer))
            elif entry.tokenizer:
                named.append((entry.name, entry.tokenizer))
        if base := implied_base(workspace):
            named.insert(0, (base.name, base.snapshot))
        snapshots = (as_snapshot(tokenizer) for _, tokenizer in named)
        at_steps = tuple(snapshot.step for snapshot in snapshots if snapshot)
        return named, (run.vocabulary, *workspace.library.compared), at_steps
