"""Remake the pictures in docs/: python3 scripts/pictures.py"""

import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import bootstrap

if TYPE_CHECKING:
    from PIL.Image import Image
    from PySide6.QtWidgets import QWidget

    from tests.support.driver import Driver

FOLDER = bootstrap.ROOT / "docs" / "pictures"
SIZE = 1280, 720
TYPED = "the cat chats"
ANIMATED_ROUNDS, FRAME_MS, REST_MS = 3, 80, 1100


@contextmanager
def window(theme: str = "light", size: tuple[int, int] = SIZE) -> Iterator["Driver"]:
    from tests.support.driver import Driver

    app = Driver(size)
    app.window.appearance.set_theme(theme)
    app.settle()
    yield app
    app.close()


def save(app: "Driver", name: str, widget: "QWidget | None" = None) -> None:
    app.settle()
    (widget or app.window).grab().save(str(FOLDER / f"{name}.png"))


def load_tutorial(app: "Driver") -> None:
    page = (FOLDER.parent / "tutorial.md").read_text("utf-8")
    app.menu("File", "New corpus")
    app.enter(app.corpus.editor, re.findall(r"(?s)```text\n(.*?)\n```", page)[0])


def tutorial() -> None:
    with window() as app:
        load_tutorial(app)
        save(app, "load")
        app.press("Ctrl+J", *["Shift+Right"] * 3, "Left")
        app.advance()
        save(app, "watch")
        app.press("Ctrl+J", "End")
        app.enter(app.window.try_it.field, TYPED)
        app.workspace.selection.ask_why_token(app.workspace.try_it.result, 2)
        save(app, "type")
        app.press("Esc", "Ctrl+E")
        save(app, "export", app.dialog)


def tabs() -> None:
    from tests.support.scenes import SCENES

    for name, theme in (("vocabulary", "dark"), ("measure", "light")):
        with window(theme, (1280, 860)) as app:
            SCENES[name](app)
            save(app, name)


def save_gif(frames: list["Image"], durations: list[int]) -> None:
    """Give all frames one palette, so that each stores only the pixels that changed.

    It has the commonest colours exactly. Pillow's own mapping would turn white into grey.
    """
    import numpy as np
    from PIL.Image import fromarray

    uses: Counter[tuple[int, ...]] = Counter()
    for frame in frames:
        uses.update({colour: count for count, colour in frame.getcolors(1 << 20)})
    palette = np.array([colour for colour, _ in uses.most_common(255)])
    nearest = np.zeros((256, 256, 256), np.uint8)
    for colour in uses:
        nearest[colour] = ((palette - colour) ** 2).sum(axis=1).argmin()
    first, *rest = (fromarray(nearest[*np.asarray(frame).transpose(2, 0, 1)]) for frame in frames)
    for image in (first, *rest):
        image.putpalette(palette.astype(np.uint8).tobytes())
    first.save(FOLDER / "rounds.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def animation() -> None:
    """Film the tutorial's first rounds beside their code, with a rest after each beat."""
    from PIL.Image import fromqpixmap

    frames, durations = [], []
    with window() as app:
        load_tutorial(app)
        app.enter(app.window.try_it.field, TYPED)
        app.press("Ctrl+J")
        for _ in range(3 * ANIMATED_ROUNDS):
            app.playback.next_beat()
            while app.playback.moving:
                app.advance(FRAME_MS / 1000)
                app.settle()
                frames.append(fromqpixmap(app.window.grab()).convert("RGB"))
                durations.append(FRAME_MS if app.playback.moving else REST_MS)
    save_gif(frames, durations)


def web_page(folder: str) -> None:
    from playwright.sync_api import sync_playwright

    from bpe_viz.cli.main import main

    path = Path(folder, "page.html")
    main(["render", str(bootstrap.ROOT / "resources/samples/harbour.txt"), "-o", str(path)])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        tab.goto(path.as_uri())
        for key in ["Shift+ArrowRight"] * 6 + ["ArrowLeft"]:
            tab.keyboard.press(key)
        tab.screenshot(path=FOLDER / "web-page.png", full_page=True)


def remake() -> None:
    sys.path.insert(0, str(bootstrap.ROOT))
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"BPE_VIZ_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        from bpe_viz.ui.shell.app import application

        application()
        tabs()
        tutorial()  # only now, since each window opens with the last one's Try it text
        animation()
        web_page(home)


if sys.argv[1:] == ["prepared"]:
    remake()
else:
    bootstrap.prepare(development=True)
    bootstrap.hand_over(__file__, "prepared")
