"""Installing and starting on systems other than the one that runs the tests."""

import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.data import ROOT, unavailable

# Debian 11 has glibc 2.31.
SYSTEMS = {
    "macOS 13 on Intel": "x86_64-apple-darwin",
    "macOS 13 on Apple silicon": "aarch64-apple-darwin",
    "Debian 11": "x86_64-manylinux_2_31",
    "Windows": "x86_64-pc-windows-msvc",
}


def resolved(platform, *options):
    """The versions that would be installed there."""
    command = [find_uv_bin(), "pip", "compile", "--quiet", "--no-header", "--no-annotate"]
    target = ["--python", sys.executable, "--python-version", "3.11", "--python-platform", platform]
    done = subprocess.run(
        [*command, *target, *options, ROOT / "pyproject.toml"],
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0", "UV_HTTP_RETRIES": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if "Failed to fetch" in done.stderr or "etwork" in done.stderr:
        unavailable("the package index could not be reached")
    assert done.returncode == 0, done.stderr
    return dict(line.split("==") for line in done.stdout.splitlines())


@pytest.mark.network
@pytest.mark.parametrize("system", SYSTEMS)
def test_it_installs_from_wheels_alone(system):
    wheels = resolved(SYSTEMS[system], "--only-binary", ":all:")
    assert {"pyside6-essentials", "pyarrow", "tokenizers"} <= wheels.keys()
    # A plain install takes the newest version, even if that must be compiled.
    assert resolved(SYSTEMS[system]) == wheels


WITHOUT_A_CONSOLE = """
import sys, tomllib
from pkgutil import resolve_name
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox
from bpe_viz.ui.shell import app

def report(text):
    print(text, file=sys.__stdout__, flush=True)

def start(window, *arguments, start=app.start):
    start(window, *arguments)
    print("a library may write", file=sys.stderr, flush=True)
    report(f"opened {window.isVisible()}")
    QTimer.singleShot(0, window.leave)

app.start = start
QMessageBox.exec = lambda box: report(box.text())
with open("pyproject.toml", "rb") as file:
    entry = tomllib.load(file)["project"]["gui-scripts"]["bpe-viz-gui"]
sys.stdin = sys.stdout = sys.stderr = None
resolve_name(entry)()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [([], 0, "opened True"), (["gone.txt"], 2, "gone.txt does not exist")],
)
def test_the_gui_entry_needs_no_console_to_open_or_to_refuse(arguments, status, shown):
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_A_CONSOLE, *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout[: len(shown)]) == (status, shown), done.stderr


FONTS_AND_LAYOUT = """
import sys, pytest
status = pytest.main(["-q", "-p", "no:cacheprovider", sys.argv[1]])
from bpe_viz.paint.style import family
print(family(False), family(True), sep="\\n")
sys.exit(status)
"""
WITHOUT_OUR_FONTS = """<fontconfig>
<include>/etc/fonts/fonts.conf</include>
<selectfont><rejectfont><glob>*/Inter*</glob><glob>*/JetBrains*</glob></rejectfont></selectfont>
</fontconfig>"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("fc-list"), reason="needs fontconfig to hide fonts")
def test_without_our_fonts_known_ones_stand_in_and_nothing_is_cut(tmp_path):
    (tmp_path / "fonts.conf").write_text(WITHOUT_OUR_FONTS)
    layout = "tests/ui/test_window_frame.py::test_no_text_size_cuts_a_tab_the_toolbar_or_a_label"
    done = subprocess.run(
        [sys.executable, "-c", FONTS_AND_LAYOUT, layout],
        cwd=ROOT,
        env=os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    sans, mono = done.stdout.splitlines()[-2:]
    assert sans in ("Liberation Sans", "Arimo", "Noto Sans")
    assert mono in ("DejaVu Sans Mono", "Liberation Mono", "Noto Sans Mono")
