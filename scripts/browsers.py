"""Take the course in Firefox and WebKit: .venv/bin/python scripts/browsers.py [firefox] [webkit]

The tests use Chromium. This walks the main paths in the other two, through their WebDriver
programs, `geckodriver` and `WebKitWebDriver`. WebKit needs a display, such as xvfb-run's.
"""

import base64
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from bpe_viz import Settings  # noqa: E402
from bpe_viz.core.support.progress import Progress  # noqa: E402
from bpe_viz.web.course import course_of  # noqa: E402
from tests.support.data import MULTILINGUAL  # noqa: E402
from tests.support.pages import page_of, served, trained  # noqa: E402

_NO_BACKGROUND_NETWORK = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
}
BROWSERS: dict[str, tuple[str, dict[str, Any]]] = {
    "firefox": (
        "geckodriver",
        {"moz:firefoxOptions": {"args": ["-headless"], "prefs": _NO_BACKGROUND_NETWORK}},
    ),
    "webkit": ("WebKitWebDriver", {}),
}
END = "\ue010"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Browser:
    def __init__(self, port: int) -> None:
        self.address = f"http://127.0.0.1:{port}"

    def ask(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self.address + path, data, headers, method=method)
        with _DIRECT.open(request, timeout=120) as answer:
            return json.load(answer)["value"]

    def value(self, expression: str) -> Any:
        script = f"const $ = (query) => document.querySelector(query); return {expression};"
        return self.ask("/execute/sync", {"script": script, "args": []})

    def expect(self, expression: str, wanted: object = True) -> None:
        for _ in range(100):
            if (found := self.value(expression)) == wanted:
                return
            time.sleep(0.1)
        raise AssertionError(f"{expression} is {found!r}, not {wanted!r}")

    def _element(self, xpath: str) -> str:
        self.expect(f"!!document.evaluate({json.dumps(xpath)}, document).iterateNext()")
        [found] = self.ask("/element", {"using": "xpath", "value": xpath}).values()
        return f"/element/{found}"

    def click(self, text: str) -> None:
        xpath = f"//*[self::a or self::button][starts-with(normalize-space(), '{text}')]"
        self.ask(f"{self._element(xpath)}/click", {})

    def type(self, tag: str, keys: str) -> None:
        self.ask(f"{self._element(f'//{tag}')}/value", {"text": keys})

    def picture(self, name: str) -> None:
        if folder := os.environ.get("BPE_VIZ_SCREENSHOTS"):
            Path(folder, f"{name}.png").write_bytes(base64.b64decode(self.ask("/screenshot")))


@contextmanager
def started(name: str) -> Iterator[Browser]:
    program, capabilities = BROWSERS[name]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([program, f"--port={port}"], stdout=subprocess.DEVNULL) as driver:
        try:
            browser = Browser(port)
            time.sleep(2)  # for the driver to start listening
            session = browser.ask("/session", {"capabilities": {"alwaysMatch": capabilities}})
            browser.address += f"/session/{session['sessionId']}"
            print(name, session["capabilities"]["browserVersion"])
            try:
                yield browser
            finally:
                browser.ask("", method="DELETE")
        finally:
            driver.terminate()


def take_the_course(browser: Browser, site: str, name: str) -> None:
    browser.ask("/url", {"url": f"{site}index.html"})
    browser.click("Dark theme")
    browser.click("2 Your first merges")
    browser.click("Next")
    browser.expect("location.hash", "#page=2")
    browser.type("textarea", "xyz")
    browser.ask("/refresh", {})
    browser.expect("[location.hash, $('textarea').value.includes('xyz')]", ["#page=2", True])
    browser.ask("/back", {})
    browser.expect("$('.dots').ariaLabel.startsWith('Page 1 ')")
    browser.click("Predict")
    browser.click("at")
    browser.expect("$('.predict p').textContent.startsWith('Right!')")
    browser.picture(f"{name}-predict")
    browser.click("Next lesson")
    browser.expect("$('h1')?.textContent.startsWith('3.')")
    browser.click("‹ Lessons")
    browser.expect("$('[data-lesson=first-merges]')?.dataset.state", "begun")
    browser.expect("document.documentElement.dataset.theme", "dark")


def turn_every_page(browser: Browser, site: str, files: list[str]) -> None:
    for file in files:
        browser.ask("/url", {"url": site + file})
        browser.value("addEventListener('error', (event) => { window.fault = event.message; })")
        while not browser.value("!!$('.ending')"):
            browser.expect("$('.lesson-view').offsetHeight > 100")
            browser.value("$('.lesson > nav .primary').click()")
        browser.expect("window.fault ?? null", None)


def play_and_type(browser: Browser, folder: Path, name: str) -> None:
    text = "It's 12: Größe, déjà vu, 中文 שלום"
    for preset in ("default", "bert", "llama2", "unigram"):
        size = {"vocab_size": 700} if preset == "unigram" else {"merges": 60}
        timeline = trained(MULTILINGUAL, Settings.preset(preset, **size)).timeline
        (folder / "run.html").write_text(page_of(timeline, try_it=text), "utf-8")
        browser.ask("/url", {"url": f"{(folder / 'run.html').as_uri()}?{preset}"})
        ids = "[...document.querySelectorAll('#try-it [data-id]')].map((e) => +e.dataset.id)"
        browser.expect(ids, timeline.final.encode_ids(text))
        browser.click("Code")
        browser.click("Play")
        browser.expect("$('[type=range]').value > 0")
        browser.expect("!!$('.listing [aria-current]')")
        browser.picture(f"{name}-{preset}")
        browser.click("Encode")
        browser.type("body", END)
        browser.expect("!$('.encoding').hasAttribute('data-unfinished')")


def main(names: list[str]) -> None:
    course = course_of([], None, Progress())
    for name in names:
        with tempfile.TemporaryDirectory() as temporary, started(name) as browser:
            folder = Path(temporary)
            course.write(folder)
            take_the_course(browser, f"{folder.as_uri()}/", name)
            with served(folder) as site:
                take_the_course(browser, site, name)
                turn_every_page(browser, site, list(course.files)[1:])
            play_and_type(browser, folder, name)
        print(name, "passed")


if __name__ == "__main__":
    main(sys.argv[1:] or list(BROWSERS))
