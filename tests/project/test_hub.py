"""Addresses on the Hub and failed connections, against servers of our own on loopback."""

import json
import os
import shutil
import socket
import ssl
import subprocess

import pytest
from huggingface_hub import close_session, constants, hf_hub_download

from bpe_viz import BpeVizError, load, train
from bpe_viz.core.support.progress import Progress
from bpe_viz.project.importing import downloads
from bpe_viz.project.importing.hub_address import HubAddress, parse
from bpe_viz.project.importing.opening import open_tokenizer, seems_cached
from tests.support.data import ROOT
from tests.support.gguf import gguf, keys_of
from tests.support.server import publish, serving


@pytest.fixture(autouse=True)
def direct_connections(monkeypatch):
    """The Hub's client reads proxies and certificates when it is made."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    close_session()
    yield
    close_session()


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path) as running:
        yield running


def assert_both_downloads_say(words):
    with pytest.raises(BpeVizError, match=words):
        load("hf:me/open")
    with pytest.raises(BpeVizError, match=words):
        downloads.fetch("r50k_base", Progress(), online=True)


@pytest.mark.parametrize(
    ("spec", "parts"),
    [
        ("hf:gpt2", ["gpt2"]),
        ("hf:a/b@v1", ["a/b", "v1"]),
        ("hf:a/b/c/d", ["a/b", "main", "c/d"]),
        ("hf:a/b/c@release/1", ["a/b", "release/1", "c"]),
        ("hf://a/b@refs/pr/3/c", ["a/b", "refs/pr/3", "c"]),
        ("hf:https://huggingface.co/a/b/?library=x", ["a/b"]),
        ("hf.co/gpt2/tree/main/c", ["gpt2", "main", "c"]),
        (
            "https://huggingface.co/a/b/blob/refs%2Fpr%2F3/vocab.txt",
            ["a/b", "refs/pr/3", "", "vocab.txt"],
        ),
        ("https://huggingface.co/a/b/resolve/v1/c/tokenizer_config.json", ["a/b", "v1", "c"]),
    ],
)
def test_an_address_is_parsed_and_stored_without_loss(spec, parts):
    assert parse(spec) == HubAddress(*parts) == parse(f"hf:{parse(spec)}")


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("hf:a/b/../c", "not a repository's name"),
        ("hf:a/b@", "not a repository's name"),
        ("https://mirror.example/a/b", "not the Hugging Face Hub"),
        ("https://huggingface.co/datasets/a/b", "data set"),
    ],
)
def test_other_addresses_are_explained(spec, words):
    with pytest.raises(BpeVizError, match=words):
        parse(spec)


def test_a_subfolder_at_a_revision_comes_with_its_other_files(server):
    for file in (ROOT / "tests/cases/files/added-tokens-json/t").iterdir():
        server.files[f"/me/model/resolve/v1/text/{file.name}"] = 200, file.read_bytes(), ""
    found = open_tokenizer(f"{server.address}/me/model/tree/v1/text")
    assert (found.name, found.remote) == ("me/model@v1/text", "hf:me/model@v1/text")
    server.requests.clear()
    assert load(found.remote).encode("ab<sep>") == [256, 259]
    assert (seems_cached(found.remote), server.requests) == (True, [])
    with pytest.raises(BpeVizError, match="no branch, tag or commit 'v2'"):
        load("hf:me/model@v2")
    with pytest.raises(BpeVizError, match="subfolder"):
        load("hf:me/model@v1")


def test_a_repository_with_only_a_vocab_txt(server):
    server.files["/me/bert/resolve/main/vocab.txt"] = 200, b"[UNK]\na\n##b\n", ""
    assert load("hf:me/bert").encode("ab c") == [1, 2, 0]


def test_a_refused_token_is_named(server, monkeypatch):
    server.files["/me/open/resolve/main/tokenizer.json"] = 401, b"", ""
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", "made-up")
    with pytest.raises(BpeVizError, match="refused your access token"):
        load("hf:me/open")


def test_no_connection_and_a_dead_proxy_are_told_apart(server, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setattr(downloads, "ADDRESS", address)
        assert_both_downloads_say("could not be reached. Are you offline")
        monkeypatch.delenv("no_proxy")
        monkeypatch.setenv("http_proxy", address.replace("//", "//me:secret@"))
        close_session()
        assert_both_downloads_say(r"the proxy 127\.0\.0\.1:\d+ made no connection")


def test_a_proxy_that_wants_a_password(server, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"https://{server.host}")
    monkeypatch.setattr(downloads, "ADDRESS", f"https://{server.host}")
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("https_proxy", server.address)
    assert_both_downloads_say("proxy wants a user name")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_certificate_is_refused_until_it_is_trusted(monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(monkeypatch, tmp_path, tls) as server:
        publish(server, "me/open", tmp_path)
        assert_both_downloads_say("certificate of .* is not trusted")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        close_session()
        assert load("hf:me/open").encode("aaab") == [258]


def publish_a_pair(server):
    for name in ("vocab.json", "merges.txt", "added_tokens.json"):
        data = (ROOT / "tests/cases/files/added-tokens-json/t" / name).read_bytes()
        server.files[f"/me/pair/resolve/main/{name}"] = 200, data, ""


def test_a_mirror_that_answers_with_a_bare_404_is_asked_once(server):
    server.is_a_mirror = True
    publish_a_pair(server)
    assert load("hf:me/pair").encode("ab<sep>") == [256, 259]
    server.requests.clear()
    assert (load("hf:me/pair").encode("ab<sep>"), server.requests) == ([256, 259], [])
    with pytest.raises(BpeVizError, match="Check the name"):
        load("hf:me/other")


def test_what_another_program_has_cached_decides_no_id(server, tmp_path):
    publish(server, "me/open", tmp_path)
    settings = b'{"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": true}'
    server.files["/me/open/resolve/main/tokenizer_config.json"] = 200, settings, ""
    hf_hub_download("me/open", "tokenizer.json", endpoint=server.address)
    with pytest.raises(downloads.NotFetched):  # so the window asks, and does not open a part
        open_tokenizer("hf:me/open", online=False)
    assert load("hf:me/open").encode("aaab") == [32, 258]
    assert open_tokenizer("hf:me/open", online=False).exact().encode_ids("aaab") == [32, 258]


def test_a_cached_pair_opens_offline(server, monkeypatch):
    publish_a_pair(server)
    for name in ("vocab.json", "merges.txt"):
        hf_hub_download("me/pair", name, endpoint=server.address)
    monkeypatch.setenv("BPE_VIZ_OFFLINE", "1")
    server.requests.clear()
    assert (load("hf:me/pair").encode("ab"), server.requests) == ([256], [])


def test_named_chat_templates_come_with_a_repository(server, tmp_path):
    publish(server, "me/open", tmp_path)
    other = "additional_chat_templates/tool_use.jinja"
    server.files["/me/open/resolve/main/chat_template.jinja"] = 200, b"D", ""
    server.files[f"/me/open/resolve/main/{other}"] = 200, b"T", ""
    listing = json.dumps([{"type": "file", "path": other, "size": 1, "oid": "1"}]).encode()
    query = "additional_chat_templates?recursive=false&expand=false"
    server.files[f"/api/models/me/open/tree/main/{query}"] = 200, listing, ""
    template = open_tokenizer("hf:me/open").exact().template
    assert (template.chat, template.other_chats) == ("D", {"tool_use": "T"})


def test_of_a_gguf_model_only_the_header_is_downloaded_and_kept(server, monkeypatch):
    ours = train("aaabdaaabac").tokenizer()
    header = gguf(keys_of(ours, **{"general.description": "x" * (3 << 20)}))
    server.files["/me/model/resolve/main/q4.gguf"] = 200, header + bytes(64 << 20), ""
    assert not seems_cached("hf:me/model/q4.gguf")
    found = open_tokenizer("hf:me/model/q4.gguf")
    assert found.tokenizer.encode_ids("aaabac") == ours.encode("aaabac")
    assert len(header) <= found.files[0].stat().st_size < 3 * len(header)
    monkeypatch.setenv("BPE_VIZ_OFFLINE", "1")
    server.requests.clear()
    assert load("hf:me/model/q4.gguf").merges == ours.merges
    assert (seems_cached("hf:me/model/q4.gguf"), server.requests) == (True, [])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("cut.gguf", "cut off"), ("page.gguf", "does not start with"), ("none.gguf", "no such file")],
)
def test_a_gguf_download_that_fails_names_the_cause_and_is_not_kept(server, name, cause):
    whole = gguf(keys_of(train("aaabdaaabac").tokenizer()))
    server.files["/me/model/resolve/main/cut.gguf"] = 200, whole[:-9], ""
    server.files["/me/model/resolve/main/page.gguf"] = 200, b"<html>", ""
    with pytest.raises(BpeVizError, match=f"{name} .*{cause}"):
        load(f"hf:me/model/{name}")
    assert not seems_cached(f"hf:me/model/{name}")


def test_a_name_without_its_prefix_asks_no_server_and_is_told_the_prefix(server):
    with pytest.raises(BpeVizError, match=r"does not exist.* write hf:me/open"):
        load("me/open")
    assert not server.requests
