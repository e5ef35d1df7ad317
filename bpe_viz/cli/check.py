"""Check a merge list against the rules, and name the likely mistake."""

from argparse import ArgumentParser, Namespace

from bpe_viz.analysis.checking import NO_MERGES, check
from bpe_viz.cli import options
from bpe_viz.cli.terminal import progress, say, write_json, write_lines
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.spelling import escaped
from bpe_viz.reading.merge_lists import parse_merge_list


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", metavar="CORPUS", help="what the list was trained on")
    add("--against", required=True, metavar="MERGES", help="merges.txt, Python, JSON or minbpe")
    add("--json", action="store_true", help="print round, expected, got and causes")
    options.add_settings(parser)
    options.add_reading(parser)


def run(args: Namespace) -> int:
    settings = options.settings_from(args)
    if settings.algorithm == "unigram":
        raise BpeVizError(NO_MERGES)
    text = options.text_from(args.against)
    try:
        readings = parse_merge_list(text).readings()
    except BpeVizError as error:
        raise BpeVizError(f"{args.against}: {error}") from None
    corpus = options.document_from(args, args.corpus).corpus()[0]
    with progress() as monitor:
        verdict = check(corpus, settings, readings, monitor)
    say(*verdict.notices)
    if args.json:
        report = {
            "round": verdict.round,
            "expected": verdict.expected and [escaped(part) for part in verdict.expected],
            "got": verdict.got and [escaped(part) for part in verdict.got],
            "expected_count": verdict.expected and verdict.expected_count,
            "got_count": verdict.got and verdict.got_count,
            "causes": verdict.causes,
        }
        write_json([report])
    else:
        write_lines(verdict.report())
    return int(verdict.round is not None)
