"""The flags that say which tokenizer is opened, and how one is written."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from pathlib import Path

from bpe_viz.cli.settings_options import add_splitting
from bpe_viz.cli.terminal import progress, say
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.tokenizer import Tokenizer
from bpe_viz.formats import table
from bpe_viz.formats.base import Format, Hints
from bpe_viz.project.exporting import export_targets, store_export
from bpe_viz.project.importing import Imported, open_tokenizer
from bpe_viz.project.overwriting import refuse_overwriting

TOKENIZER_HELP = "a file, a folder, hf:OWNER/NAME, a Hub address, cl100k_base or o200k_base"


def add_tokenizer(parser: ArgumentParser) -> None:
    parser.add_argument("tokenizer", metavar="TOKENIZER", help=TOKENIZER_HELP)
    parser.add_argument("--step", type=int, metavar="K", help="as it was after K rounds")
    add_splitting(parser.add_argument_group("what its format does not store"))


def add_output(parser: ArgumentParser, required: bool) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", required=required, help="where to write")
    parser.add_argument("--format", choices=table.FORMATS, help="default: told by OUT's name")


def imported_from(args: Namespace, spec: str, allow_encode_only: bool = False) -> Imported:
    hints = Hints.of(args.split, args.pattern, args.specials or ())
    with progress() as monitor:
        imported = open_tokenizer(spec, hints, monitor, allow_encode_only=allow_encode_only)
    say(*imported.notices)
    return imported


def snapshot_at_step(args: Namespace, imported: Imported) -> Snapshot:
    final = imported.exact()
    return final if args.step is None else final.earlier(args.step)


def tokenizer_from(args: Namespace) -> Tokenizer:
    imported = imported_from(args, args.tokenizer, allow_encode_only=True)
    tokenizer = imported.public() if args.step is None else imported.public().at_step(args.step)
    say(*imported.limitations)
    return tokenizer


def format_from(args: Namespace) -> Format:
    if args.output == "-":
        raise BpeVizError("-o needs the name of a file or folder to write.")
    return table.format_for(Path(args.output), args.format)


def write_output(args: Namespace, snapshot: Snapshot, inputs: Collection[Path]) -> None:
    snapshot = snapshot.finished()
    exported = table.export(snapshot, format_from(args))
    refuse_overwriting(export_targets(exported, Path(args.output)), inputs)
    store_export(exported, Path(args.output))
    say(f"Wrote {args.output}: {snapshot.size:,} tokens.", *exported.caveats)
