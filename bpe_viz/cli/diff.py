"""List the tokens that only one of two tokenizers has."""

from argparse import ArgumentParser, Namespace

from bpe_viz.analysis.reports import diff_of
from bpe_viz.cli import corpus_options, settings_options, tokenizer_options
from bpe_viz.cli.corpus_options import held_out_from, readout_row
from bpe_viz.cli.terminal import progress_shown, write_json, write_lines, write_table
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.spelling import utf8, visible


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_two(parser, "another", "texts to measure both on")
    settings_options.add_splitting(parser.add_argument_group("what a format does not store"))
    corpus_options.add_reading(parser)


def run(args: Namespace) -> int:
    specs, names = (args.first, args.second), list(dict.fromkeys(args.file or ()))
    first, second = (tokenizer_options.imported_from(args, spec).exact() for spec in specs)
    texts = [held_out_from(name, args) for name in names]
    with progress_shown() as progress:
        diff = diff_of(first, second, texts, progress)
    rows = [
        {"tokenizer": spec, **readout_row(name, readout)}
        for name, both in zip(names, diff.texts, strict=True)
        for spec, readout in zip(specs, both, strict=True)
    ]
    if args.json:
        only = {"only_first": diff.only_first, "only_second": diff.only_second}
        write_json([{"shared": diff.shared, "moved": diff.moved, **only, "texts": rows}])
        return 0
    write_lines(
        [f"They share {plural(diff.shared, 'token')}, {len(diff.moved):,} with another id."]
    )
    for spec, tokens in zip(specs, (diff.only_first, diff.only_second), strict=True):
        write_lines(["", f"Only in {spec}: {len(tokens):,}"])
        write_lines(f"  {visible(utf8(token))}" for token in tokens)
    if rows:
        write_lines([""])
        write_table(rows)
    return 0
