"""Make different exercises as one PDF, and their keys as another."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bpe_viz.cli import corpus_options, settings_options
from bpe_viz.cli.qt import qt_errors
from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.files.atomic import parents_made, write_folder
from bpe_viz.files.overwriting import refuse_overwriting
from bpe_viz.teaching import worksheet

SHEETS, KEYS = "worksheets.pdf", "answers.pdf"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="*", metavar="CORPUS", help="take the words from it (default: built in)")
    add("--copies", type=int, default=1, metavar="N", help="how many sheets (default: 1)")
    add("--seed", type=int, default=1, metavar="S", help="another seed gives other sheets")
    add("--allow-ties", action="store_true", help="do not seek counts with one winner a round")
    add("-o", "--output", metavar="FOLDER", required=True, help=f"for {SHEETS} and {KEYS}")
    settings_options.add_settings(parser)
    corpus_options.add_reading(parser)
    parser.epilog = (
        "Here the settings start from the preset characters, and --merges is the number of\n"
        f"rounds: {worksheet.ROUNDS} by default, and {worksheet.MOST_ROUNDS} at most."
    )


def run(args: Namespace) -> int:
    folder, words = Path(args.output), list(worksheet.OWN_WORDS)
    if args.copies < 1:
        raise BpeVizError(f"--copies must be 1 or more, not {args.copies}.")
    if args.seed < 0:
        raise BpeVizError(f"--seed must be 0 or more, not {args.seed}.")
    if args.output == "-" or folder.is_file():
        raise BpeVizError(f"-o needs the name of a folder, for {SHEETS} and {KEYS}.")
    settings = worksheet.worksheet_settings(
        settings_options.settings_from(args, Settings.preset("characters"))
    )
    if args.corpus:
        document = corpus_options.document_from(args, args.corpus)
        refuse_overwriting([folder / SHEETS, folder / KEYS], document.files)
        corpus, remarks = document.corpus()
        say(*remarks)
        with progress_shown() as progress:
            words = worksheet.short_words(corpus, progress)
    with qt_errors(), progress_shown() as progress:
        from bpe_viz.paint.pictures.worksheet import worksheets

        sheets = worksheet.exercises(
            words, settings, args.copies, args.seed, not args.allow_ties, progress
        )
        from bpe_viz.paint.pictures.headless import start_qt

        start_qt()
        files = {
            name: worksheets(sheets, args.seed, name == KEYS, progress) for name in (SHEETS, KEYS)
        }
    with parents_made(folder):
        write_folder(folder, files)
    say(f"Wrote {folder / SHEETS} and {folder / KEYS}: {worksheet.summary(sheets)}.")
    return 0
