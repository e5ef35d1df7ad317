"""Watch byte-pair encoding count, pick and merge. Without a command, the window opens."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bpe_viz.cli.qt import need_display, qt_errors
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.project.importing.opening import is_remote
from bpe_viz.teaching.lessons.lessons import catalogue


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a corpus, a tokenizer, a project or a lesson"
    )
    parser.add_argument(
        "--lesson", metavar="NAME_OR_FILE", help="open a lesson, such as first-merges, or your own"
    )


def _lesson(given: str | None) -> str | Path | None:
    if not given or given in catalogue():
        return given
    if not os.path.isfile(given):
        names = ", ".join(catalogue())
        raise BpeVizError(f"There is no lesson {given!r}, and no such file. The lessons: {names}.")
    return Path(given)


def run(args: Namespace) -> int:
    remote = (
        args.file if args.file and is_remote(args.file) and not os.path.exists(args.file) else None
    )
    if args.file and args.lesson:
        raise BpeVizError("Give a FILE or --lesson, not both.")
    lesson = _lesson(args.lesson)
    if args.file and not remote and args.file != "-" and not os.path.exists(args.file):
        raise BpeVizError(f"{args.file} does not exist, and is no command (see bpe-viz --help).")
    need_display()
    with qt_errors():
        from bpe_viz.ui.shell import app

        return app.run(None if remote else args.file, lesson, remote)
