"""What an export may replace, what it refuses, and that no run is lost to a refusal."""

import json
from pathlib import Path

import pytest

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.formats.huggingface import tokenizer_json
from tests.support.data import PROSE

TEXT = "DON'T stop.\n\nxyz aaab<|end|> 12345"


@pytest.fixture(autouse=True)
def corpora(cli):
    Path("a.txt").write_text("aaab aaab DON'T DON'T 12 12")
    Path("b.txt").write_text("xyz xyz")


def names(folder):
    return sorted(file.name for file in Path(folder).iterdir())


@pytest.mark.parametrize(
    ("output", "flags"),
    [
        ("t.tiktoken", ["--split", "gpt4", "--normalize", "nfkc"]),
        ("folder", ["--pattern", r"\w+", "--format", "gpt2"]),
        ("vocab.txt", ["--algorithm", "wordpiece"]),
        ("t.codes", ["--preset", "textbook"]),
        ("t.model", []),
    ],
)
def test_a_companion_keeps_what_the_format_lacks(cli, output, flags):
    Path("chat.jinja").write_text("{{ messages }}")
    more = ["--special", "<|end|>", "--bos", "<b>", "--add-bos", "--chat-template", "chat.jinja"]
    assert cli("train", "a.txt", *flags, *more, "-o", output).status == 0
    cli(
        "train",
        "a.txt",
        *[f for f in flags if f not in ("--format", "gpt2")],
        *more,
        "-o",
        "o.json",
    )
    ids = load("o.json").encode(TEXT, template=True)
    assert load(output).encode(TEXT, template=True) == ids
    assert ids[0] == load(output).specials["<b>"]
    cli("convert", output, "-o", "again.json")
    assert json.loads(Path("again.json").read_bytes())["template"]["chat"] == "{{ messages }}"


def test_a_companion_survives_other_line_ends_but_not_other_tokens(cli):
    cli("train", "a.txt", "--split", "gpt4", "-o", "t.tiktoken")
    ids, data = load("t.tiktoken").encode(TEXT), Path("t.tiktoken").read_bytes()
    Path("t.tiktoken").write_bytes(data.replace(b"\n", b"\r\n"))
    assert load("t.tiktoken").encode(TEXT) == ids
    Path("t.tiktoken").write_bytes(data + b"enp6 999\n")
    assert "changed after it was exported" in cli("encode", "t.tiktoken", "a").err


def test_the_bos_moves_with_its_token_at_an_earlier_step(cli):
    cli("train", "a.txt", "--bos", "<b>", "--add-bos", "-o", "t.json")
    assert cli("encode", "t.json", "a", "--template", "--step", 1).out == "257 97\n"
    cli("convert", "t.json", "--step", 1, "-o", "tokenizer.json")
    assert cli("encode", "tokenizer.json", "a", "--template").out == "257 97\n"
    assert "name one with --bos" in cli("train", "a.txt", "--add-bos", "-o", "u.json").err
    assert "needs -o" in cli("train", "a.txt", "--add-bos").err


@pytest.mark.parametrize("format", ["json", "huggingface", "transformers", "minbpe", "tiktoken"])
def test_a_special_token_that_is_given_is_used(cli, format):
    cli("train", "a.txt", "--merges", 1, "--format", format, "-o", "t")
    size = load("t").vocab_size
    assert cli("encode", "t", "a<x>", "--special", "<x>").out == f"97 {size}\n"
    cli("convert", "t", "--eos", "<x>", "--format", "transformers", "-o", "out")
    assert load("out").encode("a<x>") == [97, size]
    assert json.loads(Path("out/tokenizer_config.json").read_bytes())["eos_token"] == "<x>"


@pytest.mark.parametrize("name", ["grades.csv", "notes.json", "vocab.json", "vocab.txt"])
def test_a_file_that_is_no_tokenizer_is_replaced_only_by_force(cli, name):
    content = '{"the": 5, "cat": 3}' if name.endswith(".json") else "name,grade\nAda,1\n"
    Path(name).write_text(content)
    command = "train", "a.txt", "--algorithm", "wordpiece", "-o", name
    refused = cli(*command)
    assert (refused.status, Path(name).read_text()) == (2, content)
    assert "--force" in refused.err and "vocabulary has" not in refused.err
    assert cli(*command, "--force").status == cli(*command).status == 0


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        ("transformers", ["--format", "gpt2", "-o", "out"], "merges.txt"),
        ("gpt2", ["--format", "transformers", "-o", "out"], "tokenizer.json"),
        ("transformers", ["-o", "out/tokenizer.json"], "tokenizer.json"),
        ("transformers", ["--algorithm", "wordpiece", "-o", "out/vocab.txt"], "vocab.txt"),
    ],
)
def test_a_folder_opens_as_what_was_last_exported_into_it(cli, first, second, left):
    Path("chat.jinja").write_text("old")
    cli(
        "train",
        "a.txt",
        "--eos",
        "xyz",
        "--chat-template",
        "chat.jinja",
        "--format",
        first,
        "-o",
        "out",
    )
    Path("out/README.md").write_text("mine")
    assert "were removed" in cli("train", "b.txt", *second).err
    assert load("out").encode(TEXT) == load(f"out/{left}").encode(TEXT)
    assert "xyz" not in load("out").specials
    assert "README.md" in names("out") and "chat_template.jinja" not in names("out")


def test_one_tokenizer_may_lie_in_a_folder_in_several_formats(cli):
    cli("train", "a.txt", "--preset", "llama2", "--merges", 3, "-o", "t.json")
    cli("convert", "t.json", "--format", "transformers", "-o", "out")
    assert cli("convert", "t.json", "-o", "out/tokenizer.model").status == 0
    assert names("out") == ["tokenizer.json", "tokenizer.model", "tokenizer_config.json"]


@pytest.mark.parametrize("file", ["special_tokens_map.json", "chat_template.jinja"])
def test_another_programs_files_in_a_folder_go_only_by_force(cli, file):
    command = "train", "b.txt", "--format", "transformers", "-o", "out"
    cli("train", "a.txt", *command[2:])
    Path("out", file).write_text("{}")
    before, refused = Path("out/tokenizer.json").read_bytes(), cli(*command)
    assert file in refused.err and "--force" in refused.err
    assert Path("out/tokenizer.json").read_bytes() == before
    assert cli(*command, "--force").status == 0
    assert names("out") == ["tokenizer.json", "tokenizer_config.json"]


def test_a_model_type_that_would_split_otherwise_is_refused_before_training(cli):
    Path("out").mkdir()
    Path("out/config.json").write_text('{"model_type": "qwen2"}')
    refused = cli("train", "a.txt", "--format", "transformers", "-o", "out", "--force")
    assert "config.json" in refused.err and "vocabulary has" not in refused.err
    Path("out/config.json").write_text('{"model_type": "llama"}')
    assert cli("train", "a.txt", "--format", "transformers", "-o", "out").status == 0


def test_what_a_format_cannot_hold_is_refused_before_training(cli):
    refused = cli("train", "a.txt", "--algorithm", "unigram", "-o", "t.tiktoken")
    assert "cannot hold Unigram. The huggingface format can" in refused.err
    assert "vocabulary has" not in refused.err and names(".") == ["a.txt", "b.txt"]


def test_a_run_whose_export_is_refused_is_kept(cli):
    Path("out.run.json").write_text("mine")
    Path("c.txt").write_text("a</w>b a</w>b")
    refused = cli("train", "c.txt", "--preset", "textbook", "-o", "out.codes")
    assert (refused.status, Path("out.run.json").read_text()) == (2, "mine")
    assert "kept in out.run2.json" in refused.err
    assert len(load("out.run2.json").encode("a</w>b")) == 1


def test_a_writer_that_goes_wrong_is_caught_and_the_text_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tokenizer_json, "normalizer_steps", lambda _: [])
    tokenizer = train(PROSE, Settings(normalize=["lowercase"], merges=20)).tokenizer()
    with pytest.raises(BpeVizError, match=r"'The' would get other ids\. The json format can"):
        save(tokenizer, tmp_path / "new/tokenizer.json")
    assert not (tmp_path / "new").exists()


def test_a_rank_file_is_continued_under_the_split_that_is_given(cli):
    cli("train", "a.txt", "--split", "gpt4", "-o", "t.tiktoken")
    Path("t.tiktoken.bpe-viz.json").unlink()
    assert "--split" in cli("train", "b.txt", "--from", "t.tiktoken").err
    done = cli("train", "b.txt", "--from", "t.tiktoken", "--split", "gpt4", "-o", "u.json")
    assert done.status == 0 and "not used" not in done.err
    assert len(load("u.json").encode("DON'T")) == len(
        load("t.tiktoken", split="gpt4").encode("DON'T")
    )
