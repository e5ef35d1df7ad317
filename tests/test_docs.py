"""The examples in the docs do what the docs say."""

import doctest
import inspect
import shlex

import pytest
import regex

import bpe_viz
from tests.support.data import ROOT
from tests.support.peers import process

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    texts = (page.read_text("utf-8") for page in PAGES)
    return "".join(
        block for text in texts for block in regex.findall(rf"(?s)```{language}\n(.*?)```", text)
    )


@pytest.mark.slow
def test_the_commands_print_what_is_shown(tmp_path):
    (tmp_path / "text.txt").write_text("aaabdaaabac")
    examples = regex.findall(r"(?m)^\$ bpe-viz (.*)\n((?:[^$].*\n)*)", blocks("console"))
    assert len(examples) >= 8
    for command, shown in examples:
        done = process(*shlex.split(command), cwd=tmp_path)
        assert done.returncode == int(command.startswith(("check", "verify"))), done.stderr
        assert done.stdout.decode().splitlines() == shown.splitlines()


def test_the_python_gives_what_is_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(blocks("pycon"), {}, "docs", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.failed == 0 < results.attempted


def public_callables():
    for name in bpe_viz.__all__:
        value = getattr(bpe_viz, name)
        if inspect.isfunction(value) or value is bpe_viz.Settings:
            yield value
        if value in (bpe_viz.Run, bpe_viz.Tokenizer, bpe_viz.Settings):
            members = inspect.getmembers(value, inspect.isroutine)
            yield from (m for name, m in members if name[0] != "_" and hasattr(m, "__code__"))


@pytest.mark.parametrize("function", list(public_callables()), ids=lambda f: f.__qualname__)
def test_a_public_docstring_has_every_parameter_and_an_example_that_runs(
    function, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(function)
    for name in inspect.signature(function).parameters.keys() - {"self"}:
        assert f"    {name}: " in text
    owner = getattr(bpe_viz, function.__qualname__.partition(".")[0])
    examples = f"{inspect.getdoc(owner)}\n\n{text}"
    test = doctest.DocTestParser().get_doctest(examples, dict(vars(bpe_viz)), "example", None, 0)
    assert ">>> " in text
    assert doctest.DocTestRunner().run(test).failed == 0


def test_every_link_leads_somewhere():
    for page in PAGES:
        for name, anchor in regex.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            assert (
                not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()
            ), (
                page.name,
                anchor,
            )


def test_the_installed_manual_links_only_to_what_is_installed_with_it():
    for page in (ROOT / "docs").glob("*.md"):
        if page.name != "architecture.md":  # which is read in a checkout
            assert "](../" not in page.read_text("utf-8"), page.name


def test_every_picture_is_shown():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    shown = set(regex.findall(r"pictures/([^)`]+)\)", text))
    assert shown == {picture.name for picture in (ROOT / "docs/pictures").iterdir()}


def test_every_control_that_the_manual_names_in_bold_is_in_the_program():
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "bpe_viz").rglob("*.py"))
    titles = set(regex.findall(r'"([^"\n]+?)…?(?=")', sources.replace("&", "")))
    for name in ("tutorial.md", "guide.md", "lessons.md", "sharing.md"):
        text = " ".join((ROOT / "docs" / name).read_text("utf-8").split())
        bold = regex.findall(r"\*\*(.+?)\*\*", text)
        assert {title for path in bold for title in path.split(" › ")} - titles == set(), name


def test_the_changelog_leads_to_this_version():
    assert f" to {bpe_viz.__version__}." in (ROOT / "CHANGELOG.md").read_text("utf-8")
