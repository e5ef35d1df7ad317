"""Write a tokenizer in another format, or at an earlier step."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bpe_viz.cli import tokenizer_options
from bpe_viz.project.exporting.storing import with_template


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_tokenizer(parser)
    tokenizer_options.add_output(parser, required=True)
    tokenizer_options.add_roles(parser)


def run(args: Namespace) -> int:
    tokenizer_options.format_from(args)  # a bad name should not wait for a download
    chat = tokenizer_options.chat_template_from(args)
    imported = tokenizer_options.imported_from(args, args.tokenizer)
    snapshot = tokenizer_options.with_roles(
        args, tokenizer_options.snapshot_at_step(args, imported)
    )
    request = tokenizer_options.request_from(args, (*imported.files, Path(args.tokenizer)))
    tokenizer_options.write_output(with_template(snapshot, args.add_bos, chat), request)
    return 0
