"""An instructor's own lesson file, and the mistakes in one."""

import pytest
import regex

from bpe_viz import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.teaching.lessons import lessons
from bpe_viz.teaching.lessons.facts import NAMES
from bpe_viz.teaching.lessons.lesson_file import MOST_BYTES
from tests.support.data import ROOT

MANUAL = (ROOT / "docs/lessons.md").read_text("utf-8")
START = '''title = "Mine"  # a [comment
corpus = """
low low lower
[[pages]]
"""
[settings]
merges = 2

[[pages]]
text = 'One "page'

[[pages]]
'''
NEXT_LINE = START.count("\n") + 1
RECORDED = START + 'text = "Two"\n[[recorded]]\ntokenizer = "hf:a/b"\n'


def loaded(source):
    return lessons.from_source(source, "mine.toml", Progress())


def test_the_manuals_example_loads_from_a_file_as_windows_saves_it(tmp_path):
    source = regex.search(r"(?s)```toml\n(.*?)```", MANUAL)[1]
    (path := tmp_path / "plurals.toml").write_text(source, "utf-8-sig", newline="\r\n")
    lesson = lessons.load(str(path), Progress())
    assert (lesson.title, lesson.path) == ("Plurals", path)
    assert [page.text for page in lesson.pages[:3]] == [
        "‘a’ + ‘t’ occurs 7 times.",
        "Round 2 makes ‘ats’.",
        "The first word takes 1 token, and the second 2.",
    ]
    assert lesson.pages[-1].answer.endswith("<unk> | ats.")
    assert lesson.pages[-1].show.name == "text"
    assert loaded(lesson.source).pages[1].token == lesson.pages[1].token
    assert lessons.setup_of(path)[1].merges == 3


def test_a_lesson_file_of_the_last_release_still_opens():
    lesson = lessons.load(ROOT / "tests/stored/lesson-v1.toml", Progress())
    assert len(lesson.pages) == 6
    assert (
        lesson.pages[4].text
        == "Removing ‘pug’ costs 55.2, and its word falls apart into p | u | g."
    )


@pytest.mark.parametrize(
    ("other", "name"),
    [
        ('corpus = "low low", settings = { algorithm = "unigram", alphabet = "chars" }', "BPE"),
        ('corpus = "low low", settings = { tie = "largest" }', 'tie = "first"'),
        ('sample = "dna"', "Trained on this lesson's corpus"),
        ('corpus = "low low", settings = { merges = 1 }', "BPE after 2 merges"),
    ],
)
def test_a_run_without_a_name_is_named_by_what_differs(other, name):
    top = f'title = "a"\ncorpus = "low low"\ncompare = [{{ name = "Other", {other} }}]\n'
    assert loaded(top + 'pages = [{ text = "", round = 2 }]').pages[0].name == name


def test_a_name_lasts_until_the_run_changes():
    pages = 'name = "Mine"\ntext = ""\n[[pages]]\nround = 1\ntext = ""\n[[pages]]\n'
    lesson = loaded(START + pages + 'settings = { tie = "largest" }\ntext = ""')
    assert [page.name for page in lesson.pages[1:]] == ["Mine", "Mine", "BPE after 1 merge"]


def test_a_recording_is_read_as_the_encode_command_writes_it():
    source = RECORDED.replace('text = "Two"', 'needs = "hf:a/b"\ntext = "{pieces of a/b:é}"')
    table = 'text = "é"\nids = [7, 9]\ntokens = ["\\\\xc3", "\\\\xa9"]'
    page = loaded(source + table).pages[1]
    assert [page.recorded.token(id) for id in page.caption[0].ids] == [b"\xc3", b"\xa9"]
    with pytest.raises(BpeVizError, match=f"line {NEXT_LINE + 1}: .*tokens of a/b for 'é'"):
        loaded(source + table.replace("é", "e"))


def test_the_manual_has_every_placeholder():
    assert [name for name in NAMES if not regex.search(rf"`\{{{name}[:}}]", MANUAL)] == []


def test_braces_can_be_escaped_and_a_question_left_out():
    pages = loaded(START + 'round = 1\ntext = "{{a}} {{{count}}}"').pages
    assert (len(pages), pages[1].caption, pages[1].answer) == (2, ("{a} {3}",), None)


def test_a_page_may_have_its_own_corpus():
    pages = loaded(START + 'counts = { ab = 9 }\nround = 1\ntext = "{token} {count}"').pages
    assert pages[1].text == "‘ab’ 9"
    assert "lower" in pages[0].project.document.raw


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("round = = 1", "not valid TOML"),
        ('heading = """never closed', "not valid TOML"),
        ("rund = 1", "Did you mean round"),
        ('title = "Late"', "belongs at the top"),
        ("round = true", "whole number"),
        ("round = 3", "no round 3"),
        ("heading = 3", "text in quotes"),
        (f'heading = "{"x" * 2001}"', "heading must be 2,000 characters at most"),
        ('corpus = ""', "corpus must be a text that is not empty"),
        ("round = -1", "whole number"),
        ("held_out = [1]", "a list of languages"),
        ("counts = {}", "a table of words"),
        ("settings = 3", "settings must be a table"),
        ('show = "movie"', "Unknown show"),
        ('show = "tree"', "no tree"),
        ('show = "text"', "give try_it"),
        ('view = "texts"', "has no view"),
        ('sample = "../../pyproject"', "Unknown sample"),
        ('held_out = ["Elvish"]', "Unknown language"),
        ("counts = { low = 0 }", "1 or more"),
        ('needs = "tokenizer.json"', "published tokenizer"),
        ('settings = { base = "tokenizer.json" }', "no other file"),
        ('settings = { tie = "best" }', "Unknown tie"),
        ("settings = { merge = 3 }", "Did you mean merges"),
        ("settings = { preset = [] }", "Unknown preset"),
        ('settings = { pattern = "(" }', "pattern"),
        ('heading = "{peices}"', "Did you mean pieces"),
        ('heading = "{count:9}"', "no round 9"),
        ('heading = "{count:low}"', "number of a round"),
        ('heading = "{length@9}"', "no step 9"),
        ('heading = "{pieces#2}"', "no line 2"),
        ('heading = "{size of Other}"', "has the name 'Other'"),
        ('heading = "{loss}"', "Only Unigram"),
        ('heading = "{passed}"', "No pair is passed over"),
        ('heading = "{rival:z z}"', "does not occur"),
        ('heading = "{chip:zebra}"', "no token 'zebra'"),
        ('heading = "{without:low}"', "Only Unigram"),
        ('focus = "zebra"', "no token 'zebra'"),
        ('show = "loss"', "only for Unigram"),
        ("steps = 1", "no use for steps"),
        ("steps = -1", "whole number"),
        ('ask = "low"', "needs an answer"),
        ('name = ""', "not empty"),
        ('heading = "a { b"', "write two"),
    ],
)
def test_a_mistake_is_named_by_its_line(line, cause):
    with pytest.raises(BpeVizError, match=f"^mine.toml, line {NEXT_LINE}: .*{cause}"):
        loaded(f'{START}{line}\ntext = "Two"\n')


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("", 1, "title is missing"),
        (START, NEXT_LINE - 1, "text is missing"),
        (START + 'text = """\nfine\n{wrong}\n"""', NEXT_LINE + 2, "no such placeholder"),
        (START.replace("= 2", "= -2") + 'text = ""', 7, "number of merges"),
        (RECORDED + "ids = [1]\ntokens = []", NEXT_LINE + 4, "one token for each id"),
        (RECORDED + "ids = [1, 1]\ntokens = ['a', 'b']", NEXT_LINE + 4, "two different tokens"),
        (RECORDED + "ids = ['a']\ntokens = ['a']", NEXT_LINE + 3, "list of whole numbers"),
        (RECORDED + "id = [1]\nids = []\ntokens = []", NEXT_LINE + 3, "Did you mean ids"),
        (
            RECORDED.replace("hf:a/b", "b.json") + "ids = []\ntokens = []",
            NEXT_LINE + 2,
            "published",
        ),
        ('title = "a"\n[[pages]]\ntext = ""', 1, "nothing to train on"),
    ],
)
def test_a_mistake_in_the_whole_is_named_by_its_line(source, line, cause):
    with pytest.raises(BpeVizError, match=f"line {line}: .*{cause}"):
        loaded(source)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"#" * (MOST_BYTES + 1), "the limit"),
        (b"\n# caf\xe9", "line 2: .*UTF-8"),
        (None, "no lesson"),
    ],
    ids=["large", "latin-1", "missing"],
)
def test_a_file_that_cannot_be_read(tmp_path, data, cause):
    if data:
        (tmp_path / "a.toml").write_bytes(data)
    with pytest.raises(BpeVizError, match=cause):
        lessons.load(tmp_path / "a.toml", Progress())
