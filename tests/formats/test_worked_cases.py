"""Published tokenizers give the ids of the worked cases."""

import json

import pytest

from bpe_viz import load
from tests.support.data import ROOT, hub_file, makers_file

CASES = {c["id"]: c for c in json.loads((ROOT / "tests/cases/families.json").read_bytes())}
FILES = {
    "spbpe-mistral-v1": lambda: makers_file("mistral_common/data/tokenizer.model.v1"),
    "wordpiece-bert": lambda: hub_file("google-bert/bert-base-uncased"),
    "unigram-t5": lambda: hub_file("google-t5/t5-small", "spiece.model"),
}


@pytest.mark.network
@pytest.mark.parametrize("name", FILES)
def test_a_published_tokenizer_gives_the_worked_ids(name):
    tokenizer = load(FILES[name]())
    for case in CASES[name]["encodings"]:
        assert tokenizer.encode(case["text"]) == case["ids"], case["text"]
        assert [tokenizer.token(id).decode() for id in case["ids"]] == case["pieces"]
        if "decoded" in case:
            assert tokenizer.decode(case["ids"]) == case["decoded"]


@pytest.mark.network
def test_t5s_json_settles_ties_as_tokenizers_does():
    tokenizer = load(hub_file("google-t5/t5-small"))
    for case in CASES["unigram-t5"]["encodings"]:
        assert tokenizer.encode(case["text"]) == case["tokenizers_ids"], case["text"]
