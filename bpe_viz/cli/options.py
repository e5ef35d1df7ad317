"""Flags that several commands share, and what they turn into."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from bpe_viz.cli.terminal import progress, say
from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.settings import CHOICES, NORMALIZERS, PRESETS, ROLES, Settings
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.tokenizer import Tokenizer
from bpe_viz.formats import table
from bpe_viz.formats.base import Format, Hints
from bpe_viz.project.exporting import export_targets, store_export
from bpe_viz.project.importing import Imported, open_tokenizer, with_base_opened
from bpe_viz.project.overwriting import refuse_overwriting
from bpe_viz.reading.decoding import read_text
from bpe_viz.reading.document import Document, ReadOptions
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.sizes import parse_size
from bpe_viz.reading.source import Source

TOKENIZER_HELP = "a file, a folder, hf:OWNER/NAME, a Hub address, cl100k_base or o200k_base"

_MOST_DIGITS = 18  # of a weight: any such number fits in 64 bits
# sentencepiece's split is nothing without its normalizer, and only training adds that.
_STANDALONE_SPLITS = tuple(name for name in CHOICES["split"] if name != "sentencepiece")


def add_splitting(group: Any, splits: tuple[str, ...] = _STANDALONE_SPLITS) -> None:
    either = group.add_mutually_exclusive_group()
    either.add_argument("--split", choices=splits, help="how text is cut into words")
    either.add_argument("--pattern", metavar="RE", help="a `regex` pattern that matches words")
    group.add_argument(
        "--special",
        dest="specials",
        action="append",
        metavar="TEXT",
        help="a special token; repeatable",
    )


def add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    add = group.add_argument
    add("--preset", choices=PRESETS, metavar="NAME", help=f"start from: {', '.join(PRESETS)}")
    add(
        "--algorithm",
        choices=CHOICES["algorithm"],
        help="default: bpe; without --preset, the others start from the preset of their name",
    )
    add("--from", dest="base", metavar="TOKENIZER", help="continue this BPE tokenizer")
    add(
        "--score",
        choices=CHOICES["score"],
        help="what WordPiece ranks pairs by (default: ratio, which is count / (left × right))",
    )
    add("--alphabet", choices=CHOICES["alphabet"], help="the base symbols (default: bytes)")
    add(
        "--normalize",
        choices=NORMALIZERS,
        action="append",
        metavar="NAME",
        help=f"rewrite the text first; repeatable, applied in order: {', '.join(NORMALIZERS)}",
    )
    add_splitting(group, CHOICES["split"])
    for role, does in zip(ROLES, ("begins a text", "ends a text", "fills a batch"), strict=True):
        add(f"--{role}", metavar="TEXT", help=f"the special token that {does}")
    add("--pad-to", type=int, metavar="N", help="reserved tokens fill the size to a multiple of N")
    add("--split-digits", action="store_true", default=None, help="digits never merge")
    add("--max-token-length", type=int, metavar="N", help="no token has over N base symbols")
    add(
        "--byte-fallback",
        action="store_true",
        default=None,
        help="spell a character without a token in bytes; needs chars",
    )
    add(
        "--coverage",
        type=float,
        metavar="F",
        help="keep the most frequent characters that make up this share of the text (default: 1)",
    )
    add("--end-of-word", metavar="MARK", help="a marker; needs chars and whitespace")
    add("--attach-marker", action="store_true", default=None, help="glue it to the last character")
    add("--tie", choices=CHOICES["tie"], help="who wins among equal counts (default: first)")
    add("--byte-order", choices=CHOICES["byte_order"], help="the ids of the 256 bytes")
    size = group.add_mutually_exclusive_group()
    size.add_argument(
        "--merges",
        type=int,
        metavar="N",
        help="stop after N merges (default: 500); Unigram keeps N tokens beside the characters",
    )
    size.add_argument("--vocab-size", type=int, metavar="V", help="stop at V tokens in all")
    add("--min-count", type=int, metavar="K", help="stop when no pair occurs K times (default: 2)")


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the corpus").add_argument
    add("--counts", action="store_true", help="it is a table of words and their counts")
    add("--encoding", metavar="E", help="its encoding (default: detected)")
    add("--keep-line-ends", action="store_true", help="do not turn CRLF and CR into LF")
    add(
        "--field",
        action="append",
        help="a text field of Parquet, JSON Lines or CSV, such as text or messages.content; "
        "repeatable; 'none' reads plain text",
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


def add_tokenizer(parser: ArgumentParser) -> None:
    parser.add_argument("tokenizer", metavar="TOKENIZER", help=TOKENIZER_HELP)
    parser.add_argument("--step", type=int, metavar="K", help="as it was after K rounds")
    add_splitting(parser.add_argument_group("what its format does not store"))


def add_output(parser: ArgumentParser, required: bool) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", required=required, help="where to write")
    parser.add_argument("--format", choices=table.FORMATS, help="default: told by OUT's name")


def settings_from(args: Namespace, start: Settings | None = None) -> Settings:
    """The flags on top of the preset, or of `start` where no preset is named."""
    flags = {field.name: getattr(args, field.name) for field in fields(Settings)}
    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    preset = args.preset
    if not preset and args.algorithm not in (None, "bpe", start and start.algorithm):
        preset = args.algorithm
    if start is None or preset:
        start = Settings.preset(preset or "default")
        given["specials"] = (*start.specials, *given.get("specials", ()))
    cleared: dict[str, Any] = {}  # fields of the start that would contradict a flag
    if given.keys() & {"merges", "vocab_size"}:
        cleared.update(merges=None, vocab_size=None)
    if args.split:
        cleared["pattern"] = None
    settings = replace(start, **(cleared | given))
    _refuse_idle_flags(args, settings)
    with progress() as monitor:
        settings, notices = with_base_opened(settings, monitor)
    say(*notices)
    return settings


def _refuse_idle_flags(args: Namespace, settings: Settings) -> None:
    if args.score and settings.algorithm != "wordpiece":
        raise BpeVizError("--score is for WordPiece: add --algorithm wordpiece.")
    for flag, value in (("--tie", args.tie), ("--min-count", args.min_count)):
        if value is not None and settings.algorithm == "unigram":
            raise BpeVizError(f"{flag} is about pairs, and Unigram counts none: leave it out.")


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
        include=tuple(args.include or ()),
        weights=tuple(map(_weight, args.weight or ())),
        sample=None if args.sample is None else parse_size(args.sample),
    )


def document_from(args: Namespace, names: list[str]) -> Document:
    options = read_options_from(args)
    with progress() as monitor:
        document = open_corpus([Path(name) for name in names], options, monitor)
    say(*document.notices)
    return document


def text_from(name: str, encoding: str | None = None) -> str:
    text, notices = read_text(Source.of(Path(name), limits.STORED_FILE), encoding)
    say(*notices)
    return text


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
