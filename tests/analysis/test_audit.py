"""Audits against encoding each token's text, and against recounts."""

import json
from collections import Counter

import pytest

from bpe_viz import BpeVizError, Settings, audit, diff, load, save, train
from bpe_viz.analysis.usage import usage_in
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import to_gpt2
from tests.support.data import PROSE, hub_file, makers_file
from tests.support.peers import library_tokenizer


def hand_made(tmp_path, model, unknown=None, **stages):
    added = [{"id": 0, "content": unknown, "special": True}] if unknown else []
    stored = {"version": "1.0", "added_tokens": added, "model": model, **stages}
    (tmp_path / "tokenizer.json").write_text(json.dumps(stored))
    return load(tmp_path / "tokenizer.json")


@pytest.mark.parametrize(("looks_up", "lost"), [(False, ["abc"]), (True, [])])
def test_merges_the_split_and_the_normalizer_each_lose_tokens(tmp_path, looks_up, lost):
    names = [*to_gpt2(bytes(range(256))), "ab", "bc", "abc", "a1"]
    model = {
        "type": "BPE",
        "vocab": {name: id for id, name in enumerate(names)},
        "merges": ["a b", "b c", "a bc", "a 1"],
        "ignore_merges": looks_up,
    }
    split = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
    found = audit(hand_made(tmp_path, model, pre_tokenizer=split, normalizer={"type": "Lowercase"}))
    assert [names[id] for id in found.unreachable] == [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", *lost, "a1"]
    assert [names[id] for id in found.mixed_digits] == ["a1"]
    assert (len(found.partial), found.scripts["Latin"], found.unused) == (128, 56, None)


def test_unigram_loses_a_token_that_its_halves_beat(tmp_path):
    pieces = [("<unk>", 0), ("▁", -1), ("a", -1), ("b", -1), ("ab", -3), ("ba", -1), ("▁a", -1)]
    model = {"type": "Unigram", "unk_id": 0, "vocab": pieces}
    marks = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
    assert audit(hand_made(tmp_path, model, "<unk>", pre_tokenizer=marks)).unreachable == [4]


def test_wordpiece_loses_what_never_continues_a_word(tmp_path):
    names = ["[UNK]", "a", "##a", ".", "##.", "b", "中", "##中", "a.a"]
    (tmp_path / "vocab.txt").write_text("\n".join(names) + "\n", "utf-8")
    found = audit(load(tmp_path / "vocab.txt"))
    assert [names[id] for id in found.unreachable] == ["##.", "##中", "a.a"]


@pytest.mark.parametrize("preset", ["default", "sennrich", "subword-nmt", "llama2", "bert"])
def test_trained_tokens_are_reachable(preset):
    run = train("low lower lowest newer wider\n" * 5, Settings.preset(preset, merges=12))
    assert audit(run.tokenizer()).unreachable == []


@pytest.mark.network
def test_smollm2_agrees_with_its_own_library():
    path = hub_file("HuggingFaceTB/SmolLM2-135M-Instruct")
    ours, theirs = load(path), library_tokenizer(path)
    found = audit(ours)
    whole = sorted(set(range(ours.vocab_size)) - set(found.partial))
    encoded = (theirs.encode(ours.decode([id]), add_special_tokens=False) for id in whole)
    lost = [id for id, each in zip(whole, encoded, strict=True) if each.ids != [id]]
    assert sorted(set(found.unreachable) - set(found.partial)) == lost
    assert len(found.missing_bytes) == 21


@pytest.mark.network
def test_a_word_s_inside_is_not_given_sentencepiece_s_space():
    mistral = load(makers_file("mistral_common/data/tokenizer.model.v1"))
    found = audit(mistral)
    assert not {b"ing", "▁the".encode(), b"<0x41>"} & set(map(mistral.token, found.unreachable))
    assert (found.missing_bytes, next(iter(found.scripts))) == ([], "Latin")


def test_uses_tell_steps_and_narrow_tokens_apart():
    texts = ["hello"] * 10 + ["zq zq zq zq zq zq zq"]
    tokenizer = train("\n".join(texts)).tokenizer()
    found = audit(tokenizer, texts)
    used = {id for text in texts for id in tokenizer.encode(text)}
    assert found.unused == sorted(set(range(tokenizer.vocab_size)) - used)
    assert [tokenizer.token(id) for id in found.intermediate if id > 255] == [
        b"he",
        b"hel",
        b"hell",
    ]
    assert list(map(tokenizer.token, found.few_documents)) == [b" zq"]
    assert (found.texts[-1].tokens, found.texts[-1].tokens_per_word) == (7, 1)


@pytest.mark.parametrize("repeats", [1, 500_000 // len(PROSE) + 1])
def test_usage_equals_a_recount_in_short_and_long_texts(repeats):
    tokenizer = train(PROSE, Settings(merges=60, specials=["<s>"])).tokenizer()
    parts = [PROSE * repeats, "the end", "жук the"]
    usage = usage_in(snapshot_of(tokenizer), [parts[0], "<s>".join(parts[1:])], Progress())
    encoded = list(map(tokenizer.encode, parts))
    assert +Counter(dict(enumerate(usage.uses))) == Counter(id for ids in encoded for id in ids)
    spread = Counter(id for ids in encoded for id in set(ids))
    assert (+Counter(dict(enumerate(usage.spread))), usage.documents) == (spread, 3)


def test_diff_lists_what_continuing_added(tmp_path):
    base = train("low low").tokenizer()
    save(base, tmp_path / "base.json")
    longer = train("zip zip", Settings(base=tmp_path / "base.json")).tokenizer()
    found = diff(base, longer, "zip")
    assert (found.only_first, found.only_second, found.moved) == ([], ["zi", "zip"], [])
    assert [each.tokens for each in found.texts[0]] == [3, 1]


def test_other_things_are_refused_by_name():
    with pytest.raises(BpeVizError, match=r"run\.tokenizer"):
        audit(train("aa"))
    with pytest.raises(BpeVizError, match="not bytes"):
        audit(train("aa").tokenizer(), b"aa")
