"""Write a tokenizer in another format, or at an earlier step."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bpe_viz.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_tokenizer(parser)
    options.add_output(parser, required=True)


def run(args: Namespace) -> int:
    options.format_from(args)  # a bad name should not wait for a download
    imported = options.imported_from(args, args.tokenizer)
    inputs = (*imported.files, Path(args.tokenizer))
    options.write_output(args, options.snapshot_at_step(args, imported), inputs)
    return 0
