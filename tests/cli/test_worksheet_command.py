import pytest
from pypdf import PdfReader

from tests.support.peers import process


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


@pytest.mark.slow
def test_numbered_sheets_and_their_keys_need_no_display(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.setenv(name, "")
    process("worksheet", "--copies", "3", "-o", str(tmp_path / "a" / "b"))
    sheets, keys = (pages(tmp_path / "a/b" / name) for name in ("worksheets.pdf", "answers.pdf"))
    assert len(sheets) == len(keys) == 3
    for number, (sheet, key) in enumerate(zip(sheets, keys, strict=True), 1):
        assert f"Sheet {number}" in sheet
        assert f"Sheet {number}" in key
        assert "Name" in sheet
        assert "Encode the new word" in sheet


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--copies", "0"], "--copies must be 1 or more"),
        (["--merges", "21"], "1 to 20 rounds"),
        (["--vocab-size", "30"], "use --merges"),
        (["--algorithm", "unigram"], "on BPE"),
        (["missing.txt"], "missing.txt"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, tmp_path, flags, cause):
    result = cli("worksheet", *flags, "-o", "out")
    assert result.status == 2
    assert cause in result.err
    assert not (tmp_path / "out").exists()
