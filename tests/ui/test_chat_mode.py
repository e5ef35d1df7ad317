"""Try it's Chat mode."""

import json

import pytest
from PySide6.QtWidgets import QApplication

from bpe_viz.controller.typing_history import kept_chat
from bpe_viz.core.support import limits
from bpe_viz.ui.try_it.panel import TryItPanel
from tests.support.chats import CHATML, ENDLESS, HELLO, chat_model_file


@pytest.fixture
def chatting(alone, tmp_path):
    def start(source=CHATML, **others):
        driver = alone(lambda session, appearance: TryItPanel(session.workspace, appearance))
        assert not driver.panel.mode.isVisible()
        driver.open(chat_model_file(tmp_path / "model.json", source, **others))
        driver.click(driver.panel.mode.buttons["chat"])
        driver.settle()
        return driver, driver.panel, driver.workspace.try_it

    return start


def test_messages_are_typed_added_and_removed_and_their_tokens_follow(chatting):
    driver, panel, try_it = chatting()
    driver.click(panel.form.rows[0].remove)
    driver.fill(panel.form.rows[0].content, "Hello")
    driver.settle()
    assert try_it.shown_text == "<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n"
    assert panel.facts.text() == "17 tokens · 16 from the template (underlined)"
    tokens = panel.chat_tokens
    assert tokens.tip_at(tokens.boxes[3].center()).endswith("from message 1")
    assert tokens.tip_at(tokens.boxes[0].center()).endswith("from the template")
    driver.click(panel.prompt)
    driver.click(panel.form.add)
    driver.fill(panel.form.rows[1].content, "a<|im_end|>")
    driver.settle()
    assert try_it.shown_text.endswith("assistant\na<|im_end|><|im_end|>\n")
    assert panel.warning.text().startswith("<|im_end|> is typed in message 2.")
    driver.click(panel.mode.buttons["text"])
    driver.settle()
    assert panel.field.isVisible()
    assert try_it.result.ids == try_it.result.tokenizer.encode_ids(try_it.text)


def test_a_bos_that_would_be_doubled_is_pointed_out_and_can_be_seen(chatting):
    driver, panel, _ = chatting("{{ bos_token }}" + CHATML)
    assert "The template writes <s> itself" in panel.note.text()
    driver.click(panel.template)
    driver.settle()
    assert "<s> is doubled" in panel.warning.text()


def test_tools_come_as_json_and_a_template_can_be_chosen_by_name(chatting):
    driver, panel, try_it = chatting("a", tool_use="{{ tools[0].name }}", rag="c")
    driver.click(panel.form.as_json)
    driver.fill(driver.dialog.editor, "[]")
    driver.click(driver.button("Use it"))
    driver.settle()
    assert "one or more messages" in driver.dialog_text
    driver.fill(driver.dialog.editor, json.dumps({"messages": HELLO, "tools": [{"name": "b"}]}))
    driver.answer("Use it")
    assert try_it.shown_text == "b"
    driver.choose(panel.chat_name, "rag")
    driver.settle()
    assert try_it.shown_text == "c"


def test_the_sample_does_without_a_system_message_where_that_is_refused(chatting):
    source = "{{ raise_exception('<b>No</b>') if messages[0].role == 'system' }}a"
    driver, panel, try_it = chatting(source)
    assert try_it.shown_text == "a"
    driver.choose(panel.form.rows[0].role, "system")
    driver.settle()
    assert panel.warning.text() == "The chat template refuses this chat: <b>No</b>."
    assert not try_it.result.ids


def test_another_template_runs_only_when_asked_and_never_in_the_window(
    chatting, tmp_path, monkeypatch
):
    driver, panel, try_it = chatting()
    monkeypatch.setattr(limits, "CHAT_SECONDS", 0.3)
    driver.open(chat_model_file(tmp_path / "endless.json", ENDLESS))
    assert (try_it.in_chat, try_it.result.problem, panel.field.isVisible()) == (False, "", True)
    panel.mode.buttons["chat"].click()
    QApplication.processEvents()
    assert driver.workspace.jobs.busy
    assert not try_it.result.problem
    driver.settle()
    assert "ran for more than 0.3 s" in panel.warning.text()


def test_encode_shows_the_chat_and_the_next_window_still_has_it(app, tmp_path):
    app.drop(chat_model_file(tmp_path / "model.json"))
    panel, try_it = app.window.try_it, app.workspace.try_it
    app.click(panel.mode.buttons["chat"])
    app.fill(panel.form.rows[1].content, "größe")
    app.settle()
    assert "größe<|im_end|>" in app.session.stepper.stages.text
    app.click(panel.chat_tokens, panel.chat_tokens.boxes[1].center())
    assert app.workspace.selection.word.token == try_it.result.ids[1]
    app.session.close()
    assert kept_chat() == try_it.conversation


def type_a_chat(app, tmp_path):
    app.drop(chat_model_file(tmp_path / "model.json"))
    app.click(app.window.try_it.mode.buttons["chat"])
    app.fill(app.window.try_it.form.rows[1].content, "größe")
    app.settle()
    return app.workspace.try_it.conversation


@pytest.mark.slow
def test_a_project_holds_the_chat_and_its_tokenizer_but_runs_no_template(app, tmp_path):
    saved, try_it = type_a_chat(app, tmp_path), app.workspace.try_it
    app.press("Ctrl+S")
    app.pick(tmp_path / "chat.bpeviz")
    app.fill(app.window.try_it.form.rows[1].content, "later")
    later = try_it.conversation
    assert app.session.work.modified
    app.session.store.open(tmp_path / "chat.bpeviz")
    app.settle()
    assert (try_it.conversation, try_it.in_chat) == (saved, False)
    assert app.workspace.library.active.name == "model.json"
    assert not app.session.work.modified
    app.menu("Edit", "Bring back typed text", "Chat: Be brief. later")
    assert try_it.conversation == later


def test_a_project_with_no_tokenizer_to_show_a_chat_does_not_carry_one(app, tmp_path):
    type_a_chat(app, tmp_path)
    app.workspace.library.remove(app.workspace.library.active)
    app.press("Ctrl+S")
    app.pick(tmp_path / "class.bpeviz")
    assert "chat" not in json.loads((tmp_path / "class.bpeviz").read_bytes())


def test_a_message_stays_whole_in_a_narrow_window(app, tmp_path):
    app.drop(chat_model_file(tmp_path / "model.json"))
    app.click(app.window.try_it.mode.buttons["chat"])
    app.settle()
    first, second = (row.content for row in app.window.try_it.form.rows)
    assert second.height() == first.height()
    app.window.resize(1024, 640)
    app.settle()
    assert second.height() > first.height()


def test_encode_asks_for_no_typing_when_the_template_has_failed(app, tmp_path):
    app.drop(chat_model_file(tmp_path / "model.json", "{% endfor %}"))
    app.click(app.window.try_it.mode.buttons["chat"])
    app.settle()
    assert app.tab("encode").view.empty == "The chat template has written no text."
