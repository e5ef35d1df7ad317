"""Keep only the tokens that a corpus needs, or the best up to a size."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bpe_viz.analysis.shrinking import check_request, shrinker_for, shrunk, summary
from bpe_viz.cli import corpus_options, tokenizer_options
from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.project.exporting.storing import with_template


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_tokenizer(parser)
    add = parser.add_argument
    add("--file", nargs="+", action="extend", metavar="F", help="the corpus whose tokens stay")
    add(
        "--min-count",
        type=int,
        metavar="K",
        help="keep only the tokens that it has K times or more",
    )
    add("--vocab-size", type=int, metavar="V", help="keep V tokens, the special ones included")
    tokenizer_options.add_output(parser, required=True)
    tokenizer_options.add_roles(parser)
    corpus_options.add_reading(parser)


def run(args: Namespace) -> int:
    check_request(bool(args.file), args.min_count, args.vocab_size)
    tokenizer_options.format_from(args)  # a bad name should not wait for a download
    chat = tokenizer_options.chat_template_from(args)
    imported = tokenizer_options.imported_from(args, args.tokenizer)
    original = tokenizer_options.with_roles(
        args, tokenizer_options.snapshot_at_step(args, imported)
    )
    documents = [corpus_options.document_from(args, args.file)] if args.file else []
    inputs = *imported.files, Path(args.tokenizer), *(f for each in documents for f in each.files)
    with progress_shown() as progress:
        shrinker = shrinker_for(original, [each.corpus()[0] for each in documents], progress)
        smaller = shrunk(shrinker, args.min_count, args.vocab_size)
        outcome = summary(shrinker, smaller, progress)
    request = tokenizer_options.request_from(args, inputs)
    tokenizer_options.write_output(with_template(smaller, args.add_bos, chat), request)
    say(outcome)
    return 0
