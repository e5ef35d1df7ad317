"""`verify` finds what a conversion can get wrong, names the stage, and keeps the example short."""

import json

import pytest

from bpe_viz import BpeVizError, Settings, load, save, train, verify
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from tests.support.data import MULTILINGUAL, PROSE, awkward_strings
from tests.support.peers import library_tokenizer

FAMILIES = {
    "bytes": Settings(merges=150, specials=["<|end|>"]),
    "marker": Settings.preset("sennrich", merges=150),
    "wordpiece": Settings(algorithm="wordpiece", alphabet="chars", split="bert", merges=150),
    "unigram": Settings(algorithm="unigram", alphabet="chars", split="sentencepiece", merges=80),
}


@pytest.fixture
def edited(tmp_path):
    """Return a tokenizer, and a copy of it whose tokenizer.json went through `change`."""

    def make(change, tokenizer=None):
        tokenizer = tokenizer or train(PROSE, FAMILIES["bytes"]).tokenizer()
        path = tmp_path / "tokenizer.json"
        save(tokenizer, path)
        original, document = load(path), json.loads(path.read_bytes())
        change(document)
        path.write_text(json.dumps(document))
        return original, load(path)

    return make


def swap_ids(document, a, b):
    vocab = document["model"]["vocab"]
    vocab[a], vocab[b] = vocab[b], vocab[a]


def put_end_first(document):
    end = ["<|end|>", document["added_tokens"][0]["id"]]
    document["post_processor"] = {"type": "BertProcessing", "cls": end, "sep": end}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_saved_copy_agrees_and_an_earlier_step_does_not(family, tmp_path):
    tokenizer = train(PROSE, FAMILIES[family]).tokenizer()
    save(tokenizer, tmp_path / "copy.json")
    found = verify(tokenizer, load(tmp_path / "copy.json"), MULTILINGUAL)
    assert (bool(found), found.agree, found.example) == (True, True, None)
    earlier = tokenizer.at_step(tokenizer.step - 1)
    example = verify(tokenizer, earlier).example
    assert tokenizer.encode(example.text) == example.first != example.second
    assert earlier.encode(example.text) == example.second


@pytest.mark.parametrize(
    ("change", "stage", "length"),
    [
        (lambda d: d["added_tokens"].clear(), "specials", len("<|end|>")),
        (lambda d: d["added_tokens"][0].update(rstrip=True), "specials", len("<|end|> ")),
        (lambda d: d.update(normalizer={"type": "NFC"}), "normalize", 1),
        (lambda d: d.update(normalizer={"type": "Lowercase"}), "normalize", 1),
        (lambda d: swap_ids(d, "Ġthe", "he"), "ids", 2),
        (lambda d: swap_ids(d, "ñ", "ò"), "ids", 1),  # bytes that only begin a character
        (put_end_first, "template", 1),
    ],
)
def test_the_stage_and_the_shortest_text(edited, change, stage, length, tmp_path):
    original, copy = edited(change)
    example = verify(original, copy).example
    assert (example.stage, len(example.text)) == (stage, length)
    library = library_tokenizer(tmp_path / "tokenizer.json")
    assert library.encode(example.text).ids == example.second != example.first


def test_another_split_is_blamed_only_where_it_changes_the_ids(tmp_path):
    save(train("1234 1234", Settings(merges=3)).tokenizer(), tmp_path / "a.tiktoken")
    both = (load(tmp_path / "a.tiktoken", split=split) for split in ("gpt2", "gpt4"))
    example = verify(*both).example
    assert (example.text, example.stage) == ("1234", "split")


def test_two_merges_in_another_order_are_found_though_every_token_is_the_same(edited):
    tokenizer = train({"jq": 9, "12": 8, "34": 7, "qz": 6}, Settings(merges=4)).tokenizer()
    example = verify(*edited(lambda d: d["model"]["merges"].reverse(), tokenizer)).example
    assert (example.text, example.stage) == ("jqz", "model")


def test_two_swapped_tokens_that_continue_a_word_are_found(edited):
    tokenizer = train(PROSE, FAMILIES["wordpiece"]).tokenizer()
    a, b = (tokenizer.token(tokenizer.encode(word)[-1]).decode() for word in ("aw", "ak"))
    assert (a, b) == ("##w", "##k")
    assert verify(*edited(lambda d: swap_ids(d, a, b), tokenizer)).example.stage == "ids"


def test_a_difference_that_only_a_file_has_is_cut_out_of_it(edited, tmp_path):
    rule = {"type": "Replace", "pattern": {"String": "zebra crossing"}, "content": "x"}
    both = edited(lambda document: document.update(normalizer=rule))
    path = tmp_path / "long.txt"
    path.write_text(f"{PROSE * 30} a zebra crossing {PROSE}", "utf-8")
    assert verify(*both).agree
    example = verify(*both, path).example
    assert (example.text, example.stage) == ("zebra crossing", "normalize")


def test_an_encode_only_tokenizer_is_verified_without_a_stage(edited):
    original, copy = edited(lambda document: document.update(normalizer={"type": "ByteLevel"}))
    assert "encode-only" in repr(copy)
    example = verify(original, copy).example
    assert (len(example.text), example.stage) == (1, None)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_batch_is_each_text_by_itself(family):
    tokenizer = train(PROSE, FAMILIES[family]).tokenizer()
    texts = ["", *awkward_strings(200), "<|end|>", ""]
    expected = [id for text in texts for id in (*tokenizer.encode(text), -1)]
    assert snapshot_of(tokenizer).encode_batch(texts, Progress()) == expected


def test_only_tokenizers_are_verified():
    with pytest.raises(BpeVizError, match="use load"):
        verify("a.json", "b.json")
