"""Taking the stage to the round that a check of someone's merge list found wrong."""

from dataclasses import replace

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.story.moment import Beat, Moment


def show_greedy_round(workspace: Workspace, round: int) -> None:
    """Go to a round of the run without forced pairs, training further if that is needed."""
    training = workspace.training
    workspace.quiz.set_active(False)
    workspace.library.activate(None)
    workspace.navigation.go_to(Tab.TRAIN)
    use_final = workspace.try_it.use_final
    workspace.playback.go_to_round(round, Beat.PICK)
    workspace.try_it.start_with(use_final)  # the user did not scrub
    workspace.try_it.changed.emit()
    if round > workspace.subject.final.step:
        training.ask(settings=replace(training.settings, merges=round, vocab_size=None), forced={})
        workspace.notify(f"Training now goes on to round {round:,}.")
    elif min(training.forced, default=round + 1) <= round:
        training.ask(forced={})
        workspace.notify("The forced rounds were undone.")
    if training.pending:
        workspace.arrive_at(Moment.after(round, Beat.PICK))
