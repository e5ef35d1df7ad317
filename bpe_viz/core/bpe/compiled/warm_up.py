"""Calls the trainer's kernels on a tiny input, which loads or compiles them."""

import numpy as np

from bpe_viz.core.bpe.compiled.trainer import CompiledTrainer
from bpe_viz.core.bpe.record import Task
from bpe_viz.core.bpe.symbols import Symbols


def warm_up() -> None:
    symbols = Symbols(np.zeros(2, np.int32), np.array([0, 2], np.int64), np.ones(1, np.int64))
    task = Task(symbols, [b"a"], tie="first", merges=1, min_count=1, most_text=9, forced={})
    CompiledTrainer(task).advance()
