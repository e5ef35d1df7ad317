import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.data import unavailable


@pytest.fixture(scope="package")
def browser():
    names = os.environ.get("BPE_VIZ_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        unavailable("Chromium is needed: install it, or name it in BPE_VIZ_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens HTML or a file from disk. Any request, console error or exception fails the test."""
    contexts, faults = [], []

    def open_(source, width=1280, height=800, **options):
        path = source
        if isinstance(source, str):
            path = tmp_path / f"page-{len(contexts)}.html"
            path.write_text(source, "utf-8")
        size = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=size, offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("request", lambda sent: is_a_page(sent) or faults.append(sent.url))
        page.on("console", lambda said: said.type != "error" or faults.append(said.text))
        page.on("pageerror", faults.append)
        page.goto(path.as_uri())
        return page

    def is_a_page(sent):
        return sent.is_navigation_request() and sent.url.startswith(tmp_path.as_uri())

    yield open_
    for context in contexts:
        context.close()
    assert faults == []
