import gc

import pytest

from bpe_viz.controller.session import Session
from tests.support.waiting import job_threads


@pytest.fixture
def sessions(qapp):
    """Makes the controllers of a window, without the window."""
    made, crashes = [], []

    def make():
        made.append(session := Session())
        session.failures = []
        session.workspace.jobs.failed.connect(session.failures.append)
        session.workspace.jobs.crashed.connect(crashes.append)
        session.workspace.playback.clock.blockSignals(True)  # time passes only by `advance`
        session.autosave.timer.blockSignals(True)
        return session

    gc.disable()
    widgets = len(qapp.allWidgets())
    yield make
    assert len(qapp.allWidgets()) <= widgets
    for session in made:
        session.close()
    for thread in job_threads():
        thread.join(60)
    gc.collect(1)
    gc.enable()
    assert not crashes


@pytest.fixture
def session(sessions):
    return sessions()


@pytest.fixture
def workspace(session):
    return session.workspace
