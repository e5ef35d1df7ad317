"""Count the tokens that several tokenizers need for the same files."""

from argparse import ArgumentParser, Namespace
from typing import Any

from bpe_viz.analysis.held_out import count_tokens
from bpe_viz.cli import corpus_options, settings_options, tokenizer_options
from bpe_viz.cli.corpus_options import held_out_from
from bpe_viz.cli.terminal import progress_shown, say, write_json, write_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tokenizers", nargs="+", metavar="TOKENIZER", help=tokenizer_options.TOKENIZER_HELP)
    add("--file", nargs="+", action="extend", required=True, metavar="F", help="texts to encode")
    add("--json", action="store_true", help="print a list, one object a tokenizer and file")
    settings_options.add_splitting(parser.add_argument_group("what a format does not store"))
    corpus_options.add_reading(parser)


def run(args: Namespace) -> int:
    texts = {name: held_out_from(name, args) for name in dict.fromkeys(args.file)}
    rows: list[dict[str, Any]] = []
    for spec in args.tokenizers:
        tokenizer = tokenizer_options.imported_from(args, spec, allow_encode_only=True).tokenizer
        if tokenizer.limitation:
            say(f"{spec} is encode-only, through the tokenizers library: {tokenizer.limitation}.")
        for name in args.file:
            text = texts[name]
            with progress_shown() as progress:
                tokens, unknown = count_tokens(tokenizer, text, progress)
            rows.append(
                {
                    "tokenizer": spec,
                    "file": name,
                    "tokens": tokens,
                    "bytes": text.size,
                    "characters": text.characters,
                    "bytes_per_token": text.size / tokens if tokens else 0.0,
                    "unknown": unknown,
                }
            )
    if args.json:
        write_json([rows])
    else:
        _write_table(rows)
    return 0


def _write_table(rows: list[dict[str, Any]]) -> None:
    loses_text = any(row["unknown"] for row in rows)
    keys = [key for key in rows[0] if key != "unknown" or loses_text]
    write_table([{key: row[key] for key in keys} for row in rows])
    if loses_text:
        say("An unknown token stands for text that is lost, so fewer tokens are no win there.")
