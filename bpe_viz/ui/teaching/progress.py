"""Which lessons of the course the user has finished."""

from bpe_viz.ui.widgets.appearance import stored_settings

_KEY = "lessons-done"


def done_lessons() -> set[str]:
    return set(str(stored_settings().value(_KEY, "")).split())


def mark_done(name: str) -> None:
    stored_settings().setValue(_KEY, " ".join(sorted(done_lessons() | {name})))
