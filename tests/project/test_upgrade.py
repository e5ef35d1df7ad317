"""Projects of versions 1 and 2 open with the text that their rounds were made on.

Each line of old-projects.jsonl has a project that the named commit wrote, its corpus files (as
Latin-1), and the text or the rows that the commit trained on.
"""

import json

import pytest

from bpe_viz import Settings, train
from bpe_viz.core.base import Base
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.tokenizer import snapshot_of
from bpe_viz.project import project_file
from bpe_viz.project.project_file import Project
from bpe_viz.project.training import train_document
from bpe_viz.reading.document import Document
from bpe_viz.reading.questions import UnknownEncoding
from tests.support.old_projects import OLD_PROJECTS, unpack


def text_of(project):
    corpus = project.document.corpus()[0]
    if corpus.table:
        return list(map(list, corpus.table))
    return b"".join(corpus.read()).replace(b"\xff", b"|").decode()


@pytest.mark.parametrize("name", OLD_PROJECTS)
def test_an_old_project_keeps_its_text_and_is_saved_as_version_3(tmp_path, name):
    path, answer = unpack(name, tmp_path), None
    if name.endswith("windows"):  # the old program guessed, and did not store its guess
        with pytest.raises(UnknownEncoding, match=r"b\.csv is not UTF-8: line 2") as asked:
            project_file.load(path, Monitor())
        answer = asked.value.options.settling(asked.value.paths, encoding="cp1252")
    for _ in ("as it was", "saved again"):
        opened, notices = project_file.load(path, Monitor(), answer=answer)
        assert text_of(opened) == OLD_PROJECTS[name]["text"]
        assert (opened.forced, opened.try_it, notices) == (((1, (97, 98)),), "typed", [])
        path.write_bytes(project_file.to_bytes(opened, path))
        assert json.loads(path.read_bytes())["version"] == 3
        answer = None


def test_files_that_changed_are_read_anew_with_a_notice(tmp_path):
    path = unpack("c33a700 no header", tmp_path)
    (tmp_path / "corpus/f.csv").write_text("1,ab\n2,other")
    opened, notices = project_file.load(path, Monitor())
    assert (text_of(opened), opened.forced) == ("ab|other|", ())
    assert "has changed" in notices[0]


@pytest.mark.parametrize("continues", [False, True])
@pytest.mark.parametrize(("version", "count"), [(2, 2), (3, 2002)])
def test_only_an_old_sentencepiece_run_skips_long_lines(tmp_path, continues, version, count):
    settings = Settings.preset("sentencepiece", merges=1)
    if continues:
        base = train("ab ba", Settings.preset("sentencepiece", merges=0)).tokenizer()
        settings = Settings(base=Base.of("base", snapshot_of(base), None), merges=1)
    project = Project(document=Document("a", "ab ab\n" + "ab " * 2000), settings=settings)
    stored = json.loads(project_file.to_bytes(project, path := tmp_path / "a.bpeviz"))
    path.write_text(json.dumps(stored | {"version": version}))
    opened = project_file.load(path, Monitor())[0]
    run = train_document(opened.document, opened.settings, {}, Monitor())
    assert run.history.round(1).count == count
