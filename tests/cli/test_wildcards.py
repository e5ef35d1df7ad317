"""As from a shell that expands nothing."""

from pathlib import Path

import pytest

from bpe_viz.cli.main import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d[1]/deep").mkdir(parents=True)
    texts = {
        "b.txt": "bbb",
        "a.txt": "aaa",
        "c.md": "ccc",
        "deep/e.txt": "eee",
        "Thumbs.db": "ii",
    }
    for name, text in texts.items():
        Path("d[1]", name).write_text(text)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*.txt", ["a.txt", "b.txt"]),
        ("?.md", ["c.md"]),
        ("**/*.txt", ["a.txt", "b.txt", "deep/e.txt"]),
        ("*.*", ["a.txt", "b.txt", "c.md"]),
    ],
)
def test_a_wildcard_trains_as_its_files_do(capsys, pattern, names):
    assert main(["train", *(f"d[1]/{name}" for name in names), "--steps"]) == 0
    expected = capsys.readouterr()
    assert main(["train", f"d[1]/{pattern}", "--steps"]) == 0
    assert capsys.readouterr() == expected


def test_a_wildcard_names_tokenizers_and_texts_but_a_text_keeps_its_star(capsys):
    assert main(["train", "d[1]/a.txt", "-o", "one.json"]) == 0
    assert main(["compare", "*.json", "--file", "d[1]/*.txt"]) == 0
    table = capsys.readouterr().out
    assert all(name in table for name in ("one.json", "a.txt", "b.txt"))
    assert main(["encode", "one.json", "*"]) == 0
    assert capsys.readouterr().out.split() == [str(ord("*"))]


def test_a_wildcard_that_matches_nothing_is_named(capsys):
    assert main(["train", "d[1]/*.csv"]) == 2
    assert capsys.readouterr().err == "bpe-viz: No file matches d[1]/*.csv.\n"
