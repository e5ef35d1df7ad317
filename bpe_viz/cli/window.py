"""Watch byte-pair encoding count, pick and merge. Without a command, the window opens."""

import os
from argparse import ArgumentParser, Namespace

from bpe_viz.cli.qt import need_display, qt_errors
from bpe_viz.core.errors import BpeVizError
from bpe_viz.project.importing import is_remote
from bpe_viz.project.lessons import stored_lesson


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a corpus, a tokenizer or a project"
    )
    parser.add_argument("--lesson", metavar="NAME", help="open a lesson, such as first-merges")


def run(args: Namespace) -> int:
    remote = (
        args.file if args.file and is_remote(args.file) and not os.path.exists(args.file) else None
    )
    if args.file and args.lesson:
        raise BpeVizError("Give a FILE or --lesson, not both.")
    if args.lesson:
        stored_lesson(args.lesson)
    if args.file and not remote and args.file != "-" and not os.path.exists(args.file):
        raise BpeVizError(f"{args.file} does not exist, and is no command (see bpe-viz --help).")
    need_display()
    with qt_errors():
        from bpe_viz.ui import app

        return app.run(None if remote else args.file, args.lesson, remote)
