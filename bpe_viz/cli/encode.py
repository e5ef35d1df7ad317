"""Print the ids of a text."""

from argparse import ArgumentParser, Namespace

from bpe_viz.cli import options
from bpe_viz.cli.terminal import progress, write_json
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.spelling import escaped
from bpe_viz.core.text.corpus import strict_utf8


def add_arguments(parser: ArgumentParser) -> None:
    options.add_tokenizer(parser)
    add = parser.add_argument
    add("text", nargs="?", metavar="TEXT", help="default, or -: standard input")
    add("--file", metavar="F", help="encode this file, with its line ends as they are")
    add("--encoding", metavar="E", help="the file's encoding (default: detected)")
    add("--longest-match", action="store_true", help="take the longest token each time: not BPE")
    add("--no-special", action="store_true", help="treat special tokens as ordinary text")
    add("--json", action="store_true", help="print ids, tokens and spans")


def run(args: Namespace) -> int:
    if args.text is not None and args.file is not None:
        raise BpeVizError("Give a text or --file, not both.")
    snapshot = options.snapshot_from(args)
    if args.text in (None, "-"):
        text = options.text_from(args.file or "-", args.encoding)
    else:
        text = args.text
        strict_utf8(text)
    special = not args.no_special
    if args.json:
        pipeline = snapshot.longest_match if args.longest_match else snapshot.pipeline
        found = pipeline.encode(text, special)
        tokens = [escaped(snapshot.token(id)) for id in found.ids]
        write_json([{"ids": found.ids, "tokens": tokens, "spans": found.spans}])
        return 0
    if args.longest_match:
        ids = snapshot.longest_match.encode_ids(text, special)
    else:
        with progress() as monitor:
            ids = snapshot.encode_ids(text, special, monitor)
    print(" ".join(map(str, ids)))
    return 0
