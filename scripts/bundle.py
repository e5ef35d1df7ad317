"""Build the app for people who have no Python: python3 scripts/bundle.py

It is made for the system that this runs on, in dist/bpe-viz/, and packed beside that: a .tar.xz
for Linux, an installer for Windows, and a disk image for macOS.
bundling/app.spec says what goes in.
"""

import os
import platform
import runpy
import shutil
import sys
import tarfile
from pathlib import Path

import bootstrap
from environments import PYINSTALLER, run

PARTS = bootstrap.ROOT / "scripts/bundling"
DIST = bootstrap.ROOT / "dist"
APP = DIST / "bpe-viz"
VERSION = runpy.run_path(str(bootstrap.ROOT / "bpe_viz/_version.py"))["__version__"]
LARGEST_DOWNLOAD = 150_000_000

FONTS = (
    *(f"Inter-{weight}" for weight in ("Regular", "Medium", "SemiBold", "Bold")),
    *(f"JetBrainsMono-{weight}" for weight in ("Regular", "SemiBold")),
)
_FONT_FOLDERS = (
    "/usr/share/fonts",
    "~/.local/share/fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)


def font_files() -> list[Path]:
    """Find the two font families among this computer's, since the repository holds no copy."""
    folders = [Path(os.path.expandvars(folder)).expanduser() for folder in _FONT_FOLDERS]
    installed = {file.stem: file for folder in folders for file in folder.rglob("*.[ot]tf")}
    if missing := [name for name in FONTS if name not in installed]:
        sys.exit(f"Install the fonts Inter and JetBrains Mono. Missing here: {', '.join(missing)}.")
    return [installed[name] for name in FONTS]


def freezing_arguments() -> list[str]:
    """Return what to give a Python that has the app's requirements and PyInstaller."""
    places = "--distpath", "dist", "--workpath", "dist/work"
    return [
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--log-level=WARN",
        *places,
        "scripts/bundling/app.spec",
    ]


def pack_linux() -> Path:
    shutil.copy(PARTS / "install.sh", APP)
    packed = DIST / f"bpe-viz-{VERSION}-linux-{platform.machine()}.tar.xz"
    with tarfile.open(packed, "w:xz", preset=1) as archive:
        archive.add(APP, APP.name)
    return packed


def nsis() -> str:
    found = shutil.which("makensis") or shutil.which(
        "makensis", path=r"C:\Program Files (x86)\NSIS"
    )
    return found or sys.exit("The Windows installer is made by NSIS. Install that first.")


def pack_windows(*options: str) -> Path:
    packed = DIST / f"bpe-viz-{VERSION}-windows-setup.exe"
    names = {"APP": APP, "OUTPUT": packed, "VERSION": VERSION, "ICON": DIST / "work/icon.ico"}
    defined = [f"-D{name}={value}" for name, value in names.items()]
    run(nsis(), "-V2", *options, *defined, PARTS / "installer.nsi")
    return packed


def pack_macos() -> Path:
    """The image shows the app beside a link to Applications, to drag it there."""
    shutil.rmtree(APP)
    APP.mkdir()
    (DIST / "bpe-viz.app").rename(APP / "bpe-viz.app")
    link, packed = APP / "Applications", DIST / f"bpe-viz-{VERSION}-macos-{platform.machine()}.dmg"
    link.symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-volname", "bpe-viz", "-srcfolder", APP, packed)
    link.unlink()
    return packed


def report(packed: Path) -> None:
    size = packed.stat().st_size
    bootstrap.say(f"The app is in {APP}. The download is {packed}, {size / 1e6:.0f} MB.")
    if size > LARGEST_DOWNLOAD:
        sys.exit("That is too large. See what bundling/app.spec can leave out.")


def main() -> None:
    bootstrap.prepare(development=False)
    font_files()  # so that what is missing is named before the long part
    if sys.platform == "win32":
        nsis()
    bootstrap.pip_install("pyinstaller", PYINSTALLER)
    bootstrap.say("Collecting the app")
    run(bootstrap.PYTHON, *freezing_arguments(), cwd=bootstrap.ROOT)
    report({"win32": pack_windows, "darwin": pack_macos}.get(sys.platform, pack_linux)())


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(__doc__)
    main()
