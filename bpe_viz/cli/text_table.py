"""What `compare`, `audit` and `diff` share: texts to measure on, and a table of the figures."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from bpe_viz.analysis.held_out import HeldOut, Readout
from bpe_viz.cli import corpus_options
from bpe_viz.cli.terminal import progress_shown, say, write_lines
from bpe_viz.core.text.spelling import printable
from bpe_viz.project.held_out_files import read_held_out


def held_out_from(name: str, args: Namespace) -> HeldOut:
    with progress_shown() as progress:
        text, notices = read_held_out(Path(name), corpus_options.read_options_from(args), progress)
    say(*notices)
    return text


def readout_row(file: str, readout: Readout) -> dict[str, Any]:
    return {
        "file": file,
        "tokens": readout.tokens,
        "characters_per_token": readout.characters_per_token,
        "tokens_per_word": readout.tokens_per_word,
        "unknown": readout.unknown,
    }


def write_table(rows: list[dict[str, Any]]) -> None:
    """Under their keys: texts to the left and numbers to the right."""
    styles = {str: "", int: ",", float: ".2f"}
    cells = [[key.replace("_", " ") for key in rows[0]]]
    cells += ([printable(format(v, styles[type(v)])) for v in row.values()] for row in rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.ljust if isinstance(value, str) else str.rjust for value in rows[0].values()]
    write_lines(
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, line, widths, strict=True))
        for line in cells
    )
