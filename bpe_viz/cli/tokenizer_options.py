"""The flags that say which tokenizer is opened, and how one is written."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import bpe_viz
from bpe_viz.cli.corpus_options import text_from
from bpe_viz.cli.settings_options import add_splitting
from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.settings import ROLES
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.formats import table
from bpe_viz.formats.chat.sandbox import check_syntax
from bpe_viz.formats.common.base import Format, Hints
from bpe_viz.project.exporting.storing import Request, export
from bpe_viz.project.importing.opening import Imported, open_tokenizer

TOKENIZER_HELP = "a file, a folder, hf:OWNER/NAME, a Hub address, cl100k_base or o200k_base"


def add_tokenizer(parser: ArgumentParser) -> None:
    parser.add_argument("tokenizer", metavar="TOKENIZER", help=TOKENIZER_HELP)
    parser.add_argument("--step", type=int, metavar="K", help="as it was after K rounds")
    add_splitting(parser.add_argument_group("what its format does not store"))


def add_two(parser: ArgumentParser, second_help: str, file_help: str) -> None:
    """Add the arguments of a command that sets two tokenizers side by side."""
    add = parser.add_argument
    add("first", metavar="TOKENIZER", help=TOKENIZER_HELP)
    add("second", metavar="TOKENIZER", help=second_help)
    add("--file", nargs="+", action="extend", metavar="F", help=file_help)
    add("--json", action="store_true", help="print one object")


def add_output(parser: ArgumentParser, required: bool) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", required=required, help="where to write")
    parser.add_argument("--format", choices=table.FORMATS, help="default: told by OUT's name")
    add = parser.add_argument
    add("--force", action="store_true", help="replace files there that are not our own exports")
    add("--add-bos", action="store_true", help="make the template put the bos token first")
    add("--chat-template", metavar="FILE", help="a Jinja file that lays out a conversation")


def add_roles(parser: ArgumentParser) -> None:
    for role in ROLES:
        parser.add_argument(f"--{role}", metavar="TEXT", help=f"make this the {role} token")


def with_roles(args: Namespace, snapshot: Snapshot) -> Snapshot:
    if not (roles := {role: text for role in ROLES if (text := getattr(args, role))}):
        return snapshot
    vocabulary = snapshot.vocabulary
    template = replace(vocabulary.template, roles={**vocabulary.template.roles, **roles})
    return Snapshot(replace(vocabulary, template=template), snapshot.step)


def imported_from(args: Namespace, spec: str, allow_encode_only: bool = False) -> Imported:
    roles = filter(None, (getattr(args, role, None) for role in ROLES))
    hints = Hints.of(args.split, args.pattern, (*(args.specials or ()), *roles))
    with progress_shown() as progress:
        imported = open_tokenizer(spec, hints, progress, allow_encode_only=allow_encode_only)
    say(*imported.notices)
    return imported


def snapshot_at_step(args: Namespace, imported: Imported) -> Snapshot:
    final = imported.exact()
    return final if args.step is None else final.earlier(args.step)


def tokenizer_from(args: Namespace) -> "bpe_viz.Tokenizer":
    imported = imported_from(args, args.tokenizer, allow_encode_only=True)
    tokenizer = bpe_viz.Tokenizer(imported.tokenizer)
    if args.step is not None:
        tokenizer = tokenizer.at_step(args.step)
    say(*imported.limitations)
    return tokenizer


def format_from(args: Namespace) -> Format:
    if args.output == "-":
        raise BpeVizError("-o needs the name of a file or folder to write.")
    return table.format_for(Path(args.output), args.format)


def chat_template_from(args: Namespace) -> str | None:
    if args.chat_template is None:
        return None
    if not (text := text_from(args.chat_template).replace("\r\n", "\n")).strip():
        raise BpeVizError(f"The chat template {args.chat_template} is empty.")
    check_syntax(text)  # now, and not after the training or in front of a model
    return text


def request_from(args: Namespace, inputs: Collection[Path]) -> Request:
    chat_file = [Path(args.chat_template)] if args.chat_template else []
    return Request(Path(args.output), format_from(args), args.force, (*inputs, *chat_file))


def write_output(snapshot: Snapshot, request: Request) -> None:
    with progress_shown() as progress:
        exported = export(snapshot, replace(request, progress=progress))
    say(f"Wrote {request.path}: {snapshot.finished().size:,} tokens.", *exported.caveats)
