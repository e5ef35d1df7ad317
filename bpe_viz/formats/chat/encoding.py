"""A chat's ids, as transformers' `apply_chat_template` gives them, and where each came from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.splitting import longest_first
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.formats.chat.conversation import Conversation, chats_of
from bpe_viz.formats.chat.quotes import Quote, quotes_in, source_of
from bpe_viz.formats.chat.sandbox import TemplateProblem, rendered

_MOST_WARNINGS = 5


@dataclass(frozen=True, eq=False)
class EncodedChat:
    text: str  # what the template wrote
    ids: list[int]
    spans: list[Span]
    sources: list[str]  # for each token, such as "message 2"; empty if the template wrote it
    suspects: frozenset[int]  # the places of the tokens that the warnings are about
    warnings: tuple[str, ...]

    @property
    def from_template(self) -> int:
        return self.sources.count("")


def _starts_with_bos(snapshot: Snapshot, ids: Sequence[int]) -> bool:
    template = snapshot.template
    first = snapshot.special_by_id.get(ids[0]) if ids else None
    return bool(first and (first.text == template.roles.get("bos") or first.id in template.before))


def doubled_bos(snapshot: Snapshot, ids: Sequence[int]) -> str:
    """Return a warning if the ids start with two of the token that begins a text, or else ''."""
    if not (_starts_with_bos(snapshot, ids) and len(ids) > 1 and ids[0] == ids[1]):
        return ""
    return (
        f"The BOS token {shortened(snapshot.token(ids[0]).decode())} is doubled at the start. "
        "The model expects one, and may answer worse with two."
    )


def would_double_bos(snapshot: Snapshot, chat: EncodedChat) -> bool:
    """Whether both the chat template and the tokenizer's own template begin with the BOS."""
    return bool(doubled_bos(snapshot, snapshot.template.around(chat.ids[:1])))


def _sources(text: str, spans: list[Span], quotes: list[Quote]) -> Iterator[str]:
    """A token is the user's if any of it is, not counting the whitespace around a word."""
    at = 0
    for start, end in spans:
        if words := text[start:end].strip():
            start = text.index(words, start)
            end = start + len(words)
        while at < len(quotes) and quotes[at].end <= start:
            at += 1
        yield quotes[at].source if at < len(quotes) and quotes[at].start < end else ""


def _typed_specials(
    snapshot: Snapshot, source: str, text: str, ids: list[int], spans: list[Span]
) -> Iterator[int]:
    """Yield the places of tokens that steer a model. Added ones count if its template uses them."""
    steering = {
        special.id: special.text
        for special in snapshot.specials
        if not special.ordinary or (special.text.strip()[1:] and special.text in source)
    }
    for at, (id, (start, end)) in enumerate(zip(ids, spans, strict=True)):
        # The unknown token also stands for unseen characters, which nobody has typed as a token.
        if id in steering and (id != snapshot.unknown or steering[id] in text[start:end]):
            yield at


def _left_out(conversation: Conversation, quotes: list[Quote]) -> list[str]:
    """Some templates pass over a role that they do not know, such as `system`, without an error."""
    quoted = {quote.source for quote in quotes}
    return [
        f"The words of {source_of(at)} are not in the text that the template wrote."
        for at, message in enumerate(conversation.messages)
        if isinstance(content := message.get("content"), str)
        and content.strip()
        and source_of(at) not in quoted
    ]


def _check_template_is_read(snapshot: Snapshot, text: str, quotes: list[Quote]) -> None:
    """sentencepiece, for one, would spell out the `<s>` that a template writes."""
    unmatched = tuple(special.text for special in snapshot.specials if not special.matched)
    is_intended = snapshot.template.config.get("split_special_tokens")
    if not unmatched or is_intended or snapshot.pipeline.specials.reads_dna:
        return
    for found in longest_first(unmatched).finditer(text):
        if not any(quote.start <= found.start() < quote.end for quote in quotes):
            raise BpeVizError(
                f"The chat template writes {shortened(found[0])}, but this file's tokenizer never "
                "looks for that token in a text. Open the model's folder instead, or name the "
                "token with --special."
            )


def encode_chat(
    snapshot: Snapshot,
    conversation: Conversation,
    progress: Progress,
    *,
    with_template: bool = False,
    most_characters: int | None = None,
) -> EncodedChat:
    """Run the chat template and encode what it writes.

    `with_template` also adds the tokens that go around any text, as a careless caller would.
    """
    template, now = snapshot.template, datetime.now()
    source = chats_of(template).get(conversation.name_in(template), "")
    variables = conversation.variables_for(template)
    most = most_characters or limits.TEMPLATE_CHARACTERS + 4 * len(conversation.to_json())
    text = rendered(source, variables, now, most, progress)
    strict_utf8(text)

    def render_again(marked: dict[str, Any]) -> str:
        return rendered(source, marked, now, 4 * most, progress)  # the markers take room too

    quotes = quotes_in(text, variables, render_again)
    _check_template_is_read(snapshot, text, quotes)
    found = snapshot.encode(text)
    before, after = (template.before, template.after) if with_template else ((), ())
    ids = [*before, *found.ids, *after]
    spans = [(0, 0)] * len(before) + found.spans + [(len(text), len(text))] * len(after)
    sources = [""] * len(before) + [*_sources(text, found.spans, quotes)] + [""] * len(after)
    typed = [at for at in _typed_specials(snapshot, source, text, ids, spans) if sources[at]]
    if typed and template.config.get("sanitize_control_tokens"):
        raise BpeVizError(
            f"A special token is typed in {sources[typed[0]]}, and this model's settings ask for "
            "sanitize_control_tokens, which is not supported."
        )
    doubled = doubled_bos(snapshot, ids)
    warnings = [doubled] if doubled else []
    warnings += (
        f"{shortened(snapshot.token(id).decode())} is typed in {place}. It becomes the special "
        f"token {id}, so the model takes it for part of the chat's structure."
        for id, place in list(dict.fromkeys((ids[at], sources[at]) for at in typed))[
            :_MOST_WARNINGS
        ]
    )
    warnings += _left_out(conversation, quotes)[:_MOST_WARNINGS]
    if conversation.tools:
        with suppress(TemplateProblem):  # a template that fails without tools does use them
            if render_again(variables | {"tools": None}) == text:
                warnings.append("This template leaves out the tools, so the model never sees them.")
    suspects = frozenset([*typed, *((0, 1) if doubled else ())])
    return EncodedChat(text, ids, spans, sources, suspects, tuple(warnings))
