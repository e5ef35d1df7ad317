"""Try it: the user's text in colour, and its tokens with their ids."""

from bisect import bisect_left

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.subject import EncodeOnly
from bpe_viz.controller.try_it import template_of
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support import limits
from bpe_viz.core.support.wording import plural, steps_taken
from bpe_viz.core.text.spelling import printable
from bpe_viz.paint.pictures.still import Picture, text_picture
from bpe_viz.story.typed_text import TryItResult
from bpe_viz.ui.try_it.token_field import TokenField
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Segments, button, checkbox
from bpe_viz.ui.widgets.labels import Line, label, say
from bpe_viz.ui.widgets.layouts import STRETCH, column, row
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
    if result.tokenizer.limitation:
        return f"Encode-only: {result.tokenizer.limitation}."
    if result.decoded is not None:
        lost = "The dotted text is lost. " if result.lost else ""
        return f"{lost}These ids decode to: {printable(result.decoded) or 'nothing'}"
    return "The dotted text does not come back when these ids are decoded." if result.lost else ""


class TryItPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "card")
        try_it = workspace.try_it
        self._shown: object = None
        self.field = TokenField(workspace, appearance)
        self.field.show_text(try_it.text)
        self.strip = IdStrip(workspace, appearance, "Tokens and ids", "Its tokens appear here.")
        self.when = Segments({"step": "At this step", "final": "Final vocabulary"})
        self.facts, self.note = Line(right=True), Line()
        self.note.hide()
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
        self.explain = button(
            "Show how it was encoded", lambda: workspace.navigation.go_to(Tab.ENCODE), "link"
        )
        links = column(row(STRETCH, self.copy), row(STRETCH, self.explain), STRETCH, spacing=0)
        self.setLayout(
            column(
                row(
                    label("Try it", "title"),
                    8,
                    self.when,
                    self.ordinary,
                    self.template,
                    (self.facts, 1),
                ),
                (self.field, 1),
                row((self.strip, 1), links),
                self.note,
                spacing=5,
                margins=(18, 8, 14, 3),
            )
        )
        self.field.edited.connect(self._edited)
        self.field.overflowed.connect(self._refuse)
        self.field.hovered.connect(self.strip.mark)
        self.field.cursorPositionChanged.connect(self._follow_cursor)
        self.strip.hovered.connect(self.field.mark)
        self.strip.chosen.connect(lambda at: workspace.selection.ask_why_token(try_it.result, at))
        self.when.chosen.connect(lambda when: try_it.set_use_final(when == "final"))
        workspace.selection.changed.connect(self.field.viewport().update)
        self.follow(
            try_it.encoded, try_it.changed, workspace.navigation.stepped, workspace.quiz.changed
        )

    def refresh(self) -> None:
        workspace = self.workspace
        try_it, encode_only = workspace.try_it, isinstance(workspace.subject, EncodeOnly)
        result = try_it.result
        self.field.show_text(try_it.text, undoable=True)
        taken = steps_taken(workspace.navigation.snapshot.step, bool(workspace.stage.pruning))
        self.when.show_counter("step", f"At this step ({taken})", self.appearance.style)
        self.when.show_value("final" if workspace.navigation.types_with_final else "step")
        self.when.setVisible(workspace.subject.has_timeline and not workspace.navigation.is_whole)
        self.template.setVisible(template_of(workspace.subject.tokenizer) is not None)
        self.template.setChecked(try_it.with_template)
        self.when.setEnabled(workspace.quiz.reveals_later_rounds)
        self.ordinary.setVisible(
            not encode_only and any(s.matched for s in workspace.subject.final.specials)
        )
        self.ordinary.setChecked(not try_it.special)
        self.explain.setEnabled(not encode_only)
        if (result, self.appearance.style) == self._shown:
            return
        self._shown = result, self.appearance.style
        self.field.show_tokens(result)
        self.strip.show_tokens(result.tokenizer, result.ids)
        self.copy.setEnabled(bool(result.ids))
        self.facts.setText(_facts(result))
        say(self.note, _note(result))
        self._follow_cursor()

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
