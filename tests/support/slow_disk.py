"""A disk on which each write waits until the test lets it through."""

import os
import threading

from tests.support.waiting import until


class SlowDisk:
    def __init__(self, monkeypatch):
        self.waiting, self._open = [], False
        fsync = os.fsync

        def slow(descriptor):
            if not self._open:
                self.waiting.append(gate := threading.Event())
                assert gate.wait(120)
            fsync(descriptor)

        monkeypatch.setattr(os, "fsync", slow)

    def wait_for(self, writes):
        until(lambda: len(self.waiting) >= writes)

    def finish(self):
        """The newest write first."""
        self._open = True
        for gate in reversed(self.waiting):
            gate.set()
