"""Long files are read in pieces, and some are held in memory. Neither changes the result."""

import json
import re
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.reading import corpus_file, files, source, tables
from bpe_viz.reading.decoding import decode
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.options import ReadOptions
from bpe_viz.reading.source import Source


def outcome(read, *arguments):
    try:
        return read(*arguments)
    except BpeVizError as error:
        return str(error)


def test_a_long_table_is_read_whole_and_a_fault_in_it_is_named_by_its_line():
    rows = [(f"w{number}", number) for number in range(1, 9001)]
    lines = [f"{word}\t{count}" for word, count in rows]
    assert tables.parse_table("\n".join(lines)) == (rows, [])
    lines[7000] = "w\t0"
    assert outcome(tables.parse_table, "\n".join(lines)).startswith("Line 7001, ")


@given(st.lists(st.tuples(st.text("aé\u0301\xa0😀\ud800", min_size=1), st.integers(1, 9))))
def test_a_table_from_a_file_is_the_corpus_that_its_rows_make(tmp_path_factory, rows):
    rows = [("low", 5), *rows]
    path = tmp_path_factory.getbasetemp() / "rows.json"
    path.write_text(json.dumps(rows))

    def size_and_rows(make):
        corpus = make()
        return corpus.size, corpus.table

    def of_file():
        return open_corpus([path, path], ReadOptions(counts=True)).corpus()[0]

    expected = outcome(size_and_rows, lambda: Corpus.of_counts(rows + rows))
    with patch.object(corpus_file, "_ROWS_AT_ONCE", 2):
        assert outcome(size_and_rows, of_file) == expected


def test_a_small_file_of_a_folder_is_refused_once_it_has_changed(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("low")
    corpus = open_corpus([tmp_path]).corpus()[0]
    (tmp_path / "b").write_text("lower")
    with pytest.raises(BpeVizError, match="b has changed since it was read"):
        list(corpus.read())


@given(st.text("aé\r\n\u2028\x0c\x85", max_size=12), st.integers(1, 5))
def test_lines_end_only_at_cr_and_lf_wherever_blocks_end(text, block):
    with patch.object(source, "BLOCK", block):
        lines = list(decode(Source("a", data=text.encode()), "utf-8").lines())
    assert lines == re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


@pytest.mark.parametrize("block", [16, 1 << 20])
@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"text": 5}', "In record 251, the field 'text' is not a text"), ('{"text": ', "Line 252")],
)
def test_a_late_fault_is_named(documents, monkeypatch, block, line, cause):
    monkeypatch.setattr(source, "BLOCK", block)
    with pytest.raises(BpeVizError, match=cause):
        documents("a.jsonl", '{"text": "a"}\n' * 250 + f'\n{line}\n{{"text": "b"}}\n')


@pytest.mark.parametrize("most_held", [0, 500, 10_000])
def test_records_are_whole_however_many_fit_in_memory(documents, monkeypatch, most_held):
    monkeypatch.setattr(files, "_MOST_HELD", most_held)
    texts = [str(number) for number in range(450)]
    assert documents("a.csv", "\n".join(["text", *texts]))[0] == texts


@pytest.mark.parametrize(("name", "lines"), [("a.jsonl", 1), ("a.jsonl", 2000), ("a.txt", 1)])
def test_what_is_held_in_memory_is_refused_once_its_file_has_changed(tmp_path, name, lines):
    path = tmp_path / name
    path.write_text('{"text": "a"}\n' * lines)
    corpus = open_corpus([path, path]).corpus()[0]
    path.write_text('{"text": "other"}\n')
    with pytest.raises(BpeVizError, match="has changed since it was read"):
        list(corpus.read())
    path.unlink()
    with pytest.raises(BpeVizError, match="does not exist"):
        list(corpus.read())
