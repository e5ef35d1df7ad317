"""The public functions that examine tokenizers."""

import logging
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.analysis.reports import Audit, Diff, audit_of, diff_of
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.tokenizer import Tokenizer, has_spans, snapshot_of
from bpe_viz.project.held_out_files import read_held_out
from bpe_viz.reading.document import ReadOptions

Texts = str | PathLike[str] | Iterable[str | PathLike[str]]


def _snapshot(tokenizer: Tokenizer) -> Snapshot:
    if not isinstance(tokenizer, Tokenizer):
        raise BpeVizError("Only a tokenizer can be examined: use load() or run.tokenizer().")
    if not has_spans(tokenizer):
        raise BpeVizError("This tokenizer is encode-only, so its tokens cannot be examined.")
    return snapshot_of(tokenizer)


def _held_out(texts: Texts) -> list[HeldOut]:
    is_many = isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
    found = []
    for number, text in enumerate(texts if is_many else [texts], 1):  # type: ignore[arg-type]
        if isinstance(text, str):
            found.append(HeldOut.of(f"text {number}", text))
        elif isinstance(text, PathLike):
            read, notices = read_held_out(Path(text), ReadOptions(), Monitor())
            found.append(read)
            for notice in notices:
                logging.getLogger("bpe_viz").warning("%s", notice)
        else:
            raise BpeVizError(f"A text is a str or a Path, not {type(text).__name__}.")
    return found


def audit(tokenizer: Tokenizer, texts: Texts = ()) -> Audit:
    """Find the tokens that are wasted or risky.

    Args:
        tokenizer: From `Run.tokenizer` or `load`.
        texts: What to count uses in: a text, a file or folder as a `Path`, or several of them.

    >>> found = audit(train("aaabdaaabac", Settings(merges=3)).tokenizer(), "aaab")
    >>> found.unreachable, found.intermediate
    ([], [97, 98, 256, 257])
    """
    return audit_of(_snapshot(tokenizer), _held_out(texts), Monitor())


def diff(first: Tokenizer, second: Tokenizer, texts: Texts = ()) -> Diff:
    """List the tokens that only one of two tokenizers has.

    Args:
        first: From `Run.tokenizer` or `load`.
        second: Another.
        texts: What to measure both on, as in `audit`.

    >>> run = train("aaabdaaabac", Settings(merges=3))
    >>> diff(run.tokenizer(step=1), run.tokenizer()).only_second
    ['aaa', 'aaab']
    """
    return diff_of(_snapshot(first), _snapshot(second), _held_out(texts), Monitor())
