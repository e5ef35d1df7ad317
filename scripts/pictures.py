"""Remake the pictures in docs/: python3 scripts/pictures.py"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bootstrap

FOLDER = bootstrap.ROOT / "docs" / "pictures"
SHOTS = {
    "window": ("train", "light"),
    "vocabulary": ("vocabulary", "dark"),
    "measure": ("measure", "light"),
    "compare": ("tokens-per-text", "light"),
}


def web_page(folder: str) -> None:
    from playwright.sync_api import sync_playwright

    from bpe_viz.cli.main import main

    path = Path(folder, "page.html")
    main(["render", str(bootstrap.ROOT / "resources/samples/harbour.txt"), "-o", str(path)])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 770}, reduced_motion="reduce")
        tab.goto(path.as_uri())
        for key in ["Shift+ArrowRight"] * 6 + ["ArrowLeft"]:
            tab.keyboard.press(key)
        tab.screenshot(path=FOLDER / "web-page.png")


def remake() -> None:
    sys.path.insert(0, str(bootstrap.ROOT))
    from bpe_viz.ui.shell.app import application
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
        web_page(home)
else:
    bootstrap.prepare(development=True)
    bootstrap.hand_over(__file__, "prepared")
