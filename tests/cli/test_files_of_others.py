"""Small files in the shapes that other tools write, and tokenizers that only encode."""

import json
import shutil
from pathlib import Path

import pytest

from bpe_viz import BpeVizError, load, save
from tests.support.data import ROOT

CASES = ROOT / "tests/cases/files"


@pytest.mark.parametrize(
    ("name", "text", "ids"),
    [
        ("added-tokens-json/t", "ab<sep><pad>", "256 259 258"),
        ("added-tokens-json/t/vocab.json", "ab<sep><pad>", "256 259 258"),
        ("char-pair-as-bytes/t", "café x", "7 0"),
        ("clip-merges/bpe_simple_vocab.txt", "low LOW", "513 513"),
        ("pair-with-suffix/merges_10k.txt", "abc", "256 99"),
        ("pair-with-suffix/vocab_10k.json", "abc", "256 99"),
        ("vocab-id-to-token/t", "abc", "256 99"),
        ("vocab-id-to-token/t/vocab.json", "abc", "256 99"),
    ],
)
def test_a_file_gives_its_own_ids_also_once_converted(cli, name, text, ids):
    assert cli("encode", CASES / name, text).out == f"{ids}\n"
    assert cli("convert", CASES / name, "-o", "ours.json").status == 0
    assert cli("encode", "ours.json", text).out == f"{ids}\n"


def test_fastbpe_codes_have_counts_and_an_attached_marker(cli):
    shutil.copy(CASES / "fastbpe-codes/t.codes", "codes")
    found = json.loads(cli("encode", "codes", "low lower", "--json").out)
    assert found["tokens"] == ["low</w>", "lo", "w", "er</w>"]


def test_a_word_that_is_a_tab_trains_as_in_subword_nmt(cli):
    case = CASES / "counts-whitespace-word"
    cli("train", case / "v.txt", "--counts", "--preset=subword-nmt", "--merges=2", "-o", "o.codes")
    assert Path("o.codes").read_bytes() == (case / "want.codes").read_bytes()


def test_a_line_separator_stays_inside_a_word_of_subword_nmt(cli):
    corpus = CASES / "subword-nmt-u2028/c.txt"
    cli("train", corpus, "--preset=subword-nmt", "--merges=2", "-o", "o.codes")
    assert Path("o.codes").read_bytes().count(b"\n") == 3
    assert len(load("o.codes").encode("a\u2028b")) == 1


def test_template_tokens_come_only_when_asked(cli):
    clip = CASES / "clip-merges/bpe_simple_vocab.txt"
    assert cli("encode", clip, "low", "--template").out == "514 513 515\n"
    assert cli("encode", clip, "low", "--template", "--longest-match").out == "514 513 515\n"
    found = json.loads(cli("encode", clip, "low", "--template", "--json").out)
    assert (found["ids"], found["spans"]) == ([514, 513, 515], [[0, 0], [0, 3], [3, 3]])


@pytest.fixture
def whole_word_token(tmp_path):
    flags = {"single_word": True, "lstrip": False, "rstrip": False, "normalized": False}
    vocab = {"a": 0, "b": 1, "ab": 2, "<": 3, ">": 4, "<b>": 5}
    document = {
        "version": "1.0",
        "added_tokens": [{"id": 5, "content": "<b>", "special": True, **flags}],
        "post_processor": {"type": "BertProcessing", "cls": ["<b>", 5], "sep": ["<b>", 5]},
        "decoder": {"type": "Fuse"},
        "model": {"type": "BPE", "vocab": vocab, "merges": [["a", "b"]]},
    }
    (tmp_path / "t.json").write_text(json.dumps(document))
    return tmp_path / "t.json"


def test_an_encode_only_tokenizer_encodes_decodes_and_names_the_cause(cli, whole_word_token):
    done = cli("encode", whole_word_token, "aba")
    assert (done.out, "only as a whole word" in done.err) == ("2 0\n", True)
    assert cli("encode", whole_word_token, "ab", "--template").out == "5 2 5\n"
    assert cli("encode", whole_word_token, "<b>", "--no-special").out == "3 1 4\n"
    found = json.loads(cli("encode", whole_word_token, "ab", "--json").out)
    assert found == {"ids": [2], "tokens": ["ab"], "spans": None}
    assert cli("decode", whole_word_token, 2, 5).out == "ab<b>"
    assert "No token has the id 9" in cli("decode", whole_word_token, 9).err
    for command, *rest in (
        ("encode", "a", "--step=0"),
        ("encode", "a", "--longest-match"),
        ("convert", "-o", "o.json"),
    ):
        done = cli(command, whole_word_token, *rest)
        assert (done.status, "only as a whole word" in done.err) == (2, True)


def test_load_gives_an_encode_only_tokenizer(whole_word_token, tmp_path):
    tokenizer = load(whole_word_token)
    assert tokenizer.decode(tokenizer.encode("aba")) == "aba"
    assert tokenizer.specials == {"<b>": 5}
    assert repr(tokenizer) == "<Tokenizer: 6 tokens, encode-only>"
    for impossible in (
        lambda: tokenizer.merges,
        lambda: tokenizer.encode_with_spans("a"),
        lambda: save(tokenizer, tmp_path / "o.json"),
    ):
        with pytest.raises(BpeVizError, match=r"encode-only.*whole word"):
            impossible()
