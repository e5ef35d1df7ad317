"""Score several tokenizers on the same files."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from textwrap import wrap
from typing import Any

from bpe_viz.analysis.scorecard import FIGURES, scorecard
from bpe_viz.cli import corpus_options, settings_options, tokenizer_options
from bpe_viz.cli.corpus_options import held_out_from
from bpe_viz.cli.terminal import progress_shown, say, write_json, write_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tokenizers", nargs="+", metavar="TOKENIZER", help=tokenizer_options.TOKENIZER_HELP)
    add("--file", nargs="+", action="extend", required=True, metavar="F", help="texts to encode")
    add(
        "--parallel",
        action="store_true",
        help="the files say the same in several languages: show each one's cost against the first",
    )
    add("--json", action="store_true", help="print a list, one object a tokenizer and file")
    settings_options.add_splitting(parser.add_argument_group("what a format does not store"))
    corpus_options.add_reading(parser)


def run(args: Namespace) -> int:
    texts = {
        name: replace(held_out_from(name, args), name=name) for name in dict.fromkeys(args.file)
    }
    tokenizers = []
    for spec in args.tokenizers:
        tokenizer = tokenizer_options.imported_from(args, spec, allow_encode_only=True).tokenizer
        if tokenizer.limitation:
            say(f"{spec} is encode-only, through the tokenizers library: {tokenizer.limitation}.")
        tokenizers.append((spec, tokenizer))
    with progress_shown() as progress:
        rows = scorecard(tokenizers, [texts[name] for name in args.file], args.parallel, progress)
    if args.json:
        write_json([rows])
    else:
        _write_table(rows)
    return 0


def _cells(row: dict[str, Any], titles: dict[str, str]) -> dict[str, Any]:
    cells = {"tokenizer": row["tokenizer"], "file": row["file"]}
    for key, title in titles.items():
        cells[title] = row[key]
        if key == "lost":
            cells[""] = "loses text" if row["lost"] else "best" if row["best"] else ""
    return cells


def _write_table(rows: list[dict[str, Any]]) -> None:
    titles = {key: figure.title.lower() for key, figure in FIGURES.items() if key in rows[0]}
    if not any(row["unknown"] for row in rows):
        del titles["unknown"]
    styles = {title: FIGURES[key].style for key, title in titles.items()}
    write_table([_cells(row, titles) for row in rows], styles)
    sys.stdout.flush()  # so that the table comes before what explains it
    say("")
    for key, title in titles.items():
        say(*wrap(f"{title:13}{FIGURES[key].meaning}", 96, subsequent_indent=" " * 13))
