"""What a user gets from a wheel, away from the checkout."""

import os
import shutil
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
from bpe_viz.ui import app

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


def test_training_works_where_no_cache_can_be_written(installed, tmp_path):
    """Files stand where the cache folders would go, since root may write anywhere."""
    for blocked in (
        installed / "bpe_viz/core/bpe/compiled/__pycache__",
        installed / "bpe_viz/core/text/compiled/__pycache__",
        tmp_path / "home",
    ):
        shutil.rmtree(blocked, ignore_errors=True)
        blocked.touch()
    (tmp_path / "a.txt").write_text(PROSE * 9)
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "home"))
    done = process(
        "train",
        "a.txt",
        "--split",
        "none",
        "--steps",
        cwd=tmp_path,
        env=home | {"PYTHONPATH": str(installed)},
    )
    assert len(done.stdout.splitlines()) == 500, done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("env", [{"QT_QPA_PLATFORM": ""}, {"QT_QPA_PLATFORM": "xcb"}])
def test_without_a_display_the_app_says_so_in_one_line(env):
    done = process(env={"DISPLAY": "", "WAYLAND_DISPLAY": ""} | env)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"display" in done.stderr


def test_version():
    assert process("--version").stdout.decode().split() == ["bpe-viz", __version__]
