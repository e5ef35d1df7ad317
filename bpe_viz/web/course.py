"""Lessons as a site: an index, and a page for each lesson that links to its neighbours."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import quote

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import file_size, plural
from bpe_viz.files.atomic import LastCheck, explained, parents_made, write_folder
from bpe_viz.teaching.lessons import lessons
from bpe_viz.teaching.lessons.lesson_file import parsed
from bpe_viz.web.lesson_pages import lesson_page
from bpe_viz.web.markup import SIGNATURE, escaped, page_html
from bpe_viz.web.pages import WebPage
from bpe_viz.web.vocabularies import Data

TITLE = "How text becomes tokens"
_WELCOME = (
    "A language model reads numbers, not letters. These short lessons show how a tokenizer learns "
    "to cut text into tokens, each with a number. Your progress and what you type stay in this "
    "browser."
)
# Windows keeps the others for its devices.
_RESERVED = regex.compile(r"index|con|prn|aux|nul|(?:com|lpt)\d")


@dataclass(frozen=True)
class _Entry:
    name: str  # of its file, without .html
    group: str
    page: WebPage

    @property
    def link(self) -> Data:
        return {"file": f"{quote(self.name)}.html", "title": self.page.title}


@dataclass(frozen=True)
class Course:
    files: dict[str, bytes]
    corpus_preview: str  # of the lessons that are not built in

    @property
    def summary(self) -> str:
        size = file_size(sum(map(len, self.files.values())))
        return f"index.html and {plural(len(self.files) - 1, 'lesson')}, {size} in all"

    def write(self, folder: Path, last_check: LastCheck = lambda: None) -> None:
        """Write the site. An earlier course's pages are replaced, but nobody else's."""
        for path in (folder / name for name in self.files):
            with explained(path):
                if path.is_file() and SIGNATURE.encode() not in path.read_bytes():
                    raise BpeVizError(
                        f"{path} was not made by bpe-viz, and would be lost. Choose another folder."
                    )
        with parents_made(folder):
            write_folder(folder, self.files, last_check)


def course_of(sources: Sequence[str | Path], theme: str | None, progress: Progress) -> Course:
    """Record these lesson files and built-in lessons, or else all the built-in ones."""
    groups: dict[str, list[_Entry]] = {}
    names: set[str] = set()
    previews = []
    for source in dict.fromkeys(sources or lessons.catalogue()):
        lesson = lessons.load(source, progress)
        group = parsed(lesson.source, lesson.name).group or "Lessons"
        entry = _Entry(_free_name(lesson.name, names), group, lesson_page(lesson, progress))
        names.add(entry.name)
        groups.setdefault(group, []).append(entry)
        previews.append(entry.page.corpus_preview if lesson.path else "")
    entries = [entry for group in groups.values() for entry in group]
    files = {"index.html": _index(groups.values(), theme).encode()}
    for at, entry in enumerate(entries):
        entry.page.story["course"] = {
            "name": entry.name,
            "number": at + 1,
            "previous": entries[at - 1].link if at else None,
            "next": entries[at + 1].link if entry is not entries[-1] else None,
        }
        files[f"{entry.name}.html"] = entry.page.html(theme).encode()
    return Course(files, "\n\n".join(filter(None, previews)))


def _free_name(name: str, taken: set[str]) -> str:
    """Name a page after its lesson, so that links to it outlive a change in the order."""
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", Path(name).stem.lower())
    stem = "-".join(words)[:60] or "lesson"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken and not _RESERVED.fullmatch(name))


def _index(groups: Iterable[list[_Entry]], theme: str | None) -> str:
    numbers, sections = count(1), []
    for group in groups:
        rows = "\n".join(_row(entry, next(numbers)) for entry in group)
        heading = f'<h2 dir="auto">{escaped(group[0].group)}</h2>'
        sections.append(f'<section class="card">{heading}<ol>\n{rows}\n</ol></section>')
    body = f"""<header><h1>{TITLE}</h1></header>
<main>
<div class="welcome"><p>{_WELCOME}</p></div>
<div class="groups">{"".join(sections)}</div>
</main>"""
    return page_html(TITLE, body, "course", ["course"], theme)


def _row(entry: _Entry, number: int) -> str:
    pages = len(entry.page.story["lesson"]["pages"])
    return (
        f'<li><a href="{entry.link["file"]}" data-lesson="{entry.name}" data-pages="{pages}">'
        f'<span class="number">{number}</span> <bdi>{escaped(entry.page.title)}</bdi> '
        f'<span class="small">{plural(pages, "page")}</span></a></li>'
    )
