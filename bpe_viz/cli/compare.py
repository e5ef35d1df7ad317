"""Count the tokens that several tokenizers need for the same files."""

from argparse import ArgumentParser, Namespace
from typing import Any

from bpe_viz.cli import options
from bpe_viz.cli.terminal import progress, say, write_json, write_lines
from bpe_viz.core.spelling import printable


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tokenizers", nargs="+", metavar="TOKENIZER", help=options.TOKENIZER_HELP)
    add("--file", nargs="+", action="extend", required=True, metavar="F", help="texts to encode")
    add("--encoding", metavar="E", help="the files' encoding (default: detected)")
    add("--json", action="store_true", help="print a list, one object a tokenizer and file")
    options.add_splitting(parser.add_argument_group("what a format does not store"))


def run(args: Namespace) -> int:
    texts = {name: options.text_from(name, args.encoding) for name in dict.fromkeys(args.file)}
    rows: list[dict[str, Any]] = []
    for spec in args.tokenizers:
        tokenizer = options.imported_from(args, spec, allow_encode_only=True).tokenizer
        if tokenizer.limitation:
            say(f"{spec} is encode-only, through the tokenizers library: {tokenizer.limitation}.")
        for name in args.file:
            with progress() as monitor:
                tokens = len(tokenizer.encode_ids(texts[name], monitor=monitor))
            size = len(texts[name].encode())
            rows.append(
                {
                    "tokenizer": spec,
                    "file": name,
                    "tokens": tokens,
                    "bytes": size,
                    "characters": len(texts[name]),
                    "bytes_per_token": size / tokens if tokens else 0.0,
                }
            )
    if args.json:
        write_json([rows])
        return 0
    cells = [[name.replace("_", " ") for name in rows[0]]]
    for row in rows:
        spec, name, *counts, ratio = row.values()
        cells.append(
            [printable(spec), printable(name), *(f"{n:,}" for n in counts), f"{ratio:.2f}"]
        )
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    write_lines(
        "  ".join(
            cell.rjust(widths[at]) if at > 1 else cell.ljust(widths[at])
            for at, cell in enumerate(line)
        )
        for line in cells
    )
    return 0
