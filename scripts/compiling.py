"""Compiling the kernels: Cython translates them to C, and a C compiler makes the extension.

The compiler is the system's if there is one, and otherwise that of the `ziglang` package. This
file uses only the standard library, since it runs before anything is installed.
"""

import os
import platform
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

KERNELS = Path(__file__).resolve().parents[1] / "bpe_viz/core/kernels"
ZIG = "ziglang==0.17.*"
# One extension serves Python 3.11 and all later versions, since it keeps to the stable ABI.
ABI_TAG, _LIMITED_API = "cp311-abi3", "0x030B0000"
# Unigram's sums must round as Python's do, and WordPiece's products wrap around on purpose.
_FLAGS = ["-ffp-contract=off", "-fwrapv", "-fno-math-errno", "-fvisibility=hidden", "-g0", "-w"]
# A call copies each memory view among its arguments, which has some 200 bytes.
_FLAGS.append("-DCYTHON_INLINE=inline __attribute__((always_inline))")

source_checksum = runpy.run_path(str(KERNELS / "checksum.py"))["source_checksum"]


class BuildError(Exception):
    """Its message tells the user what to do."""


class Target(NamedTuple):
    """A system to compile for."""

    system: str  # as `sys.platform` names it
    python: Path  # a folder with Python's headers, or on Windows with `include` and `libs`
    zig_name: str | None  # None if Zig is to find it out

    @property
    def file_name(self) -> str:
        return "compiled.pyd" if self.system == "win32" else "compiled.abi3.so"

    @property
    def headers(self) -> Path:
        return self.python / "include" if self.system == "win32" else self.python

    @property
    def flags(self) -> list[object]:
        if self.system == "win32":
            return ["-DMS_WIN64", self.python / "libs/python3.lib", "-s"]
        if self.system == "darwin":  # Python's functions are found when it loads the extension
            return ["-undefined", "dynamic_lookup"]
        return ["-fPIC", "-lm"]


def this_system() -> Target:
    # Without a name, Zig would use instructions that only this very processor may have.
    if sys.platform == "win32":
        processor = "aarch64" if sysconfig.get_platform() == "win-arm64" else "x86_64"
        return Target("win32", Path(sys.base_prefix), f"{processor}-windows-gnu")
    headers = Path(sysconfig.get_path("include"))
    if sys.platform == "darwin":
        processor = "aarch64" if platform.machine() == "arm64" else "x86_64"
        return Target("darwin", headers, f"{processor}-macos.11.0")
    return Target(sys.platform, headers, None)


def missing_headers(target: Target) -> str | None:
    """Return what to do if Python's headers are not installed."""
    if (target.headers / "Python.h").exists():
        return None
    return (
        f"bpe-viz compiles a part of itself, which needs Python's headers, but {target.headers} "
        f"has no Python.h. On Debian and Ubuntu, install the package {headers_package()}. "
        "On Fedora it is python3-devel. Then try again."
    )


def headers_package() -> str:
    return f"python3.{sys.version_info.minor}-dev"


@cache
def system_compiler() -> list[str] | None:
    """Return the command of a compiler that works here. Windows always uses Zig."""
    if sys.platform == "win32":
        return None
    # Without Apple's developer tools, `cc` exists but only opens a dialog that offers them.
    if sys.platform == "darwin" and not _works(["xcode-select", "--print-path"]):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "probe.c").write_text("#include <math.h>\nint main(void) { return 0; }\n")
        for name in filter(None, (os.environ.get("CC"), "cc", "gcc", "clang")):
            if _works([*shlex.split(name), "probe.c", "-o", "probe"], scratch):
                return shlex.split(name)
    return None


def _works(command: list[str], folder: str | None = None) -> bool:
    try:
        return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
    except OSError:
        return False


def _zig_compiler(target: Target, python: Path) -> list[str]:
    named = ["-target", target.zig_name] if target.zig_name else ["-mcpu=baseline"]
    return [str(python), "-m", "ziglang", "cc", *named]


def is_current(extension: Path) -> bool:
    """Tell whether this file was compiled from the sources as they are now."""
    return extension.exists() and source_checksum().encode() in extension.read_bytes()


def _run(command: list[object]) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise BuildError(f"The kernels could not be compiled.\n{done.stdout}{done.stderr}")


def build(
    folder: Path,
    target: Target | None = None,
    *,
    checks_bounds: bool = False,
    python: Path = Path(sys.executable),
) -> Path:
    """Put the extension into this folder, and return its path.

    Without a target it is for this system. `python` must have Cython, and Zig where that is needed.
    """
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise BuildError("bpe-viz needs an ordinary build of Python, not a free-threaded one.")
    compiler = None if target else system_compiler()
    target = target or this_system()
    if advice := missing_headers(target):
        raise BuildError(advice)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        source, made = Path(scratch, "compiled.c"), Path(scratch, target.file_name)
        cython = [python, "-m", "cython", "-X", f"boundscheck={checks_bounds}"]
        _run([*cython, KERNELS / "compiled.pyx", "-o", source])
        macros = [f"-DPy_LIMITED_API={_LIMITED_API}", f"-DSOURCE_CHECKSUM={source_checksum()}"]
        # The tests' build need not be fast, and so is made in a fraction of the time.
        options = ["-O0" if checks_bounds else "-O2", *_FLAGS, *macros, f"-I{target.headers}"]
        compiler = compiler or _zig_compiler(target, python)
        _run([*compiler, "-shared", *options, source, *target.flags, "-o", made])
        # Writing over the old file would crash a program that has it loaded.
        staged = Path(shutil.copy(made, folder / f"{made.name}.{os.getpid()}"))
    try:
        return staged.replace(folder / made.name)
    except PermissionError:
        staged.unlink()
        raise BuildError("The compiled kernels are in use. Close bpe-viz and try again.") from None
