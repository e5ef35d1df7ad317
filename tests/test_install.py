"""What a user gets from a wheel, away from the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest

from bpe_viz import __version__
from tests.support.data import PROSE, ROOT
from tests.support.peers import process

OPEN_A_LESSON = """
import sys
from PySide6.QtCore import QTimer
import bpe_viz
from bpe_viz.cli.main import program
from bpe_viz.ui.shell import app

def start(window, *arguments, start=app.start):
    def report():
        no_icon = window.windowIcon().pixmap(32).isNull()
        print(bpe_viz.__file__, window.session.lessons.lesson.title, no_icon)
        QTimer.singleShot(0, window.leave)
    window.session.lessons.changed.connect(report)
    start(window, *arguments)

app.start, sys.argv[1:] = start, ["--lesson", "ties"]
program()
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel is built from the sdist, so both are tested."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.mark.slow
def test_the_wheel_opens_the_window_on_a_lesson(installed, tmp_path):
    env = os.environ | {"PYTHONPATH": str(installed)}
    done = subprocess.run(
        [sys.executable, "-c", OPEN_A_LESSON],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout == f"{installed / 'bpe_viz' / '__init__.py'} Ties False\n", done.stderr
    assert done.returncode == 0


def test_the_wheel_trains_with_its_own_kernels_and_holds_no_sources(installed, tmp_path):
    (tmp_path / "a.txt").write_text(PROSE * 9)
    arguments = "train", "a.txt", "--split", "none", "--steps"
    done = process(*arguments, cwd=tmp_path, env={"PYTHONPATH": str(installed)})
    assert len(done.stdout.splitlines()) == 500, done.stderr
    suffixes = {file.suffix for file in (installed / "bpe_viz/core/kernels").iterdir()}
    assert suffixes - {""} == {".py", ".pyi", ".pyd" if os.name == "nt" else ".so"}
    assert "Tag: cp311-abi3-" in next(installed.glob("*.dist-info/WHEEL")).read_text()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("env", [{"QT_QPA_PLATFORM": ""}, {"QT_QPA_PLATFORM": "xcb"}])
def test_without_a_display_the_app_says_so_in_one_line(env):
    done = process(env={"DISPLAY": "", "WAYLAND_DISPLAY": ""} | env)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"display" in done.stderr


@pytest.mark.slow
def test_version():
    assert process("--version").stdout.decode().split() == ["bpe-viz", __version__]
