import logging
import shutil
import subprocess
import sys

import pyarrow
import pytest
from pyarrow import parquet

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.corpus.files import open_corpus
from bpe_viz.files.options import ReadOptions
from bpe_viz.formats.table import FORMATS
from tests.support.data import PROSE, ROOT

DATABASE = b"SQLite format 3\x00".ljust(5005, b"\0")


def test_a_data_set_that_cannot_be_read_is_not_replaced_by_its_readme(tmp_path):
    (tmp_path / "README.md").write_text("About the data")
    (tmp_path / "LICENSE").write_text("Terms")
    (tmp_path / "train.sqlite").write_bytes(DATABASE)
    with pytest.raises(BpeVizError, match=r"but LICENSE, README\.md.*SQLite database.*Export"):
        open_corpus([tmp_path])


def test_many_skipped_files_get_one_line_that_comes_first(tmp_path):
    for number in range(30):
        (tmp_path / f"a{number}.txt").write_bytes(b"text\r\n")
        (tmp_path / f"z{number}.sqlite").write_bytes(DATABASE)
    first, *others = open_corpus([tmp_path]).notices
    assert "only 180 bytes of 150 kB, in 30 files" in first
    assert "Skipped 30 files with no text to read (30 .sqlite)" in first
    assert not any("sqlite" in notice for notice in others)


@pytest.mark.parametrize("format", FORMATS)
def test_exports_are_no_corpus_unless_they_are_named(tmp_path, format):
    (tmp_path / "a.txt").write_text(PROSE, "utf-8")
    before = open_corpus([tmp_path])
    settings = Settings.preset("sennrich" if format == "subword-nmt" else "default")
    tokenizer = train(PROSE, settings).tokenizer()
    if family := {"sentencepiece": "unigram", "bert": "wordpiece"}.get(format):
        tokenizer = load(ROOT / f"tests/stored/tokenizer-v2-{family}.json")
    save(tokenizer, tmp_path / "out", format)
    after = open_corpus([tmp_path])
    assert (after.digest, after.files) == (before.digest, before.files)
    assert "not corpus" in after.notices[0]
    inside = {"gpt2": "merges.txt", "transformers": "tokenizer.json"}.get(format, "")
    named = tmp_path / "out" / inside
    if format != "sentencepiece":  # which is not text
        assert open_corpus([named]).files == (named,)


def test_projects_and_locks_are_no_corpus(tmp_path):
    (tmp_path / "a.txt").write_text("text")
    for name in ("mine.bpeviz", "mine.bpeviz.bak"):
        shutil.copy(ROOT / "tests/stored/project-v1.bpeviz", tmp_path / name)
    (tmp_path / "0123456789abcdef.lock").write_text("1234\npython\nhost\n")
    assert open_corpus([tmp_path]).files == (tmp_path / "a.txt",)


@pytest.mark.slow
def test_only_our_pictures_are_no_corpus(tmp_path):
    (tmp_path / "a.svg").write_text('<?xml version="1.0"?>\n<svg><desc>A cat</desc></svg>')
    render = ["render", tmp_path / "a.svg", "-o", tmp_path / "b.svg"]
    subprocess.run([sys.executable, "-m", "bpe_viz", *render], check=True)
    assert open_corpus([tmp_path]).files == (tmp_path / "a.svg",)


def test_files_that_are_merely_named_like_exports_are_read(tmp_path):
    texts = {"vocab.json": '{"low": 5, "new": 2}', "merges.txt": "a b\n", "car.model": "Coupé"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")
    assert {file.name for file in open_corpus([tmp_path]).files} == set(texts)


@pytest.mark.parametrize("name", ["data/ru.txt", "data"])
def test_a_text_that_names_a_file_is_trained_on_with_a_notice(tmp_path, monkeypatch, caplog, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/ru.txt").write_text("z" * 100)
    assert train(name).corpus_length(0) == len(name)
    assert "pathlib.Path" in caplog.text


@pytest.mark.parametrize("text", ["no/such.txt", "a\0b", "x" * 300, "x " * 9000, ".", ""], ids=len)
def test_other_texts_get_no_notice(caplog, text):
    with caplog.at_level(logging.WARNING):
        assert train(text).corpus_length(0) == len(text)
    assert not caplog.records


def test_a_readme_beside_parquet_is_left_out_unless_it_is_asked_for(tmp_path):
    parquet.write_table(pyarrow.table({"text": ["one shard"]}), tmp_path / "train.parquet")
    (tmp_path / "README.md").write_text("About the data")
    document = open_corpus([tmp_path])
    assert [file.name for file in document.files] == ["train.parquet"]
    assert "Left out beside the Parquet files: README.md." in document.notices
    assert len(open_corpus([tmp_path], ReadOptions(include=("*",))).files) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_files_come_in_order_of_name_with_linked_files_but_no_linked_folders(tmp_path):
    names = ["a/b/c", "a/c", "a b", "a.txt", "b", "c/a"]
    for name in reversed(names):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("low")
    for link, target in {"d": "b", "e": "a", "f": "f", "g": "missing"}.items():
        (tmp_path / link).symlink_to(target)
    assert open_corpus([tmp_path]).files == tuple(tmp_path / name for name in [*names, "d"])
