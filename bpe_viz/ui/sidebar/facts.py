"""The facts of an opened tokenizer, which take the place of the run's corpus and settings."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QTextOption
from PySide6.QtWidgets import QLabel, QWidget

from bpe_viz.controller.subject import OwnRun
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.text.spelling import printable
from bpe_viz.core.text.splitting import DIGIT, DIGITS, Splitter
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.story.encoding.branches import SPLIT_TITLES
from bpe_viz.ui.dialogs.common import Dialog, code_box, message
from bpe_viz.ui.sidebar import starts
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.editor import GrowingEditor
from bpe_viz.ui.widgets.labels import label, named, say, tip
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, grid, row, scrolling
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.view import PaintedLine

# Each row's title and tooltip. A row that does not apply to a tokenizer is left out.
_TEXT_ROWS = {
    "Algorithm": "How it cuts a word into tokens",
    "Vocabulary": "All the tokens that it can give, special tokens included",
    "Merges": "Each merge joins two tokens into a longer one",
    "Normalizer": "How it changes a text before anything else",
    "Split": "How it cuts a text into words. No token reaches across two words",
    "Special": "Tokens that mark something for the model, and are never cut up",
    "Longest input": "The most tokens that its model takes at once, as its config file says",
}
_ROLES = {"bos": "Start of text", "eos": "End of text", "pad": "Padding", "mask": "Mask"}
_TOKEN_ROWS = {
    "Start of text": "The special token that marks where a text begins",
    "End of text": "The special token that marks where a text ends",
    "Padding": "The special token that fills up the shorter texts of a batch",
    "Mask": "The special token that hides a word from the model in training",
    "Unknown": "The special token for text that has no token of its own",
    "Added before": "What its model expects before every text",
    "Added after": "What its model expects after every text",
}
_DIGIT_SPLITS = {DIGIT: "each digit", DIGITS: "each number"}
_NO_LIMIT = 10**12  # transformers writes 10**30 where a model has no longest input
_LONGEST_SHOWN = 20_000  # characters of a pattern or a chat template


def _split_of(splitter: Splitter) -> str:
    titles = (
        SPLIT_TITLES.get(rule.name or "") or _DIGIT_SPLITS.get(rule.pattern, "its own pattern")
        for rule in splitter.rules
    )
    text = ", then ".join(titles)
    return text[0].upper() + text[1:]


def text_facts(tokenizer: BaseTokenizer) -> dict[str, str]:
    facts = {"Vocabulary": plural(tokenizer.size, "token")}
    if (snapshot := as_snapshot(tokenizer)) is None:
        return facts
    model, vocabulary = snapshot.model, snapshot.vocabulary
    unit = "bytes" if model.alphabet.is_bytes else "characters"
    fallback = ", with byte fallback" if model.fallback else ""
    longest = snapshot.template.config.get("model_max_length")
    has_limit = isinstance(longest, int) and 0 < longest < _NO_LIMIT
    return facts | {
        "Algorithm": f"{model.title} on {unit}{fallback}",
        "Merges": f"{len(model.merges):,}" if model.merges_apply else "",
        "Normalizer": vocabulary.normalizer.title or "None",
        "Split": _split_of(vocabulary.splitter),
        "Special": plural(len(snapshot.specials), "token") if snapshot.specials else "None",
        "Longest input": f"{longest:,} tokens" if has_limit else "",
    }


def token_facts(snapshot: Snapshot) -> dict[str, Sequence[int]]:
    template, ids = snapshot.template, {special.text: special.id for special in snapshot.specials}
    roles = {title: template.roles.get(role) for role, title in _ROLES.items()}
    return {title: [ids[text]] for title, text in roles.items() if text in ids} | {
        "Unknown": [snapshot.unknown] if snapshot.unknown >= 0 else [],
        "Added before": template.before,
        "Added after": template.after,
    }


def _chat_templates(snapshot: Snapshot | None) -> dict[str, str]:
    if snapshot is None:
        return {}
    template = snapshot.template
    return ({"default": template.chat} if template.chat else {}) | dict(template.other_chats)


class FactsPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "card")
        self.name = label(role="title", wrap=True)
        self.texts = {title: label(wrap=True) for title in _TEXT_ROWS}
        self.tokens = {
            title: PaintedLine(workspace, appearance, title, 21) for title in _TOKEN_ROWS
        }
        self.chat = named(button("Show it…", self._show_chat, "link"), "Show the chat template")
        self._table = grid(12, 7)
        self._titles: dict[QWidget, QLabel] = {}
        for title, value in self.texts.items():
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._add_row(title, _TEXT_ROWS[title], value)
        for title, line in self.tokens.items():
            self._add_row(title, _TOKEN_ROWS[title], line)
        self._add_row("Chat template", "The program that turns messages into one text", self.chat)
        self._table.setAlignment(self.chat, Qt.AlignmentFlag.AlignLeft)
        self.pattern = GrowingEditor("Split pattern", "")
        self.pattern.setObjectName("code")
        self.pattern.setReadOnly(True)
        self.pattern.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)  # its spaces matter
        self._patterns = frame(column(label("Split pattern", "dim"), self.pattern, spacing=4))
        self.limitation = label(role="dim", wrap=True)
        self.extend = button("Extend it…", self._offer_extending, "link", "Learn more merges")
        self.shrink = button(
            "Shrink it…",
            self.requester("shrink"),
            "link",
            "Keep only the tokens that a corpus needs",
        )
        self.check = button(
            "Check a copy…",
            self.requester("check-copy"),
            "link",
            "See whether a converted copy gives the same ids",
        )
        self.links = row(self.extend, self.shrink, self.check, STRETCH, spacing=0)
        self.back = button("← Back to your run", lambda: workspace.library.activate(None), "link")
        facts = column(
            self.name,
            self._table,
            self._patterns,
            self.limitation,
            STRETCH,
            spacing=10,
            margins=(0, 0, 4, 0),
        )
        self.setLayout(
            column(
                scrolling(frame(facts)),
                self.links,
                row(self.back, STRETCH),
                STRETCH,
                spacing=6,
                margins=(14, 12, 10, 10),
            )
        )
        self.follow(workspace.library.switched)

    def _add_row(self, title: str, hint: str, value: QWidget) -> None:
        at, name = len(self._titles), label(title, "dim")
        name.setToolTip(tip(hint))
        self._titles[value] = name
        self._table.addWidget(name, at, 0)
        self._table.addWidget(value, at, 1)

    def _show_row(self, value: QWidget, shown: object) -> None:
        for widget in (self._titles[value], value):
            widget.setVisible(bool(shown))

    def refresh(self) -> None:
        subject = self.workspace.subject
        if isinstance(subject, OwnRun):
            return
        snapshot, texts = as_snapshot(subject.tokenizer), text_facts(subject.tokenizer)
        self.name.setText(shortened(subject.name, 200))
        for title, value in self.texts.items():
            value.setText(shortened(texts.get(title, ""), 200))
            self._show_row(value, value.text())
        tokens = token_facts(snapshot) if snapshot else {}
        for title, line in self.tokens.items():
            ids = tokens.get(title, ())
            line.show_line(partial(_paint_tokens, line, subject.tokenizer, ids))
            line.setAccessibleDescription(" ".join(f"id {id}" for id in ids))
            self._show_row(line, ids)
        self._show_row(self.chat, _chat_templates(snapshot))
        rules = snapshot.vocabulary.splitter.rules if snapshot else ()
        patterns = "\n".join(printable(rule.pattern) for rule in rules)
        self.pattern.show_text(shortened(patterns, _LONGEST_SHOWN))
        self._patterns.setVisible(bool(rules))
        reason = subject.tokenizer.limitation
        say(self.limitation, reason and f"It is encode-only, since {reason}.")
        self.shrink.setVisible(snapshot is not None)
        self.extend.setVisible(snapshot is not None and snapshot.model.merges_apply)

    def _show_chat(self) -> None:
        templates = _chat_templates(as_snapshot(self.workspace.subject.tokenizer))
        dialog = Dialog(self, "Chat template", 720)
        parts = (
            f"{{# {name} #}}\n{source}" if len(templates) > 1 else source
            for name, source in templates.items()
        )
        source = shortened("\n\n".join(parts), _LONGEST_SHOWN)
        dialog.lay_out(code_box("Chat template", source, lines=18), close="Close")
        dialog.open()

    def _offer_extending(self) -> None:
        corpus = self.workspace.training.document.name or "your corpus"
        text = (
            f"Your run will start from {self.name.text()}, and learn new merges from {corpus}. "
            "Every token keeps its id."
        )
        extend = partial(starts.extend, self.workspace)
        message(self, "Extend this tokenizer", text, ("Extend it", extend))


def _paint_tokens(
    view: PaintedLine, tokenizer: BaseTokenizer, ids: Sequence[int], painter: QPainter, line: QRectF
) -> None:
    view.chips(tokenizer, 12, 18).row(painter, 1, line.adjusted(0, 0, 4, 0), ids)
