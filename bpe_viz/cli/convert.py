"""Write a tokenizer in another format, or at an earlier step."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from bpe_viz.cli import tokenizer_options
from bpe_viz.core.tokenizer.settings import ROLES
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.exporting.storing import with_template


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_tokenizer(parser)
    tokenizer_options.add_output(parser, required=True)
    for role in ROLES:
        parser.add_argument(f"--{role}", metavar="TEXT", help=f"make this the {role} token")


def run(args: Namespace) -> int:
    tokenizer_options.format_from(args)  # a bad name should not wait for a download
    chat = tokenizer_options.chat_template_from(args)
    imported = tokenizer_options.imported_from(args, args.tokenizer)
    snapshot = tokenizer_options.snapshot_at_step(args, imported)
    if roles := {role: text for role in ROLES if (text := getattr(args, role))}:
        vocabulary = snapshot.vocabulary
        template = replace(vocabulary.template, roles={**vocabulary.template.roles, **roles})
        snapshot = Snapshot(replace(vocabulary, template=template), snapshot.step)
    request = tokenizer_options.request_from(args, (*imported.files, Path(args.tokenizer)))
    tokenizer_options.write_output(with_template(snapshot, args.add_bos, chat), request)
    return 0
