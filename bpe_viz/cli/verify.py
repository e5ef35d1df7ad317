"""Check that two tokenizers give the same ids."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from bpe_viz.analysis.agreement import EXPLANATIONS, Example, agreement
from bpe_viz.cli import corpus_options, settings_options, tokenizer_options
from bpe_viz.cli.terminal import progress_shown, write_json, write_lines
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.tokenizer.encoding import BaseTokenizer


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_two(parser, "another, such as a converted copy", "texts to try as well")
    settings_options.add_splitting(parser.add_argument_group("what a format does not store"))
    corpus_options.add_reading(parser)


def run(args: Namespace) -> int:
    specs = args.first, args.second
    first, second = (
        tokenizer_options.imported_from(args, spec, allow_encode_only=True).tokenizer
        for spec in specs
    )
    corpora = [corpus_options.document_from(args, args.file).corpus()[0]] if args.file else []
    with progress_shown() as progress:
        found = agreement(first, second, corpora, progress)
    if args.json:
        write_json([{"agree": found.agree, **asdict(found)}])
    elif found.example:
        write_lines([*_report(found.example, specs, (first, second)), *found.notes])
    else:
        tried = plural(found.texts, "text")
        write_lines([f"They agree: all {tried} that were tried get the same ids.", *found.notes])
    return 0 if found.agree else 1


def _report(
    example: Example, names: Sequence[str], tokenizers: Sequence[BaseTokenizer]
) -> Iterator[str]:
    yield f"They differ on the text {example.text!r}."
    width = max(map(len, names))
    for name, tokenizer, ids in zip(
        names, tokenizers, (example.first, example.second), strict=True
    ):
        tokens = "|".join(visible(tokenizer.token(id)) for id in ids)
        yield f"  {name:{width}}  {ids}  {tokens}".rstrip()
    stage = f"Stage: {example.stage}. " if example.stage else ""
    yield stage + EXPLANATIONS[example.stage]
