import errno
import os
import subprocess
import sys

import pytest

from bpe_viz import BpeVizError
from bpe_viz.files import atomic
from tests.support.peers import KILLED, process

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX's file size limit or file modes")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_kill_in_mid_save_leaves_the_old_file(tmp_path):
    (tmp_path / "v.json").write_bytes(b"old")
    code = (
        "import os, bpe_viz\n"
        "os.fsync = lambda _: os.kill(os.getpid(), 9)\n"
        "bpe_viz.save(bpe_viz.train('aaaa').tokenizer(), 'v.json', force=True)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == KILLED
    assert (tmp_path / "v.json").read_bytes() == b"old"


@pytest.mark.slow
@posix
@pytest.mark.parametrize("target", [("-o", "vocab.json"), ("-o", ".", "--format", "gpt2")])
def test_a_disk_that_fills_leaves_the_old_files_and_says_so(tmp_path, target):
    import resource

    old = {"vocab.json": b"old", "merges.txt": b"old"}
    atomic.write_folder(tmp_path, old)
    done = process(
        "train", "-", *target, "--force", stdin=b"aaaa", cwd=tmp_path,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )  # fmt: skip
    assert done.returncode == 2
    assert b"could not be written" in done.stderr
    assert b"unchanged" in done.stderr
    assert contents(tmp_path) == old


@pytest.mark.parametrize("old", [{"a": b"old", "b": b"old"}, {}])
def test_when_the_second_file_fails_the_first_is_put_back(tmp_path, monkeypatch, old):
    atomic.write_folder(tmp_path, old)
    replace = os.replace

    def failing(source, target):
        if target.name == "b":
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(BpeVizError, match="read-only"):
        atomic.write_folder(tmp_path, {"a": b"new", "b": b"new"})
    assert contents(tmp_path) == old


@posix
def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    (tmp_path / "real").write_bytes(b"old")
    (tmp_path / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    atomic.write_file(tmp_path / "link", b"new")
    assert (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
