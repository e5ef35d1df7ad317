import json
import subprocess
import sys

import pytest
from hypothesis import given

from bpe_viz import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.project import project_file
from bpe_viz.project.training import train_document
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
