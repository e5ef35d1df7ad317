"""Draw rounds as a GIF, PNG, SVG or PDF. Needs no display."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import regex

from bpe_viz.cli import options
from bpe_viz.cli.qt import qt_errors
from bpe_viz.cli.terminal import progress, say
from bpe_viz.core.errors import BpeVizError
from bpe_viz.project import lessons
from bpe_viz.project.atomic import write_file
from bpe_viz.project.overwriting import refuse_overwriting

KINDS = ("gif", "png", "svg", "pdf")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="*", metavar="CORPUS", help="files, folders, or -")
    add("--lesson", metavar="NAME", help="take the corpus and settings from a lesson")
    add("--rounds", metavar="A-B", help="default: the first ten; for PNG and SVG, the first")
    add("--theme", choices=("light", "dark"), default="light", help="default: light")
    add("-o", "--output", metavar="OUT", required=True, help="a .gif, .png, .svg or .pdf file")
    options.add_settings(parser)
    options.add_reading(parser)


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
        raise BpeVizError(f"{output.name} must end in .gif, .png, .svg or .pdf.")
    if bool(args.corpus) == bool(args.lesson):
        raise BpeVizError("Give either a CORPUS or --lesson NAME.")
    as_slides = False
    if args.lesson:
        document, start = lessons.setup_of(lessons.stored_lesson(args.lesson), args.lesson)
        settings = options.settings_from(args, start)
        # Captions hold only under the lesson's own settings.
        as_slides = kind == "pdf" and rounds is None and settings == start
    else:
        settings = options.settings_from(args)
        document = options.document_from(args, args.corpus)
        refuse_overwriting([output], (*document.files, *map(Path, args.corpus)))
    with qt_errors(), progress() as monitor:
        if as_slides:
            from bpe_viz.ui.lesson.slides import render_slides

            data, notice = render_slides(lessons.load(args.lesson, monitor), args.theme, monitor)
        else:
            from bpe_viz.ui.pictures.headless import render

            data, notice = render(document, settings, kind, rounds, args.theme, monitor)
    write_file(output, data)
    say(f"Wrote {output}: {notice}.")
    return 0
