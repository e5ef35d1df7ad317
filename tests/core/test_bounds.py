"""Users' kernels do not check their indices, so their tests run again on a build that does."""

import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from bpe_viz.core.kernels.compiled import count_characters
from tests.support.data import ROOT
from tests.support.scripts import script

IS_CHECKED = "BPE_VIZ_CHECKED" in os.environ
CHECKED_TESTS = [
    "tests/core/kernels",
    "tests/core/training/test_extending.py",
    "tests/core/training/test_trainers.py",
    "tests/core/training/test_parity.py::test_the_record_is_true_at_every_step",
    "tests/core/training/test_superwords.py::test_it_equals_plain_bpe_on_longer_words",
    "tests/core/training/test_families.py::test_the_twins_agree_and_the_record_ranks_as_they_pick",
    "tests/core/tokenizer/test_tokenizer.py",
    "tests/core/training/test_unigram.py",
    "tests/core/text/test_streaming.py::test_digit_rules_give_regexs_words",
    "tests/core/text/test_streaming.py::test_normalizing_in_blocks_changes_nothing",
    "tests/core/text/test_words.py::test_blocks_of_any_size_give_regexs_words",
    "tests/core/test_bounds.py::test_the_checks_catch_a_read_past_the_end",
]


@pytest.mark.slow
@pytest.mark.skipif("BPE_VIZ_EXTENSION" in os.environ, reason="nothing can be compiled here")
def test_no_kernel_reads_or_writes_outside_an_array(pytestconfig):
    compiling, folder = script("compiling"), pytestconfig.cache.mkdir("checked-kernels")
    checked = folder / compiling.this_system().file_name
    if not compiling.is_current(checked):
        compiling.build(folder, checks_bounds=True)
    options = "-q", "-x", "-p", "tests.support.bounds_checks", "-p", "no:cacheprovider"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *CHECKED_TESTS],
        cwd=ROOT,
        env=os.environ | {"BPE_VIZ_CHECKED": str(checked), "BPE_VIZ_EXAMPLES": "25"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, done.stdout + done.stderr


if IS_CHECKED:

    def test_the_checks_catch_a_read_past_the_end(monkeypatch):
        """A helper deep in a kernel cannot raise, so pytest gets its error by this hook."""
        memory, caught = np.full(1_000_001, ord("a"), np.uint8), []
        offsets = np.array([0, 1_000_000])

        def move_the_end(done, total):
            if caught:
                raise StopIteration
            offsets[1] = len(memory)

        monkeypatch.setattr(sys, "unraisablehook", lambda error: caught.append(error.exc_type))
        monkeypatch.setattr(sys, "excepthook", lambda *_: None)
        with suppress(StopIteration):
            count_characters(memory[:-1], offsets, np.ones(1, np.int64), move_the_end)
        assert set(caught) == {IndexError}
