"""How runs and tokens look in a notebook. Drawing lies above the core, which only names it."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from bpe_viz.core.bpe.history import History
from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.unigram.history import PruneHistory


class Display:
    """The package's `__init__` fills these in."""

    run: ClassVar[Callable[[History | PruneHistory], str]]
    tokens: ClassVar[Callable[[BaseTokenizer, Sequence[int]], object]]
