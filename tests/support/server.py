"""A server of our own on loopback, for the tests of downloads."""

import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from huggingface_hub import constants, hf_hub_url

from bpe_viz import save, train
from bpe_viz.project.importing import downloads


@contextmanager
def serving(monkeypatch, tmp_path, tls=None):
    """Stands for both OpenAI and the Hub, here and in child processes, with empty caches."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            httpd.requests.append(self.path)
            status, body, code = httpd.files.get(self.path) or self.missing()
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.send_header("ETag", f'"{zlib.crc32(body)}"')
            if status == 200 or not httpd.is_a_mirror:  # which gives no reasons
                self.send_header("X-Repo-Commit", "1" * 40)
                self.send_header("X-Error-Code", code)
            self.end_headers()
            return body

        def missing(self):
            """As the Hub, it tells a missing repository, revision and file apart."""
            repository, _, rest = self.path.partition("/resolve/")
            known = {p: a for p, a in httpd.files.items() if p.startswith(f"{repository}/resolve/")}
            if refusal := next((answer for answer in known.values() if answer[0] != 200), None):
                return refusal
            if any(f"/resolve/{rest.split('/')[0]}/" in path for path in known):
                return 404, b"", "EntryNotFound"
            return 404, b"", "RevisionNotFound" if known else "RepoNotFound"

        def do_CONNECT(self):
            """As a proxy, it wants a password."""
            self.send_error(407)

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.requests, httpd.is_a_mirror = {}, [], False
        httpd.handle_error = lambda *_: None  # a cancelled download hangs up
        httpd.host = f"127.0.0.1:{httpd.server_port}"
        httpd.address = f"{'https' if tls else 'http'}://{httpd.host}"
        if tls:
            httpd.socket = tls.wrap_socket(httpd.socket, server_side=True)
        monkeypatch.setattr(downloads, "ADDRESS", httpd.address)
        monkeypatch.delenv("BPE_VIZ_OFFLINE", raising=False)
        monkeypatch.setenv("HF_ENDPOINT", httpd.address)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
        monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        # The client has read those variables already.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, httpd.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", httpd.address)
        assert hf_hub_url("a/b", "c", endpoint=httpd.address).startswith(f"{httpd.address}/")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=httpd.serve_forever, args=(0.01,))
        thread.start()
        yield httpd
        httpd.shutdown()
        thread.join()


def publish(server, repository, folder):
    """Put a small tokenizer on the Hub."""
    save(train("aaabdaaabac").tokenizer(), folder / "tokenizer.json")
    data = (folder / "tokenizer.json").read_bytes()
    server.files[f"/{repository}/resolve/main/tokenizer.json"] = 200, data, ""
