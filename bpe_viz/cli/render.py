"""Draw rounds as a GIF, PNG, SVG, PDF or web page, or write a script. Needs no display."""

from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import regex

from bpe_viz.cli import corpus_options, course, settings_options, tokenizer_options
from bpe_viz.cli.qt import qt_errors
from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import file_size
from bpe_viz.core.tokenizer.settings import SETTINGS, Settings
from bpe_viz.corpus.document import Document
from bpe_viz.files.atomic import write_file
from bpe_viz.files.overwriting import refuse_overwriting
from bpe_viz.project.importing.opening import is_remote, kind_of
from bpe_viz.project.training import train_document
from bpe_viz.teaching.lessons import lessons
from bpe_viz.teaching.script.writing import script_of
from bpe_viz.web.lesson_pages import lesson_page
from bpe_viz.web.pages import WebPage, import_timeline, timeline_page

KINDS = ("gif", "png", "svg", "pdf", "html", "htm", "py")
_SUFFIXES = ".gif, .png, .svg, .pdf, .html or .py"
_HINTS = ("split", "pattern", "specials")  # what a tokenizer's format may not store


class _ChooseTheme(Action):
    """A web page follows its reader's system unless a theme was asked for."""

    def __call__(self, parser: ArgumentParser, args: Namespace, value: Any, *_: Any) -> None:
        args.theme = args.page_theme = value


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "corpus",
        nargs="*",
        metavar="CORPUS",
        help="files, folders, or -; for a web page also a tokenizer",
    )
    add("--lesson", metavar="NAME_OR_FILE", help="take the corpus and settings from a lesson")
    add(
        "--course",
        action="store_true",
        help="write a site into the folder OUT: the lessons given as CORPUS, or the built-in ones",
    )
    add(
        "--rounds",
        metavar="A-B",
        help="default: the first ten; for PNG and SVG the first, and for a web page the first 500",
    )
    add(
        "--theme",
        choices=("light", "dark"),
        default="light",
        action=_ChooseTheme,
        help="default: light; for a web page, the reader's",
    )
    add("--try-it", metavar="TEXT", help="what a web page's Try it starts with")
    add("-o", "--output", metavar="OUT", required=True, help=_SUFFIXES)
    parser.set_defaults(page_theme=None)
    settings_options.add_settings(parser)
    corpus_options.add_reading(parser)
    corpus_options.add_parallel(parser)


def _rounds(typed: str | None) -> range | None:
    if typed is None:
        return None
    match = regex.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", typed)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise BpeVizError(
            f"--rounds takes a round or a range from 1 up, such as 3 or 2-5, not {typed!r}."
        )
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def run(args: Namespace) -> int:
    if args.course:
        return course.run(args)
    output, rounds = Path(args.output), _rounds(args.rounds)
    kind = output.suffix.lower().lstrip(".")
    if kind not in KINDS:
        raise BpeVizError(f"{output.name} must end in {_SUFFIXES}.")
    if bool(args.corpus) == bool(args.lesson):
        raise BpeVizError("Give either a CORPUS or --lesson NAME.")
    if args.lesson:
        refuse_overwriting([output], [Path(args.lesson)])
    if kind in ("html", "htm"):
        page = _web_page(args, output, rounds)
        data = page.html(args.page_theme).encode()
        notice = f"{file_size(len(data))}. It contains {page.contents}"
    elif kind == "py":
        data, notice = _script(args, output)
    else:
        data, notice = _picture(args, output, kind, rounds)
    write_file(output, data)
    say(f"Wrote {output}: {notice}.")
    return 0


def _setup(args: Namespace, output: Path) -> tuple[Document, Settings, bool]:
    """Return the corpus, the settings, and whether they are a lesson's own.

    Only then do its captions hold. Under other settings, a lesson merely lends its corpus.
    """
    if args.lesson:
        document, start = lessons.setup_of(args.lesson)
        settings = settings_options.settings_from(args, start)
        return document, settings, settings == start
    settings = settings_options.settings_from(args)
    document = corpus_options.document_from(args, args.corpus)
    refuse_overwriting([output], (*document.files, *map(Path, args.corpus)))
    return document, settings, False


def _script(args: Namespace, output: Path) -> tuple[bytes, str]:
    if args.try_it is not None or args.rounds is not None:
        raise BpeVizError(
            "A script takes neither --try-it nor --rounds. Give --merges for its size."
        )
    document, settings, _ = _setup(args, output)
    with progress_shown() as progress:
        script = script_of(document, settings, progress)
    return script.encode(), "a script that needs only Python and the regex package"


def _picture(args: Namespace, output: Path, kind: str, rounds: range | None) -> tuple[bytes, str]:
    if args.try_it is not None:
        raise BpeVizError("--try-it is for a web page, whose name ends in .html.")
    document, settings, is_lesson = _setup(args, output)
    with qt_errors(), progress_shown() as progress:  # Qt is imported late: a web page needs none
        if is_lesson and kind == "pdf" and rounds is None:
            from bpe_viz.ui.teaching.slides import render_slides

            return render_slides(lessons.load(args.lesson, progress), args.theme, progress)
        from bpe_viz.paint.pictures.headless import render

        return render(document, settings, kind, rounds, args.theme, progress)


def _web_page(args: Namespace, output: Path, rounds: range | None) -> WebPage:
    if len(args.corpus) == 1 and _is_a_tokenizer(args.corpus[0]):
        return _tokenizer_page(args, output, rounds)
    document, settings, is_lesson = _setup(args, output)
    with progress_shown() as progress:
        if is_lesson and rounds is None and args.try_it is None:
            return lesson_page(lessons.load(args.lesson, progress), progress)
        trained = train_document(document, settings, {}, progress)
        page = timeline_page(document.name, trained.timeline, rounds, args.try_it, progress)
    say(*trained.notices)
    return page


def _is_a_tokenizer(name: str) -> bool:
    path = Path(name)
    return kind_of(path) == "tokenizer" if path.exists() else is_remote(name)


def _tokenizer_page(args: Namespace, output: Path, rounds: range | None) -> WebPage:
    if any(getattr(args, name) is not None for name in ("preset", *SETTINGS) if name not in _HINTS):
        raise BpeVizError(f"{args.corpus[0]} is a tokenizer, so training's settings do not apply.")
    imported = tokenizer_options.imported_from(args, args.corpus[0])
    refuse_overwriting([output], imported.files)
    with progress_shown() as progress:
        timeline = import_timeline(imported.exact(), args.try_it)
        return timeline_page(imported.name, timeline, rounds, args.try_it, progress)
