"""Building the kernels: choosing a compiler, missing headers, and noticing a changed source."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.data import ROOT
from tests.support.scripts import script

compiling = script("compiling")
REQUIREMENTS = "from hatchling import build; print(*build.get_requires_for_build_wheel())"


def python(program, folder, **env):
    command = [sys.executable, "-c", program]
    env = os.environ | {"PYTHONPATH": ""} | env
    env.pop("BPE_VIZ_EXTENSION", None)
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_zig_is_asked_for_only_where_no_compiler_works(tmp_path):
    without = python(REQUIREMENTS, ROOT, PATH=str(tmp_path), CC="no-such-compiler")
    assert without.stdout.split() == [compiling.ZIG], without.stderr
    if compiling.system_compiler():
        assert python(REQUIREMENTS, ROOT).stdout == "\n"


def test_missing_headers_get_a_message_that_says_what_to_install(tmp_path):
    with pytest.raises(compiling.BuildError, match=r"install the package python3\.\d+-dev"):
        compiling.build(tmp_path, compiling.Target("linux", tmp_path, None))


def test_kernels_that_are_stale_or_missing_are_never_run(tmp_path):
    kernels = tmp_path / "bpe_viz/core/kernels"
    shutil.copytree(compiling.KERNELS, kernels)
    for package in kernels.parents[:2]:
        (package / "__init__.py").touch()
    program, extension = "import bpe_viz.core.kernels", kernels / compiling.this_system().file_name
    assert compiling.is_current(extension)
    assert python(program, tmp_path).returncode == 0

    with (kernels / "scanner.pxi").open("a") as source:
        source.write("# changed\n")
    assert "have changed since they were compiled. Run" in python(program, tmp_path).stderr
    extension.unlink()
    assert not compiling.is_current(extension)
    assert "have not been compiled. Run" in python(program, tmp_path).stderr
