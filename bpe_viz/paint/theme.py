"""Colours, named by role. Every colour in the program comes from here."""

import tomllib
from dataclasses import dataclass
from functools import cache

from bpe_viz.files.paths import resource


@dataclass(frozen=True, eq=False)
class Theme:
    ground: str
    card: str
    line: str
    ink: str
    dim: str
    accent: str
    on_accent: str
    wash: str  # a trace of the accent
    base: str  # base symbols
    bar: str
    outline: str  # of chips, on a projector
    winner: str
    on_winner: str
    error: str
    tokens: list[str]
    series: list[str]  # of charts


@cache
def theme(name: str) -> Theme:
    return Theme(**tomllib.loads(resource("themes", f"{name}.toml").read_text("utf-8")))
