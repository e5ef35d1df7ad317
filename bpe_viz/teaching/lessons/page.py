"""A lesson as it is shown. The same pages serve the window, presentation mode and slides."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.project.project_file import Project
from bpe_viz.teaching.lessons.recorded import RecordedTokenizer
from bpe_viz.teaching.lessons.views import Show


@dataclass(frozen=True)
class TokenGroup:
    """Tokens that stand together in a caption."""

    tokenizer: BaseTokenizer
    ids: tuple[int, ...]


Caption: TypeAlias = tuple[str | TokenGroup, ...]


@dataclass(frozen=True, kw_only=True)
class LessonPage:
    heading: str = ""  # one short line over the caption
    caption: Caption
    text: str  # the caption in plain words
    project: Project  # the corpus, the settings and the moment that are on show
    show: Show
    token: int | None = None  # the id of the token that the view is about
    focus: str = ""  # the word or the token that the picture points out
    helper: str = ""  # the function that is open in the code
    steps: int | None = None  # how much of a worked example is uncovered, if not all
    ask: str = ""  # a text whose tokens are withheld until the answer
    name: str = ""  # what the page's own run is called beside others
    needs: str | None = None  # a published tokenizer to show beside the lesson's own
    recorded: RecordedTokenizer | None = None  # what the lesson holds of that tokenizer
    answer: str | None = None
    answer_caption: Caption = ()

    @property
    def is_stage(self) -> bool:
        return self.show.work_out is None

    @property
    def tab(self) -> str:
        return self.show.tab

    @property
    def view(self) -> str:
        return self.show.variant


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    pages: tuple[LessonPage, ...]  # the last asks the question, if there is one
    source: str = ""  # its TOML
    path: Path | None = None  # None for a built-in lesson
