"""`render --course`: lessons as a site."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bpe_viz.cli import corpus_options, settings_options
from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.web.course import course_of


def run(args: Namespace) -> int:
    folder = Path(args.output)
    _refuse_other_options(args)
    if folder.suffix.lower() in (".html", ".htm") or folder.is_file():
        raise BpeVizError(f"A course is a folder of pages, and {folder.name} names a file.")
    with progress_shown() as progress:
        course = course_of(args.corpus, args.page_theme, progress)
    course.write(folder)
    say(f"Wrote {folder}: {course.summary}.")
    return 0


def _refuse_other_options(args: Namespace) -> None:
    others = ArgumentParser()
    settings_options.add_settings(others)
    corpus_options.add_reading(others)
    corpus_options.add_parallel(others)
    unset = vars(others.parse_args([])) | dict.fromkeys(("lesson", "rounds", "try_it"))
    if any(getattr(args, name) != value for name, value in unset.items()):
        raise BpeVizError(
            "--course takes only lessons, --theme and -o. Each lesson has its own corpus, "
            "settings and rounds."
        )
