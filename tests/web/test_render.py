"""`render -o OUT.html`."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from bpe_viz import Settings, save, train
from bpe_viz.cli.main import main
from tests.support.data import PROSE

HOSTILE = "</script><b>bold</b><!-- \u202e<img src=x onerror=alert(1)>"


def ids_on(page):
    return page.locator("#try-it [data-id]").evaluate_all("all => all.map((e) => +e.dataset.id)")


@pytest.mark.slow
def test_a_corpus_becomes_a_page_without_qt(open_page, tmp_path):
    (tmp_path / "a&b.txt").write_text(HOSTILE * 3, "utf-8")
    program = "from bpe_viz.cli.main import main; import sys; main(sys.argv[1:]); "
    program += "print('PySide6' in sys.modules)"
    line = ["render", "a&b.txt", "--try-it", HOSTILE, "--theme", "dark", "-o", "run.html"]
    done = subprocess.run([sys.executable, "-c", program, *line], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"False"]
    assert b"the whole corpus" in done.stderr
    page = open_page((tmp_path / "run.html").read_text("utf-8"))
    expect(page.locator("#try-it textarea")).to_have_value(HOSTILE)
    assert ids_on(page) == train(HOSTILE * 3).tokenizer().encode(HOSTILE)
    assert (page.title(), page.locator("img").count()) == ("a&b.txt", 0)
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 21, 27)")
    page.get_by_role("button", name="Light theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 247)")


@pytest.mark.slow
def test_a_tokenizer_and_a_lesson_become_pages(open_page, tmp_path):
    tokenizer, out = train(PROSE, Settings(merges=50)).tokenizer(), tmp_path / "out.html"
    save(tokenizer, tmp_path / "mine.json")
    assert main(["render", str(tmp_path / "mine.json"), "-o", str(out)]) == 0
    page = open_page(out.read_text("utf-8"), color_scheme="dark")
    page.locator("#try-it textarea").fill("the keeper")
    assert ids_on(page) == tokenizer.encode("the keeper")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 21, 27)")
    assert main(["render", "--lesson", "ties", "-o", str(out)]) == 0
    expect(open_page(out.read_text("utf-8")).locator("main")).to_contain_text("Overlapping pairs")


def test_what_cannot_be_made_is_named(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.html").write_text("aaab")
    save(train("aaab").tokenizer(), "mine.json")
    for line, cause in [
        ("a.html -o a.html", "a.html"),
        ("a.html --rounds 9 -o b.html", "There is no round 9"),
        ("mine.json --merges 3 -o b.html", "is a tokenizer"),
        ("a.html --try-it x -o b.png", "--try-it is for a web page"),
    ]:
        assert main(["render", *line.split()]) == 2
        assert cause in capsys.readouterr().err
    assert (tmp_path / "a.html").read_text() == "aaab"
    assert not list(tmp_path.glob("b.*"))
