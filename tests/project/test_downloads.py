"""Downloads, against a server of our own on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bpe_viz import BpeVizError, load, save, train
from bpe_viz.core.errors import Cancelled
from bpe_viz.core.monitor import Monitor
from bpe_viz.project import downloads
from bpe_viz.project.importing import open_tokenizer
from tests.support.peers import process


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            httpd.requests.append(self.path)
            status, body, code = httpd.files.get(self.path, (404, b"", "RepoNotFound"))
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.send_header("ETag", '"abc"')
            self.send_header("X-Repo-Commit", "1" * 40)
            self.send_header("X-Error-Code", code)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.requests = {}, []
        httpd.handle_error = lambda *_: None  # a cancelled download hangs up
        httpd.address = f"http://127.0.0.1:{httpd.server_port}"
        monkeypatch.setattr(downloads, "ADDRESS", httpd.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=httpd.serve_forever, args=(0.01,))
        thread.start()
        yield httpd
        httpd.shutdown()
        thread.join()


def test_a_rank_file_is_downloaded_once_with_progress_and_can_be_cancelled(server, rank_files):
    data = (rank_files / "cl100k_base.tiktoken").read_bytes()
    server.files["/cl100k_base.tiktoken"] = 200, data, ""
    with pytest.raises(downloads.NotFetched):
        open_tokenizer("cl100k_base", online=False)
    assert server.requests == []
    monitor = Monitor(lambda now: now.done and monitor.cancel())
    with pytest.raises(Cancelled):
        open_tokenizer("cl100k_base", monitor=monitor)
    seen = []
    downloads.fetch("cl100k_base", Monitor(seen.append), online=True)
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
    assert "not a repository's name" in encode("a/b")
