"""A lesson as it is shown. The same pages serve the window, presentation mode and slides."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypeAlias

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.project_file import Project


class Show(StrEnum):
    """The one view that a page speaks of."""

    STAGE = "stage"  # the round at the project's moment
    TEXT = "text"  # each line of the try-it text over its tokens and ids, at that step
    ENCODING = "encoding"  # the stages of encoding that text
    TREE = "tree"  # how the page's token was built
    CHART = "chart"  # Measure's curves
    COMPARISON = "comparison"  # one of Compare's views


# The tab that has each view with all its tools. The others are in Train.
TABS = {
    Show.ENCODING: "encoding",
    Show.TREE: "vocabulary",
    Show.CHART: "measure",
    Show.COMPARISON: "compare",
}


@dataclass(frozen=True)
class TokenGroup:
    """Tokens that stand together in a caption."""

    tokenizer: Snapshot
    ids: tuple[int, ...]


Caption: TypeAlias = tuple[str | TokenGroup, ...]


@dataclass(frozen=True, kw_only=True)
class Page:
    heading: str = ""  # one short line over the caption
    caption: Caption
    text: str  # the caption in plain words
    project: Project  # what is on show
    show: Show
    view: str = ""  # which comparison: text, texts or vocabularies
    token: int | None = None  # of a tree
    needs: str | None = None  # a published tokenizer to offer beside the lesson's own
    answer: str | None = None
    answer_caption: Caption = ()

    @property
    def tab(self) -> str:
        return TABS.get(self.show, "train")


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    pages: tuple[Page, ...]  # the last asks the question, if there is one
    source: str = ""  # its TOML
    path: Path | None = None  # of an instructor's own
