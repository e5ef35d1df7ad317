"""The flags that say how a tokenizer is trained."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.splitting import SUPERWORDS
from bpe_viz.core.tokenizer.base import base_of
from bpe_viz.core.tokenizer.declaring import ListOf, OneOf, Share, Switch, Whole
from bpe_viz.core.tokenizer.settings import CHOICES, PRESETS, SETTINGS, Settings
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.formats.common.base import Hints
from bpe_viz.formats.common.named_splits import NAMED_SPLITS
from bpe_viz.project.importing.opening import SplitNotKnown, with_base_opened

# The order of --help. A setting that is not named here comes last.
_ORDER = (
    "algorithm", "base", "score", "alphabet", "normalize", "split", "pattern", "specials", "bos",
    "eos", "pad", "pad_to", "split_digits", "max_token_length", "max_line_bytes", "byte_fallback",
    "coverage", "end_of_word", "attach_marker", "tie", "byte_order", "merges", "vocab_size",
)  # fmt: skip
_EITHER_OR = ("split", "pattern"), ("merges", "vocab_size")


def _add_flag(group: Any, name: str, **changes: object) -> None:
    """Add a setting's flag. Its value is None unless the flag is given."""
    flag = SETTINGS[name].flag
    options: dict[str, object] = {"metavar": flag.metavar}
    match SETTINGS[name].kind:
        case OneOf(choices):
            options["choices"] = tuple(choices)
        case Whole():
            options = {"type": int, "metavar": flag.metavar or "N"}
        case Share():
            options = {"type": float, "metavar": flag.metavar or "F"}
        case ListOf(item=item):
            options["action"] = "append"
            options["choices"] = item.choices if isinstance(item, OneOf) else None
        case Switch():
            options = {"action": "store_true", "default": None}
    spelling = flag.name or f"--{name.replace('_', '-')}"
    group.add_argument(spelling, dest=name, help=flag.help, **options | changes)


def add_splitting(group: Any) -> None:
    """Add the flags that complete a tokenizer whose format does not store everything."""
    either = group.add_mutually_exclusive_group()
    # sentencepiece's split does not work without its normalizer, and only training adds that.
    ours = [name for name in CHOICES["split"] if name != "sentencepiece"]
    either.add_argument(
        "--split",
        choices=list(dict.fromkeys([*ours, *sorted(NAMED_SPLITS)])),
        metavar="NAME",
        help=f"how text is cut into words: {', '.join(ours)}, or a name of llama.cpp's",
    )
    _add_flag(either, "pattern")
    _add_flag(group, "specials")


def add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument(
        "--preset", choices=PRESETS, metavar="NAME", help=f"start from: {', '.join(PRESETS)}"
    )
    exclusive: dict[str, object] = {}
    for names in _EITHER_OR:
        exclusive |= dict.fromkeys(names, group.add_mutually_exclusive_group())
    for name in dict.fromkeys((*_ORDER, *SETTINGS)):
        _add_flag(exclusive.get(name, group), name)


def settings_from(args: Namespace, start: Settings | None = None) -> Settings:
    """Apply the flags to the preset, or to `start` if no preset is named."""
    flags = {name: getattr(args, name) for name in SETTINGS}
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
    _refuse_flags_without_effect(args, settings)
    # A rank file stores no split, so the flags may have to give that of the tokenizer to continue.
    hints = Hints.of(args.split, args.pattern, ()) if args.base else None
    with progress_shown() as progress:
        if args.split == SUPERWORDS:  # which takes the place of the base's own split, if it has one
            with suppress(SplitNotKnown):
                settings, notices = with_base_opened(settings, progress)
                say(*notices)
                return settings
        settings, notices = with_base_opened(settings, progress, hints)
    say(*notices)
    if (
        hints
        and (base := base_of(settings))
        and base.snapshot.vocabulary.splitter == hints.splitter
    ):
        return replace(settings, split=Settings().split, pattern=None)
    return settings


def _refuse_flags_without_effect(args: Namespace, settings: Settings) -> None:
    if args.score and "score" not in algorithm_of(settings).settings:
        raise BpeVizError("--score is for WordPiece: add --algorithm wordpiece.")
    if args.max_line_bytes and settings.split != "sentencepiece" and settings.base is None:
        raise BpeVizError("--max-line-bytes is for the sentencepiece split: leave it out.")
    for flag, name in (("--tie", "tie"), ("--min-count", "min_count")):
        if getattr(args, name) is not None and name not in algorithm_of(settings).settings:
            raise BpeVizError(f"{flag} is about pairs, and Unigram counts none: leave it out.")
