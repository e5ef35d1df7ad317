"""Text is UTF-8, unless a byte order mark or the user says otherwise."""

import pytest

from bpe_viz.corpus.files import open_corpus
from bpe_viz.files import source
from bpe_viz.files.decoding import read_text
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.questions import UnknownEncoding
from bpe_viz.files.source import Source
from tests.support.data import LANGUAGES


def read(data, encoding=None):
    return read_text(Source("f.txt", data=data, size=len(data)), encoding, has_flag=True)


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("German", "cp1252"),
        ("German", "utf-16-le"),
        ("German", "utf-16-be"),
        ("Russian", "koi8-r"),
        ("Greek", "cp1253"),
        ("Japanese", "shift_jis"),
        ("Chinese", "gb18030"),
    ],
)
def test_another_encoding_is_refused_until_it_is_named(language, encoding):
    data = LANGUAGES[language].encode(encoding)
    with pytest.raises(UnknownEncoding, match=r"f\.txt is not UTF-8.*line 1.*--encoding"):
        read(data)
    assert read(data, encoding) == (LANGUAGES[language], ())


@pytest.mark.parametrize("block", [4, 5, 7, 1000])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("damage", [b"sch\xf6n", b"\xe2\x82"])
def test_the_line_of_the_first_bad_byte_is_named(monkeypatch, block, end, damage):
    monkeypatch.setattr(source, "BLOCK", block)
    data = f"für 🦊{end}{end}".encode() * 3 + damage
    with pytest.raises(UnknownEncoding, match=r"line 7 has the byte 0x(F6|E2)"):
        read(data)
    text, notices = read(data, "utf-8")
    assert text == data.decode(errors="replace")
    assert "line 7" in notices[0]


def test_damage_after_a_byte_order_mark_is_refused_too():
    data = "one\ntwo".encode("utf-16") + b"\x00\xd8a\x00"
    with pytest.raises(UnknownEncoding, match=r"not UTF-16-LE: line 2.*--encoding utf-16-le"):
        read(data)
    assert read(data, "utf-16")[0] == "one\ntwo\ufffda"


def test_a_byte_order_mark_goes_before_the_named_encoding():
    assert read("für".encode("utf-8-sig"), "cp1252")[0] == "für"


def test_no_file_of_a_folder_is_skipped_for_its_encoding(tmp_path):
    for name, encoding in {"a": "utf-8", "b": "cp1252", "c": "cp1252"}.items():
        (tmp_path / name).write_bytes("für".encode(encoding))
    with pytest.raises(UnknownEncoding, match=r"b is not UTF-8.*1 more file") as asked:
        open_corpus([tmp_path])
    answer = ReadOptions().settling(asked.value.paths, encoding="cp1252")
    assert open_corpus([tmp_path], answer).raw.split() == ["für"] * 3
    (tmp_path / "b").write_bytes("some text".encode("utf-16-le"))
    with pytest.raises(UnknownEncoding, match="b is not UTF-8"):
        open_corpus([tmp_path])


def test_a_character_that_a_block_of_ascii_cuts_off_is_damage():
    data = b"a" * (source.BLOCK - 1) + b"\xc3" + b"b" * source.BLOCK + b"\xa9"
    with pytest.raises(UnknownEncoding, match="line 1 has the byte 0xC3"):
        read(data)
