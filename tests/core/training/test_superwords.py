"""SuperBPE: a tokenizer goes on under a split that lets merges cross spaces."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.algorithms import bpe
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.counting.word_counts import count_words
from bpe_viz.core.text.splitting import Splitter
from tests.support.data import AWKWARD, MULTILINGUAL, PROSE, UNSEEN, hub_file
from tests.support.peers import library_tokenizer, with_tokenizers

SPLIT = Splitter.of("superwords")
texts = st.text("ab é.!/\n1", max_size=80)


def superbpe(base, text=PROSE, **changes):
    return train(text, Settings(base=base, split="superwords", **{"merges": 100} | changes))


@pytest.fixture(scope="module")
def tokenizer():
    return superbpe(train(PROSE, Settings(merges=200)).tokenizer()).tokenizer()


def test_only_numbers_runs_of_punctuation_and_spare_spaces_cut_a_text():
    assert list(SPLIT.words("Of the 1234 ships,\nall   sank...\nOh.")) == [
        *("Of the ", "123", "4", " ships,\nall", "  ", " sank", "...\n", "Oh."),
    ]


@given(texts, st.integers(0, 12))
def test_it_equals_plain_bpe_on_longer_words(text, first):
    base = train(text, Settings(merges=first, min_count=1)).tokenizer()
    words = [(tuple(bpe.tokenize(word, base.merges)), 1) for word in SPLIT.words(text)]
    expected = list(base.merges)
    while len(expected) < len(base.merges) + 10 and (counts := bpe.count_pairs(words)):
        expected.append(bpe.pick(counts))
        words = bpe.merge_all(words, expected[-1])
    assert superbpe(base, text, merges=10, min_count=1).tokenizer().merges == expected


def test_tokens_cross_spaces_and_the_text_gets_shorter_than_as_usual(tokenizer):
    assert b" of the" in map(tokenizer.token, range(tokenizer.vocab_size))
    usual = train(PROSE, Settings(merges=300)).tokenizer()
    assert tokenizer.merges[:200] == usual.merges[:200]
    assert len(tokenizer.encode(PROSE)) < len(usual.encode(PROSE))
    assert tokenizer.decode(tokenizer.encode(MULTILINGUAL)) == MULTILINGUAL


@pytest.mark.parametrize("name", ["ours.json", "tokenizer.json", "ranks.tiktoken"])
def test_an_export_opens_with_the_same_ids(tokenizer, tmp_path, name):
    save(tokenizer, tmp_path / name)
    assert load(tmp_path / name).encode(MULTILINGUAL) == tokenizer.encode(MULTILINGUAL)


@pytest.mark.slow
def test_the_stock_library_loads_the_export(tokenizer, tmp_path):
    save(tokenizer, path := tmp_path / "tokenizer.json")
    given = [PROSE, AWKWARD, UNSEEN]
    expected = list(map(tokenizer.encode, given))
    assert [list(library_tokenizer(path).encode(text).ids) for text in given] == expected
    code = "result = [tokenizers.Tokenizer.from_file(given[0]).encode(t).ids for t in given[1]]"
    assert with_tokenizers("0.23", code, [str(path), given]) == expected


@pytest.mark.slow
@pytest.mark.network
def test_cutting_at_seams_changes_no_id_even_where_bytes_have_no_token():
    snapshot = snapshot_of(load(hub_file("HuggingFaceTB/SmolLM2-135M-Instruct")))
    model, text = snapshot.model, MULTILINGUAL + " th\x04e a\x06nd"
    words = count_words(Corpus.of_text(text), SPLIT, (), Progress())
    whole = model.segment_all(words, snapshot.step, snapshot.unknown, Progress())
    in_pieces = model.segment_in_pieces(words, snapshot.unknown, Progress())
    assert [each.tolist() for each in in_pieces] == [each.tolist() for each in whole]


@pytest.mark.parametrize(("preset", "why"), [("sennrich", "drops the spaces"), ("llama2", "▁")])
def test_a_base_without_a_space_to_merge_is_refused(preset, why):
    base = train(PROSE, Settings.preset(preset, merges=9)).tokenizer()
    with pytest.raises(BpeVizError, match=f"cannot be continued across spaces: .*{why}"):
        superbpe(base)
