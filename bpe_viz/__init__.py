"""Byte-pair encoding, with every round on record.

The names in `__all__` are the public API. Every submodule is internal and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bpe_viz._version import __version__

if TYPE_CHECKING:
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

# A name is imported when it is first used, so that a command loads only what it needs.
_NAMES_BY_MODULE = {
    "analysis.agreement": ["Agreement"],
    "analysis.held_out": ["Readout"],
    "analysis.reports": ["Audit", "Diff"],
    "api.auditing": ["audit", "compare", "curve", "diff", "shrink", "trace", "verify"],
    "api.functions": ["load", "save", "train"],
    "api.run": ["Run"],
    "api.tokenizer": ["Tokenizer"],
    "core.support.errors": ["BpeVizError"],
    "core.tokenizer.encoding": ["Encoding"],
    "core.tokenizer.settings": ["Settings"],
    "core.training.merging.history": ["Round"],
    "core.training.pruning.history": ["PruneRound"],
}

if not TYPE_CHECKING:  # or a type checker would take any misspelled name for a good one

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                globals()[name] = value = getattr(import_module(f"bpe_viz.{module}"), name)
                return value
        raise AttributeError(f"module 'bpe_viz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
