"""Results to standard output; notices and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bpe_viz.core.support.progress import Progress, ProgressReport
from bpe_viz.core.text.spelling import printable


def say(*notices: str) -> None:
    for notice in notices:
        print(printable(notice), file=sys.stderr)


def write_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(printable(line) + "\n" for line in lines)


def write_json(values: Iterable[object]) -> None:
    """Print each value on a line, in ASCII, so that no control character reaches the terminal."""
    sys.stdout.writelines(json.dumps(value) + "\n" for value in values)


@contextmanager
def progress_shown() -> Iterator[Progress]:
    """Show a progress bar for each long stage, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    from bpe_viz.files.progress_bar import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __del__(self) -> None:
            """Bars are closed below. One that Ctrl+C left half made would print a traceback."""

    bars: dict[str, Any] = {}

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    def show(now: ProgressReport) -> None:
        if now.label not in bars:
            close()
            layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}" if now.total else "{desc}…"
            bars[now.label] = Bar(
                desc=printable(now.label), total=now.total or None, bar_format=layout, leave=False
            )
        bars[now.label].update(min(now.done, now.total) - bars[now.label].n)

    try:
        yield Progress(show)
    finally:
        close()


def write_table(rows: list[dict[str, Any]], formats: Mapping[str, str] | None = None) -> None:
    """Print rows under their keys, with texts aligned to the left and numbers to the right."""
    usual = {str: "", int: ",", float: ".2f"}
    styles = {key: usual[type(value)] for key, value in rows[0].items()} | dict(formats or {})
    cells = [[key.replace("_", " ") for key in rows[0]]]
    cells += ([printable(format(row[key], styles[key])) for key in row] for row in rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.ljust if isinstance(value, str) else str.rjust for value in rows[0].values()]
    write_lines(
        "  ".join(
            pad(cell, width) for pad, cell, width in zip(pads, line, widths, strict=True)
        ).rstrip()
        for line in cells
    )
