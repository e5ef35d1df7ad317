"""SentencePiece BPE, WordPiece and Unigram through the commands."""

import json
from argparse import ArgumentParser
from fractions import Fraction
from pathlib import Path

import pytest
import sentencepiece

from bpe_viz import Settings, load
from bpe_viz.cli import settings_options
from bpe_viz.core.tokenizer.settings import BERT_SPECIALS
from tests.support.data import PROSE, ROOT

CASES = {
    case["id"]: case
    for case in json.loads((ROOT / "tests/cases/families.json").read_bytes())
    if "flags" in case
}
MERGING = ["llama2", "sentencepiece", "wordpiece", "bert"]


def corpus_of(case):
    """Writes it, and gives the arguments that read it."""
    rows = "".join(f"{word}\t{count}\n" for word, count in case.get("counts", {}).items())
    Path("corpus.txt").write_bytes(case.get("corpus", rows).encode())
    return ["corpus.txt", "--counts"] if rows else ["corpus.txt"]


def steps(cli, *arguments):
    done = cli("train", *arguments, "--steps")
    assert done.status == 0, done.err
    return [json.loads(line) for line in done.out.splitlines()]


def encoded(cli, *arguments):
    return json.loads(cli("encode", "--json", *arguments).out)


def settings_for(line, start=None):
    settings_options.add_settings(parser := ArgumentParser())
    return settings_options.settings_from(parser.parse_args(line.split()), start)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_worked_cases(cli, case):
    rounds = steps(cli, *corpus_of(case), *case["flags"], "-o", "ours.json")
    if case["family"] == "sentencepiece-bpe":
        assert [{key: r[key] for key in ("left", "right", "count")} for r in rounds] == case[
            "merges"
        ]
        assert rounds[0]["id"] == case["first_merge_id"]
    elif case["family"] == "wordpiece":
        assert [([r["left"], r["right"]], Fraction(*r["score"]), r["tied"]) for r in rounds] == [
            (r["pair"], Fraction(r["score"]), r["tied"]) for r in case["rounds"]
        ]
    else:
        assert rounds == [
            {
                "round": number,
                "size": r["size"],
                "loss": pytest.approx(r["loss"], abs=1e-4),
                "removed": r["removed"],
            }
            for number, r in enumerate(case["rounds"][:3], 1)
        ]
    for encoding in case.get("encodings", ()):
        assert encoded(cli, "ours.json", encoding["text"])["ids"] == encoding["ids"]
    for encoding in case.get("encodings_after_3", ()):
        assert (
            encoded(cli, "ours.json", encoding["text"], "--step", 3)["tokens"] == encoding["pieces"]
        )


def test_a_score_by_count_is_a_whole_number(cli):
    corpus = corpus_of(CASES["wordpiece-toy"])
    first = steps(cli, *corpus, "--algorithm", "wordpiece", "--score", "count")[0]
    assert (first["left"], first["right"], first["score"]) == ("##u", "##g", [20, 1])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--algorithm bpe", Settings()),
        ("--algorithm wordpiece", Settings.preset("wordpiece")),
        ("--algorithm unigram --vocab-size 9", Settings.preset("unigram", vocab_size=9)),
        ("--preset llama2 --algorithm unigram", Settings.preset("llama2", algorithm="unigram")),
        ("--preset bert --special [X]", Settings.preset("bert", specials=(*BERT_SPECIALS, "[X]"))),
        ("--normalize nfkc --normalize lowercase", Settings(normalize=("nfkc", "lowercase"))),
        ("--split bert --max-token-length 3", Settings(split="bert", max_token_length=3)),
        (
            "--alphabet chars --split sentencepiece --split-digits --max-token-length 16 "
            "--tie shortest --byte-fallback --coverage 0.99995 --min-count 1",
            Settings.preset("llama2"),
        ),
    ],
)
def test_flags_become_settings(line, expected):
    assert settings_for(line) == expected


def test_another_algorithm_sets_a_lessons_settings_aside():
    start = Settings.preset("bert", merges=7)
    assert settings_for("--algorithm wordpiece", start) == start
    assert settings_for("--algorithm unigram", start) == Settings.preset("unigram")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train c.txt --score count", "--score is for WordPiece"),
        ("train c.txt --preset unigram --tie first", "--tie is about pairs"),
        ("train c.txt --byte-fallback", "needs the chars alphabet"),
        ("train c.txt --preset llama2 --coverage nan", "coverage must be above 0"),
        ("train c.txt --max-token-length 0", "1 or more"),
        ("train c.txt --preset unigram --vocab-size 4", "too small"),
        ("train c.txt --preset bert -o c.tiktoken", "cannot hold"),
        ("encode c.txt hi --split sentencepiece", "invalid choice"),
        ("check c.txt --algorithm unigram --against c.txt", "makes no merges"),
    ],
)
def test_bad_input_names_its_cause(cli, line, cause):
    Path("c.txt").write_text("a b ab")
    done = cli(*line.split())
    assert done.status == 2
    assert cause in done.err


@pytest.mark.parametrize("command", [["train"], ["check", "--against", "list"]])
def test_skipped_lines_are_reported(cli, command):
    Path("c.txt").write_text("ab ab\n" + "x" * 4193)
    Path("list").write_text("a b")
    done = cli(*command, "c.txt", "--preset", "llama2", "--max-line-bytes", "4192")
    assert done.status == 0
    assert "skipped 1 line of over 4,192 bytes" in done.err


@pytest.mark.parametrize("preset", [*MERGING, "unigram"])
def test_each_family_is_saved_and_converted(cli, preset):
    Path("c.txt").write_text(PROSE * 2)
    own = "vocab.txt" if preset in ("wordpiece", "bert") else "own.model"
    done = cli("train", "c.txt", "--preset", preset, "--vocab-size", 350, "-o", own)
    assert "the vocabulary size asked for. The vocabulary has 350 tokens" in done.err
    cli("train", "c.txt", "--preset", preset, "--vocab-size", 350, "-o", "ours.json")
    text, ours = "the keeper wrote it down", load("ours.json")
    assert load(own).encode(text) == ours.encode(text)
    assert cli("convert", own, "-o", "tokenizer.json").status == 0
    assert load("tokenizer.json").encode(text) == ours.encode(text)
    if preset == "unigram":  # its file holds one step's scores, and no way back
        assert "no step 1" in cli("convert", "ours.json", "--step", 1, "-o", own).err
        return
    assert cli("convert", "ours.json", "--step", 1, "-o", own).status == 0
    if own == "own.model":
        earlier = sentencepiece.SentencePieceProcessor(model_file=own)
    else:
        earlier = load(own)
    assert earlier.encode(text) == ours.at_step(1).encode(text)


def listed(cli, *arguments):
    pairs = [(r["left"], r["right"]) for r in steps(cli, *arguments)]
    Path("list").write_text(json.dumps(pairs))


@pytest.mark.slow
@pytest.mark.parametrize("preset", MERGING)
def test_check_takes_a_right_list_and_names_a_wrong_tie_rule(cli, preset):
    Path("c.txt").write_text(PROSE[:600])
    rules = "c.txt", "--preset", preset
    listed(cli, *rules, "--merges", 25, "-o", "ours.json")
    for name in ("list", "ours.json"):
        assert cli("check", *rules, "--against", name).out == "Right: all 25 merges match.\n"
    listed(cli, *rules, "--merges", 25, "--tie", "largest")
    report = json.loads(cli("check", *rules, "--against", "list", "--json").out)
    assert "tie-largest" in report["causes"]
    assert report["got_count"] > 0


def test_check_shows_the_scores_of_the_courses_third_round(cli):
    rules = *corpus_of(CASES["wordpiece-toy"]), "--preset", "wordpiece"
    Path("list").write_text("##g ##s\nh ##u\nhu ##g\n")
    assert cli("check", *rules, "--against", "list").out.splitlines()[:3] == [
        "Round 3 is the first wrong one.",
        "Expected: hu + ##gs, which occurs 5 times and scores 5/(15 × 5) = 1/15.",
        "Your list: hu + ##g, which occurs 10 times and scores 10/(15 × 15) = 2/45.",
    ]
    listed(cli, *rules, "--score", "count")
    assert "(score-count)" in cli("check", *rules, "--against", "list").out


def test_check_says_why_a_pair_may_not_merge(cli):
    Path("c.txt").write_text("11 11 11 ab")
    Path("list").write_text("1 1")
    done = cli("check", "c.txt", "--preset", "llama2", "--against", "list")
    assert "1 + 1, which occurs 3 times, but may not merge (a digit)" in done.out


def test_check_says_when_a_tokenizer_file_has_no_merges(cli):
    Path("c.txt").write_text("ab ab")
    cli("train", "c.txt", "--preset", "bert", "-o", "tokenizer.json")
    done = cli("check", "c.txt", "--preset", "bert", "--against", "tokenizer.json")
    assert (done.status, "but no merges" in done.err) == (2, True)
