"""Train a vocabulary on a corpus."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from bpe_viz.cli import corpus_options, settings_options, tokenizer_options
from bpe_viz.cli.terminal import progress_shown, say, write_json
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.words import sample_of
from bpe_viz.core.tokenizer.base import base_of
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.algorithms import history_of
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.parity import ParityHistory
from bpe_viz.project.exporting.storing import Request, keep_as_json, refuse_early, with_template


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders, or -")
    parser.add_argument("--steps", action="store_true", help="print one JSON object a round")
    tokenizer_options.add_output(parser, required=False)
    settings_options.add_settings(parser)
    corpus_options.add_reading(parser)
    corpus_options.add_parallel(parser)


def _export(final: Snapshot, request: Request) -> None:
    try:
        tokenizer_options.write_output(final, request)
    except BpeVizError as error:
        try:
            kept = keep_as_json(final, request.path)
        except BpeVizError:
            raise error from None
        raise BpeVizError(f"{error} The run is kept in {kept}, which `convert` opens.") from None


def run(args: Namespace) -> int:
    settings = settings_options.settings_from(args)
    if args.output:
        tokenizer_options.format_from(args)  # a bad name should not wait for the training
    for flag in () if args.output else ("format", "force", "add_bos", "chat_template"):
        if getattr(args, flag):
            raise BpeVizError(f"--{flag.replace('_', '-')} needs -o, the file to write.")
    chat = tokenizer_options.chat_template_from(args)
    document = corpus_options.document_from(args, args.corpus)
    corpus, inputs = document.corpus()[0], (*document.files, *map(Path, args.corpus))
    if base := base_of(settings):
        inputs += base.files
    request = tokenizer_options.request_from(args, inputs) if args.output else None
    if request:
        refuse_early(settings, request, args.add_bos)
    with progress_shown() as progress:
        words = words_of(corpus, settings, progress)
    say(*words.notices)
    with progress_shown() as progress:
        history = history_of(words, settings, progress, keeps_steps=args.steps)
    final = Snapshot.final(history.vocabulary).finished()
    say(
        f"{history.summary}. The vocabulary has {final.size:,} tokens; the corpus went "
        f"from {history.lengths[0]:,} to {history.lengths[-1]:,}."
    )
    if isinstance(history, ParityHistory):
        say(history.outcome)
    rounds = map(history.round_as_json, range(1, history.steps + 1)) if args.steps else ()
    if request:
        request = replace(request, corpus=sample_of(words, corpus))
        del words, history  # their arrays make room for the export
        _export(with_template(final, args.add_bos, chat), request)
    elif not args.steps:
        say("Nothing was saved. Add -o FILE to save the vocabulary, or --steps to see the rounds.")
    if args.steps:
        write_json(rounds)
    return 0
