"""Turning a project of version 1 or 2 into version 3, with the same rounds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bpe_viz.core.support.progress import Progress
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common.stored_settings import OLD_LINE_LIMIT, upgraded_settings
from bpe_viz.project.old_choices import with_old_formats, with_old_rows
from bpe_viz.project.project_corpus import options_from_json, options_to_json


def upgrade(stored: dict[str, Any], paths: Sequence[Path], progress: Progress) -> dict[str, Any]:
    """Write down what the older program chose without storing it. `paths` are the corpus's.

    It raises `UnknownEncoding` where that program guessed an encoding.
    """
    settings = upgraded_settings(take(stored, "settings", dict))
    if _continues_sentencepiece_run(stored):
        settings = {"max_line_bytes": OLD_LINE_LIMIT} | settings
    corpus = take(stored, "corpus", dict)
    options = options_from_json(corpus, paths)
    if paths:
        digest = optional(corpus, "sha256", str)
        # A version 1 project may also lie in a folder that has gained exports since.
        for rules in range(stored["version"], 3):
            if found := with_old_formats(options, paths, rules, digest, progress):
                # The files are unchanged. Otherwise the old digest stays, and matches no text.
                corpus, options = corpus | {"sha256": None}, found
                break
    elif options.counts:
        options = with_old_rows(options, take(corpus, "text", str))
    corpus = corpus | options_to_json(options, paths)
    return stored | {"version": 3, "settings": settings, "corpus": corpus}


def _continues_sentencepiece_run(stored: dict[str, Any]) -> bool:
    """Tell whether the run continued a SentencePiece run, whose settings it then read by."""
    base, entries = stored.get("base"), take(stored, "tokenizers", list, [])
    if type(base) is int and 0 <= base < len(entries):
        base = entries[base]
    match base:
        case {"data": {"settings": {"split": "sentencepiece"} as own}}:
            return own.get("base") is None
    return False
