"""Damaged files in numba's cache, with a group of one tiny kernel."""

import os
import sys
from importlib import import_module

import pytest

from bpe_viz.core import jit, kernels
from bpe_viz.core.monitor import Monitor

GROUP = """
from bpe_viz.core.jit import kernel

@kernel
def double(number):
    return 2 * number

def warm_up():
    assert double(21) == 42
"""


def zeroed_inside(data):
    """In a data file this hits the machine code, and leaves a pickle that loads."""
    return data[:200] + bytes(400) + data[600:]


DAMAGES = {
    "empty": lambda data: b"",
    "cut off": lambda data: data[: len(data) // 2],
    "garbage": lambda data: data[::-1],
    "zeroed inside": zeroed_inside,
}


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Loads the group as a new process would, and tells whether the cache had it."""
    (tmp_path / "tiny_group.py").write_text(GROUP)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def load(child=False):
        sys.modules.pop("tiny_group", None)
        with monkeypatch.context() as patch:
            patch.setattr(kernels, "_loaded", set())
            patch.setattr(jit, "_uncached", [])
            if not child:  # a process for each case would be slow
                patch.setattr(kernels, "_compile_in_child", lambda *_: None)
            kernels.load("tiny_group", Monitor())
        return bool(import_module("tiny_group").double.stats.cache_hits)

    assert not load()
    yield load
    del sys.modules["tiny_group"]


def damage(folder, suffix, how):
    (path,) = folder.rglob(f"*{suffix}")
    path.write_bytes(DAMAGES[how](path.read_bytes()))


@pytest.mark.parametrize("how", DAMAGES)
@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_damaged_file_is_replaced(launch, tmp_path, suffix, how):
    assert launch()
    damage(tmp_path, suffix, how)
    assert not launch()
    assert launch()


def test_the_child_process_does_the_compiling_again(launch, tmp_path):
    damage(tmp_path, ".nbi", "empty")
    assert launch(child=True)


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_damaged_file_that_must_stay_is_passed_over(launch, tmp_path, monkeypatch, suffix):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    damage(tmp_path, suffix, "empty")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse)  # permissions would not stop root
        assert not launch(child=True)
    assert not launch()
    assert launch()
