"""The three public functions. What they guess or change is said through `logging`."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from bpe_viz.core.bpe.training import train_corpus
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.run import Run
from bpe_viz.core.settings import Settings
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer import Tokenizer, snapshot_of
from bpe_viz.formats import table
from bpe_viz.formats.base import Hints
from bpe_viz.formats.importing import open_tokenizer
from bpe_viz.reading.document import Document, ReadOptions
from bpe_viz.reading.files import open_corpus


def _say(notices: Iterable[str]) -> None:
    for notice in notices:
        logging.getLogger("bpe_viz").warning("%s", notice)


def train(
    corpus: str | PathLike[str] | Sequence[PathLike[str]] | Mapping[str, int],
    settings: Settings | None = None,
    *,
    counts: bool = False,
    encoding: str | None = None,
    keep_line_ends: bool = False,
    field: str | None = None,
) -> Run:
    """Train on a text, on files and folders (as `Path`), or on words with their counts.

    A text is taken exactly as it is. The keywords are the command line's flags for reading files.

    >>> train("aaabdaaabac", Settings(split="none", merges=3)).rounds[0].count
    4
    """
    notices: Sequence[str] = ()
    if isinstance(corpus, Mapping):
        source = Corpus.of_counts(corpus.items())
    elif isinstance(corpus, str) and not counts:
        source = Corpus.of_text(corpus)
    elif isinstance(corpus, str):
        source, notices = Document("", corpus, ReadOptions(counts=True)).corpus()
    else:
        paths: list[Any] = list(corpus) if isinstance(corpus, list | tuple) else [corpus]
        if not all(isinstance(path, PathLike) for path in paths):
            raise BpeVizError("A corpus is a text, a Path, a list of Paths, or words with counts.")
        options = ReadOptions(counts, encoding, keep_line_ends, field)
        document = open_corpus([Path(path) for path in paths], options)
        source, notices = document.corpus()[0], document.notices
    _say(notices)
    return Run(train_corpus(source, settings or Settings()))


def save(tokenizer: Tokenizer, path: str | PathLike[str], format: str | None = None) -> None:
    """Write a tokenizer, atomically. Without a format, the file's name decides."""
    if not isinstance(tokenizer, Tokenizer):
        raise BpeVizError("Only a tokenizer can be saved. From a run, take run.tokenizer().")
    exported = table.export(snapshot_of(tokenizer), table.format_for(Path(path), format))
    table.store(exported, Path(path))
    _say(exported.caveats)


def load(
    source: str | PathLike[str],
    *,
    split: str | None = None,
    pattern: str | None = None,
    specials: Sequence[str] = (),
) -> Tokenizer:
    """Open a file, a folder, `hf:OWNER/NAME`, `cl100k_base` or `o200k_base`.

    The keywords supply what a format does not store.
    """
    spec = source if isinstance(source, str) else Path(source)
    imported = open_tokenizer(spec, Hints.of(split, pattern, specials))
    _say(imported.notices)
    return Tokenizer(imported.exact())
