"""Print the text of some ids."""

import sys
from argparse import ArgumentParser, Namespace

from bpe_viz.cli import corpus_options, tokenizer_options
from bpe_viz.cli.terminal import say
from bpe_viz.core.text.spelling import is_partial
from bpe_viz.files.literals import parse_ids


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_tokenizer(parser)
    parser.add_argument("ids", nargs="*", metavar="ID", help="- reads them from standard input")


def run(args: Namespace) -> int:
    tokenizer = tokenizer_options.tokenizer_from(args)
    ids = parse_ids(corpus_options.text_from("-") if args.ids == ["-"] else " ".join(args.ids))
    if is_partial(tokenizer.decode_bytes(ids)):
        say("Some of these bytes are no whole character; U+FFFD takes their place.")
    sys.stdout.buffer.write(tokenizer.decode(ids).encode())
    return 0
