"""The two modes of the Train tab that announce themselves above the stage."""

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.story.merging.captions import branch_summary
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import button, checkbox
from bpe_viz.ui.widgets.labels import Line, label
from bpe_viz.ui.widgets.layouts import row
from bpe_viz.ui.widgets.panel import Panel

_MARGINS = 10, 4, 6, 4


class PredictBanner(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "banner")
        self.score = Line("")
        self.hide_counts = checkbox("Hide counts", workspace.quiz.set_hide_counts)
        self.next = button("Next question", self._ask_next, "link")
        stop = button("Stop", lambda: workspace.predict(False), "link", "Stop predicting")
        self.setLayout(row((self.score, 1), self.hide_counts, self.next, stop, margins=_MARGINS))
        self.follow(workspace.quiz.changed, workspace.stage.changed)

    def refresh(self) -> None:
        workspace = self.workspace
        self.score.setText(workspace.quiz.score_line)
        self.hide_counts.setChecked(workspace.quiz.hide_counts)
        self.next.setEnabled(
            not workspace.stage.hides_winner
            and workspace.playback.moment.round < workspace.subject.final.step
        )

    def _ask_next(self) -> None:
        playback = self.workspace.playback
        question = Moment.after(playback.moment.round + 1, Beat.COUNT)
        playback.glide(playback.moment.beats, question.beats)


class WhatIfBanner(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "banner")
        self._greedy: NamedTokenizer | None = None  # the greedy run as last added to Compare
        self.text = label(role="note", wrap=True)
        self.compare = button("Compare", self._compare, "link", "Both runs side by side")
        self.undo = button(
            "Undo", workspace.training.undo_force, "link", "Undo the last forced round"
        )
        self.setLayout(row((self.text, 1), self.compare, self.undo, margins=_MARGINS))
        self.follow(workspace.subject_changed)

    def refresh(self) -> None:
        result = self.workspace.training.result
        if not (history := result.merging):
            return
        rounds = history.forced_rounds
        noun = "rounds" if len(rounds) > 1 else "round"
        text = f"You forced {noun} {', '.join(map(str, rounds))}. "
        self.text.setText(text + (branch_summary(history, result.greedy) if result.greedy else ""))
        self.compare.setEnabled(result.greedy is not None)

    def _compare(self) -> None:
        workspace = self.workspace
        if greedy := workspace.training.result.greedy:
            entry = NamedTokenizer("Without forcing", Snapshot.final(greedy.vocabulary))
            self._greedy = workspace.library.add(entry, replacing=self._greedy)
            workspace.try_it.set_use_final(True)
            workspace.navigation.go_to(Tab.COMPARE, "text")
