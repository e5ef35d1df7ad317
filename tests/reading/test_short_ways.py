"""Usual lines are read in a short way, which must give just what the careful way gives."""

import json
import re
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.reading import corpus_file, files, json_records, record_blocks, source, tables
from bpe_viz.reading.decoding import decode
from bpe_viz.reading.document import ReadOptions
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.source import Source
from bpe_viz.reading.table_layouts import LAYOUTS
from tests.support.data import PROSE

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

    def carefully(lines, rows_above, layout, notices):
        return read_rows(lines, rows_above, replace(layout, plain=None), notices)

    with patch.object(tables, "_rows", carefully):
        expected = outcome(tables.parse_table, text)
    assert outcome(tables.parse_table, text) == expected


TOPS = [[], ["A title"], ["word,count"], ["A title", "word count"], ["id,word,count"]]
ODD_ROWS = st.builds(str.format, st.sampled_from(ROW_FORMS), WORDS, COUNTS) | st.sampled_from(
    ["", " ", "word,count", "word count", "a", '"a', 'b",5', "\ta 5", "a" * 30 + " 5", "1,a,5"]
)


@given(
    st.sampled_from(TOPS),
    st.sampled_from(ROW_FORMS),
    st.lists(st.tuples(st.integers(0, 25), ODD_ROWS), max_size=2),
    st.sampled_from(["w{}", '"w,{}"', "'w{}'", "{}"]),
    st.booleans(),
    st.integers(1, 25),
    LINE_ENDS,
)
@settings(max_examples=400)
def test_a_table_is_read_alike_in_stretches_and_line_by_line(
    top, form, odd, word, has_total, stretch, end
):
    lines = [form.format(word.format(number), 20 - number) for number in range(20)]
    lines += [form.format("total", 210)] if has_total else []
    for at, line in odd:
        lines.insert(at, line)
    text = end.join([*top, *lines])
    with patch.multiple(tables, _SAMPLE_LINES=6, _MOST_TITLE_LINES=3, _LONGEST_LINE=30):
        expected = outcome(tables.parse_table, text)
        with patch.object(tables, "_STRETCH", stretch):
            assert outcome(tables.parse_table, text) == expected
        with patch.object(tables, "_STRETCH", 4 * stretch):
            assert tables.may_be_table(text) or isinstance(expected, str)


@pytest.mark.parametrize(
    "text", [PROSE.replace(". ", ".\n"), "ACGT" * 9000], ids=["prose", "one line"]
)
def test_a_text_is_told_from_a_table_by_its_top(text):
    assert not tables.may_be_table(text)
    assert tables.may_be_table(json.dumps(Counter(text.split()), indent=0))


def test_a_long_table_is_read_in_stretches_and_a_fault_in_it_is_named_by_its_line():
    rows = [(f"w{number}", number) for number in range(1, 9001)]
    lines = [f"{word}\t{count}" for word, count in rows]
    assert len(tables._lines_of("\n".join(lines))[0]) < len(lines) / 3
    assert tables.parse_table("\n".join(lines)) == (rows, [])
    lines[7000] = "w\t0"
    assert outcome(tables.parse_table, "\n".join(lines)).startswith("Line 7001, ")


@given(st.lists(st.tuples(st.text("aé\u0301\xa0😀\ud800", min_size=1), st.integers(1, 9))))
def test_a_table_from_a_file_is_the_corpus_that_its_rows_make(tmp_path_factory, rows):
    rows = [("low", 5), *rows]
    path = tmp_path_factory.getbasetemp() / "short-ways.json"
    path.write_text(json.dumps(rows))

    def size_and_rows(make):
        corpus = make()
        return corpus.size, corpus.table

    def of_file():
        return open_corpus([path, path], ReadOptions(counts=True)).corpus()[0]

    expected = outcome(size_and_rows, lambda: Corpus.of_counts(rows + rows))
    with patch.object(corpus_file, "_ROWS_AT_ONCE", 2):
        assert outcome(size_and_rows, of_file) == expected


@given(WORDS, COUNTS)
@settings(max_examples=300)
def test_a_plain_row_has_the_same_word_and_count_under_its_full_pattern(word, count):
    for line in (form.format(word, count) for form in ROW_FORMS):
        for layout in LAYOUTS:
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
            patch.object(json_records, "_plain_records", return_value=None),
            patch.object(json_records, "_plain_record", return_value=None),
            patch.object(record_blocks.RecordPass, "_plain_texts", return_value=[]),
            patch.object(files, "_MOST_HELD", 0),
        ):
            expected = outcome(opened, path, field)
        assert outcome(opened, path, field) == expected
        with patch.object(json_records, "_BATCH", 60):
            assert outcome(opened, path, field) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ['{"a": [{}', "{}]}", "{}, {}"],
        ['{"a": [{}', "{}]}", "{}, NaN, {}"],
        ['{"a": [{}', "{}]}", "{}, 0, {}"],
        ['{"a": "b', 'c"}'],
        ['{"a": NaN}', "{}"],
        ['{"a": Infinity}', "{}"],
        ["{}, 1", "{}"],
        ["{}", "{}, 1"],
        ["{}]", "[{}"],
        ["{}", "", "{}"],
        ["{}", '"a"'],
    ],
)
def test_lines_that_only_make_records_together_do_not_take_the_short_way(lines):
    assert json_records._plain_records([f"{line}\n" for line in lines]) is None
    assert json_records._plain_records(["{}\n", ' {"a": 1} \r', "{}"]) == [{}, {"a": 1}, {}]


STARTS = [b"", b"\xef\xbb\xbf", b"%PDF-1", b"BZh91AY&SY", b"PAR1\x15", b"#version: 0.2\n"]
STARTS += [b'{"text": "a"}\n' * 2, b'\xc2\xa0[{"role": "user", "content": "a"}]', b"text\na\n"]
PIECES = [b"a b", b"\n", b"\r", b"\0a\0b\0c", b"\x1b$B", b"\xe9", *map(str.encode, "é\u0301\xa0")]
CONTENTS = st.builds(bytes.join, st.just(b""), st.lists(st.sampled_from(PIECES), max_size=4))
NAMES = st.sampled_from(["a.txt", "a", "a.json", "a.jsonl", "a.CSV", "a.csv.gz", "b/a.txt"])
OPTIONS = [{}, {"keep_line_ends": True}, {"encoding": "latin-1"}, {"field": "text"}, {"sample": 9}]


@given(
    st.dictionaries(NAMES, st.builds(bytes.__add__, st.sampled_from(STARTS), CONTENTS), max_size=3),
    st.sampled_from(OPTIONS),
)
@settings(max_examples=300)
def test_small_files_are_read_alike_in_one_visit_and_block_by_block(
    tmp_path_factory, contents, options
):
    folder = tmp_path_factory.mktemp("small")
    (folder / "b").mkdir()
    for name, data in contents.items():
        (folder / name).write_bytes(data)

    def read():
        document = open_corpus([folder], ReadOptions(**options))
        corpus = document.corpus()[0]
        return replace(document, stream=None), corpus.size, b"".join(corpus.read())

    with patch.object(files, "_MOST_HELD", 0):
        expected = outcome(read)
    assert outcome(read) == expected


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
