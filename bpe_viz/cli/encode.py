"""Print the ids of a text or a chat."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from bpe_viz.api.tokenizer import chatting, has_spans, ids_of, snapshot_of
from bpe_viz.cli import corpus_options, tokenizer_options
from bpe_viz.cli.terminal import progress_shown, say, write_json
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.spelling import escaped
from bpe_viz.formats.chat.conversation import Conversation
from bpe_viz.formats.chat.encoding import doubled_bos, encode_chat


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
    add = parser.add_argument_group("a chat in place of a text").add_argument
    add("--chat", metavar="FILE", help="JSON: a list of messages, or `messages` and `tools`")
    add("--no-generation-prompt", action="store_true", help="do not begin the assistant's answer")
    add("--template-name", metavar="NAME", help="which of the model's chat templates to use")


def _conversation_from(args: Namespace) -> Conversation:
    if args.text is not None or args.file is not None:
        raise BpeVizError("Give a text, --file or --chat, but only one of them.")
    if args.no_special or args.longest_match:
        raise BpeVizError("--no-special and --longest-match are for a text, not for --chat.")
    text = corpus_options.text_from(args.chat, args.encoding)
    try:
        chat = Conversation.from_json(text.removeprefix("\ufeff"))
    except BpeVizError as error:
        name = "Standard input" if args.chat == "-" else args.chat
        raise BpeVizError(f"{name} cannot be read as a chat. {error}") from None
    return replace(
        chat,
        generation_prompt=chat.generation_prompt and not args.no_generation_prompt,
        template_name=args.template_name or chat.template_name,
    )


def _run_chat(args: Namespace) -> int:
    conversation = _conversation_from(args)
    snapshot = chatting(tokenizer_options.tokenizer_from(args))
    with progress_shown() as progress:
        chat = encode_chat(snapshot, conversation, progress, with_template=args.template)
    say(*chat.warnings)
    if not args.json:
        print(" ".join(map(str, chat.ids)))
        return 0
    report = {
        "ids": chat.ids,
        "tokens": [escaped(snapshot.token(id)) for id in chat.ids],
        "spans": chat.spans,
        "text": chat.text,
        "from_template": [not source for source in chat.sources],
        "warnings": chat.warnings,
    }
    write_json([report])
    return 0


def run(args: Namespace) -> int:
    if args.chat is not None:
        return _run_chat(args)
    if args.no_generation_prompt or args.template_name:
        raise BpeVizError("--no-generation-prompt and --template-name are for --chat.")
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
        with progress_shown() as progress:
            ids = ids_of(tokenizer, text, special, args.longest_match, args.template, progress)
    if (
        args.template
        and has_spans(tokenizer)
        and (warning := doubled_bos(snapshot_of(tokenizer), ids))
    ):
        say(warning)
    if args.json:
        tokens = [escaped(tokenizer.token(id)) for id in ids]
        write_json([{"ids": ids, "tokens": tokens, "spans": spans}])
        return 0
    print(" ".join(map(str, ids)))
    return 0
