import sys
from contextlib import contextmanager

import pytest

from bpe_viz.cli.main import main

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")


@contextmanager
def held_as_by_a_spreadsheet(path):
    import _winapi

    shared_with_nobody = 0
    handle = _winapi.CreateFile(
        str(path), _winapi.GENERIC_READ, shared_with_nobody, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


@pytest.mark.parametrize(("name", "verb"), [("in.txt", "read"), ("out.json", "written")])
def test_a_file_that_is_open_elsewhere_is_said_to_be(tmp_path, capsys, name, verb):
    corpus, output = tmp_path / "in.txt", tmp_path / "out.json"
    corpus.write_text("aaab")
    output.write_text("old")
    with held_as_by_a_spreadsheet(tmp_path / name):
        assert main(["train", str(corpus), "-o", str(output)]) == 2
    message = capsys.readouterr().err.splitlines()[-1]
    assert name in message
    assert f"be {verb}: " in message
    assert "It may be open in another program." in message
    assert output.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [corpus, output]
