"""Training that does not wait for the compiler."""

import time

from bpe_viz.core import kernels
from bpe_viz.core.bpe.record import Record, Task, Trainer
from bpe_viz.core.bpe.uncompiled.trainer import UncompiledTrainer
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.stop import Stop

# How often to look for the compiled trainer. A shorter run does not even start the compiler.
LOOK_SECONDS = 0.5


def compiled_trainer(task: Task, monitor: Monitor) -> Trainer:
    kernels.load(kernels.BPE_TRAINING, monitor)
    from bpe_viz.core.bpe.compiled.trainer import CompiledTrainer

    return CompiledTrainer(task)


class StandInTrainer:
    """Uncompiled until the kernels are ready. Then they start again, and take over once ahead."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._leader: Trainer = UncompiledTrainer(task)
        self._compiled: Trainer | None = None
        self._next_look = time.monotonic() + LOOK_SECONDS

    @property
    def rounds(self) -> int:
        return self._leader.rounds

    def advance(self) -> Stop | None:
        if not self._compiled and time.monotonic() >= self._next_look:
            self._look_for_kernels()
        if not self._compiled:
            return self._leader.advance()
        stop = self._compiled.advance()
        if self._compiled.rounds >= self.rounds:
            self._leader = self._compiled
        return stop

    def _look_for_kernels(self) -> None:
        # Not the run's monitor, whose cancel must keep the rounds and so may not raise.
        if not kernels.is_compiling(kernels.BPE_TRAINING):
            if kernels.load_if_cached(kernels.BPE_TRAINING, Monitor()):
                self._compiled = compiled_trainer(self._task, Monitor())
            else:
                kernels.compile_ahead(kernels.BPE_TRAINING)
        self._next_look = time.monotonic() + LOOK_SECONDS

    def record(self) -> Record:
        return self._leader.record()
