"""Build a wheel for each system into dist/: python3 scripts/wheels.py [SYSTEM...]

The systems are linux, windows, macos-arm and macos-intel, and any of them can be built on Linux.
Zig compiles for each, with the headers of conda-forge's Python, which micromamba fetches.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import bootstrap
import compiling
import environments
from environments import run

OLDEST_PYTHON = "3.11"


class System(NamedTuple):
    platform: str  # as Python names it
    zig_name: str
    conda_name: str
    wheel_tag: str


SYSTEMS = {
    "linux": System("linux", "x86_64-linux-gnu.2.28", "linux-64", "manylinux_2_28_x86_64"),
    "windows": System("win32", "x86_64-windows-gnu", "win-64", "win_amd64"),
    "macos-arm": System("darwin", "aarch64-macos.11.0", "osx-arm64", "macosx_11_0_arm64"),
    "macos-intel": System("darwin", "x86_64-macos.11.0", "osx-64", "macosx_11_0_x86_64"),
}


def target_for(system: System) -> compiling.Target:
    """Fetch that system's Python, unless it is here already. It is never run."""
    prefix = environments.folder("wheels") / system.conda_name
    python = prefix if system.platform == "win32" else prefix / f"include/python{OLDEST_PYTHON}"
    target = compiling.Target(system.platform, python, system.zig_name)
    if compiling.missing_headers(target):
        micromamba = shutil.which("micromamba") or sys.exit("Building wheels needs micromamba.")
        shutil.rmtree(prefix, ignore_errors=True)
        place = ("--platform", system.conda_name, "--channel", "conda-forge", "--prefix", prefix)
        run(micromamba, "create", "--yes", "--no-deps", *place, f"python={OLDEST_PYTHON}")
    return target


def build_wheel(system: System, folder: Path) -> Path:
    bootstrap.say(f"Building the wheel for {system.wheel_tag}")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            extension = compiling.build(Path(scratch), target_for(system), python=bootstrap.PYTHON)
        except compiling.BuildError as error:
            sys.exit(str(error))
        env = {"BPE_VIZ_EXTENSION": str(extension), "BPE_VIZ_WHEEL_TAG": system.wheel_tag}
        pack = ("-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
        run(bootstrap.PYTHON, *pack, cwd=bootstrap.ROOT, env=os.environ | env)
    return max(folder.glob(f"*-{system.wheel_tag}.whl"), key=os.path.getmtime)


def prepare() -> None:
    bootstrap.prepare(development=True, qt=False)
    bootstrap.install_zig()


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= SYSTEMS.keys():
        sys.exit(__doc__)
    prepare()
    for name in sys.argv[1:] or SYSTEMS:
        build_wheel(SYSTEMS[name], bootstrap.ROOT / "dist")
