"""Try it: the user's text in colour, and its tokens with their ids. Or a chat and its tokens."""

from bisect import bisect_left
from dataclasses import replace

from bpe_viz.controller.subject import EncodeOnly
from bpe_viz.controller.try_it import ChatResult, chats_in, template_of
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support import limits
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.text.spelling import printable
from bpe_viz.core.tokenizer.snapshot import as_snapshot
from bpe_viz.formats.chat.encoding import doubled_bos, would_double_bos
from bpe_viz.paint.pictures.still import Picture, text_picture
from bpe_viz.story.typed_text import TryItResult
from bpe_viz.ui.try_it.chat_form import ChatForm
from bpe_viz.ui.try_it.chat_tokens import ChatTokens
from bpe_viz.ui.try_it.token_field import TokenField
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Choice, Segments, button, checkbox
from bpe_viz.ui.widgets.labels import Line, label, say, tip
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, show_instead
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.strip import IdStrip


def _facts(result: TryItResult) -> str:
    among = {"unknown": result.ids.count(result.tokenizer.unknown), "added": result.added}
    counted = ", ".join(f"{count:,} {kind}" for kind, count in among.items() if count)
    tokens = plural(len(result.ids), "token") + (f" ({counted})" if counted else "")
    characters = plural(len(result.text), "character")
    return f"{tokens} · {characters} · {result.bytes_per_token:.2f} bytes per token"


def _note(result: TryItResult) -> str:
    if result.problem:
        return result.problem
    snapshot = as_snapshot(result.tokenizer)
    if snapshot and (doubled := doubled_bos(snapshot, result.ids)):
        return doubled
    if result.tokenizer.limitation:
        return f"Encode-only: {result.tokenizer.limitation}."
    if result.decoded is not None:
        lost = "The dotted text is lost. " if result.lost else ""
        return f"{lost}These ids decode to: {printable(result.decoded) or 'nothing'}"
    return "The dotted text does not come back when these ids are decoded." if result.lost else ""


def _chat_facts(result: ChatResult) -> str:
    if result.chat is None:
        return ""
    tokens = plural(len(result.ids), "token")
    return f"{tokens} · {result.chat.from_template:,} from the template (underlined)"


def _bos_advice(result: ChatResult) -> str:
    snapshot, chat = as_snapshot(result.tokenizer), result.chat
    if not (snapshot and chat and would_double_bos(snapshot, chat)) or result.added:
        return ""
    bos = shortened(snapshot.token(chat.ids[0]).decode())
    return f"The template writes {bos} itself. Encoding its text with template tokens doubles that."


class TryItPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "card")
        try_it = workspace.try_it
        self._shown: object = None
        self.field = TokenField(workspace, appearance)
        self.field.show_text(try_it.text)
        self.strip = IdStrip(workspace, appearance, "Tokens and ids", "Its tokens appear here.")
        self.follows = checkbox(
            "Follow the rounds",
            lambda follows: try_it.set_use_final(not follows),
            "Use the vocabulary as it is at the round on show, instead of the final one",
        )
        self.facts, self.note = Line(right=True), Line()
        self.note.hide()
        self.vocabulary = Line()
        self.ordinary = checkbox(
            "Special tokens as text",
            lambda on: try_it.set_special(not on),
            "Encode them like any other text",
        )
        self.template = checkbox(
            "Add template tokens",
            try_it.set_with_template,
            "The tokens that its model expects around a text",
        )
        self.copy = button("Copy ids", self.requester("copy-ids"), "link")
        about_ids = label("A token's id is under it", "small")
        about_ids.setToolTip(
            tip("An id is a token's number in the vocabulary. A model reads only ids")
        )
        links = column(row(STRETCH, self.copy), row(STRETCH, about_ids, 4), STRETCH, spacing=0)
        self.mode = Segments({"text": "Text", "chat": "Chat"})
        self.prompt = checkbox(
            "Generation prompt",
            lambda on: try_it.set_conversation(replace(try_it.conversation, generation_prompt=on)),
            "End where the assistant's answer begins",
        )
        self.chat_name = Choice("Chat template", {}, self._choose_chat).narrow(6)
        self.chat_name.setToolTip(tip("Which chat template to use. Automatic goes by the tools"))
        self.form, self.chat_tokens = ChatForm(workspace), ChatTokens(workspace, appearance)
        self.warning = label(role="error", wrap=True)
        self.copy_chat = button("Copy ids", self.requester("copy-ids"), "link")
        sides = row((self.form, 1), (self.chat_tokens, 1), spacing=14)
        self._text_page = frame(column((self.field, 1), row((self.strip, 1), links), spacing=5))
        self._chat_page = frame(column((sides, 1), self.warning, spacing=2, margins=(0, 3, 0, 3)))
        for widget in (self._chat_page, self.mode, self.prompt, self.chat_name, self.copy_chat):
            widget.hide()
        self.setLayout(
            column(
                row(
                    label("Try it", "title"),
                    8,
                    self.mode,
                    self.chat_name,
                    self.prompt,
                    self.follows,
                    self.ordinary,
                    self.template,
                    (self.vocabulary, 1),
                    (self.facts, 2),
                    self.copy_chat,
                ),
                (self._text_page, 1),
                (self._chat_page, 1),
                self.note,
                spacing=5,
                margins=(18, 8, 14, 3),
            )
        )
        self.mode.chosen.connect(lambda mode: try_it.set_in_chat(mode == "chat"))
        self.field.edited.connect(self._edited)
        self.field.overflowed.connect(self._refuse)
        self.field.hovered.connect(self.strip.mark)
        self.field.cursorPositionChanged.connect(self._follow_cursor)
        self.strip.hovered.connect(self.field.mark)
        for view in (self.strip, self.chat_tokens):
            view.chosen.connect(lambda at: workspace.selection.ask_why_token(try_it.result, at))
        workspace.selection.changed.connect(self.field.viewport().update)
        self.follow(
            try_it.encoded, try_it.changed, workspace.navigation.stepped, workspace.quiz.changed
        )

    def refresh(self) -> None:
        workspace = self.workspace
        try_it, encode_only = workspace.try_it, isinstance(workspace.subject, EncodeOnly)
        result = try_it.result
        self.field.show_text(try_it.text, undoable=True)
        self.follows.setChecked(not workspace.navigation.types_with_final)
        self.follows.setVisible(
            workspace.subject.has_timeline and not workspace.navigation.is_whole
        )
        self.template.setVisible(template_of(workspace.subject.tokenizer) is not None)
        self.template.setChecked(try_it.with_template)
        self.follows.setEnabled(workspace.quiz.reveals_later_rounds)
        self.ordinary.setVisible(
            not (encode_only or try_it.in_chat)
            and any(s.matched for s in workspace.subject.final.specials)
        )
        self.ordinary.setChecked(not try_it.special)
        say(self.vocabulary, self._vocabulary_in_use())
        self._show_mode()
        if (result, self.appearance.style) == self._shown:
            return
        self._shown = result, self.appearance.style
        if isinstance(result, ChatResult):
            self._show_chat(result)
            return
        self.field.show_tokens(result)
        self.strip.show_tokens(result.tokenizer, result.ids)
        self.copy.setEnabled(bool(result.ids))
        self.facts.setText(_facts(result))
        say(self.note, _note(result))
        self._follow_cursor()

    def _vocabulary_in_use(self) -> str:
        navigation = self.workspace.navigation
        if self.follows.isHidden():
            return ""
        if navigation.types_with_final:
            return "The final vocabulary"
        step = navigation.snapshot.step
        return f"After round {step:,}" if step else "Before round 1"

    def _show_mode(self) -> None:
        try_it, names = self.workspace.try_it, chats_in(self.workspace.subject.tokenizer)
        in_chat = try_it.in_chat
        self.mode.setVisible(bool(names))
        self.mode.show_value("chat" if in_chat else "text")
        self.prompt.setVisible(in_chat)
        self.copy_chat.setVisible(in_chat)
        self.chat_name.setVisible(in_chat and list(names) != ["default"])
        if in_chat == self._chat_page.isHidden():
            show_instead(self._chat_page, self._text_page, when=in_chat)
            self.field.refitted.emit()
        if in_chat:
            self.prompt.setChecked(try_it.conversation.generation_prompt)
            self.chat_name.offer({"": "Automatic"} | {name: shortened(name) for name in names})
            self.chat_name.show_value(try_it.conversation.template_name or "")
            self.form.refresh()

    def _choose_chat(self, name: str) -> None:
        try_it = self.workspace.try_it
        try_it.set_conversation(replace(try_it.conversation, template_name=name or None))

    def _show_chat(self, result: ChatResult) -> None:
        self.chat_tokens.show_chat(result)
        self.copy_chat.setEnabled(bool(result.ids))
        self.facts.setText(_chat_facts(result))
        say(self.warning, "\n".join(result.chat.warnings[:2]) if result.chat else result.problem)
        say(self.note, "" if self.warning.text() else _bos_advice(result))

    def start_typing(self) -> None:
        """Put the cursor into the text, or into the chat's last message."""
        rows = [made for made in self.form.rows if made.isVisible()]
        (rows[-1].content if rows else self.field).setFocus()

    def _edited(self, text: str) -> None:
        if len(text) > limits.TRY_IT_CHARACTERS:
            self._refuse()
        self.workspace.typing.type_try_it(text[: limits.TRY_IT_CHARACTERS])

    def _refuse(self) -> None:
        self.workspace.notify(
            f"The try-it field holds up to {limits.TRY_IT_CHARACTERS:,} characters. "
            "Add a longer text in the Measure or Compare tab."
        )

    def _follow_cursor(self) -> None:
        if self.field.hasFocus() and (spans := self.workspace.try_it.result.spans):
            at = bisect_left(spans, self.field.cursor_point, key=lambda span: span[1])
            self.strip.reveal(min(at, len(spans) - 1))

    def pictures(self) -> list[Picture]:
        result = self.workspace.try_it.result
        return [text_picture(self.appearance.style, result)] if result.spans else []
