"""The flags that say how a corpus, or a text to measure on, is read."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path

from bpe_viz.analysis.held_out import HeldOut, Readout
from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.corpus.document import Document
from bpe_viz.corpus.files import open_corpus, read_held_out
from bpe_viz.files.decoding import read_text
from bpe_viz.files.options import TOTAL_ROWS, ReadOptions, normal_path, parse_size
from bpe_viz.files.source import Source

_MOST_DIGITS = 18  # a weight with no more digits fits in 64 bits


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the corpus").add_argument
    add("--counts", action="store_true", help="it is a table of words and their counts")
    add(
        "--encoding",
        metavar="E",
        help="its encoding (default: UTF-8, or what its byte order mark says)",
    )
    add("--keep-line-ends", action="store_true", help="do not turn CRLF and CR into LF")
    add(
        "--field",
        action="append",
        help="a text field of Parquet, JSON or CSV, such as text or messages.content; "
        "repeatable; 'none' reads plain text",
    )
    add(
        "--header",
        action=BooleanOptionalAction,
        help="whether the first row of a CSV or TSV file names its columns",
    )
    add(
        "--total-row",
        choices=TOTAL_ROWS,
        help="with --counts: keep a row named total as a word, or skip it as the others' sum",
    )
    add(
        "--include",
        action="append",
        metavar="GLOB",
        help="of a folder, only the files that match, such as '*.parquet'; repeatable",
    )
    add(
        "--weight",
        action="append",
        metavar="PATH=K",
        help="count this file or folder K times; repeatable",
    )
    add(
        "--sample",
        metavar="SIZE",
        help="at most this much of each source, such as 200MB, in whole documents or lines",
    )


def add_parallel(parser: ArgumentParser) -> None:
    parser.add_argument_group("parity-aware BPE").add_argument(
        "--parallel",
        action="append",
        metavar="SOURCE=FILE",
        help="FILE is the side of a parallel text in this source's language; give it once for each "
        "source, and the language that needs the most tokens for it picks each merge",
    )


def _parallel(given: str, sources: list[str]) -> tuple[Path, Path]:
    """Either path may hold a =, as `lang=en` does, so the cut that leaves a source is preferred."""
    known = {normal_path(Path(source)) for source in sources}
    cuts = [
        (Path(os.path.expanduser(given[:at])), Path(os.path.expanduser(given[at + 1 :])))
        for at in range(1, len(given) - 1)
        if given[at] == "="
    ]
    if not cuts:
        raise BpeVizError(
            f"--parallel takes a source and a file, as in ru.txt=dev.ru.txt, not {given!r}."
        )
    return next((cut for cut in cuts if normal_path(cut[0]) in known), cuts[0])


def _weight(given: str) -> tuple[Path, int]:
    path, _, times = given.rpartition("=")
    if not path or not times.isdecimal() or len(times) > _MOST_DIGITS:
        raise BpeVizError(f"--weight takes a path and a whole number, as in ru=3, not {given!r}.")
    return Path(os.path.expanduser(path)), int(times)


def read_options_from(args: Namespace) -> ReadOptions:
    return ReadOptions(
        counts=args.counts,
        encoding=args.encoding,
        keep_line_ends=args.keep_line_ends,
        field=args.field,
        header=args.header,
        total_row=args.total_row,
        include=tuple(args.include or ()),
        weights=tuple(map(_weight, args.weight or ())),
        sample=None if args.sample is None else parse_size(args.sample),
    )


def document_from(args: Namespace, names: list[str]) -> Document:
    parallel = tuple(_parallel(given, names) for given in getattr(args, "parallel", None) or ())
    options = replace(read_options_from(args), parallel=parallel)
    with progress_shown() as progress:
        document = open_corpus([Path(name) for name in names], options, progress, digests=False)
    say(*document.notices)
    return document


def text_from(name: str, encoding: str | None = None) -> str:
    text, notices = read_text(Source.of(Path(name), limits.STORED_FILE), encoding, has_flag=True)
    say(*notices)
    return text


def held_out_from(name: str, args: Namespace) -> HeldOut:
    with progress_shown() as progress:
        text, notices = read_held_out(Path(name), read_options_from(args), progress)
    say(*notices)
    return text


def readout_row(file: str, readout: Readout) -> dict[str, object]:
    return {
        "file": file,
        "tokens": readout.tokens,
        "characters_per_token": readout.characters_per_token,
        "tokens_per_word": readout.tokens_per_word,
        "unknown": readout.unknown,
    }
