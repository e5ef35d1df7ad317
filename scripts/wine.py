"""Run the tests or the app with Windows Python and the Windows wheels, under Wine on Debian.

    python3 scripts/wine.py test [PYTEST ARGS]
    python3 scripts/wine.py app [ARGS]            needs an X display
    python3 scripts/wine.py python [ARGS]
    python3 scripts/wine.py bundle                builds the Windows app and its installer

The kernels are those of our Windows wheel. Python comes from conda-forge, through micromamba.
Everything but Wine itself is kept in .venv-wine, or where BPE_VIZ_WINE says.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from pathlib import Path
from typing import BinaryIO

import bootstrap
import bundle
import compiling
import environments
import wheels
from environments import DEPENDENCIES, TEST_TOOLS, run, uv

HOME = environments.folder("wine")
PYTHON = HOME / "python"
PACKAGES = PYTHON / "Lib/site-packages"
WINDOWS = HOME / "prefix/drive_c/windows"
WINE = Path("/usr/lib/wine/wine64")
BINUTILS = "x86_64-w64-mingw32-"
PYTHON_VERSION = "3.11"  # later ones call functions that Wine 8 lacks
ICU_VERSION = 78
EXTENSION = compiling.KERNELS / "compiled.pyd"
MODULES = {"test": ["-m", "pytest"], "app": ["-m", "bpe_viz"], "python": []}


def windows_path(path: Path | str) -> str:
    """Wine shows the root folder as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def variables() -> dict[str, str]:
    found = environments.variables()
    for name in ("PYTHONPATH", "BPE_VIZ_HOME", "BPE_VIZ_CS336", "BPE_VIZ_APP"):
        if name in found:
            found[name] = windows_path(Path(found[name]).resolve())
    return found | {
        "WINEPREFIX": str(WINDOWS.parents[1]),
        "WINEDEBUG": "-all",
        # No offer to download Mono and Gecko, and no debugger's dialog after a crash. numpy
        # needs Microsoft's C runtime, which comes with Python.
        "WINEDLLOVERRIDES": "mscoree=d;mshtml=d;winedbg.exe=d;ucrtbase=n,b;mscms=n,b",
        # Zig cannot open its cache under Wine 8, so a build there packs the kernels that we made.
        "BPE_VIZ_EXTENSION": windows_path(EXTENSION),
        "LANG": "C.UTF-8",
        "HF_HUB_DISABLE_SYMLINKS": "1",  # Wine reports success and makes no link
        "HF_HUB_ETAG_TIMEOUT": "60",  # an inherited one may not fit Windows' 32 bits
    }


def install_wine() -> None:
    if WINE.exists() and shutil.which(BINUTILS + "ld"):
        return
    if not bootstrap.install_system_packages(["wine64", "binutils-mingw-w64-x86-64"]):
        sys.exit("Wine could not be installed.")


def install_python() -> None:
    micromamba = shutil.which("micromamba") or sys.exit("Windows Python needs micromamba.")
    bootstrap.say(f"Installing Windows Python and the wheels in {PYTHON}")
    shutil.rmtree(PYTHON, ignore_errors=True)
    place = ("--platform", "win-64", "--channel", "conda-forge", "--prefix", PYTHON)
    run(micromamba, "create", "--yes", *place, f"python={PYTHON_VERSION}", f"icu={ICU_VERSION}")
    # micromamba puts pip where Linux would, and to Wine that "lib" is the standard library's "Lib".
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)
    target = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION)
    uv(
        "pip",
        "install",
        *target,
        "--target",
        PACKAGES,
        *DEPENDENCIES,
        *TEST_TOOLS,
        environments.PYINSTALLER,
    )
    environments.install_peers(PYTHON, *target)


def imported_functions(binary: Path, library: str) -> list[str]:
    """What a Windows binary takes from one library."""
    headers = run(BINUTILS + "objdump", "--private-headers", binary)
    table = headers.partition(f"DLL Name: {library}\n")[2].partition("\n\n")[0]
    return re.findall(r"^\s+[0-9a-f]+\s.*?(\w+)$", table, flags=re.MULTILINE)


def build_library(name: str, exports: dict[str, str]) -> None:
    """Make a DLL whose functions are other DLLs' ("library.function"), or "fail", which gives 0."""
    with tempfile.TemporaryDirectory() as scratch:
        lines = [f"{export} = {target}\n" for export, target in exports.items()]
        Path(scratch, "exports.def").write_text("".join(["EXPORTS\n", *lines]))
        Path(scratch, "fail.s").write_text(".global fail\nfail:\n  movq $0, %rax\n  ret\n")
        run(BINUTILS + "as", "fail.s", "-o", "fail.o", cwd=scratch)
        output = ("--dll", "--entry=0", "-o", WINDOWS / "system32" / name)
        run(BINUTILS + "ld", *output, "fail.o", "exports.def", cwd=scratch)


def add_missing_libraries() -> None:
    """Windows 10 has these, and Wine 8 lacks them or a part of them."""
    for part in ("uc", "dt"):
        shutil.copy(PYTHON / f"Library/bin/icu{part}{ICU_VERSION}.dll", WINDOWS / "system32")
    shutil.copy(PYTHON / "ucrtbase.dll", WINDOWS / "system32")  # for numpy in the bundled app
    # Windows' ICU has no version in its names.
    unicode = imported_functions(PACKAGES / "PySide6/Qt6Core.dll", "icuuc.dll")
    versioned = {name: f"icuuc{ICU_VERSION}.{name}_{ICU_VERSION}" for name in unicode}
    build_library("icuuc.dll", versioned)
    # Qt does without the screen's colour profile.
    colours = imported_functions(PACKAGES / "PySide6/plugins/platforms/qwindows.dll", "mscms.dll")
    build_library("mscms.dll", dict.fromkeys(colours, "fail"))
    # Random numbers, for wheels written in Rust.
    build_library("bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})


def add_fonts() -> None:
    """Qt's offscreen platform, which the tests use, sees only the fonts in this folder."""
    for family in ("Inter", "JetBrains Mono", "DejaVu Sans", "Noto Sans Devanagari"):
        for file in run("fc-list", "--format", "%{file}\n", family).splitlines():
            shutil.copy(file, WINDOWS / "Fonts")


def make_prefix() -> None:
    bootstrap.say(f"Setting up Windows in {WINDOWS.parents[1]}")
    headless = variables() | {"DISPLAY": ""}
    run(WINE, "wineboot", "--init", env=headless)
    run(WINE, "winecfg", "-v", "win10", env=headless)
    add_missing_libraries()
    add_fonts()


def install() -> None:
    install_python()
    make_prefix()


def install_kernels() -> None:
    """Take the extension out of the Windows wheel. The rest of it is the checkout's files."""
    if not compiling.is_current(EXTENSION):
        wheels.prepare()
        with zipfile.ZipFile(wheels.build_wheel(wheels.SYSTEMS["windows"], HOME)) as wheel:
            wheel.extract(EXTENSION.relative_to(bootstrap.ROOT).as_posix(), bootstrap.ROOT)


def relay(source: BinaryIO, target: BinaryIO) -> None:
    while chunk := source.read(1 << 16):
        target.write(chunk)
        target.flush()


def run_python(arguments: list[str], folder: Path | None) -> int:
    """Windows Python cannot start with a Linux file as its output, so it gets pipes."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    command = [WINE, PYTHON / "python.exe", *arguments]
    with subprocess.Popen(command, cwd=folder, env=variables(), **pipes) as child:
        errors = threading.Thread(target=relay, args=(child.stderr, sys.stderr.buffer), daemon=True)
        errors.start()
        relay(child.stdout, sys.stdout.buffer)
        errors.join(timeout=1)  # Wine's services inherit this pipe, and may outlive Python
    return child.returncode


def build_app() -> int:
    """This Wine runs only 64-bit programs, so Debian's NSIS packs, and makes a 64-bit installer."""
    if not shutil.which("makensis"):
        bootstrap.install_system_packages(["nsis"])
    os.environ["WINEPATH"] = windows_path(PYTHON / "Library/bin")  # where Python's DLLs are
    if status := run_python(bundle.freezing_arguments(), bootstrap.ROOT):
        return status
    bundle.report(bundle.pack_windows("-XTarget amd64-unicode"))
    return 0


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in (*MODULES, "bundle"):
        sys.exit(__doc__)
    if sys.argv[1:] == ["app"] and not os.environ.get("DISPLAY"):
        sys.exit("There is no X display. Wine would open a window that nobody can see.")
    install_wine()
    environments.install_once(HOME, install)
    install_kernels()
    action, *arguments = sys.argv[1:]
    if action == "bundle":
        return build_app()
    return run_python([*MODULES[action], *arguments], bootstrap.ROOT if action == "test" else None)


if __name__ == "__main__":
    sys.exit(main())
