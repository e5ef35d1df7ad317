"""Parquet and compressed files give the text that the plain files give."""

import bz2
import json
import lzma
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bpe_viz import BpeVizError
from bpe_viz.corpus.files import open_corpus
from bpe_viz.files.atomic import write_file
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.questions import UnclearField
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


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("padding", [0, 4, 200_000])
def test_no_later_stream_disappears(tmp_path, suffix, padding):
    first, second = (PACKERS[suffix](text) for text in (b"one ", PROSE.encode()))
    (path := tmp_path / f"a{suffix}").write_bytes((first + bytes(padding)) * 2 + second)
    assert text_of(path) == b"one one " + PROSE.encode()
    for damaged in (b"\xff" + second[1:], second[:-9], second[:12] + b"\xff" * 60 + second[72:]):
        path.write_bytes(first + damaged)
        with pytest.raises(BpeVizError, match="damaged or incomplete"):
            text_of(path)


@pytest.mark.slow
def test_a_python_without_the_compression_modules_starts(tmp_path):
    (tmp_path / "a.txt").write_text("ab ab")
    (tmp_path / "b.xz").write_bytes(lzma.compress(b"ab ab"))
    script = """
import sys
for name in ("lzma", "bz2", "_lzma", "_bz2", "_zstd", "compression.zstd", "backports.zstd"):
    sys.modules[name] = None
from bpe_viz.cli.main import main
sys.exit([main(["train", name, "--steps"]) for name in ("a.txt", "b.xz")] != [0, 2])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"built without lzma" in done.stderr


@pytest.mark.parametrize("name", ["text", "remark"])
@pytest.mark.parametrize("kind", [pa.string(), pa.binary()])
def test_a_column_is_found_however_late_its_text_begins(tmp_path, name, kind):
    late = pa.array([None] * 500 + ["so très late"], kind)
    table = pa.table({"id": [f"a{n}" for n in range(501)], name: late})
    pq.write_table(table, path := tmp_path / "a.parquet", row_group_size=100)
    assert text_of(path) == text_of(path, field=name) == "so très late".encode() + b"\xff"


def test_bytes_that_are_no_text_are_refused(tmp_path):
    pq.write_table(pa.table({"text": [b"fine", b"caf\xe9"]}), path := tmp_path / "a.parquet")
    with pytest.raises(BpeVizError, match="'text' holds bytes that are not UTF-8"):
        text_of(path)


def test_parquet_columns_of_one_name_are_all_read(tmp_path):
    table = pa.table([["a", "c"], ["b", "d"]], names=["text", "text"])
    pq.write_table(table, path := tmp_path / "a.parquet")
    assert text_of(path) == b"a\xffb\xffc\xffd\xff"


def test_a_late_parquet_string_that_is_not_utf8_is_named_by_its_field(tmp_path):
    texts = pa.array([b"low"] * 300 + [b"\xff"]).view(pa.string())
    pq.write_table(pa.table({"text": texts}), tmp_path / "a.parquet")
    with pytest.raises(UnclearField, match="'text' holds bytes that are not UTF-8"):
        text_of(tmp_path / "a.parquet")
