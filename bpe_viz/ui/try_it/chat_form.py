"""The messages of Try it's chat, as rows to type in or as JSON."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.corpus.document import fits_editor
from bpe_viz.formats.chat.conversation import Conversation
from bpe_viz.ui.dialogs.common import Dialog
from bpe_viz.ui.widgets.controls import Choice, button
from bpe_viz.ui.widgets.editor import Editor, GrowingEditor
from bpe_viz.ui.widgets.labels import label, named, say
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, scrolling

Message = Mapping[str, Any]

_ROLES = ("system", "user", "assistant", "tool")
_MOST_ROWS = 40  # making a row takes a few milliseconds
_TOO_LONG = "That is too much to paste here. Use bpe-viz encode --chat."


class _MessageEditor(GrowingEditor):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """It starts as one line, but Enter makes a new one."""
        Editor.keyPressEvent(self, event)


class _MessageRow(QWidget):
    def __init__(
        self, number: int, change: Callable[..., object], remove: Callable[[], object]
    ) -> None:
        super().__init__()
        self.role = Choice(f"Role of message {number}", {}, lambda role: change(role=role)).narrow(
            7
        )
        self.content = _MessageEditor(f"Message {number}", "Type a message")
        self.content.edited.connect(lambda text: change(content=text))
        self.remove = button("×", remove, "link", "Remove this message")
        layout = row(self.role, (self.content, 1), self.remove, spacing=4)
        for control in (self.role, named(self.remove, f"Remove message {number}")):
            layout.setAlignment(control, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

    def show_message(self, message: Message, is_only: bool) -> None:
        self.role.offer({role: shortened(role, 20) for role in (*_ROLES, message["role"])})
        self.role.show_value(message["role"])
        # A message with parts, or with only a tool call, is changed as JSON.
        content = message.get("content") or message.get("tool_calls") or ""
        is_text = isinstance(content, str) and fits_editor(content)
        self.content.setReadOnly(not is_text)
        self.content.show_text(
            content if is_text else shortened(json.dumps(content, ensure_ascii=False), 200)
        )
        self.remove.setEnabled(not is_only)


class ChatForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._try_it = workspace, workspace.try_it
        self.rows: list[_MessageRow] = []
        self._rows, self._rest = column(spacing=4), label(role="small", wrap=True)
        self._area = scrolling(frame(column(self._rows, self._rest, STRETCH, spacing=4)))
        self._area.setMinimumHeight(1)
        self._area.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.add = button("Add a message", self._add, "link")
        self.as_json = button(
            "Edit as JSON…",
            lambda: JsonDialog(self.window(), workspace).open(),
            "link",
            "For tools, tool calls and the template's own variables",
        )
        self.setLayout(column((self._area, 1), row(self.add, self.as_json, STRETCH), spacing=2))

    def refresh(self) -> None:
        conversation = self._try_it.conversation
        messages = conversation.messages
        for at in range(len(self.rows), min(len(messages), _MOST_ROWS)):
            self._make_row(at)
        for at, made in enumerate(self.rows):
            if at < len(messages):
                made.show_message(messages[at], is_only=len(messages) == 1)
            made.setVisible(at < len(messages))
        rest = {
            "more message": len(messages) - _MOST_ROWS,
            "tool": len(conversation.tools or ()),
            "variable": len(conversation.variables),
        }
        counted = ", ".join(plural(count, noun) for noun, count in rest.items() if count > 0)
        say(self._rest, counted and f"Also in its JSON: {counted}.")
        self.add.setEnabled(len(messages) < _MOST_ROWS)

    def _make_row(self, at: int) -> None:
        made = _MessageRow(at + 1, lambda **keys: self._change(at, keys), lambda: self._remove(at))
        made.content.overflowed.connect(lambda: self._workspace.notify(_TOO_LONG))
        self.rows.append(made)
        self._rows.addWidget(made)
        before: QWidget = self.rows[at - 1].remove if at else self._area
        for control in (made.role, made.content, made.remove):
            self.setTabOrder(before, control)  # a new widget would come last in the window
            before = control

    def _set(self, at: int, *instead: Message) -> None:
        conversation = self._try_it.conversation
        messages = (*conversation.messages[:at], *instead, *conversation.messages[at + 1 :])
        self._try_it.set_conversation(replace(conversation, messages=messages))

    def _change(self, at: int, keys: Message) -> None:
        self._set(at, {**self._try_it.conversation.messages[at], **keys})

    def _remove(self, at: int) -> None:
        try_it, before = self._try_it, self._try_it.conversation
        self._set(at)
        if before.messages[at].get("content"):
            undo = "Undo", lambda: try_it.set_conversation(before)
            self._workspace.notify(f"Message {at + 1} was removed.", undo)

    def _add(self) -> None:
        messages = self._try_it.conversation.messages
        role = "assistant" if messages[-1]["role"] in ("user", "tool") else "user"
        self._set(len(messages), {"role": role, "content": ""})
        editor = self.rows[len(messages)].content
        editor.setFocus()
        QTimer.singleShot(20, self, lambda: self._area.ensureWidgetVisible(editor))


class JsonDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "The chat as JSON", 620)
        self._try_it = workspace.try_it
        self.editor, self.problem = (
            Editor("The chat as JSON", fits_editor),
            label(role="error", wrap=True),
        )
        self.editor.setMinimumHeight(18 * self.editor.fontMetrics().height())
        self.editor.show_text(self._try_it.conversation.to_json())
        self.editor.overflowed.connect(lambda: self.problem.setText(_TOO_LONG))
        about = label(
            "Paste a list of messages, or an object with “messages” and “tools”. Any other key, "
            "such as “enable_thinking”, becomes a variable of the template.",
            wrap=True,
        )
        self.lay_out(about, (self.editor, 1), self.problem, buttons=[button("Use it", self._use)])
        self.editor.setFocus()

    def _use(self) -> None:
        if len(self.editor.text) > limits.TRY_IT_CHARACTERS:
            self.problem.setText(_TOO_LONG)
            return
        try:
            conversation = Conversation.from_json(self.editor.text)
        except BpeVizError as error:
            self.problem.setText(str(error))
            return
        self.accept()
        self._try_it.set_conversation(conversation)
