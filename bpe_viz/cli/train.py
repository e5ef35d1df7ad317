"""Train a vocabulary on a corpus."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from bpe_viz.cli import corpus_options, settings_options, tokenizer_options
from bpe_viz.cli.terminal import progress, say, write_json
from bpe_viz.core.base import base_of
from bpe_viz.core.bpe.history import History
from bpe_viz.core.corpus_words import words_of
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.run import history_of
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import escaped
from bpe_viz.core.unigram.history import PruneHistory, PruneRound
from bpe_viz.project.overwriting import refuse_overwriting


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders, or -")
    parser.add_argument("--steps", action="store_true", help="print one JSON object a round")
    tokenizer_options.add_output(parser, required=False)
    settings_options.add_settings(parser)
    corpus_options.add_reading(parser)


def _merge_as_json(history: History, number: int) -> dict[str, object]:
    round = history.round(number)
    facts: dict[str, object] = {
        "round": round.number,
        "left": escaped(round.left),
        "right": escaped(round.right),
        "hex": [round.left.hex(), round.right.hex()],
        "id": round.id,
        "count": round.count,
        "replaced": round.replaced,
        "tied": round.tied,
        "tokens": round.tokens,
    }
    if history.by_ratio:
        facts["score"] = history.ratio(round.pair, number - 1).value.as_integer_ratio()
    elif history.settings.algorithm == "wordpiece":
        facts["score"] = round.count, 1
    return facts


def _pruning_as_json(round: PruneRound) -> dict[str, object]:
    return {"round": round.number, "size": round.size, "loss": round.loss, "removed": round.removed}


def _rounds_as_json(history: History | PruneHistory) -> Iterator[dict[str, object]]:
    for number in range(1, history.steps + 1):
        if isinstance(history, PruneHistory):
            yield _pruning_as_json(history.round(number))
        else:
            yield _merge_as_json(history, number)


def run(args: Namespace) -> int:
    settings = settings_options.settings_from(args)
    if args.output:
        tokenizer_options.format_from(args)  # a bad name should not wait for the training
    elif args.format:
        raise BpeVizError("--format needs -o, the file to write.")
    document = corpus_options.document_from(args, args.corpus)
    corpus, inputs = document.corpus()[0], (*document.files, *map(Path, args.corpus))
    if base := base_of(settings):
        inputs += base.files
    if args.output:
        refuse_overwriting([Path(args.output)], inputs)
    with progress() as monitor:
        words = words_of(corpus, settings, monitor)
    say(*words.notices)
    with progress() as monitor:
        history = history_of(words, settings, monitor, keeps_steps=args.steps)
    final = Snapshot.final(history.vocabulary).finished()
    say(
        f"{history.summary}. The vocabulary has {final.size:,} tokens; the corpus went "
        f"from {history.lengths[0]:,} to {history.lengths[-1]:,}."
    )
    if args.output:
        tokenizer_options.write_output(args, final, inputs)
    elif not args.steps:
        say("Nothing was saved. Add -o FILE to save the vocabulary, or --steps to see the rounds.")
    if args.steps:
        write_json(_rounds_as_json(history))
    return 0
