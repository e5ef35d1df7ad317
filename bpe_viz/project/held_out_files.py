"""Reading a held-out text exactly as a corpus would be read."""

import os
from pathlib import Path

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.options import ReadOptions
from bpe_viz.reading.source import too_large


def read_held_out(
    path: Path, options: ReadOptions, monitor: Monitor
) -> tuple[HeldOut, tuple[str, ...]]:
    """The text, and the notices about it."""
    if options.weights:
        raise BpeVizError("A weight is for training. A text that is measured counts once.")
    if os.path.isfile(path) and not os.path.getsize(path):
        return HeldOut(path.name, (), (path.absolute(),)), ()
    document = open_corpus([path], options, monitor)
    corpus = document.corpus()[0]
    if corpus.size > limits.STORED_FILE:
        raise too_large(str(path), limits.STORED_FILE)
    if corpus.table is None:
        documents = [part.decode() for part in b"".join(corpus.read()).split(WALL) if part]
    else:
        documents = [word for word, count in corpus.table for _ in range(count)]
    return HeldOut(document.name, tuple(documents), document.files), document.notices
