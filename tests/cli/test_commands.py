import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bpe_viz.core.text.spelling import to_gpt2
from tests.support.data import PROSE, TRAINING_CASES, cs336, hub_file
from tests.support.peers import process


@pytest.mark.parametrize("case", TRAINING_CASES, ids=lambda case: case["name"])
def test_training_case(cli, case):
    rows = "".join(f"{word}\t{count}\n" for word, count in case.get("counts", {}).items())
    Path("corpus").write_bytes(case.get("corpus", rows).encode())
    flags = case["flags"] + (["--counts"] if rows else [])
    done = cli("train", "corpus", *flags, "--steps", "-o", "out.json")
    rounds = [json.loads(line) for line in done.out.splitlines()]
    assert [{key: round[key] for key in case["rounds"][0]} for round in rounds] == case["rounds"]
    assert "stopped" in done.err
    for text, ids in case.get("encode", {}).items():
        assert cli("encode", "out.json", text).out == " ".join(map(str, ids)) + "\n"


def test_all_cs336_reference_merges(cli):
    flags = ["--preset", "cs336", "--vocab-size", 500, "--special", "<|endoftext|>", "--steps"]
    rounds = map(json.loads, cli("train", cs336("corpus.en"), *flags).out.splitlines())
    ours = [" ".join(to_gpt2(bytes.fromhex(part)) for part in round["hex"]) for round in rounds]
    assert ours == cs336("train-bpe-reference-merges.txt").read_text("utf-8").splitlines()
    assert len(ours) == 243


@pytest.fixture
def trained(cli):
    Path("c.txt").write_text("aaabdaaabac")
    cli("train", "c.txt", "--merges", 3, "--special", "<s>", "-o", "t.json")


def test_encode_decode_and_convert(cli, trained):
    assert json.loads(cli("encode", "t.json", "--json", "aaabé").out) == {
        "ids": [258, 195, 169],
        "tokens": ["aaab", "\\xc3", "\\xa9"],
        "spans": [[0, 4], [4, 5], [4, 5]],
    }
    assert cli("encode", "t.json", "aaab<s>", "--step", 1).out == "256 97 98 257\n"
    assert cli("encode", "t.json", "--no-special", "<s>").out == "60 115 62\n"
    assert cli("encode", "t.json", "--", "-a").out == "45 97\n"
    assert cli("decode", "t.json", 258, 195, 169).out == "aaabé"
    assert ".bpe-viz.json" in cli("convert", "t.json", "-o", "t.TIKTOKEN", "--step", 2).err
    assert cli("encode", "t.TIKTOKEN", "aaab<s>", "--special", "<s>").out == "257 98 258\n"
    Path("crlf.txt").write_bytes(b"a\r\n")
    assert cli("encode", "t.json", "--file", "crlf.txt").out == "97 13 10\n"


@pytest.mark.network
def test_longest_match_differs_from_rank_in_gpt2(cli):
    gpt2 = hub_file("openai-community/gpt2")
    assert cli("encode", gpt2, "teapots").out == "660 499 1747\n"
    assert cli("encode", gpt2, "teapots", "--longest-match").out == "660 41817 912\n"


@pytest.mark.network
def test_compare_lists_tokenizers_and_files_in_order(cli, trained):
    bert = hub_file("google-bert/bert-base-uncased")
    Path("é.txt").write_text("hello wörld", "utf-8")
    done = cli("compare", "t.json", bert, "--file", "c.txt", "é.txt", "--json")
    rows = json.loads(done.out)
    assert [(r["tokenizer"], r["file"]) for r in rows] == [
        (tokenizer, file) for tokenizer in ("t.json", str(bert)) for file in ("c.txt", "é.txt")
    ]
    assert list(rows[3].values())[2:7] == [2, 12, 11, 6.0, 0]
    assert not done.err
    assert "2.20" in cli("compare", "t.json", "--file", "c.txt").out


def test_compare_reads_its_files_as_a_corpus_is_read(cli, trained):
    records = [{"title": "aaab", "text": text} for text in ("aaabé", "aa", "ab")]
    Path("held.jsonl").write_text("\n".join(map(json.dumps, records)))
    Path("crlf.txt").write_bytes(b"a\r\n")
    Path("empty.txt").touch()

    def counted(*arguments):
        (row,) = json.loads(cli("compare", "t.json", "--json", "--file", *arguments).out)
        return row["tokens"], row["bytes"], row["characters"]

    assert counted("held.jsonl") == (3 + 1 + 2, 10, 9)
    assert counted("held.jsonl", "--field", "title") == (3, 12, 12)
    assert (counted("crlf.txt")[0], counted("crlf.txt", "--keep-line-ends")[0]) == (2, 3)
    assert counted("empty.txt") == (0, 0, 0)


@pytest.mark.network
def test_compare_shows_unknown_tokens(cli, trained):
    Path("zh.txt").write_text("中文 汉字", "utf-8")
    arguments = "compare", hub_file("google-t5/t5-small"), "t.json", "--file", "zh.txt"
    assert [row["unknown"] for row in json.loads(cli(*arguments, "--json").out)] == [2, 0]
    assert [line.split()[-1] for line in cli(*arguments).out.splitlines()] == ["unknown", "2", "0"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train missing.txt", "missing.txt does not exist"),
        ("train c.txt --vocab-size 10", "at least 256"),
        ("train c.txt --pattern (", "pattern is not valid"),
        ("train c.txt --tie best", "invalid choice"),
        ("train c.txt -o out.bin", "does not tell the format"),
        ("train c.txt -o c.txt/out.json", "not a directory"),
        ("train c.txt --alphabet chars -o a.tiktoken", "byte-level"),
        ("encode c.txt hi", "no tokenizer format"),
        ("encode t.json hi --step 4", "no step 4"),
        ("decode t.json 999", "id 999"),
        ("decode t.json x", "not an id"),
        ("train \x1b[31m", "\\x1b[31m does not exist"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, trained, arguments, cause):
    done = cli(*arguments.split(" "))
    assert (done.status, done.out) == (2, "")
    assert cause in done.err.splitlines()[-1]


@pytest.mark.slow
def test_a_small_corpus_imports_no_large_library():
    done = process(
        "train", "-", "--steps", stdin=PROSE.encode(), env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert done.returncode == 0
    assert "regex" in imported
    assert imported.isdisjoint({"PySide6", "huggingface_hub"})


@pytest.mark.slow
def test_a_locale_that_is_not_utf8(tmp_path):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    folder = tmp_path / "größe [1]"
    folder.mkdir()
    (folder / "ü.TXT").write_text("größe größe", "utf-8")
    for name in ("t.json", "tokenizer.json", "t.tiktoken"):
        assert process("train", folder / "ü.TXT", "-o", folder / name, env=env).returncode == 0
        ids = process("encode", folder / name, "größe", env=env).stdout.split()
        assert len(ids) == 1
        assert process("decode", folder / name, int(ids[0]), env=env).stdout == "größe".encode()


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_no_traceback(tmp_path):
    import pty
    import termios

    (tmp_path / "big.txt").write_text(" ".join(map(str, range(2_000_000))))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-m", "bpe_viz", "train", "big.txt", "-o", "out.json"]
    command += ["--preset", "wordpiece", "--merges", "400000"]  # long enough to be interrupted

    def listen():  # a test run in a shell's background inherits that Ctrl+C is ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=tmp_path, stderr=theirs, preexec_fn=listen) as child:
        os.close(theirs)
        seen = b""
        while b"Merging" not in seen:
            seen += os.read(ours, 4096)
        child.send_signal(signal.SIGINT)
        while b"Interrupted" not in seen:
            seen += os.read(ours, 4096)
    os.close(ours)
    assert child.returncode == 130
    assert b"% |" in seen
    assert b"Traceback" not in seen
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize("flags", [[], ["--no-special"]])
@pytest.mark.parametrize("text", ["-a", "--json", "--", "a"])
def test_what_follows_two_dashes_is_text(cli, flags, text):
    Path("-c.txt").write_text("xyxy")
    assert cli("train", "--merges", "1", "-o", "t.json", "--", "-c.txt").status == 0
    done = cli("encode", "t.json", *flags, "--", text)
    assert done.out.split() == [str(byte) for byte in text.encode()]
