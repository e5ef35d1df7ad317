"""Working while kernels are not cached, and compiling them meanwhile in a child process."""

import os
import subprocess
import sys
import time

import pytest

from bpe_viz import Settings
from bpe_viz.core import kernel_stamps, kernels
from bpe_viz.core.bpe import stand_in, training
from bpe_viz.core.bpe.compiled import trainer as compiled
from bpe_viz.core.bpe.uncompiled.trainer import UncompiledTrainer
from bpe_viz.core.errors import Cancelled
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.unigram import training as pruning
from tests.core.bpe.test_trainers import assert_same, run_with
from tests.support.data import PROSE, ROOT

# Its warm-up lasts for as long as the file `hold` exists.
GROUP = """
import os, pathlib, time
from bpe_viz.core.jit import kernel

HERE = pathlib.Path(__file__).parent

@kernel
def double(number):
    return 2 * number

def warm_up():
    with open(HERE / "callers", "a") as callers:
        print(os.getpid(), file=callers)
    while (HERE / "hold").exists():
        time.sleep(0.01)
    assert double(21) == 42
"""


@pytest.fixture
def group(tmp_path, monkeypatch):
    (tmp_path / "held_group.py").write_text(GROUP)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(kernels, "_loaded", set())
    kernels.stop_compiling()
    kernel_stamps._sources.cache_clear()
    yield "held_group"
    kernels.stop_compiling()
    sys.modules.pop("held_group", None)


def test_a_load_shares_the_child_that_compiles_ahead(group, tmp_path):
    (tmp_path / "hold").touch()
    assert kernels.compile_next([group])
    child = kernels._children[group]
    if os.name != "nt":
        assert os.getpriority(os.PRIO_PROCESS, child.pid) >= 5
    assert not kernels.load_if_cached(group, Monitor())

    impatient = Monitor(lambda _: impatient.cancel())
    with pytest.raises(Cancelled):
        kernels.load(group, impatient)
    assert kernels.is_compiling(group)

    kernels.load(group, Monitor(lambda _: (tmp_path / "hold").unlink()))
    assert len(set((tmp_path / "callers").read_text().split()) - {str(os.getpid())}) == 1
    assert sys.modules[group].double.stats.cache_hits
    assert not kernels.compile_next([group])

    assert kernel_stamps.exists(group)
    (tmp_path / "held_group.py").write_text(GROUP + "\n")
    kernel_stamps._sources.cache_clear()
    assert not kernel_stamps.exists(group)


def test_a_stamp_without_its_cache_is_removed(group):
    kernel_stamps.write(group)
    assert kernels.is_cached(group)
    assert not kernels.load_if_cached(group, Monitor())
    assert not kernels.is_cached(group)


def test_only_a_large_job_waits_for_the_compiler(group, monkeypatch):
    monkeypatch.setattr(kernels, "COMPILING_FACTOR", 10)
    assert not kernels.pays_off(group, 99, least=100)
    assert kernels.pays_off(group, 1000, least=100)
    assert not kernels.is_compiling(group)
    assert not kernels.pays_off(group, 999, least=100)
    assert kernels.is_compiling(group)
    kernel_stamps.write(group)
    assert kernels.pays_off(group, 100, least=100)


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_the_child_ends_when_its_parent_is_killed(group, tmp_path):
    os.mkfifo(tmp_path / "alive")
    holding = "def warm_up():\n    alive = open(HERE / 'alive', 'w')\n    time.sleep(40)\n"
    (tmp_path / "held_group.py").write_text(GROUP + holding)
    program = f"from bpe_viz.core import kernels; kernels.compile_all([{group!r}])"
    with (
        subprocess.Popen([sys.executable, "-c", program]) as parent,
        open(tmp_path / "alive") as alive,
    ):
        parent.kill()
        killed = time.monotonic()
        alive.read()  # until the child is gone
    assert time.monotonic() - killed < 30, "the child slept on"


@pytest.mark.parametrize("preset", ["cs336", "wordpiece", "unigram"])
def test_with_an_empty_cache_training_does_not_import_numba(tmp_path, preset):
    (tmp_path / "corpus.txt").write_text(PROSE + " ".join(f"word{n}" for n in range(3000)))
    command = [sys.executable, "-X", "importtime", "-m", "bpe_viz", "train", "corpus.txt"]
    command += ["--preset", preset, "--merges", "300", "-o", "out.json"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "empty"), "PYTHONPATH": str(ROOT)}
    child = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    assert "numba" not in {line.rpartition("|")[2].strip() for line in child.stderr.splitlines()}


def test_the_compiled_trainer_takes_over_without_losing_a_round(monkeypatch):
    expected = run_with(UncompiledTrainer, PROSE, Settings(merges=60))
    kernels.load(kernels.BPE_TRAINING, Monitor())
    done, asked, trainers = [0], [], []

    def trainer(task):
        trainers.append(stand_in.StandInTrainer(task))
        return trainers[0]

    monkeypatch.setattr(compiled, "BUDGET", 1)
    monkeypatch.setattr(stand_in, "LOOK_SECONDS", 0)
    monkeypatch.setattr(kernels, "load_if_cached", lambda *_: done[-1] >= 20)
    monkeypatch.setattr(kernels, "compile_ahead", asked.append)
    monitor = Monitor(lambda now: now.label == "Merging" and done.append(now.done))
    assert_same(expected, run_with(trainer, PROSE, Settings(merges=60), monitor))
    assert done == sorted(done)
    assert set(asked) == {kernels.BPE_TRAINING}
    assert isinstance(trainers[0]._leader, compiled.CompiledTrainer)


def test_pruning_previews_its_first_round(monkeypatch):
    monkeypatch.setattr(pruning, "PREVIEW_SECONDS", -1)
    settings, previews = Settings.preset("unigram", merges=20), []
    words = training.words_of(Corpus.of_text(PROSE[:500]), settings, Monitor())
    whole = pruning.prune_words(words, settings, Monitor(), previews.append)
    (early,) = previews
    assert (early.steps, early.why_it_stopped) == (1, "still training")
    assert whole.steps > 1
    assert early.round(1) == whole.round(1)
