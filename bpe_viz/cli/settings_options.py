"""The flags that say how a tokenizer is trained."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields, replace
from typing import Any

from bpe_viz.cli.terminal import progress, say
from bpe_viz.core.base import base_of
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.settings import CHOICES, NORMALIZERS, PRESETS, ROLES, Settings
from bpe_viz.formats.base import Hints
from bpe_viz.project.importing import with_base_opened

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
        "--max-line-bytes",
        type=int,
        metavar="N",
        help="under the sentencepiece split, skip longer lines and those with U+2585, as that "
        "library does with 4192 (default: every line is trained on)",
    )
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
    # A rank file stores no split, so that of a base may have to come from the flags.
    hints = Hints.of(args.split, args.pattern, ()) if args.base else None
    with progress() as monitor:
        settings, notices = with_base_opened(settings, monitor, hints)
    say(*notices)
    if (
        hints
        and (base := base_of(settings))
        and base.snapshot.vocabulary.splitter == hints.splitter
    ):
        return replace(settings, split=Settings().split, pattern=None)
    return settings


def _refuse_idle_flags(args: Namespace, settings: Settings) -> None:
    if args.score and settings.algorithm != "wordpiece":
        raise BpeVizError("--score is for WordPiece: add --algorithm wordpiece.")
    if args.max_line_bytes and settings.split != "sentencepiece" and settings.base is None:
        raise BpeVizError("--max-line-bytes is for the sentencepiece split: leave it out.")
    for flag, value in (("--tie", args.tie), ("--min-count", args.min_count)):
        if value is not None and settings.algorithm == "unigram":
            raise BpeVizError(f"{flag} is about pairs, and Unigram counts none: leave it out.")
