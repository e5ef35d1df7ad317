"""Write a tokenizer in another format, or at an earlier step."""

from argparse import ArgumentParser, Namespace

from bpe_viz.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_tokenizer(parser)
    options.add_output(parser, required=True)


def run(args: Namespace) -> int:
    options.format_from(args)  # a bad name should not wait for a download
    options.write_output(args, options.snapshot_from(args))
    return 0
