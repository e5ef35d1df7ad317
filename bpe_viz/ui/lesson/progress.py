"""Which lessons of the course the user has finished, and going on to the next."""

from collections.abc import Callable

from bpe_viz.controller.jobs import OPEN_JOB
from bpe_viz.controller.session import Session
from bpe_viz.ui.appearance import stored_settings

_KEY = "lessons-done"


def done_lessons() -> set[str]:
    return set(str(stored_settings().value(_KEY, "")).split())


def mark_done(name: str) -> None:
    stored_settings().setValue(_KEY, " ".join(sorted(done_lessons() | {name})))


def is_opening(session: Session) -> bool:
    """Whether a lesson's page is on show while what replaces it is being read."""
    return session.lessons.fills_window and session.workspace.jobs.current(OPEN_JOB) is not None


def unless_opening(session: Session, go_on: Callable[[], object]) -> None:
    """Each impatient press would begin to read the next lesson anew."""
    if not is_opening(session):
        go_on()
