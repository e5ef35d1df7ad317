"""The scorecard's figures, against their definitions."""

import json
import math
from collections import Counter
from pathlib import Path

import pytest

from bpe_viz import Settings, compare, save, train
from bpe_viz.cli.main import main
from tests.support.data import LANGUAGES, PROSE

UNIGRAM = Settings(
    algorithm="unigram", alphabet="chars", split="sentencepiece", normalize=["nmt-nfkc"], merges=200
)


@pytest.mark.parametrize("settings", [Settings(merges=100, specials=["<s>"]), UNIGRAM])
def test_the_figures_follow_their_definitions(settings):
    tokenizer, text = train(PROSE, settings).tokenizer(), f"{PROSE[:900]} <s>"
    (row,), ids = compare(tokenizer, text), tokenizer.encode(text)
    entropy = math.log2(sum((n / len(ids)) ** 2.5 for n in Counter(ids).values())) / (1 - 2.5)
    assert row["renyi"] == pytest.approx(entropy / math.log2(tokenizer.vocab_size))
    assert row["vocabulary_used"] == len(set(ids)) / tokenizer.vocab_size
    assert row["tokens_per_word"] == len(ids) / len(text.split())
    assert (row["tokens"], row["best"]) == (len(ids), False)


@pytest.mark.parametrize(
    ("settings", "text", "lost"),
    [
        (Settings(), "The é\r\n 🦊", 0),
        (Settings(normalize=["lowercase"]), "The End", 2),
        (Settings(normalize=["nfc"]), "e\u0301 é", 2),
        (UNIGRAM, "the\nthe\nthe end", 2),  # the line ends come back as spaces
        (Settings(alphabet="chars"), "the <>", 2),  # although <unk> is spelled with those
    ],
)
def test_lost_characters(settings, text, lost):
    assert compare(train(PROSE, settings).tokenizer(), text)[0]["lost"] == lost


def test_one_that_deletes_line_ends_is_marked_and_never_best(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = "\n".join(PROSE.split()[:100])
    Path("lines.txt").write_text(text, "utf-8")
    for name, settings in (("u", UNIGRAM), ("a", Settings(merges=20)), ("b", Settings(merges=40))):
        save(train(PROSE, settings).tokenizer(), f"{name}.json")
    arguments = ["compare", "u.json", "a.json", "b.json", "--file", "lines.txt"]
    main([*arguments, "--json"])
    rows = json.loads(capsys.readouterr().out)
    assert rows[0]["tokens"] < rows[2]["tokens"] < rows[1]["tokens"]
    assert [(row["lost"], row["best"]) for row in rows] == [(99, False), (0, False), (0, True)]
    main(arguments)
    out, err = capsys.readouterr()
    assert [line.split("  ")[-1].strip() for line in out.splitlines()] == [
        "lost",
        "loses text",
        "0",
        "best",
    ]
    assert "Rényi efficiency: how evenly" in err


def test_parallel_texts_cost_against_the_first():
    tokenizer, texts = train(PROSE).tokenizer(), list(LANGUAGES.values())
    lengths = [len(tokenizer.encode(text)) for text in texts]
    costs = [row["cost"] for row in compare(tokenizer, texts, parallel=True)]
    assert costs == [length / lengths[0] for length in lengths]
    assert "cost" not in compare(tokenizer, texts)[0]


@pytest.mark.parametrize("preset", ["sentencepiece", "sennrich"])
def test_a_text_that_is_decoded_in_several_parts_loses_what_it_would_in_one(preset):
    tokenizer, text = train(PROSE, Settings.preset(preset, merges=5)).tokenizer(), PROSE * 70
    ids = tokenizer.encode(text)
    assert len(ids) > 150_000
    assert (
        compare(tokenizer, text)[0]["lost"]
        == (Counter(text) - Counter(tokenizer.decode(ids))).total()
    )
