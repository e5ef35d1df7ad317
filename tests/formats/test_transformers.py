"""The transformers folder, as AutoTokenizer and we ourselves load it."""

import json

import pytest

from bpe_viz import Settings, load, save, train
from bpe_viz.api.tokenizer import snapshot_of
from tests.support.data import LANGUAGES, PROSE, ROOT, hub_file
from tests.support.peers import in_transformers

END = "<|endoftext|>"
TEXTS = [PROSE[:300], "a  12 b <e> x\n", "ΟΔΟΣ Σ ΑΣ'Α Α.Σ ΑΣ", *LANGUAGES.values()]
# The settings, then the bos, eos and pad that transformers should have.
TRAINED = {
    "given": (Settings(merges=40, bos="<b>", eos="<e>", pad="<p>", pad_to=64), "<b>", "<e>", "<p>"),
    "eos alone": (Settings(merges=40, eos="<e>", split_digits=True), None, "<e>", "<e>"),
    "usual name": (Settings(merges=40, specials=["<x>", END]), END, END, END),
    "none": (Settings(merges=40), END, END, END),
    "reserved": (Settings(merges=40, pad_to=64), END, END, END),
    "sennrich": (Settings.preset("sennrich", merges=40, eos="<e>"), None, "<e>", "<e>"),
    "subword-nmt": (Settings.preset("subword-nmt", merges=40, eos="<e>"), None, "<e>", "<e>"),
    "llama2": (Settings.preset("llama2", merges=40), "<s>", "</s>", "</s>"),
    "unigram": (Settings.preset("unigram", vocab_size=150), "<s>", "</s>", "</s>"),
    "bert": (Settings.preset("bert", merges=40), "[CLS]", "[SEP]", "[PAD]"),
}
OPENED = {
    "google-bert/bert-base-uncased": ("[CLS]", "[SEP]", "[PAD]"),
    "google-t5/t5-small": (None, "</s>", "<pad>"),
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    root = tmp_path_factory.mktemp("folders")
    ours = {name: train(PROSE, row[0]).tokenizer() for name, row in TRAINED.items()}
    ours |= {name: load(hub_file(name)) for name in OPENED}
    for name, tokenizer in ours.items():
        save(tokenizer, root / "not/yet" / name, "transformers")
    theirs = in_transformers({root / "not/yet" / name: TEXTS for name in ours})
    return {name: (ours[name], *found) for name, found in zip(ours, theirs.items(), strict=True)}


@pytest.mark.network
def test_auto_tokenizer_gives_our_ids_and_roles_and_pads(loaded):
    for name, (tokenizer, folder, theirs) in loaded.items():
        roles = OPENED.get(name) or TRAINED[name][1:]
        again = load(folder)
        assert theirs["ids"] == [tokenizer.encode(text) for text in TEXTS], name
        assert theirs["ids"] == [again.encode(text) for text in TEXTS], name
        assert theirs["with_template"] == tokenizer.encode(TEXTS[0], template=True), name
        assert theirs["size"] == tokenizer.vocab_size + (name == "none"), name
        assert tuple(theirs["roles"].values()) == roles, name
        assert (
            tuple(map(snapshot_of(again).vocabulary.template.roles.get, theirs["roles"])) == roles
        )
        assert {again.token(id).decode() for id in theirs["padded"]} == {roles[2]}, name


def test_what_was_filled_in_is_said(tmp_path, caplog):
    save(train(PROSE, Settings(merges=4, eos="<e>")).tokenizer(), tmp_path, "transformers")
    assert "filled in: <e> as pad." in caplog.text
    save(train(PROSE, Settings(merges=4)).tokenizer(), tmp_path, "transformers")
    assert f"{END} was added with the id 260. That makes 261 tokens." in caplog.text
    save(load(ROOT / "tests/stored/tokenizer-v2-unigram.json"), tmp_path, "transformers")
    assert "finds </s>, <s> and <unk> in a text" in caplog.text


def test_a_token_added_for_padding_is_listed_as_new(tmp_path):
    base = train("ab ab", Settings(merges=1)).tokenizer()
    save(train("abc abc", Settings(base=base, merges=1)).tokenizer(), tmp_path, "transformers")
    assert json.loads((tmp_path / "new_tokens.json").read_bytes())["tokens"] == [
        {"id": 257, "text": "abc", "replaces": [256, ord("c")]},
        {"id": 258, "text": END, "replaces": []},
    ]
