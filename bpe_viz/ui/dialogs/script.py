"""Save as a script."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.session import Session
from bpe_viz.teaching.script import rules
from bpe_viz.teaching.script.writing import script_of
from bpe_viz.ui.dialogs.common import choose_target, message

_FORCED = (
    "A script cannot be saved, because the plain code lacks forced rounds. "
    "Undo them first, under Learn."
)


def save_script(window: QWidget, session: Session) -> None:
    """What is known to be refused is said before a file is asked for."""
    training = session.workspace.training
    training.finish_typing()
    document, settings = training.document, training.settings

    def make(job: Job) -> bytes:
        return script_of(document, settings, job).encode()

    def save(path: Path) -> None:
        session.writer.save_bytes(path, make)

    if names := list(rules.lacking(settings)):
        message(window, "Save as a script", str(rules.refusal(settings, names)))
    elif training.forced:
        message(window, "Save as a script", _FORCED)
    else:
        choose_target(window, "Save as a script", f"my_{settings.algorithm}.py", save)
