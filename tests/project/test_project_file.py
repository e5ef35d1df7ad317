import json
import subprocess
import sys

import pytest
from hypothesis import given

from bpe_viz import BpeVizError, save, train
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.document import Document
from bpe_viz.corpus.files import open_corpus
from bpe_viz.files.options import ReadOptions
from bpe_viz.project import project_file
from bpe_viz.project.project_file import Project
from bpe_viz.project.training import train_document
from tests.support.damage import damaged
from tests.support.data import ROOT

STORED = ROOT / "tests/stored/project-v1.bpeviz"


def test_saving_what_was_opened_keeps_all_of_it(tmp_path):
    opened, _ = project_file.load(STORED, Progress())
    old, new = json.loads(STORED.read_bytes()), json.loads(project_file.to_bytes(opened, STORED))
    assert new.pop("corpus").items() >= old.pop("corpus").items()
    for entry in (*old["tokenizers"], *new["tokenizers"]):  # which are in their newest version
        entry["data"] = entry["data"] and entry["data"]["merges"]
    assert new == old | {"version": 3}


def test_a_newer_version_is_explained(tmp_path):
    (path := tmp_path / "a.bpeviz").write_text(
        json.dumps(json.loads(STORED.read_bytes()) | {"version": 99})
    )
    with pytest.raises(BpeVizError, match="newer"):
        project_file.load(path, Progress())


def test_deep_nesting_is_refused(tmp_path):
    (path := tmp_path / "a.bpeviz").write_text("[" * 200_000)
    with pytest.raises(BpeVizError, match="nested"):
        project_file.load(path, Progress())


@pytest.mark.slow
def test_opening_fetches_nothing(tmp_path):
    stored = json.loads(STORED.read_bytes())
    stored["tokenizers"][1]["remote"] = "hf:nobody/nothing"
    (path := tmp_path / "a.bpeviz").write_text(json.dumps(stored))
    script = """
import pathlib, sys
from bpe_viz.core.support.progress import Progress
from bpe_viz.project import project_file
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(event)
sys.addaudithook(refuse)
assert project_file.load(pathlib.Path(sys.argv[1]), Progress())[0].tokenizers[1].tokenizer is None
"""
    subprocess.run([sys.executable, "-c", script, path], check=True)


@given(data=damaged(STORED.read_bytes()))
def test_a_damaged_project_opens_or_gets_our_own_error(tmp_path_factory, data):
    (path := tmp_path_factory.getbasetemp() / "damaged.bpeviz").write_bytes(data)
    try:
        opened, _ = project_file.load(path, Progress())
        trained = train_document(opened.document, opened.settings, dict(opened.forced), Progress())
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


@pytest.mark.parametrize("version", [2, 3])
def test_the_stored_projects_open_and_are_saved_as_version_3(version):
    path = STORED.with_name(f"project-v{version}.bpeviz")
    opened, notices = project_file.load(path, Progress())
    assert text_of(opened) == b"Greeting\xffHello there\xffHello to you\xff"
    assert (notices, opened.forced) == ([], ((1, (108, 108)),))
    assert project_file.to_bytes(opened, path) == path.with_name("project-v3.bpeviz").read_bytes()


CHAT = '{"source": "web", "messages": [{"role": "user", "content": "ab ab"}]}\n'


@pytest.mark.parametrize(
    ("name", "text", "field"),
    [
        ("f.jsonl", '{"a.b": "ab", "c": "ab"}', ["a.b"]),
        ("f.jsonl", CHAT, "source"),
        ("f.tsv", 'id\ttext\n1\t"a\nb"', None),
        ("f.json", CHAT, None),
        ("f.csv", "a,b\nab,ab", ["a", "b"]),
        ("f.csv", "1,ab\n2,abc", None),
    ],
)
def test_records_are_read_again_as_they_were(tmp_path, name, text, field):
    (tmp_path / name).write_bytes(text.encode())
    document = open_corpus([tmp_path / name], ReadOptions(field=field))
    assert saved(document, tmp_path / "p.bpeviz") == 3
    opened, notices = project_file.load(tmp_path / "p.bpeviz", Progress())
    assert (opened.document.raw, opened.document.options) == (document.raw, document.options)
    assert not notices


def test_answers_are_stored_and_hold_only_for_the_same_text(tmp_path):
    (table := tmp_path / "f.csv").write_bytes("Nº;Wort\nA;schön\n".encode("cp1252"))
    answers = ReadOptions().settling([table], encoding="cp1252", header=True, fields=("Wort",))
    saved(open_corpus([table], answers), path := tmp_path / "p.bpeviz")
    how = {"encoding": "cp1252", "delimiter": ";", "header": True, "fields": ["Wort"]}
    assert json.loads(path.read_bytes())["corpus"]["formats"][0].items() >= how.items()
    table.write_bytes("Nº;Wort\r\nB;schön\r\n".encode("cp1252"))
    opened, notices = project_file.load(path, Progress())
    assert (text_of(opened), notices) == ("schön".encode() + b"\xff", [])
    table.write_bytes("id,text\n1,schön\n".encode())
    opened, notices = project_file.load(path, Progress())
    assert text_of(opened) == "schön".encode() + b"\xff"


def test_a_project_inside_its_corpus_folder_keeps_its_rounds(tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("ab ab")
    document = first = open_corpus([tmp_path])
    for _ in range(2):
        assert saved(document, tmp_path / "p.bpeviz") == 3
        save(train("ab ab").tokenizer(), tmp_path / "tokenizer.json")
        opened, notices = project_file.load(tmp_path / "p.bpeviz", Progress())
        document = opened.document
        assert (document.digest, opened.forced, notices) == (first.digest, ((1, (97, 98)),), [])


def test_held_out_records_stay_apart(tmp_path):
    texts = (HeldOut("held.jsonl", ("one", "two\n")),)
    path = tmp_path / "a.bpeviz"
    path.write_bytes(project_file.to_bytes(Project(document=Document("", ""), texts=texts), path))
    assert project_file.load(path, Progress())[0].texts == texts
