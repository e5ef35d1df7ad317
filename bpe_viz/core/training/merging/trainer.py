"""The compiled merging trainer, set up from a task and read back as a record."""

from abc import ABC, abstractmethod

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.training.history import Stop
from bpe_viz.core.training.merging.record import CountLog, Record, Task

# Occurrences that are merged between two reports of progress, in about a hundredth of a second.
BUDGET = 200_000


def kernel_for(task: Task, progress: Progress) -> compiled.MergeTrainer:
    symbols, tokens = task.symbols, compiled.TokenTable(task.texts)
    if rules := task.constraints:
        tokens.restrict(rules.traits, rules.most_width, rules.barred, rules.taken)
    return compiled.MergeTrainer(
        symbols.ids,
        symbols.offsets,
        symbols.counts,
        tokens,
        merges=task.merges,
        tie=task.tie,
        min_count=task.min_count,
        most_text=task.most_text,
        by_ratio=task.by_ratio,
        forced=task.forced,
        keeps_steps=task.keeps_steps,
        report=progress.checkpoint,
        in_race=task.in_race,
    )


def record_of(kernel: compiled.MergeTrainer) -> Record:
    rounds, (pair, count, first, until), ends, joined_at = kernel.record()
    return Record(rounds, CountLog(pair, count, first, until, ends), joined_at)


class BaseTrainer(ABC):
    """A cancel raises `Cancelled` even in the middle of a round. The earlier rounds stay true."""

    _kernel: compiled.MergeTrainer | compiled.ParityTrainer

    @property
    def rounds(self) -> int:
        return self._kernel.finished_rounds

    def advance(self) -> Stop | None:
        """Train for a moment, and return the reason once there is nothing more to do."""
        reason = self._kernel.advance(BUDGET)
        return Stop(reason) if reason else None

    @abstractmethod
    def record(self) -> Record: ...


class Trainer(BaseTrainer):
    _kernel: compiled.MergeTrainer

    def __init__(self, task: Task, progress: Progress) -> None:
        self._kernel = kernel_for(task, progress)

    def record(self) -> Record:
        return record_of(self._kernel)
