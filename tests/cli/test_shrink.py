"""The command `shrink`, and the refusal that points to it."""

import json
from pathlib import Path

import numpy as np
import pytest

from bpe_viz import Settings, load, save, shrink, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.formats import table
from tests.support.chats import chat_model_file
from tests.support.data import PROSE


@pytest.fixture
def big(cli):
    """An import, whose special token keeps its id at every step."""
    save(train(PROSE, Settings(merges=200, specials=["</s>"])).tokenizer(), "tokenizer.json")
    Path("tokenizer.json").rename("big.json")
    Path("corpus.txt").write_text(PROSE[:500], "utf-8")
    return load("big.json")


def test_the_map_goes_into_a_folder_and_leaves_with_the_tokenizer(cli, big):
    done = cli(
        "shrink", "big.json", "--file", "corpus.txt", "--format", "transformers", "-o", "out"
    )
    before = big.encode(PROSE[:500])
    assert f"of 457 tokens. The corpus is cut into the same {len(before)} tokens" in done.err
    old_ids = json.loads(Path("out/id_map.json").read_bytes())["old_ids"]
    assert [old_ids[id] for id in load("out").encode(PROSE[:500] + "</s>")] == [*before, 456]
    assert cli("convert", "big.json", "--format", "transformers", "-o", "out").status == 0
    assert not Path("out/id_map.json").exists()


def test_a_smaller_size_says_what_it_costs(cli, big):
    done = cli(
        "shrink", "big.json", "--file", "corpus.txt", "--vocab-size", 280, "-o", "a.tiktoken"
    )
    before, after = (len(each.encode(PROSE[:500])) for each in (big, load("a.tiktoken")))
    assert f"takes {after} tokens in place of {before}" in done.err
    assert len(json.loads(Path("a.tiktoken.id_map.json").read_bytes())["old_ids"]) == 280


def test_a_table_of_counts_is_a_corpus_too(cli, big):
    Path("counts.txt").write_text("the 5\nand 1\n")
    cli("shrink", "big.json", "--file", "counts.txt", "--counts", "--min-count", 2, "-o", "a.json")
    assert load("a.json").old_ids == shrink(big, "the").old_ids


def test_an_input_is_never_replaced(cli, big):
    for target in ("big.json", "corpus.txt"):
        done = cli(
            "shrink",
            "big.json",
            "--file",
            "corpus.txt",
            "--format",
            "json",
            "--force",
            "-o",
            target,
        )
        assert done.status == 2
    assert load("big.json").vocab_size == 457


@pytest.mark.parametrize("format", ["json", "huggingface", "gpt2"])
def test_the_python_of_an_export_slices_the_embeddings(big, format):
    small, chosen = shrink(big, PROSE[:500]), table.FORMATS[format]
    save(small, "out", format)
    loader = table.write(snapshot_of(small), chosen).loader_for("out")
    scope, embeddings = {"text": ""}, np.random.default_rng(0).random((big.vocab_size, 3))
    exec(loader, scope)
    rows = scope["shrink_rows"](embeddings)[small.encode(PROSE[:500])]
    assert (rows == embeddings[big.encode(PROSE[:500])]).all()


@pytest.mark.parametrize("more", [(), ("--bos", "</s>", "--add-bos")])
def test_an_earlier_step_with_gaps_is_no_transformers_folder(cli, big, more):
    done = cli("convert", "big.json", "--step", 43, "--format", "transformers", "-o", "out", *more)
    assert done.status == 2
    assert "300 tokens, but its highest id is 456" in done.err
    assert "shrink with --vocab-size 300" in done.err
    assert not Path("out").exists()
    cli("shrink", "big.json", "--vocab-size", 300, "--format", "transformers", "-o", "out", *more)
    assert load("out").encode("</s>", template=True) == [299] * (2 if more else 1)


def test_gaps_that_a_file_came_with_are_kept_and_pointed_out(cli, big):
    cli("convert", "big.json", "--step", 43, "-o", "gaps.json")
    done = cli("convert", "gaps.json", "--format", "transformers", "-o", "out")
    assert "Its ids have gaps" in done.err
    assert load("out").specials == {"</s>": 456}


def test_a_corpus_without_the_roles_of_a_chat_is_pointed_out(cli):
    chat_model_file(Path("model.json"))
    for text, is_told in (("Hello", True), ("Hello\nuser\nsystem\nassistant", False)):
        Path("corpus.txt").write_text(text, "utf-8")
        done = cli("shrink", "model.json", "--file", "corpus.txt", "-o", "small.json")
        assert (done.status, "Chats change" in done.err) == (0, is_told)
