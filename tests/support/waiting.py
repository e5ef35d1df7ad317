"""Letting Qt's events and our jobs run."""

import threading
import time

from PySide6.QtCore import QCoreApplication, QEvent


def pump():
    QCoreApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until(condition):
    deadline = time.monotonic() + 120
    while pump() or not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def settle(workspace):
    until(lambda: not (workspace.jobs.busy or workspace.training.pending))


def job_threads():
    return [thread for thread in threading.enumerate() if thread.name == "bpe-viz-job"]
