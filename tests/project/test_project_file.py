import json
import subprocess
import sys

import pytest
from hypothesis import given

from bpe_viz import BpeVizError, save, train
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core.monitor import Monitor
from bpe_viz.project import project_file
from bpe_viz.project.project_file import Project
from bpe_viz.project.training import train_document
from bpe_viz.reading.document import Document, ReadOptions
from bpe_viz.reading.files import open_corpus
from tests.support.damage import damaged
from tests.support.data import ROOT

STORED = ROOT / "tests/stored/project-v1.bpeviz"


def test_saving_what_was_opened_gives_the_same_file(tmp_path):
    opened, _ = project_file.load(STORED, Monitor())
    assert json.loads(project_file.to_bytes(opened, tmp_path / "a")) == json.loads(
        STORED.read_bytes()
    )


def test_a_newer_version_is_explained(tmp_path):
    (path := tmp_path / "a.bpeviz").write_text(
        json.dumps(json.loads(STORED.read_bytes()) | {"version": 99})
    )
    with pytest.raises(BpeVizError, match="newer"):
        project_file.load(path, Monitor())


def test_deep_nesting_is_refused(tmp_path):
    (path := tmp_path / "a.bpeviz").write_text("[" * 200_000)
    with pytest.raises(BpeVizError, match="nested"):
        project_file.load(path, Monitor())


def test_opening_fetches_nothing(tmp_path):
    stored = json.loads(STORED.read_bytes())
    stored["tokenizers"][1]["remote"] = "hf:nobody/nothing"
    (path := tmp_path / "a.bpeviz").write_text(json.dumps(stored))
    script = """
import pathlib, sys
from bpe_viz.core.monitor import Monitor
from bpe_viz.project import project_file
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(event)
sys.addaudithook(refuse)
assert project_file.load(pathlib.Path(sys.argv[1]), Monitor())[0].tokenizers[1].tokenizer is None
"""
    subprocess.run([sys.executable, "-c", script, path], check=True)


@given(data=damaged(STORED.read_bytes()))
def test_a_damaged_project_opens_or_gets_our_own_error(tmp_path_factory, data):
    (path := tmp_path_factory.getbasetemp() / "damaged.bpeviz").write_bytes(data)
    try:
        opened, _ = project_file.load(path, Monitor())
        trained = train_document(opened.document, opened.settings, dict(opened.forced), Monitor())
    except BpeVizError as error:
        assert str(error)
    else:
        assert trained.history.stop
        assert project_file.to_bytes(opened, path)


def text_of(project):
    return b"".join(project.document.corpus()[0].read())


def saved(document, path):
    project = project_file.Project(document=document, forced=((1, (97, 98)),))
    path.write_bytes(project_file.to_bytes(project, path))
    return json.loads(path.read_bytes())["version"]


def test_the_stored_version_2_opens_and_is_saved_unchanged():
    path = STORED.with_name("project-v2.bpeviz")
    opened, notices = project_file.load(path, Monitor())
    assert text_of(opened) == b"Greeting\xffHello there\xffHello to you\xff"
    assert (notices, opened.forced) == ([], ((1, (108, 108)),))
    assert project_file.to_bytes(opened, path) == path.read_bytes()


CHAT = '{"source": "web", "messages": [{"role": "user", "content": "ab ab"}]}\n'


@pytest.mark.parametrize(
    ("name", "text", "field", "version"),
    [
        ("f.jsonl", '{"id": "a", "text": "ab"}', None, 1),
        ("f.jsonl", '{"a.b": "ab", "c": "ab"}', ["a.b"], 1),
        ("f.jsonl", CHAT, "source", 1),
        ("f.csv", "id,text\n1,ab", None, 1),
        ("f.tsv", 'id\ttext\n1\t"a\nb"', None, 1),
        ("f.jsonl", CHAT, None, 2),
        ("f.json", CHAT, None, 2),
        ("f.jsonl", CHAT, "messages.content", 2),
        ("f.csv", "a,b\nab,ab", ["a", "b"], 2),
        ("f.csv", "1,ab\n2,abc", None, 2),
        ("f.tsv", 'id\ttext\n1\t"ab\n2\tab', None, 2),
    ],
)
def test_the_oldest_version_that_means_the_same_is_written(tmp_path, name, text, field, version):
    (tmp_path / name).write_bytes(text.encode())
    document = open_corpus([tmp_path / name], ReadOptions(field=field))
    assert saved(document, tmp_path / "p.bpeviz") == version
    opened, notices = project_file.load(tmp_path / "p.bpeviz", Monitor())
    assert (opened.document.raw, opened.document.options) == (document.raw, document.options)
    assert not notices


def test_a_project_inside_its_corpus_folder_keeps_its_rounds(tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("ab ab")
    document = first = open_corpus([tmp_path])
    for _ in range(2):
        assert saved(document, tmp_path / "p.bpeviz") == 2
        save(train("ab ab").tokenizer(), tmp_path / "tokenizer.json")
        opened, notices = project_file.load(tmp_path / "p.bpeviz", Monitor())
        document = opened.document
        assert (document.digest, opened.forced, notices) == (first.digest, ((1, (97, 98)),), [])


@pytest.mark.parametrize(
    ("files", "text"),
    [
        ({"f.jsonl": CHAT}, b"web\xff"),
        ({"f.csv": "1,ab\n2,abc"}, b"abc\xff"),
        ({"a.txt": "ab", "b.codes": "#version: 0.2\n"}, b"ab\xff#version: 0.2\n"),
        ({"a.txt": "ab", "desktop.ini": "[x]"}, b"ab\xff[x]"),
        ({"README": "a", "LICENSE": "b", "c.pdf": "%PDF-1.4"}, b"b\xffa"),
    ],
)
def test_version_1_keeps_the_text_that_its_rounds_were_made_on(tmp_path, files, text):
    (folder := tmp_path / "corpus").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content.encode())
    path = tmp_path / "p.bpeviz"
    assert saved(open_corpus([folder], ReadOptions(version_1_rules=True)), path) == 1
    opened, notices = project_file.load(path, Monitor())
    assert (text_of(opened), opened.forced) == (text, ((1, (97, 98)),))
    assert "read as it was when the project was saved" in notices[0]
    assert project_file.to_bytes(opened, path) == path.read_bytes()


def test_held_out_records_stay_apart_and_need_version_2(tmp_path):
    texts = (HeldOut("held.jsonl", ("one", "two\n")),)
    path = tmp_path / "a.bpeviz"
    path.write_bytes(project_file.to_bytes(Project(document=Document("", ""), texts=texts), path))
    assert json.loads(path.read_bytes())["version"] == 2
    assert project_file.load(path, Monitor())[0].texts == texts
