"""A shrunk tokenizer cuts its corpus as before, still spells every text, and maps its ids back."""

import json
import random
from collections import Counter

import pytest

from bpe_viz import BpeVizError, Settings, audit, load, save, shrink, train, verify
from tests.support.data import MULTILINGUAL, PROSE, awkward_strings, hub_file, makers_file
from tests.support.peers import library_tokenizer, with_tokenizers

CORPUS = f"{PROSE[:700]} <s> Ω"
FAMILIES = {
    "bytes": Settings(merges=300, specials=["<s>"], pad_to=8),
    "marker": Settings.preset("sennrich", merges=300),
    "fallback": Settings(alphabet="chars", split="sentencepiece", byte_fallback=True, merges=300),
    "wordpiece": Settings(algorithm="wordpiece", alphabet="chars", split="bert", merges=300),
    "unigram": Settings(algorithm="unigram", alphabet="chars", split="sentencepiece", merges=200),
}


@pytest.fixture(scope="module", params=FAMILIES)
def tokenizer(request):
    return train(PROSE, FAMILIES[request.param]).tokenizer()


def old_ids_of(small, text, **options):
    old_ids = small.old_ids
    return [old_ids[id] for id in small.encode(text, **options)]


def from_vocabulary(tmp_path, model, pre_tokenizer=None):
    path = tmp_path / "given.json"
    document = {"added_tokens": [], "pre_tokenizer": pre_tokenizer or {"type": "WhitespaceSplit"}}
    path.write_text(json.dumps(document | {"model": model}))
    return load(path)


def test_the_corpus_keeps_its_tokens_and_each_id_leads_to_its_old_one(tokenizer):
    small = shrink(tokenizer, CORPUS)
    assert small.vocab_size == len(small.old_ids) < tokenizer.vocab_size
    assert old_ids_of(small, CORPUS) == tokenizer.encode(CORPUS)
    assert small.old_ids == sorted(set(small.old_ids))
    for id in set(small.encode(MULTILINGUAL)):
        assert small.token(id) == tokenizer.token(small.old_ids[id])
    assert small.specials.keys() >= tokenizer.specials.keys()
    assert tokenizer.old_ids is None


def test_every_size_is_exact_and_still_spells_every_text(tokenizer):
    lossless, texts = shrink(tokenizer, CORPUS), [PROSE, *awkward_strings(40)]
    least = shrink(tokenizer, CORPUS, min_count=10**6).vocab_size
    assert shrink(tokenizer, CORPUS, vocab_size=lossless.vocab_size).old_ids == lossless.old_ids
    for size in (least, least + 1, least + 40, lossless.vocab_size + 20):
        for small in (shrink(tokenizer, given, vocab_size=size) for given in (CORPUS, ())):
            assert small.vocab_size == size
            assert len(audit(small).unreachable) <= len(audit(tokenizer).unreachable)
            for text in texts:
                assert small.decode(small.encode(text)) == tokenizer.decode(tokenizer.encode(text))
    with pytest.raises(BpeVizError, match=f"fewer than {least:,} tokens"):
        shrink(tokenizer, vocab_size=least - 1)


def test_a_least_count_keeps_the_frequent_tokens_and_drops_more(tokenizer):
    small, counts = shrink(tokenizer, CORPUS, min_count=3), Counter(tokenizer.encode(CORPUS))
    assert {id for id, count in counts.items() if count >= 3} <= set(small.old_ids)
    assert small.vocab_size < shrink(tokenizer, CORPUS).vocab_size


def test_the_library_and_our_own_json_open_it_the_same(tokenizer, tmp_path):
    small = shrink(tokenizer, CORPUS)
    save(small, tmp_path / "tokenizer.json")
    assert library_tokenizer(tmp_path / "tokenizer.json").encode(PROSE).ids == small.encode(PROSE)
    written = json.loads((tmp_path / "tokenizer.json.id_map.json").read_bytes())
    save(small, tmp_path / "own.json")
    assert written["old_ids"] == load(tmp_path / "own.json").old_ids == small.old_ids


def test_without_a_corpus_the_earliest_merges_or_likeliest_tokens_stay():
    merging = train(PROSE, Settings(merges=300, specials=["<s>"])).tokenizer()
    assert verify(shrink(merging, vocab_size=300), merging.at_step(43)).agree
    unigram = train(PROSE, FAMILIES["unigram"]).tokenizer()  # its ids run from the likeliest down
    longer = [id for id in range(unigram.vocab_size) if len(unigram.token(id).decode()) > 1]
    small = shrink(unigram, vocab_size=unigram.vocab_size - 50)
    assert sorted(set(range(unigram.vocab_size)) - set(small.old_ids)) == longer[-50:]


def test_a_size_with_a_corpus_beats_the_earliest_merges_on_it(tokenizer):
    size = shrink(tokenizer, CORPUS).vocab_size - 20
    fitted, blind = (shrink(tokenizer, given, vocab_size=size) for given in (CORPUS, ()))
    assert len(fitted.encode(CORPUS)) < len(blind.encode(CORPUS))


def test_of_several_merges_for_one_token_the_one_that_applies_stays(tmp_path):
    draw = random.Random(1)
    for _ in range(30):
        names = ["a", "b", *{"".join(draw.choices("ab", k=draw.randint(2, 4))) for _ in range(14)}]
        vocab = {name: id for id, name in enumerate(sorted(names))}
        merges = [[left, right] for left in vocab for right in vocab if left + right in vocab]
        draw.shuffle(merges)
        given = from_vocabulary(tmp_path, {"type": "BPE", "vocab": vocab, "merges": merges})
        text = "".join(draw.choices("aab ", k=12)) + "a"
        assert old_ids_of(shrink(given, text), text) == given.encode(text)


def test_wordpiece_keeps_a_dead_end_and_a_character_that_has_no_token_of_its_own(tmp_path):
    names = ["[UNK]", "a", "b", "##b", "ab", "##bc", "bd", "ba", "##a"]
    vocab = {name: id for id, name in enumerate(names)}
    model = {"type": "WordPiece", "vocab": vocab, "unk_token": "[UNK]"}
    options = {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    small = shrink(from_vocabulary(tmp_path, model | options), "abc")
    assert [names[old] for old in old_ids_of(small, "abc bd")] == ["[UNK]", "bd"]
    assert vocab["ba"] not in small.old_ids


def test_a_run_that_continues_another_is_shrunk_whole():
    base = train(PROSE, Settings(merges=50, specials=["<s>"])).tokenizer()
    extended = train(MULTILINGUAL, Settings(base=base, merges=80)).tokenizer()
    assert old_ids_of(shrink(extended, CORPUS), CORPUS) == extended.encode(CORPUS)


@pytest.mark.network
@pytest.mark.slow
@pytest.mark.parametrize("repository", ["google-bert/bert-base-uncased", "google-t5/t5-small"])
def test_a_real_template_follows_also_for_a_pair_of_texts(repository, tmp_path):
    original = load(hub_file(repository))
    small = shrink(original, MULTILINGUAL)
    save(small, tmp_path / "tokenizer.json")
    code = "result = [tokenizers.Tokenizer.from_file(f).encode(*given[0]).ids for f in given[1]]"
    files = [str(hub_file(repository)), str(tmp_path / "tokenizer.json")]
    before, after = with_tokenizers("0.23", code, [PROSE[:900].split(".")[:2], files])
    assert [small.old_ids[id] for id in after] == before


@pytest.mark.slow
def test_a_sentencepiece_model_is_one_again(tmp_path):
    from sentencepiece import SentencePieceProcessor

    path = makers_file("mistral_common/data/tokenizer.model.v1")
    small = shrink(load(path), MULTILINGUAL)
    save(small, tmp_path / "small.model")
    before, after = (SentencePieceProcessor(str(at)) for at in (path, tmp_path / "small.model"))
    old_ids = small.old_ids
    assert [old_ids[id] for id in after.encode(MULTILINGUAL)] == before.encode(MULTILINGUAL)


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        ((), {}, "needs a corpus"),
        ((), {"min_count": 2}, "needs a corpus"),
        ("", {}, "has no words"),
        ("a", {"min_count": 2, "vocab_size": 300}, "not both"),
        ("a", {"min_count": 0}, "1 or more, not 0"),
        ("a", {"vocab_size": 2.5}, "whole number"),
        ("\ud800", {}, "half a surrogate"),
    ],
)
def test_what_cannot_be_meant_is_refused(texts, options, cause):
    with pytest.raises(BpeVizError, match=cause):
        shrink(train("aaab").tokenizer(), texts, **options)
