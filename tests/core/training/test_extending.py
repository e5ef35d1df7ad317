from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.training import base_words
from bpe_viz.core.training.merging import training
from bpe_viz.formats.common.new_tokens import replaced_ids
from tests.support.data import MULTILINGUAL, PROSE, ROOT, hub_file, makers_file, translation

RULES = [
    Settings(min_count=1),
    Settings(min_count=1, split="none", tie="shortest", max_token_length=4, specials=["<s>"]),
    Settings.preset("huggingface", split_digits=True, normalize=["lowercase"]),
    *map(Settings.preset, ["cs336", "sennrich", "subword-nmt", "characters", "llama2"]),
]
TEXTS = st.lists(st.sampled_from([*"aaabbc  \n1Aя", "<s>", "ab"]), max_size=60).map("".join)


@given(TEXTS, st.sampled_from(RULES), st.integers(0, 8), st.integers(0, 8))
def test_continuing_gives_the_merges_of_training_for_longer(text, rules, k, m):
    base = train(text, replace(rules, merges=k)).tokenizer()
    continued = train(text, replace(rules, merges=m, base=base))
    longer = train(text, replace(rules, merges=k + m))
    assert continued.tokenizer().merges == longer.tokenizer().merges
    assert [(r.count, r.tied, r.tokens) for r in continued.rounds] == [
        (r.count, r.tied, r.tokens) for r in longer.rounds[k:]
    ]


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
def test_both_trainers_continue_a_saved_tokenizer(rules, either_trainer, tmp_path):
    save(train(PROSE, replace(rules, merges=30)).tokenizer(), tmp_path / "base.json")
    asked = replace(rules, merges=30, base=tmp_path / "base.json")
    run = train(PROSE, asked)
    assert run.settings == asked
    assert run.tokenizer().merges == train(PROSE, replace(rules, merges=60)).tokenizer().merges


def test_a_pair_that_spells_an_old_token_is_passed_over(either_trainer, tmp_path):
    (tmp_path / "t.codes").write_text("#version: 0.2\na b\nb c\na bc\nd e</w>\n")
    run = train("abcx abcy abcx dd dd", Settings(base=tmp_path / "t.codes", merges=1))
    assert (run.rounds[0].left, run.rounds[0].right) == (b"c", b"x</w>")
    assert run.top_pairs(0, 1)[0][0] == run.rounds[0].pair


def test_no_new_token_is_half_of_one_that_only_a_whole_word_gives(either_trainer):
    base = load(ROOT / "tests/cases/files/tiktoken-whole-word/t.tiktoken", split="gpt2")
    model = snapshot_of(base).model
    (whole,) = (model.tokens[id] for id in model.unmerged if len(model.tokens[id]) > 1)
    run = train(f" {whole.decode()}q" * 3, Settings(base=base, merges=9))
    made = {round.left + round.right for round in run.rounds}
    assert made and not made & {whole, whole[:-1], whole[1:]}


@pytest.mark.network
def test_new_ids_follow_special_tokens_that_come_first_or_last():
    base = load(hub_file("FacebookAI/roberta-base"))
    run = train("кот кот кот <new>", Settings(base=base, merges=2, specials=["<new>", "<s>"]))
    assert run.tokenizer().specials == base.specials | {"<new>": 50265}
    assert [round.id for round in run.rounds] == [50266, 50267]
    assert run.tokenizer().encode("Hi <mask>", template=True) == base.encode(
        "Hi <mask>", template=True
    )


@pytest.mark.network
def test_characters_in_fallback_bytes_become_tokens_first_by_frequency():
    base = load(makers_file("mistral_common/data/tokenizer.model.v1"))
    text = "ᚠᚢᚢ ᚠᚢᚢ\nᚦ 12 12 12"
    grown = train(text, Settings(base=base, merges=50)).tokenizer()
    new = [grown.token(id).decode() for id in range(32000, grown.vocab_size)]
    assert new[:3] == ["ᚢ", "ᚠ", "ᚦ"]
    assert "▁ᚠᚢᚢ" in new and not any("1" in token for token in new)
    listed = replaced_ids(snapshot_of(grown))
    assert listed[32003 + new[3:].index("▁ᚠᚢᚢ")] == base.encode("ᚠᚢᚢ")
    tight = train(text, Settings(base=base, vocab_size=32002)).tokenizer()
    assert [tight.token(32000), tight.token(32001), tight.vocab_size] == [
        *map(str.encode, "ᚢᚠ"),
        32002,
    ]


@pytest.mark.network
@pytest.mark.parametrize(
    "find",
    [
        lambda: hub_file("HuggingFaceTB/SmolLM2-135M-Instruct"),
        lambda: hub_file("FacebookAI/roberta-base"),
        lambda: makers_file("mistral_common/data/tokenizer.model.v1"),
    ],
)
def test_each_step_is_the_corpus_as_its_tokenizer_encodes_it(find, monkeypatch):
    monkeypatch.setattr(base_words, "_BLOCK", 97)
    text = translation("ru")[:6000] + "  a <mask> b<|im_end|>\n" + MULTILINGUAL
    run = train(text, Settings(base=find(), merges=40))
    for step in (0, 40):
        tokenizer = run.tokenizer(step)
        special_ids = set(tokenizer.specials.values())
        ids = tokenizer.encode(text)
        assert run.corpus_length(step) == sum(id not in special_ids for id in ids)
        unflattened = training.Snapshot(run._history.vocabulary, step)
        assert unflattened.encode(text) == tokenizer.encode_with_spans(text)
    words = snapshot_of(tokenizer).pipeline.pieces(text)
    segment = snapshot_of(tokenizer).pipeline.segment
    counts = Counter(p for w in words if not w.special for p in pairwise(segment(w.text).ids))
    assert all(counts[pair] == count for pair, count in run.top_pairs(40))


def test_what_cannot_be_continued_is_named():
    wordpiece = train(PROSE, Settings.preset("bert", merges=5)).tokenizer()
    with pytest.raises(BpeVizError, match=r"Only BPE can be continued.*WordPiece"):
        train(PROSE, Settings(base=wordpiece))
    base = train(PROSE, Settings(merges=5)).tokenizer()
    with pytest.raises(BpeVizError, match="Only BPE can continue"):
        Settings.preset("unigram", base=base)
    with pytest.raises(BpeVizError, match="needs at least 261"):
        train(PROSE, Settings(base=base, vocab_size=260))
    with pytest.raises(BpeVizError, match="ordinary token"):
        train(PROSE, Settings(base=base, eos="a"))


def test_rules_that_the_base_overrides_are_named(caplog):
    base = train(PROSE, Settings(merges=5)).tokenizer()
    train(PROSE, Settings(base=base, split="gpt4", merges=1))
    assert "was not used: split" in caplog.text


@pytest.mark.parametrize("preset", ["default", "llama2", "bert", "unigram"])
def test_roles_and_padding_hold_at_any_step(preset, tmp_path):
    run = train(PROSE, Settings.preset(preset, merges=21, eos="<e>", pad="<p>", pad_to=64))
    for step in (1, None):
        save(run.tokenizer(step), tmp_path / "t.json")
        tokenizer = load(tmp_path / "t.json")
        assert (max(tokenizer.specials.values()) + 1) % 64 == 0
        assert snapshot_of(tokenizer).vocabulary.template.roles.items() >= {
            ("eos", "<e>"),
            ("pad", "<p>"),
        }
    assert tokenizer.vocab_size % 64 == 0
