"""Check a merge list against the rules, and name the likely mistake."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bpe_viz.cli import corpus_options, settings_options
from bpe_viz.cli.terminal import progress_shown, say, write_json, write_lines, write_table
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.spelling import escaped, printable
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.files.source import Source
from bpe_viz.teaching.grading.checker import NO_MERGES, Checker
from bpe_viz.teaching.grading.merge_lists import merge_list_texts, read_merge_lists
from bpe_viz.teaching.grading.submissions import UNREAD_ROUND, Grade, as_csv, grade_folder, summary
from bpe_viz.teaching.grading.verdict import Verdict


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", metavar="CORPUS", help="what the list was trained on")
    add("--against", required=True, metavar="MERGES", help="a merge list, or a folder of them")
    output = parser.add_mutually_exclusive_group().add_argument
    output("--json", action="store_true", help="print round, expected, got and causes")
    output("--csv", action="store_true", help="print a header and a row for each list")
    settings_options.add_settings(parser)
    corpus_options.add_reading(parser)


def run(args: Namespace) -> int:
    settings = settings_options.settings_from(args)
    if not algorithm_of(settings).makes_merges:
        raise BpeVizError(NO_MERGES)
    against, readings = Path(args.against), None
    if not against.is_dir():
        texts = merge_list_texts(Source.of(against, limits.STORED_FILE))
        try:
            readings = read_merge_lists(texts)
        except BpeVizError as error:
            raise BpeVizError(f"{args.against}: {error}") from None
    corpus = corpus_options.document_from(args, args.corpus).corpus()[0]
    with progress_shown() as progress:
        checker = Checker(corpus, settings, progress)
        verdict = checker.check(readings) if readings else None
        grades = (
            [Grade(args.against, verdict)] if verdict else grade_folder(against, checker, progress)
        )
    say(*checker.notices, *(verdict.remarks() if verdict else ()))
    if args.csv:
        sys.stdout.write(as_csv(grades))
    elif args.json:
        write_json([_fields(verdict)] if verdict else map(_graded_fields, grades))
    elif verdict:
        write_lines(verdict.report())
    else:
        rows = [grade.cells() for grade in grades]
        filled = [column for column in rows[0] if any(row[column] for row in rows)]
        write_table([{column: row[column] for column in filled} for row in rows])
        say(summary(grades))
    return int(any(grade.result not in ("right", "lossy") for grade in grades))


def _graded_fields(grade: Grade) -> dict[str, object]:
    fields: dict[str, object] = {"file": printable(grade.file), "result": grade.result}
    if not (verdict := grade.verdict):
        return fields | {"round": UNREAD_ROUND, "causes": [], "problem": grade.problem}
    more = {"spelling": verdict.spelling, "remaining": verdict.remaining}
    return fields | _fields(verdict) | more


def _fields(verdict: Verdict) -> dict[str, object]:
    return {
        "round": verdict.round,
        "expected": verdict.expected and [escaped(part) for part in verdict.expected],
        "got": verdict.got and [escaped(part) for part in verdict.got],
        "expected_count": verdict.expected and verdict.expected_count,
        "got_count": verdict.got and verdict.got_count,
        "causes": verdict.causes,
    }
