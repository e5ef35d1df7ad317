import json

import pytest

from tests.support.chats import HELLO, chat_model_file


@pytest.fixture
def encode(cli, tmp_path):
    model = chat_model_file(tmp_path / "model.json", brief="{{ bos_token }}{{ tools | length }}")

    def run(chat, *flags, encoding="utf-8"):
        (tmp_path / "chat.json").write_text(json.dumps(chat), encoding)
        return cli("encode", model, "--chat", "chat.json", *flags)

    return run


def test_a_chat_prints_the_ids_of_the_text_that_its_template_writes(encode, cli):
    text = "<|im_start|>user\nHello<|im_end|>\n"
    assert encode(HELLO, "--no-generation-prompt").out == cli("encode", "model.json", text).out
    done = encode(HELLO, "--json", encoding="utf-8-sig")
    report = json.loads(done.out)
    assert (done.status, done.err, report["text"]) == (0, "", text + "<|im_start|>assistant\n")
    pairs = zip(report["tokens"], report["from_template"], strict=True)
    assert [token for token, is_added in pairs if not is_added] == ["Hello"]


def test_tools_and_a_named_template_reach_it_and_warnings_go_to_standard_error(encode, cli):
    chat = {"messages": HELLO, "tools": [{}, {}]}
    done = encode(chat, "--template-name", "brief", "--template", "--json")
    assert json.loads(done.out)["tokens"] == ["<s>", "<s>", "2"]
    assert "<s> is doubled" in done.err
    assert "<s> is doubled" in cli("encode", "model.json", "<s>a", "--template").err


@pytest.mark.parametrize(
    ("chat", "flags", "cause"),
    [
        ({"turns": HELLO}, [], "chat.json cannot be read as a chat. A chat needs a list"),
        (HELLO, ["a"], "only one of them"),
        (HELLO, ["--no-special"], "not for --chat"),
        (HELLO, ["--template-name", "long"], "Choose from: default, brief"),
    ],
)
def test_bad_input_names_the_cause(encode, chat, flags, cause):
    done = encode(chat, *flags)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_a_template_with_a_mistake_is_not_exported_and_a_sound_one_is_not_run(cli, tmp_path):
    model, template = chat_model_file(tmp_path / "model.json"), tmp_path / "chat.jinja"
    template.write_text("a\n{% endfor %}")
    done = cli("convert", model, "--chat-template", template, "-o", "out.json")
    assert (done.status, (tmp_path / "out.json").exists()) == (2, False)
    assert "has a mistake in line 2" in done.err
    template.write_text("{{ raise_exception('It ran') }}")
    assert cli("convert", model, "--chat-template", template, "-o", "out.json").status == 0
