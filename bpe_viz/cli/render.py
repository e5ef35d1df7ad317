"""Draw rounds as a GIF, PNG, SVG, PDF or web page. Needs no display."""

from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import regex

from bpe_viz.cli import corpus_options, settings_options
from bpe_viz.cli.qt import qt_errors
from bpe_viz.cli.render_page import write_page
from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.atomic import write_file
from bpe_viz.files.overwriting import refuse_overwriting
from bpe_viz.teaching.lessons import lessons

KINDS = ("gif", "png", "svg", "pdf", "html", "htm")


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
    add("-o", "--output", metavar="OUT", required=True, help=".gif, .png, .svg, .pdf or .html")
    parser.set_defaults(page_theme=None)
    settings_options.add_settings(parser)
    corpus_options.add_reading(parser)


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
    output, rounds = Path(args.output), _rounds(args.rounds)
    kind = output.suffix.lower().lstrip(".")
    if kind not in KINDS:
        raise BpeVizError(f"{output.name} must end in .gif, .png, .svg, .pdf or .html.")
    if bool(args.corpus) == bool(args.lesson):
        raise BpeVizError("Give either a CORPUS or --lesson NAME.")
    if args.lesson:
        refuse_overwriting([output], [Path(args.lesson)])
    if kind in ("html", "htm"):
        write_page(args, output, rounds)
        return 0
    if args.try_it is not None:
        raise BpeVizError("--try-it is for a web page, whose name ends in .html.")
    as_slides = False
    if args.lesson:
        document, start = lessons.setup_of(args.lesson)
        settings = settings_options.settings_from(args, start)
        # Captions hold only under the lesson's own settings.
        as_slides = kind == "pdf" and rounds is None and settings == start
    else:
        settings = settings_options.settings_from(args)
        document = corpus_options.document_from(args, args.corpus)
        refuse_overwriting([output], (*document.files, *map(Path, args.corpus)))
    with qt_errors(), progress_shown() as progress:
        if as_slides:
            from bpe_viz.ui.teaching.slides import render_slides

            data, notice = render_slides(lessons.load(args.lesson, progress), args.theme, progress)
        else:
            from bpe_viz.paint.pictures.headless import render

            data, notice = render(document, settings, kind, rounds, args.theme, progress)
    write_file(output, data)
    say(f"Wrote {output}: {notice}.")
    return 0
