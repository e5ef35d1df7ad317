"""Parquet and compressed files give the text that the plain files give."""

import bz2
import json
import lzma

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bpe_viz import BpeVizError
from bpe_viz.project.atomic import write_file
from bpe_viz.reading.document import ReadOptions
from bpe_viz.reading.fields import UnclearField
from bpe_viz.reading.files import open_corpus
from tests.support.data import PROSE

PACKERS = {
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
RECORDS = [
    {
        "id": n,
        "title": None if n % 3 else f"Заголовок {n}",
        "page": None if n == 4 else {"body": f"line\r\n{n}" if n % 5 else ""},
        "tags": [f"tag {k}" for k in range(n % 3)],
        "messages": [{"role": "user", "content": f"你好 {n} {k}"} for k in range(n % 4)] or None,
        "parts": [{"role": "user", "content": [{"type": "text", "text": f"part {n}"}]}],
    }
    for n in range(30)
]


def text_of(path, **options):
    return b"".join(open_corpus([path], ReadOptions(**options)).corpus()[0].read())


@pytest.mark.parametrize(
    "field",
    [
        "title",
        "PAGE.body",
        "tags",
        "messages.content",
        "messages",
        "parts.content",
        ["messages.content", "title", "tags"],
    ],
)
def test_parquet_gives_the_documents_of_the_same_json_lines(tmp_path, field):
    pq.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "a.parquet", row_group_size=7)
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    text = text_of(tmp_path / "a.parquet", field=field)
    assert text == text_of(tmp_path / "a.jsonl", field=field)
    assert text.count(b"\xff") >= 10


@pytest.mark.parametrize("kind", [pa.large_string(), pa.dictionary(pa.int8(), pa.string())])
def test_the_text_column_is_found_among_others(tmp_path, kind):
    table = pa.table({"image": [b"\xff"] * 3, "text": pa.array(["ab", None, "cd"], kind)})
    pq.write_table(table, tmp_path / "shard", compression="zstd")
    assert text_of(tmp_path / "shard") == b"ab\xffcd\xff"
    assert "skipped 1 record" in open_corpus([tmp_path]).notices[1]


def test_a_chat_column_needs_no_field(tmp_path):
    rows = [{"source": "web", "messages": record["messages"]} for record in RECORDS[:3]]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "chat.parquet")
    assert text_of(tmp_path).count("你好".encode()) == 3


def test_faults_of_a_parquet_file_are_named(tmp_path):
    pq.write_table(pa.Table.from_pylist(RECORDS), path := tmp_path / "a.parquet")
    with pytest.raises(UnclearField, match=r"a\.parquet: There is no text field 'id'.*title"):
        text_of(path, field="id")
    whole = path.read_bytes()
    for damaged in (whole[:-40], whole[:5] + b"\xff" * 900 + whole[905:]):
        path.write_bytes(damaged)
        with pytest.raises(BpeVizError, match=r"a\.parquet is a damaged or incomplete Parquet"):
            text_of(tmp_path, field="title")
    pq.write_table(pa.table({"id": [1]}), path)
    with pytest.raises(BpeVizError, match="without a column of text"):
        text_of(path)


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_are_read_and_written(tmp_path, suffix):
    pack = PACKERS[suffix]
    (path := tmp_path / f"a.csv{suffix}").write_bytes(pack(b"id,text\n1,ab\n") + pack(b"2,cd\n"))
    assert text_of(path) == b"ab\xffcd\xff"
    write_file(path := tmp_path / f"b.txt{suffix}", PROSE.encode())
    assert path.read_bytes()[:3] == pack(b"")[:3]
    assert open_corpus([path]).raw == PROSE


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_cut_or_damaged_file_is_refused(tmp_path, suffix):
    whole = PACKERS[suffix](PROSE.encode())
    for damaged in (whole[:-9], whole[:10] + b"\xff" * 60 + whole[70:]):
        (path := tmp_path / f"a{suffix}").write_bytes(damaged)
        with pytest.raises(BpeVizError, match="damaged or incomplete"):
            text_of(path)


def test_a_version_1_project_does_not_gain_the_files_that_it_skipped(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    (tmp_path / "b.xz").write_bytes(lzma.compress(b"new"))
    assert open_corpus([tmp_path]).beyond_version_1
    assert text_of(tmp_path, version_1_rules=True) == b"old"
