"""Usual lines are read in a short way, which must give just what the careful way gives."""

import json
import re
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz.core.errors import BpeVizError
from bpe_viz.reading import files, json_records, record_blocks, source, tables
from bpe_viz.reading.decoding import decode
from bpe_viz.reading.document import ReadOptions
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.source import Source

WORDS = st.text("ab1é \t,;\"'.\xa0", min_size=1, max_size=5)
WORDS |= WORDS.map('"{}"'.format) | st.sampled_from(["low", "total", "word", "low 1"])
COUNTS = st.integers(0, 1200) | st.sampled_from(["007", "1,234", "1.5", "1e3", "count", 10**18])
ROW_FORMS = ["{0}\t{1}", "{0} {1}", "{0},{1}", "{0};{1}", "{1}\t{0}", "{1} {0}", "  {1} {0}"]

TEXTS = st.text("aé \r\n\xa0", min_size=1, max_size=4)
ODD_VALUES = st.sampled_from(["", None, 5, True, "a\ud800", ["a", "b"], {"content": "c"}])
USUAL_LINES = st.fixed_dictionaries({"text": TEXTS, "title": TEXTS}).map(json.dumps)
ODD_LINES = ODD_VALUES.map(lambda value: json.dumps({"text": value})) | st.sampled_from(
    ["", "{}", '"a"', "[1]", '{"text": "a"', '{"text": "a"} ', ' {"text": "a"}', '{"text": "a"}{}']
)
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r"])


def outcome(read, *arguments):
    try:
        return read(*arguments)
    except BpeVizError as error:
        return str(error)


@given(st.sampled_from(ROW_FORMS), st.lists(st.tuples(WORDS, COUNTS), max_size=5), LINE_ENDS)
@settings(max_examples=400)
def test_a_table_is_read_alike_without_the_plain_patterns(form, rows, end):
    text = end.join(form.format(*row) for row in [("new", 6), ("old", 2), *rows])
    read_rows = tables._rows

    def carefully(lines, layout, notices):
        return read_rows(lines, replace(layout, plain=None), notices)

    with patch.object(tables, "_rows", carefully):
        expected = outcome(tables.parse_table, text)
    assert outcome(tables.parse_table, text) == expected


@given(WORDS, COUNTS)
@settings(max_examples=300)
def test_a_plain_row_has_the_same_word_and_count_under_its_full_pattern(word, count):
    for line in (form.format(word, count) for form in ROW_FORMS):
        for layout in tables._LAYOUTS:
            if layout.plain and (usual := layout.plain.fullmatch(line)):
                full = layout.pattern.fullmatch(line)
                assert full.group("word", "count") == usual.group("word", "count")


def opened(path, field):
    document = open_corpus([path], ReadOptions(field=field))
    corpus = document.corpus()[0]
    return replace(document, stream=None), corpus.size, b"".join(corpus.read())


@given(
    st.lists(USUAL_LINES, min_size=1, max_size=9),
    st.lists(st.tuples(st.integers(0, 9), ODD_LINES), max_size=3),
    LINE_ENDS,
    st.sampled_from([None, "text", ("text", "title"), "absent"]),
)
@settings(max_examples=200)
def test_records_are_read_alike_one_by_one_and_from_the_file(
    tmp_path_factory, lines, odd, end, field
):
    for at, line in odd:
        lines.insert(at, line)
    path = tmp_path_factory.getbasetemp() / "short-ways.jsonl"
    path.write_bytes(end.join([*lines, ""]).encode())
    with patch.object(record_blocks, "_BLOCK_TEXTS", 3):
        with (
            patch.object(json_records, "_plain_record", return_value=None),
            patch.object(record_blocks.RecordPass, "_plain_texts", return_value=[]),
            patch.object(files, "_MOST_HELD", 0),
        ):
            expected = outcome(opened, path, field)
        assert outcome(opened, path, field) == expected


@given(st.text("aé\r\n\u2028\x0c\x85", max_size=12), st.integers(1, 5))
def test_lines_end_only_at_cr_and_lf_wherever_blocks_end(text, block):
    with patch.object(source, "BLOCK", block):
        lines = list(decode(Source("a", data=text.encode()), "utf-8").lines())
    assert lines == re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def test_the_first_of_two_faults_close_together_is_named(documents):
    text = '{"text": "a"}\n' * 250 + '{"text": 5}\n{"text": \n'
    with pytest.raises(BpeVizError, match="On line 251, the field 'text' is not a text"):
        documents("a.jsonl", text)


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
