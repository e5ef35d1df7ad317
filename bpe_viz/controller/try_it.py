"""The user's own text or chat, encoded with whichever tokenizer is on show."""

import time
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Jobs
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.editing import changed_part, words_around_edit
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.core.tokenizer.vocabulary import Template
from bpe_viz.formats.chat.conversation import Conversation, chats_of
from bpe_viz.formats.chat.encoding import EncodedChat, encode_chat
from bpe_viz.formats.chat.sandbox import ChatRefused
from bpe_viz.story.sample_line import foreign_line
from bpe_viz.story.typed_text import PackedSpans, TryItResult

# Up to here the colours come with the keystroke; past it, a moment later.
_AT_ONCE = 15_000  # bytes of text
_TOKENS_AT_ONCE = 6_000
_PACKED_FROM = 16_000  # tokens
KEY_SECONDS = 0.012  # for the window to paint a key before a job competes for the interpreter
_WHOLE_AT_ONCE = 400  # bytes of a text that every key encodes anew
_EXCERPT, _LEAD = 90, 20  # characters of decoded text, and of those before its first change
_EDIT_AT_ONCE = 2_000  # bytes around an edit that have no space to cut at
SAMPLE_CHAT = Conversation(
    (
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Unbelievable tokenization!"},
    )
)
_SAMPLE_WITHOUT_SYSTEM = Conversation(SAMPLE_CHAT.messages[1:])


class _Request(NamedTuple):
    """The arguments of `encode_typed`."""

    tokenizer: BaseTokenizer
    text: str
    special: bool
    with_template: bool


class _ChatRequest(NamedTuple):
    snapshot: Snapshot
    conversation: Conversation
    with_template: bool


@dataclass(frozen=True, eq=False)
class ChatResult(TryItResult):
    """Its `text` is what the chat template wrote."""

    chat: EncodedChat | None = None  # None until the template has run, or if it has failed


def _encode_conversation(request: _ChatRequest, progress: Progress) -> ChatResult:
    snapshot, conversation, with_template = request
    chat = encode_chat(
        snapshot,
        conversation,
        progress,
        with_template=with_template,
        most_characters=limits.TRY_IT_CHARACTERS,
    )
    template = snapshot.template if with_template else Template()
    return ChatResult(chat.text, snapshot, chat.ids, chat.spans, [], template=template, chat=chat)


def chats_in(tokenizer: BaseTokenizer) -> dict[str, str]:
    snapshot = as_snapshot(tokenizer)
    return chats_of(snapshot.vocabulary.template) if snapshot else {}


def template_of(tokenizer: BaseTokenizer) -> Template | None:
    """Return the tokenizer's template, or None if it adds no tokens."""
    snapshot = as_snapshot(tokenizer)
    template = snapshot.template if snapshot else Template()
    return template if template.before or template.after else None


def _decoded_excerpt(tokenizer: BaseTokenizer, text: str, ids: list[int]) -> str | None:
    snapshot = as_snapshot(tokenizer)
    if not snapshot or Feature.NORMALIZER not in snapshot.vocabulary.normalizer.features:
        return None
    decoded = snapshot.decode(ids, as_text=True).decode(errors="replace")
    if decoded == text:
        return None
    same = changed_part(text, decoded)[0]
    is_cut = len(decoded) > _EXCERPT and same > _LEAD
    return shortened("…" + decoded[same - _LEAD :] if is_cut else decoded, _EXCERPT)


def encode_typed(
    tokenizer: BaseTokenizer,
    text: str,
    special: bool,
    with_template: bool = False,
    earlier: TryItResult | None = None,
) -> TryItResult:
    """Encode a text. Given the `earlier` result of this tokenizer, only the edit is encoded."""
    try:
        if earlier and not earlier.problem:
            found = tokenizer.encode_edit(earlier.text, earlier.without_template, text, special)
        else:
            found = tokenizer.encode(text, special)
    except BpeVizError as error:
        return TryItResult(text, tokenizer, [], [], [], str(error))
    template = (template_of(tokenizer) if with_template else None) or Template()
    start, end = (0, 0), (len(text), len(text))
    spans = [start] * len(template.before) + found.spans + [end] * len(template.after)
    return TryItResult(
        text=text,
        tokenizer=tokenizer,
        ids=template.around(found.ids),
        spans=PackedSpans(spans) if len(spans) >= _PACKED_FROM else spans,
        lost=tokenizer.lost(text, found),
        template=template,
        decoded=_decoded_excerpt(tokenizer, text, found.ids),
    )


def _is_quick(tokenizer: BaseTokenizer, text: str, earlier: TryItResult | None) -> bool:
    if not tokenizer.encodes_edits_alone:
        return len(utf8(text[: _WHOLE_AT_ONCE + 1])) <= _WHOLE_AT_ONCE
    if len(text) > _AT_ONCE or len(utf8(text)) > _AT_ONCE:
        return False
    if earlier is None:
        return True
    if len(earlier.ids) > _TOKENS_AT_ONCE:
        return False
    start, end = words_around_edit(earlier.text, text)
    return len(utf8(text[start:end])) <= _EDIT_AT_ONCE


class TryIt(QObject):
    changed = Signal()  # the text, or one of the options beside it
    encoded = Signal()

    def __init__(self, jobs: Jobs, text: str, tokenizer: Snapshot, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.text = text
        self.special = True
        self.with_template = False
        self.use_final = True
        self.is_sample = True  # no user, project or lesson has set the text
        self._first_sample = text
        self._chosen, self._encoded_special = False, True
        self.conversation = SAMPLE_CHAT
        # The templates that the user has asked to run. Another tokenizer's must be asked for anew.
        self._chats: dict[str, str] = {}
        request = _Request(tokenizer, text, self.special, self.with_template)
        self._request: _Request | _ChatRequest = request
        self.result = encode_typed(*request)

    @property
    def in_chat(self) -> bool:
        return bool(self._chats)

    @property
    def own_chat(self) -> Conversation | None:
        """The chat, or None while it is the sample."""
        is_sample = self.conversation in (SAMPLE_CHAT, _SAMPLE_WITHOUT_SYSTEM)
        return None if is_sample else self.conversation

    @property
    def shown_text(self) -> str:
        """The typed text, or in Chat what the template has made of the messages."""
        return self.result.text if self.in_chat else self.text

    def set_in_chat(self, in_chat: bool) -> None:
        """A chat starts with the options under which its ids are those that the model gets."""
        if in_chat != self.in_chat:
            self._chats = chats_in(self._request[0]) if in_chat else {}
            self.special, self.with_template = True, False
            if self.conversation.template_name not in (None, *self._chats) and in_chat:
                self.conversation = replace(self.conversation, template_name=None)
            self.changed.emit()

    def set_conversation(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.changed.emit()

    def sample_for(self, corpus: str) -> str:
        return foreign_line(corpus) or self._first_sample

    def set_text(self, text: str, is_sample: bool = False) -> None:
        self.is_sample = is_sample
        leaves_chat = self.in_chat and not is_sample  # or the new text would not be on show
        if leaves_chat:
            self._chats = {}
        if text != self.text or leaves_chat:
            self.text = text
            self.changed.emit()

    def set_special(self, special: bool) -> None:
        self.special = special
        self.changed.emit()

    def set_with_template(self, with_template: bool) -> None:
        self.with_template = with_template
        self.changed.emit()

    def set_use_final(self, use_final: bool) -> None:
        self.use_final, self._chosen = use_final, True
        self.changed.emit()

    def start_with(self, use_final: bool) -> None:
        """Start afresh for a new subject. Emits no signal, since the owner announces that."""
        self.use_final, self._chosen = use_final, False

    def reset_step(self, use_final: bool) -> None:
        """Start afresh now. The new subject may never come, if its training fails."""
        self.start_with(use_final)
        self.changed.emit()

    def follow_timeline(self) -> None:
        """Encode at the current step from now on, unless the user has chosen for themselves."""
        if not self._chosen:
            self.set_use_final(False)

    def encode_with(self, tokenizer: BaseTokenizer) -> None:
        if self.in_chat and chats_in(tokenizer) != self._chats:
            self._chats = {}
        if self.in_chat and (snapshot := as_snapshot(tokenizer)):
            self._encode_chat(_ChatRequest(snapshot, self.conversation, self.with_template))
            return
        request = _Request(tokenizer, self.text, self.special, self.with_template)
        if request == self._request:
            return
        self._request = request
        if isinstance(self.result, ChatResult):
            self.result = TryItResult("", tokenizer, [], [], [])
        same_rules = self.result.tokenizer is tokenizer and self._encoded_special == self.special
        earlier = self.result if same_rules else None
        if tokenizer.takes_linear_time and _is_quick(tokenizer, self.text, earlier):
            self._jobs.drop("try-it")
            self._take(encode_typed(*request, earlier))
        else:

            def encode(_: object) -> TryItResult:
                time.sleep(KEY_SECONDS)
                return encode_typed(*request, earlier)

            self._jobs.submit("try-it", encode, self._take)

    def _encode_chat(self, request: _ChatRequest) -> None:
        if request == self._request:
            return
        self._request = request
        nothing = ChatResult("", request.snapshot, [], [], [])

        def failed(error: BpeVizError) -> None:
            if request.conversation is SAMPLE_CHAT and isinstance(error, ChatRefused):
                # Some models take no system message, and the user has not asked for one.
                self.set_conversation(_SAMPLE_WITHOUT_SYSTEM)
            else:
                self._take(replace(nothing, problem=str(error)))

        self._jobs.submit("try-it", partial(_encode_conversation, request), self._take, failed)
        if not isinstance(self.result, ChatResult):
            self._take(nothing)

    def _take(self, result: TryItResult) -> None:
        is_rewritten = self.in_chat and result.text != self.result.text
        self.result = result
        self._encoded_special = not isinstance(self._request, _Request) or self._request.special
        self.encoded.emit()
        if is_rewritten:  # `shown_text` has only now caught up with the messages
            self.changed.emit()
