"""Expanding `dir/*.txt`, which Windows' shells leave to the program."""

import glob
import os
from argparse import Namespace

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.hidden import is_hidden

_LISTS_OF_FILES = ("corpus", "file", "tokenizers")


def _expanded(name: str) -> list[str]:
    # The question mark of Windows' prefix for long paths, \\?\, is no wildcard.
    if {"*", "?"}.isdisjoint(os.path.splitdrive(name)[1]) or os.path.lexists(name):
        return [name]
    pattern = name.replace("[", "[[]")  # on Windows, a bracket is only ever part of a name
    found = glob.glob(pattern, recursive=True)
    visible = sorted(path for path in found if not is_hidden(*os.path.split(path)))
    if not visible:
        raise BpeVizError(f"No file matches {name}.")
    return visible


def expand_wildcards(args: Namespace) -> Namespace:
    """Only where several files may stand: a text or a pattern keeps its `*`."""
    for option in _LISTS_OF_FILES:
        if isinstance(names := getattr(args, option, None), list):
            setattr(args, option, [path for name in names for path in _expanded(name)])
    return args
