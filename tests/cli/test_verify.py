"""The command `verify`."""

import json

import pytest

from bpe_viz import Settings, save, train


@pytest.fixture(autouse=True)
def tokenizers(tmp_path):
    run = train("aaabdaaabac", Settings(merges=3, specials=["<s>"]))
    save(run.tokenizer(), tmp_path / "a.json")
    save(run.tokenizer(), tmp_path / "a.tiktoken")


def test_a_converted_copy_agrees(cli, tmp_path):
    (tmp_path / "text.txt").write_text("some text")
    done = cli("verify", "a.json", "a.tiktoken", "--file", "text.txt", "--json")
    found = json.loads(done.out)
    assert (done.status, found["agree"], found["example"]) == (0, True, None)


def test_a_difference_has_the_status_1_and_names_its_stage(cli):
    cli("convert", "a.json", "-o", "bos.json", "--bos", "<s>", "--add-bos")
    done = cli("verify", "a.json", "bos.json", "--json")
    example = {"text": "a", "first": [97], "second": [259, 97], "stage": "template"}
    assert (done.status, json.loads(done.out)["example"]) == (1, example)
    assert "[259, 97]  <s>|a\nStage: template." in cli("verify", "a.json", "bos.json").out


def test_a_chat_template_that_was_lost_is_pointed_out(cli, tmp_path):
    (tmp_path / "chat.jinja").write_text("{{ messages[0].content }}")
    cli("convert", "a.json", "-o", "chat.json", "--chat-template", "chat.jinja")
    done = cli("verify", "chat.json", "a.json")
    assert done.status == 0
    assert "not have the same chat template" in done.out


def test_a_missing_file_is_bad_input_even_if_the_two_differ(cli):
    cli("convert", "a.json", "-o", "b.json", "--step", "1")
    done = cli("verify", "a.json", "b.json", "--file", "missing.txt")
    assert done.status == 2
    assert "missing.txt" in done.err
