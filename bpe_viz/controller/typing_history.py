"""Typing in the corpus and in Try it. What was typed is kept when something takes its place."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bpe_viz.controller.training import Training
from bpe_viz.controller.try_it import SAMPLE_CHAT, TryIt
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.corpus.document import Document
from bpe_viz.files.atomic import write_file
from bpe_viz.files.literals import parse_json
from bpe_viz.files.paths import user_folder
from bpe_viz.files.structs import take
from bpe_viz.formats.chat.conversation import Conversation

_MOST_KEPT = 5  # so that one window's text does not push out another's


@dataclass(eq=False)
class Typed:
    text: str
    document: Document | None  # None for the try-it field
    worth_a_question: bool  # whether to ask before the window closes on this text
    chat: Conversation | None = None  # if it is a chat; `text` then has only its words


class TypingHistory:
    def __init__(
        self,
        training: Training,
        try_it: TryIt,
        notify: Callable[[str, tuple[str, Callable[[], object]]], None],
    ) -> None:
        self._training, self._try_it, self._notify = training, try_it, notify
        self.corpus: Typed | None = None  # what the fields hold now, if it was typed
        self.try_it: Typed | None = None
        self.replaced: list[Typed] = []  # oldest first
        self._given_chat: Conversation | None = None  # as it came from a file

    @property
    def chat(self) -> Conversation | None:
        """Try it's chat, if the user has changed it in this window."""
        chat = self._try_it.own_chat
        return None if chat == self._given_chat else chat

    @property
    def current(self) -> list[Typed]:
        return [typed for typed in (self.corpus, self.try_it) if typed and typed.text.strip()]

    def note_corpus(self, document: Document) -> None:
        self.corpus = Typed(document.held or document.raw, document, worth_a_question=True)

    def type_corpus(self, document: Document) -> None:
        self.note_corpus(document)
        self._training.ask(document, typing=True)

    def paste_corpus(self, document: Document) -> None:
        """Take a paste that is too large for the editor, and offer the undo that it loses."""
        self.note_corpus(self._training.document)
        replaced = self.retire_corpus()
        for typed in replaced:
            typed.worth_a_question = False  # the user pasted over it
        self.type_corpus(document)
        self.offer_back("That is too much to edit here, so it is shown as a preview.", replaced)

    def type_try_it(self, text: str) -> None:
        self.try_it = Typed(text, None, worth_a_question=False)
        self._try_it.set_text(text)

    def bring_back(self, *replaced: Typed) -> None:
        """Put replaced texts back in their fields, and keep what the fields hold now."""
        for typed in replaced:
            if typed in self.replaced:
                self.replaced.remove(typed)
            if typed.document:
                self.retire_corpus()
                self.type_corpus(typed.document)
            elif typed.chat:
                self.replace_chat(typed.chat)
                self._given_chat = None
            else:
                self.retire_try_it()
                self.type_try_it(typed.text)

    def offer_back(self, notice: str, replaced: list[Typed]) -> None:
        if replaced:
            self._notify(notice, ("Undo", lambda: self.bring_back(*replaced)))

    def retire_corpus(self) -> list[Typed]:
        """Keep the typed corpus before it is replaced, and return what was kept."""
        typed, self.corpus = self.corpus, None
        return self._keep(typed)

    def retire_try_it(self) -> list[Typed]:
        typed, self.try_it = self.try_it, None
        return self._keep(typed)

    def replace_chat(self, chat: Conversation | None) -> list[Typed]:
        """Give Try it a chat, or for None the sample. Return the typed one that this replaces."""
        typed, self._given_chat = self.chat, chat
        self._try_it.set_conversation(chat or SAMPLE_CHAT)
        if typed is None or typed == chat:
            return []
        words = " ".join(str(message.get("content") or "…") for message in typed.messages)
        return self._keep(Typed(words, None, worth_a_question=False, chat=typed))

    def _keep(self, typed: Typed | None) -> list[Typed]:
        if typed is None or not typed.text.strip():
            return []
        self.replaced = [*(other for other in self.replaced if other.text != typed.text), typed]
        return [typed]

    def was_saved(self, document: Document, try_it: str | None = None) -> None:
        for typed in (*self.current, *self.replaced):
            if typed.text == (document.held or document.raw if typed.document else try_it):
                typed.worth_a_question = False

    def let_go(self) -> None:
        """The user chose to discard what the fields hold."""
        for typed in self.current:
            typed.worth_a_question = False


def _file() -> Path:
    return user_folder("state") / "try-it.json"


def kept_texts() -> list[str]:
    """Return the texts that windows were closed with, newest first. A cleared one is empty."""
    try:
        texts = take(parse_json(_file().read_text("utf-8")), "texts", list[str], [])
    except (OSError, ValueError):
        return []
    return [text.encode(errors="replace").decode()[: limits.TRY_IT_CHARACTERS] for text in texts]


def _keep(path: Path, text: str) -> None:
    """A folder that cannot be written must not keep a window open."""
    with suppress(OSError, BpeVizError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, text.encode(errors="replace"))


def keep_text(text: str) -> None:
    kept = list(dict.fromkeys([text, *kept_texts()]))[:_MOST_KEPT]
    _keep(_file(), json.dumps({"texts": kept}))


def kept_chat() -> Conversation | None:
    """Return the chat that a window was last closed with, if the user had written one."""
    try:
        return Conversation.from_json(_file().with_name("chat.json").read_text("utf-8"))
    except (OSError, ValueError):
        return None


def keep_chat(conversation: Conversation) -> None:
    _keep(_file().with_name("chat.json"), conversation.to_json())
