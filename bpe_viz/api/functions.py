"""The public `train`, `save` and `load`. What they skip or change is said through `logging`."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, cast

from bpe_viz.api.run import Run
from bpe_viz.api.tokenizer import Tokenizer, corpus_of, snapshot_of
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus, Language
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.training.algorithms import history_of
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.corpus.document import Document
from bpe_viz.corpus.files import open_corpus
from bpe_viz.corpus.parallel import side_without_source, source_without_side
from bpe_viz.corpus.texts import corpus_of_text, corpus_of_texts
from bpe_viz.files.options import ReadOptions, Side, parse_size
from bpe_viz.formats import table
from bpe_viz.formats.common.base import Hints
from bpe_viz.project.exporting.storing import Request, export
from bpe_viz.project.importing.opening import open_tokenizer, with_base_opened

_LONGEST_PATH = 4096
_WORDS_IN_ORDER = 50_000  # enough for the excerpt that a notebook shows
_CORPUS_KINDS = (
    "A corpus is a text, a Path, a list of Paths, an iterable of texts, or words with counts."
)


def _say(notices: Iterable[str]) -> None:
    for notice in notices:
        logging.getLogger("bpe_viz").warning("%s", notice)


def _notices_if_a_path(text: str) -> list[str]:
    if len(text) > _LONGEST_PATH or "\n" in text or not text.strip(" ./\\"):
        return []
    if not os.path.exists(os.path.expanduser(text) if text.startswith("~/") else text):
        return []
    return [
        f"Training on the text {text!r} itself, not on the file or folder of that name. "
        "To read that, pass a pathlib.Path."
    ]


def _paths(items: Iterable[Any]) -> list[Path]:
    paths = list(items)
    if not all(isinstance(path, PathLike) for path in paths):
        raise BpeVizError(_CORPUS_KINDS)
    return [Path(path) for path in paths]


def _read(corpus: Any, options: ReadOptions) -> tuple[Corpus, Sequence[str]]:
    if isinstance(corpus, PathLike):
        corpus = [corpus]
    if isinstance(corpus, bytes | bytearray):
        raise BpeVizError(_CORPUS_KINDS)
    if not isinstance(corpus, str | Mapping):
        try:
            items = iter(corpus)
        except TypeError:
            raise BpeVizError(_CORPUS_KINDS) from None
        first = list(islice(items, 1))
        corpus = chain(first, items)
        if first and isinstance(first[0], PathLike):
            document = open_corpus(_paths(corpus), options)
            return document.corpus()[0], document.notices
        if first and isinstance(first[0], str):
            _say(_notices_if_a_path(first[0]))
    if options.include or options.weights:
        raise BpeVizError("include and weight are for files and folders, given as pathlib.Path.")
    if isinstance(corpus, Mapping):
        if options.sample:
            raise BpeVizError("A sample is taken of text, not of words with their counts.")
        return Corpus.of_counts(corpus.items()), ()
    if isinstance(corpus, str):
        _say(_notices_if_a_path(corpus))
        if options.counts:
            return Document("", corpus, options).corpus()
        return corpus_of_text(corpus, options.sample), ()
    if options.counts:
        raise BpeVizError("With counts, the corpus is one text or files, not several texts.")
    return corpus_of_texts(corpus, options.sample), ()


def _read_parallel(
    corpus: Any, options: ReadOptions, parallel: Mapping[Any, Any]
) -> tuple[Corpus, Sequence[str]]:
    if not (parallel and isinstance(parallel, Mapping)) or not all(
        isinstance(each, str | PathLike) for entry in parallel.items() for each in entry
    ):
        raise BpeVizError("parallel is a dict from each source to a Path, or to the text itself.")
    for side in parallel.values():
        if isinstance(side, str) and _notices_if_a_path(side):
            raise BpeVizError(f"To read the parallel text {side!r}, pass it as a pathlib.Path.")
    if isinstance(corpus, Mapping):
        return _of_languages(corpus, options, parallel), ()
    sides = tuple(
        (Path(source), Side("The text", (side,)) if isinstance(side, str) else Path(side))
        for source, side in parallel.items()
    )
    paths = [corpus] if isinstance(corpus, PathLike) else corpus
    if not isinstance(paths, list | tuple) or not all(isinstance(p, PathLike) for p in paths):
        raise BpeVizError("With parallel, the corpus is a list of Paths, or a dict of texts.")
    document = open_corpus(_paths(paths), replace(options, parallel=sides))
    return document.corpus()[0], document.notices


def _of_languages(
    texts: Mapping[Any, Any], options: ReadOptions, parallel: Mapping[Any, Any]
) -> Corpus:
    """Each language's text may be of any kind that `train` takes as a corpus."""
    for name in parallel.keys() - texts.keys():
        raise side_without_source("A text", str(name))
    languages = []
    for name, text in texts.items():
        if name not in parallel:
            raise source_without_side(str(name))
        own, notices = _read(text, options)
        whole = replace(options, counts=False, include=(), sample=None)
        side, remarks = _read(parallel[name], whole)
        _say((*notices, *remarks))
        languages.append(Language(str(name), own, side))
    return Corpus(sum(each.corpus.size for each in languages), tuple, languages=tuple(languages))


def train(
    corpus: str | PathLike[str] | Iterable[PathLike[str]] | Iterable[str] | Mapping[str, Any],
    settings: Settings | None = None,
    *,
    counts: bool = False,
    encoding: str | None = None,
    keep_line_ends: bool = False,
    field: str | Sequence[str] | None = None,
    header: bool | None = None,
    total_row: str | None = None,
    include: str | Sequence[str] = (),
    weight: Mapping[str, int] | Mapping[Path, int] | None = None,
    sample: int | str | None = None,
    parallel: Mapping[str, str | Path] | Mapping[Path, str | Path] | None = None,
) -> Run:
    """Train a vocabulary, with every round on record.

    Args:
        corpus: A text, which is taken exactly as it is; a file or folder as a `Path`, or a list
            of them; any iterable of texts or of batches of texts, which is read once, each text
            a document; or words with their counts.
        settings: The rules. Without them, 500 merges on bytes under GPT-2's split.
        counts: The text or the files are a table of words and their counts.
        encoding: The files' encoding. Without it they must be UTF-8, or have a byte order mark.
        keep_line_ends: Do not turn the files' CRLF and CR into LF.
        field: The text field of Parquet, JSON Lines or CSV, or a list of them. A nested one is a
            path such as `messages.content`; `none` reads the files as plain text.
        header: Whether the first row of a CSV or TSV file names its columns.
        total_row: `keep` a count table's row named total as a word, or `skip` it as the sum.
        include: A pattern such as `*.parquet`, or several. Other files in folders are left out.
        weight: How many times a file or folder of the corpus counts, by its path.
        sample: The most text to take of each file or folder given, or of the texts: bytes, or a
            size such as `"200MB"`. Whole documents or lines are taken, spread evenly.
        parallel: For parity-aware BPE: each file or folder of the corpus, with its language's side
            of a parallel text, as a `Path` or as the text itself. The corpus may then also be a
            dict from each language's name to its text.

    >>> train("aaabdaaabac", Settings(split="none", merges=3)).rounds[0].count
    4
    """
    if weight is not None and not (
        isinstance(weight, Mapping) and all(isinstance(path, str | PathLike) for path in weight)
    ):
        raise BpeVizError("weight is a dict from a path to how many times it counts.")
    options = ReadOptions(
        counts=counts,
        encoding=encoding,
        keep_line_ends=keep_line_ends,
        field=field,
        header=header,
        total_row=total_row,
        include=tuple(include) if isinstance(include, list | tuple) else (cast(str, include),),
        weights=tuple((Path(path), times) for path, times in (weight or {}).items()),
        sample=None if sample is None else parse_size(sample),
    )
    source, notices = (
        _read(corpus, options) if parallel is None else _read_parallel(corpus, options, parallel)
    )
    asked, progress = settings or Settings(), Progress()
    settings = asked
    if isinstance(asked.base, Tokenizer):
        settings = replace(asked, base=Base.of("the base", snapshot_of(asked.base)))
    settings, remarks = with_base_opened(settings, progress)
    words = words_of(source, settings, progress, _WORDS_IN_ORDER)
    _say((*notices, *remarks, *words.notices))
    return Run(history_of(words, settings, progress), asked)


def save(
    tokenizer: Tokenizer,
    path: str | PathLike[str],
    format: str | None = None,
    *,
    force: bool = False,
) -> None:
    """Write a tokenizer, atomically, once the files have been shown to give the same ids.

    Args:
        tokenizer: From `Run.tokenizer` or `load`.
        path: The file, or for a format of several files the folder.
        format: A name that `--format` takes. Without it, the file's name decides.
        force: Replace a file that is no tokenizer, or another program's tokenizer in a folder.

    >>> save(train("aaab").tokenizer(), "tokenizer.json")
    """
    if not isinstance(tokenizer, Tokenizer):
        raise BpeVizError("Only a tokenizer can be saved. From a run, take run.tokenizer().")
    chosen = table.format_for(Path(path), format)
    request = Request(Path(path), chosen, force, corpus=corpus_of(tokenizer))
    _say(export(snapshot_of(tokenizer), request).caveats)


def load(
    source: str | PathLike[str],
    *,
    split: str | None = None,
    pattern: str | None = None,
    specials: Sequence[str] = (),
) -> Tokenizer:
    """Open a tokenizer.

    Args:
        source: A file, a folder, `hf:OWNER/NAME[@REVISION][/FOLDER]`, the address of a page on
            the Hub, `cl100k_base` or `o200k_base`.
        split: A built-in split, for a format that stores none.
        pattern: A split pattern, in place of `split`.
        specials: More special tokens. New ones get the ids after the highest.

    >>> save(train("aaab").tokenizer(), "mine.tiktoken")
    >>> load("mine.tiktoken").encode("aab")
    [256, 98]
    """
    spec = source if isinstance(source, str) else Path(source)
    imported = open_tokenizer(spec, Hints.of(split, pattern, specials), allow_encode_only=True)
    _say([*imported.notices, *imported.limitations])
    return Tokenizer(imported.tokenizer)
