import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bpe_viz import BpeVizError, Settings, train
from bpe_viz.core.support import limits
from bpe_viz.corpus.document import Document
from bpe_viz.corpus.files import open_corpus
from bpe_viz.files import source
from bpe_viz.files.options import ReadOptions

TEXT = "Größe und café 🦊\nsecond line\n\nlast\n"


@pytest.fixture(params=["editable", "streamed"])
def read(request, tmp_path, monkeypatch):
    """Small files are held as text and large ones streamed; both must read alike."""
    if request.param == "streamed":
        monkeypatch.setattr(limits, "EDITABLE_BYTES", 1)

    def run(data, name="f.txt", **options):
        (tmp_path / name).write_bytes(data)
        document = open_corpus([tmp_path / name], ReadOptions(**options))
        text = b"".join(document.corpus()[0].read()).replace(b"\xff", b"|").decode()
        return text, " ".join(document.notices)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_marks_and_line_ends_give_the_clean_text(read, encoding, line_end, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 7)
    data = ("\ufeff" + TEXT.replace("\n", line_end)).encode(encoding)
    text, said = read(data)
    assert text == TEXT
    assert ("line ends" in said) == (line_end != "\n")
    assert read(data, keep_line_ends=True)[0] == TEXT.replace("\n", line_end)


def test_an_encoding_can_be_chosen(read):
    assert read("Łódź".encode("iso8859-2"), encoding="latin2") == ("Łódź", "")
    with pytest.raises(BpeVizError, match="Unknown encoding"):
        read(b"x", encoding="base64")


def test_damage_is_accepted_only_when_utf8_is_named(read):
    data = "äöü\n".encode() + b"\xff x \x80"
    with pytest.raises(BpeVizError, match=r"f\.txt is not UTF-8: line 2.*--encoding utf-8"):
        read(data)
    text, said = read(data, encoding="utf-8")
    assert text == "äöü\n\ufffd x \ufffd"
    assert "U+FFFD takes their place" in said


def test_nothing_is_normalised_but_surprises_are_explained(read):
    text, said = read("e\u0301\xa0x\x1b\x07 and a stray \0 in a line of ordinary text".encode())
    assert text.startswith("e\u0301\xa0x\x1b\x07 and a stray \0")
    assert "decomposed accents" in said
    assert "no-break spaces" in said
    assert read(TEXT.encode()) == (TEXT, "")
    assert "decomposed accents" in read("、か\u3099".encode())[1]
    assert read("、が".encode()) == ("、が", "")


def _picture(kind):
    Image.new("RGB", (4, 4)).save(out := io.BytesIO(), kind)
    return out.getvalue()


def _word_file():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<w/>")
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (_picture("PDF"), "PDF document.*Copy"),
        (_word_file(), "Word document"),
        (_picture("PNG"), "PNG picture"),
        (_picture("JPEG"), "JPEG picture"),
        (_picture("GIF"), "GIF picture"),
        (_picture("BMP"), "binary"),
        (bytes(range(256)) * 9, "binary"),
        (bytes(500), "binary"),
        (b"", "empty"),
        (gzip.compress(TEXT.encode())[:-9], "incomplete gzip"),
    ],
    ids=range(10),
)
def test_what_is_no_text_is_refused_by_name(read, data, cause):
    with pytest.raises(BpeVizError, match=f"f.txt is.*{cause}"):
        read(data)


def test_a_folder_is_one_corpus_and_no_word_spans_two_files(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.txt").write_text("ab")
    (tmp_path / "sub/b.TXT.GZ").write_bytes(gzip.compress(b"ab"))
    (tmp_path / "c.png").write_bytes(_picture("PNG"))
    (tmp_path / ".hidden").write_text("zzzz")
    for corpus in (tmp_path, [tmp_path / "a.txt", tmp_path / "sub"]):
        assert train(corpus, Settings(split="none")).top_pairs(0) == [((97, 98), 2)]
    assert "c.png is a PNG picture" in caplog.text


def test_a_large_file_that_changes_is_not_trained_on_unnoticed(tmp_path):
    (tmp_path / "f").write_text("x" * 30_000)
    document = open_corpus([tmp_path / "f"])
    (tmp_path / "f").write_text("y")
    assert not document.editable
    with pytest.raises(BpeVizError, match="has changed"):
        list(document.stream.read())


RECORDS = [
    {"id": 1, "title": "A", "text": "one,\ntwo\u2028"},
    {"id": 2, "title": "B", "text": "three"},
]
LINES = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS).encode()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("f.JSONL", LINES),
        ("f.jsonl.gz", gzip.compress(LINES)),
        ("f.csv", 'id,title,text\n1,A,"one,\ntwo\u2028"\n2,B,three'.encode()),
        ("f.csv", 'Export;;\n\nid;title;text\n1;A;"one,\r\ntwo\u2028"\n;;\n2;B;three\n'.encode()),
    ],
    ids=range(4),
)
def test_each_record_is_a_document(read, name, data):
    text, said = read(data, name)
    assert text == "one,\ntwo\u2028|three|"
    assert "field 'text' of 2 records" in said
    assert read(data, name, field="title")[0] == "A|B|"
    assert "title" in read(data, name, field="none")[0]
    with pytest.raises(BpeVizError, match="no text field 'nope'"):
        read(data, name, field="nope")


def test_bad_or_unclear_records_are_explained(read):
    with pytest.raises(BpeVizError, match="Line 2"):
        read(b'{"text": "a"}\n{"text": ', "f.jsonl")
    with pytest.raises(BpeVizError, match="Which field"):
        read(b"en,de\nhouse,Haus\n", "f.csv")


def test_editing_alters_only_what_was_touched(tmp_path):
    data = b"\xef\xbb\xbf" + "ä\xa0ö\u2029ü\r\ntwo\rthree\n".encode() + b"\xff end"
    (tmp_path / "f").write_bytes(data)
    document = open_corpus([tmp_path / "f"], ReadOptions(encoding="utf-8"))
    assert document.edited(document.shown).to_bytes() == data
    changed = document.edited(document.shown.replace("three", "3\n3"))
    assert changed.to_bytes() == data.replace(b"three", b"3\r\n3")


@given(st.text("ab\r\n\u2029", max_size=12), st.lists(st.text("ab\n", max_size=12), max_size=3))
def test_after_any_edits_the_document_shows_what_was_typed(raw, edits):
    document = Document("", raw)
    for shown in edits:
        document = document.edited(shown)
        assert document.shown == shown


def test_a_space_after_each_separator_is_no_part_of_the_text(tmp_path):
    (tmp_path / "a.csv").write_text('id, text\n1, "a, b"\n2, c\n')
    assert b"".join(open_corpus([tmp_path / "a.csv"]).stream.read()) == b"a, b\xffc\xff"
