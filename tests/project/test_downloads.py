"""Downloads, against a server of our own on loopback."""

import pytest

from bpe_viz import BpeVizError, load, save, train
from bpe_viz.core.support.errors import Cancelled
from bpe_viz.core.support.progress import Progress
from bpe_viz.project.importing import downloads, hub
from bpe_viz.project.importing.opening import open_tokenizer, seems_cached
from tests.support.peers import process
from tests.support.server import publish, serving


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path) as running:
        yield running


@pytest.mark.network
def test_a_rank_file_is_downloaded_once_with_progress_and_can_be_cancelled(server, rank_files):
    data = (rank_files / "cl100k_base.tiktoken").read_bytes()
    server.files["/cl100k_base.tiktoken"] = 200, data, ""
    with pytest.raises(downloads.NotFetched):
        open_tokenizer("cl100k_base", online=False)
    assert server.requests == []
    progress = Progress(lambda now: now.done and progress.cancel())
    with pytest.raises(Cancelled):
        open_tokenizer("cl100k_base", progress=progress)
    seen = []
    downloads.fetch("cl100k_base", Progress(seen.append), online=True)
    assert (seen[-1].done, seen[-1].total) == (len(data), len(data))
    assert load("cl100k_base").encode("hello world") == [15339, 1917]
    assert len(server.requests) == 2


def test_a_wrong_hash_or_a_missing_file_is_explained_and_not_cached(server, home):
    server.files["/o200k_base.tiktoken"] = 200, b"IQ== 0\n", ""
    with pytest.raises(BpeVizError, match="published hash"):
        load("o200k_base")
    with pytest.raises(BpeVizError, match="could not be downloaded"):
        load("cl100k_base")
    assert not list(home.rglob("*.tiktoken"))


@pytest.mark.slow
def test_the_hub(server, tmp_path):
    save(train("aaabdaaabac").tokenizer(), tmp_path / "tokenizer.json")
    server.files = {
        "/me/open/resolve/main/tokenizer.json": (
            200,
            (tmp_path / "tokenizer.json").read_bytes(),
            "",
        ),
        "/me/gated/resolve/main/tokenizer.json": (403, b"", "GatedRepo"),
    }
    env = {
        "HF_ENDPOINT": server.address,
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }

    def encode(name, **more):
        done = process("encode", f"hf:me/{name}", "aaab", env=env | more)
        return (done.stdout + done.stderr).decode()

    assert encode("open") == "258\n"
    asked = len(server.requests)
    assert encode("open") == "258\n"
    assert len(server.requests) == asked
    assert "is gated" in encode("gated")
    assert "was not found" in encode("unknown")
    assert "offline" in encode("other", HF_HUB_OFFLINE="1")
    assert "not a repository's name" in encode("a b")


@pytest.mark.network
def test_offline_forbids_every_download_but_cached_files_open(
    server, rank_files, tmp_path, monkeypatch
):
    server.files["/cl100k_base.tiktoken"] = (
        200,
        (rank_files / "cl100k_base.tiktoken").read_bytes(),
        "",
    )
    publish(server, "me/open", tmp_path)
    monkeypatch.setenv("BPE_VIZ_OFFLINE", "1")
    for name in ("cl100k_base", "hf:me/open"):
        with pytest.raises(BpeVizError, match="BPE_VIZ_OFFLINE"):
            load(name)
        assert not seems_cached(name)
    done = process("encode", "hf:me/open", "aaab")
    assert (done.returncode, b"BPE_VIZ_OFFLINE" in done.stderr) == (2, True)
    assert server.requests == []

    monkeypatch.setenv("BPE_VIZ_OFFLINE", "0")
    downloads.fetch("cl100k_base", Progress(), online=True)
    load("hf:me/open")
    assert seems_cached("cl100k_base")
    assert seems_cached("hf:me/open")
    server.requests.clear()
    monkeypatch.setenv("BPE_VIZ_OFFLINE", "1")
    assert load("cl100k_base").encode("hello world") == [15339, 1917]
    assert process("encode", "hf:me/open", "aaab").stdout == b"258\n"
    assert server.requests == []


@pytest.mark.parametrize(
    ("endpoint", "host"),
    [
        ("", "huggingface.co"),
        ("https://Mirror.example/hub/", "mirror.example"),
        ("http://me:secret@mirror.example:8080", "mirror.example:8080"),
    ],
)
def test_the_hubs_host_follows_the_endpoint(monkeypatch, endpoint, host):
    monkeypatch.setenv("HF_ENDPOINT", endpoint)
    assert hub.host() == host
