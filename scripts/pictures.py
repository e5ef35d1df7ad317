"""Remake the pictures in docs/: python3 scripts/pictures.py"""

import os
import subprocess
import sys
import tempfile

import bootstrap

FOLDER = bootstrap.ROOT / "docs" / "pictures"
SHOTS = {
    "window": ("train", "light"),
    "vocabulary": ("vocabulary", "dark"),
    "measure": ("measure", "light"),
    "compare": ("tokens-per-text", "light"),
}


def remake() -> None:
    sys.path.insert(0, str(bootstrap.ROOT))
    from bpe_viz.ui.app import application
    from tests.support.driver import Driver
    from tests.support.scenes import SCENES

    application()
    for name, (scene, theme) in SHOTS.items():
        app = Driver((1440, 900 if name == "window" else 760))
        app.window.appearance.set_theme(theme)
        SCENES[scene](app)
        app.settle()
        app.window.grab().save(str(FOLDER / f"{name}.png"))
        app.close()
    render = ["-m", "bpe_viz", "render", "--lesson", "sennrich", "--rounds", "1-5", "-o"]
    subprocess.run([sys.executable, *render, FOLDER / "rounds.gif"], check=True)


if sys.argv[1:] == ["prepared"]:
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"BPE_VIZ_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        remake()
else:
    bootstrap.prepare(development=True)
    bootstrap.hand_over(__file__, "prepared")
