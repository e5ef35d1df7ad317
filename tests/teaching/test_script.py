"""A saved script prints what the app finds, or it is refused with the cause."""

import ast
import contextlib
import io
import json
import subprocess
import sys

import pytest

from bpe_viz import BpeVizError, Settings
from bpe_viz.cli.main import main
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.document import Document
from bpe_viz.files.options import ReadOptions
from bpe_viz.project.training import train_document
from bpe_viz.teaching.grading.checker import Checker
from bpe_viz.teaching.grading.merge_lists import read_merge_list
from bpe_viz.teaching.script import corpus
from bpe_viz.teaching.script.writing import script_of

TEXT = (
    "The Café's cafés, 1212 aaaa<|end|>the other  café\n\n"
    "## ### a#b 本本日本 ΣΑΣ ﬁne fine\tThe end. ## ###\n"
)
AWKWARD = "\"\"\"''' \\ \\x {a} %s\r\x00\x0c\u2028\u202e # coding: rot13\nraise SystemExit(3)\n" * 2


def printed_by(script):
    out = io.TextIOWrapper(io.BytesIO(), write_through=True)
    with contextlib.redirect_stdout(out):
        exec(compile(script.encode(), "script.py", "exec"), {"__name__": "__main__"})
    return out.buffer.getvalue().decode()


def assert_prints_the_run(document, settings):
    printed = printed_by(script_of(document, settings, Progress()))
    final = train_document(document, settings, {}, Progress()).final
    rows = [ast.literal_eval(line) for line in printed.split("\n") if line]
    if settings.algorithm == "unigram":
        assert rows == [(final.token(id).decode(), s) for id, s in final.model.scores.items()]
        return
    pairs = [tuple(h if isinstance(h, bytes) else h.encode() for h in row) for row in rows]
    assert pairs == [(final.token(a), final.token(b)) for a, b, _ in final.model.merges]
    checker = Checker(document.corpus()[0], settings, Progress())
    assert checker.check(read_merge_list(printed)).result == "right"


SAME = ["default", "minbpe-basic", "minbpe-regex", "cs336", "huggingface", "rustbpe", "characters"]
SAME += ["textbook", "sennrich", "subword-nmt", "wordpiece", "bert", "unigram"]


@pytest.mark.parametrize(
    "settings",
    [
        *map(Settings.preset, SAME),
        Settings(vocab_size=262, specials=["<|end|>", "<|"], tie="smallest"),
        Settings(pattern=r"(\p{L})\p{L}*|x?", split_digits=True, normalize=["nfkc", "lowercase"]),
        Settings(split="gpt4o", min_count=3),
        Settings.preset("wordpiece", min_count=2, vocab_size=70),
        Settings.preset("unigram", merges=6, max_token_length=3, normalize=()),
        Settings.preset("characters", algorithm="unigram", vocab_size=45),
    ],
)
def test_it_prints_the_same_merges_in_a_form_that_check_reads(settings):
    assert_prints_the_run(Document("corpus.txt", TEXT), settings)


def test_a_table_of_counts_is_written_as_one():
    table = Document("counts", "low 5\nlower 2\nnewest 6\n", ReadOptions(counts=True))
    assert_prints_the_run(table, Settings.preset("sennrich"))


def test_users_text_stays_text():
    document = Document(AWKWARD, AWKWARD, ReadOptions(keep_line_ends=True))
    assert_prints_the_run(document, Settings(specials=['\\"""\n'], pattern="['\"]+|\n"))
    script = {"__name__": "imported"}
    exec(script_of(document, Settings(), Progress()), script)
    assert script["DOCUMENTS"] == [AWKWARD]


@pytest.mark.parametrize(
    ("settings", "text", "named"),
    [
        (Settings(max_token_length=3), TEXT, "--max-token-length"),
        (Settings(tie="shortest"), TEXT, "--tie shortest"),
        (Settings.preset("llama2"), TEXT, "--byte-fallback.*--coverage.*--split sentencepiece"),
        (Settings.preset("textbook"), "snake_case", "marker's text.*--end-of-word"),
        (Settings.preset("unigram"), "zero\u200bwidth", "--normalize nmt-nfkc"),
    ],
)
def test_what_the_plain_code_lacks_is_refused_by_name(settings, text, named):
    with pytest.raises(BpeVizError, match=named):
        script_of(Document("corpus.txt", text), settings, Progress())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_corpus_is_read_from_its_files(tmp_path, capsys, encoding):
    files, script = [tmp_path / "it's.txt", tmp_path / "b.txt"], tmp_path / "out.py"
    files[0].write_bytes(("né lower\r\n" * 12_000 + "low").encode(encoding))
    files[1].write_bytes(("est" * 50).encode(encoding))
    flags = [*map(str, files), "--merges", "9"]
    assert main(["render", *flags, "-o", str(script)]) == 0
    assert script.stat().st_size < 10_000
    done = subprocess.run([sys.executable, "-I", script], capture_output=True, check=True)
    (tmp_path / "merges").write_bytes(done.stdout)
    assert main(["check", *flags, "--against", str(tmp_path / "merges")]) == 0
    assert "all 9 merges match" in capsys.readouterr().out


def test_records_are_written_out_unless_they_are_too_many(tmp_path, capsys, monkeypatch):
    records, script = tmp_path / "a.jsonl", tmp_path / "out.py"
    records.write_text((json.dumps({"text": "low lower " * 600}) + "\n") * 20)
    assert main(["render", str(records), "--merges", "1", "-o", str(script)]) == 0
    assert printed_by(script.read_text("utf-8")).strip() == "(b'l', b'o')"
    monkeypatch.setattr(corpus, "MOST_WRITTEN", 100_000)
    assert main(["render", str(records), "-o", str(tmp_path / "other.py")]) != 0
    assert "cannot read records" in capsys.readouterr().err
    assert not (tmp_path / "other.py").exists()
