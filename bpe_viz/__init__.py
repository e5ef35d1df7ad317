"""Byte-pair encoding, with every round on record.

The names in `__all__` are the public API. Every submodule is internal and may change.
"""

from bpe_viz._api import load, save, train
from bpe_viz._auditing import audit, curve, diff, trace
from bpe_viz._version import __version__
from bpe_viz.analysis.readout import Readout
from bpe_viz.analysis.reports import Audit, Diff
from bpe_viz.core.bpe.history import Round
from bpe_viz.core.encoding import Encoding
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.run import Run
from bpe_viz.core.settings import Settings
from bpe_viz.core.tokenizer import Tokenizer
from bpe_viz.core.unigram.history import PruneRound

__all__ = [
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
    "curve",
    "diff",
    "load",
    "save",
    "trace",
    "train",
]
