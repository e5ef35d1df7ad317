"""Write a tokenizer in another format, or at an earlier step."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bpe_viz.cli import tokenizer_options


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_tokenizer(parser)
    tokenizer_options.add_output(parser, required=True)


def run(args: Namespace) -> int:
    tokenizer_options.format_from(args)  # a bad name should not wait for a download
    imported = tokenizer_options.imported_from(args, args.tokenizer)
    inputs = (*imported.files, Path(args.tokenizer))
    tokenizer_options.write_output(args, tokenizer_options.snapshot_at_step(args, imported), inputs)
    return 0
