"""Byte-pair encoding, with every round on record.

The names in `__all__` are the public API. Every submodule is internal and may change.
"""

from bpe_viz._version import __version__
from bpe_viz.analysis.agreement import Agreement
from bpe_viz.analysis.held_out import Readout
from bpe_viz.analysis.reports import Audit, Diff
from bpe_viz.api.auditing import audit, compare, curve, diff, shrink, trace, verify
from bpe_viz.api.functions import load, save, train
from bpe_viz.api.run import Run
from bpe_viz.api.tokenizer import Tokenizer
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.encoding import Encoding
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.training.merging.history import Round
from bpe_viz.core.training.pruning.history import PruneRound

__all__ = [
    "Agreement",
    "Audit",
    "BpeVizError",
    "Diff",
    "Encoding",
    "PruneRound",
    "Readout",
    "Round",
    "Run",
    "Settings",
    "Tokenizer",
    "__version__",
    "audit",
    "compare",
    "curve",
    "diff",
    "load",
    "save",
    "shrink",
    "trace",
    "train",
    "verify",
]
