"""Print the ids of a text."""

from argparse import ArgumentParser, Namespace

from bpe_viz.cli import corpus_options, tokenizer_options
from bpe_viz.cli.terminal import progress, write_json
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.spelling import escaped
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.tokenizer import has_spans, ids_of


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_tokenizer(parser)
    add = parser.add_argument
    add("text", nargs="?", metavar="TEXT", help="default, or -: standard input")
    add("--file", metavar="F", help="encode this file, with its line ends as they are")
    add("--encoding", metavar="E", help="the file's encoding (default: UTF-8)")
    add("--longest-match", action="store_true", help="take the longest token each time: not BPE")
    add("--no-special", action="store_true", help="treat special tokens as ordinary text")
    add("--template", action="store_true", help="add the model's tokens around it, such as [CLS]")
    add("--json", action="store_true", help="print ids, tokens and spans")


def run(args: Namespace) -> int:
    if args.text is not None and args.file is not None:
        raise BpeVizError("Give a text or --file, not both.")
    tokenizer = tokenizer_options.tokenizer_from(args)
    if args.text in (None, "-"):
        text = corpus_options.text_from(args.file or "-", args.encoding)
    else:
        text = args.text
        strict_utf8(text)
    special = not args.no_special
    spans = None
    if args.json and has_spans(tokenizer):
        found = tokenizer.encode_with_spans(
            text, special=special, longest_match=args.longest_match, template=args.template
        )
        ids, spans = found.ids, found.spans
    else:
        with progress() as monitor:
            ids = ids_of(tokenizer, text, special, args.longest_match, args.template, monitor)
    if args.json:
        tokens = [escaped(tokenizer.token(id)) for id in ids]
        write_json([{"ids": ids, "tokens": tokens, "spans": spans}])
        return 0
    print(" ".join(map(str, ids)))
    return 0
