import ctypes
import os
import stat
import sys

import pytest

from bpe_viz.corpus.files import open_corpus
from bpe_viz.teaching.grading.submissions import lists_in


def names_read(folder):
    return [file.name for file in open_corpus([folder]).files]


def test_what_file_managers_leave_behind_is_no_corpus_unless_it_is_named(tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    for name in ("a.txt", "desktop.ini", "Thumbs.db", ".DS_Store", "__MACOSX/b.txt"):
        (tmp_path / name).write_text("[.ShellClassInfo]")
    assert names_read(tmp_path) == ["a.txt"]
    assert not open_corpus([tmp_path]).notices
    assert lists_in(tmp_path) == [tmp_path / "a.txt"]
    assert names_read(tmp_path / "desktop.ini") == ["desktop.ini"]


@pytest.mark.skipif(sys.platform == "linux", reason="Linux has no attribute that hides a file")
def test_files_and_folders_with_the_hidden_attribute_are_no_corpus(tmp_path):
    (tmp_path / "old").mkdir()
    for name in ("a.txt", "~$draft.txt", "old/b.txt"):
        (tmp_path / name).write_text("some words")
    for path in (tmp_path / "~$draft.txt", tmp_path / "old"):
        if sys.platform == "win32":
            assert ctypes.windll.kernel32.SetFileAttributesW(str(path), stat.FILE_ATTRIBUTE_HIDDEN)
        else:
            os.chflags(path, stat.UF_HIDDEN)
    assert names_read(tmp_path) == ["a.txt"]
