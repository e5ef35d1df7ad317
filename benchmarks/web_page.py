"""Web pages: their size, and how long Chromium takes to open them, beside an empty page."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from measuring import corpus_path, median_time, ms, report
from playwright.sync_api import sync_playwright

from bpe_viz.cli.main import main
from bpe_viz.core.support.wording import file_size

PAGES = {
    "GPT-2": ["hf:openai-community/gpt2"],
    "The first lesson": ["--lesson", "tokens"],
    "The first 500 of 50,000 rounds on 40 MB": [str(corpus_path()), "--vocab-size", "50000"],
}


def show(tab, path, ready):
    tab.goto(path.as_uri())
    tab.wait_for_selector(ready)
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    (path := Path(folder, "page.html")).write_text("<p>Empty")
    report("An empty page", ms(median_time(partial(show, tab, path, "p"))))
    for name, arguments in PAGES.items():
        assert main(["render", *arguments, "-o", str(path)]) == 0
        seconds = median_time(partial(show, tab, path, "#try-it [data-id]"))
        report(name, f"{file_size(path.stat().st_size)}, {ms(seconds)}")
