"""Why a word becomes its tokens, as `trace` and the window tell it."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest

from bpe_viz import BpeVizError, Settings, load, trace, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.why import StagedWord, TypedWord, explain
from tests.support.data import AWKWARD, PROSE, UNSEEN, hub_file


def all_cuts(word, scores):
    if not word:
        yield []
    for end in range(1, len(word) + 1):
        if word[:end] in scores:
            yield from ([word[:end], *rest] for rest in all_cuts(word[end:], scores))


def last_sentence(*arguments, **options):
    return explain(*arguments, **options).spoken.splitlines()[-1]


@pytest.mark.network
def test_bpe_applies_the_files_merges_and_stops_at_pairs_that_it_lacks():
    path = hub_file("HuggingFaceTB/SmolLM2-135M-Instruct")
    listed = json.loads(path.read_bytes())["model"]["merges"]
    listed = [merge if isinstance(merge, str) else " ".join(merge) for merge in listed]
    [word] = trace(tokenizer := load(path), "Unbelievable")
    assert all(listed[n - 1] == f"{a.decode()} {b.decode()}" for n, a, b in word["merges"])
    assert word["unmerged"] == [(b"Un", b"belie"), (b"belie", b"vable")]
    assert not {"Un belie", "belie vable"} & set(listed)
    told = explain(snapshot_of(tokenizer), TypedWord(4), "Unbelievable")
    assert [line.label for line in told.lines[1:-1]] == [f"merge {m[0]:,}" for m in word["merges"]]
    assert told.spoken.endswith(word["why"])


@pytest.mark.parametrize("preset", ["default", "sennrich", "llama2", "bert", "unigram"])
def test_each_token_leads_to_a_story_that_has_it_and_that_trace_tells_too(preset):
    tokenizer = train(PROSE[:900], Settings.preset(preset, merges=40)).tokenizer()
    snapshot, text = snapshot_of(tokenizer), f"{AWKWARD[:60]} ½ <s>{UNSEEN[:20]} [CLS] the"
    endings = {(tuple(word["ids"]), word["why"]) for word in trace(tokenizer, text)}
    found = snapshot.encode(text)
    for id, (start, _) in zip(found.ids, found.spans, strict=True):
        told = explain(snapshot, TypedWord(start, id), text)
        ids = tuple(symbol.id for symbol in told.lines[-1].symbols)
        assert id in ids
        assert (ids, told.spoken.splitlines()[-1]) in endings


def test_a_later_merge_is_named_unless_it_is_being_guessed():
    early = snapshot_of(train({"abc": 5}).tokenizer()).earlier(1)
    stop = "It stops here: “ab” + “c” is not in the merge list yet."
    assert last_sentence(early, StagedWord("abc")) == f"{stop} Merge 2 will join “ab” + “c”."
    assert last_sentence(early, StagedWord("abc"), last_step=1) == stop


def test_a_word_that_is_looked_up_whole_claims_no_merges():
    vocabulary = snapshot_of(train({"abc": 5}).tokenizer()).vocabulary
    model = replace(vocabulary.model, whole_words=True)
    told = explain(Snapshot.final(replace(vocabulary, model=model)), StagedWord("abc"))
    assert [line.label for line in told.lines] == ["3 bytes", "ids"]
    assert "looks that up" in told.spoken


def test_a_long_word_is_shown_around_each_merge_and_a_huge_one_is_refused():
    snapshot = snapshot_of(train(PROSE, Settings(split="none", merges=30)).tokenizer())
    merges = explain(snapshot, TypedWord(0), PROSE[:900]).lines[1:-1]
    assert len(merges) > 20
    for line in merges:
        assert len(line.symbols) < 30
        assert line.made in [symbol.id for symbol in line.symbols]
    with pytest.raises(BpeVizError, match="4,000 characters"):
        explain(snapshot, TypedWord(0), "a" * 4000)


@pytest.mark.network
def test_wordpiece_lists_every_match_that_it_tried():
    hugs, fox, long = trace(
        load(hub_file("google-bert/bert-base-uncased")), f"Hugsy a🦊 {'x' * 101}"
    )
    assert hugs["attempts"] == [
        (b"hugsy", None),
        (b"hugs", hugs["ids"][0]),
        (b"##y", hugs["ids"][1]),
    ]
    assert fox["why"] == "Not even “##🦊” is a token, so the whole word becomes the unknown token."
    assert long["attempts"] == []
    assert "over 100 characters" in long["why"]


@pytest.mark.network
def test_unigrams_two_paths_are_the_best_two_of_all_ways_to_cut_the_word():
    path = hub_file("google-t5/t5-small")
    scores = dict(json.loads(path.read_bytes())["model"]["vocab"])
    for word in trace(load(path), "Unbelievable tokenizers " + " ".join(PROSE.split()[:30])):
        sums = sorted(sum(map(scores.get, cut)) for cut in all_cuts(word["word"], scores))
        best, second = word["best"], word["runner_up"]
        assert best["tokens"] == word["tokens"]
        if len(sums) == 1:
            assert second is None
            continue
        assert second["tokens"] != best["tokens"]
        assert b"".join(second["tokens"]).decode() == word["word"]
        assert [second["sum"], best["sum"]] == pytest.approx(sums[-2:], abs=1e-4)
        assert second["scores"] == pytest.approx([scores[t.decode()] for t in second["tokens"]])


def test_a_word_with_one_path_has_no_runner_up():
    tokenizer = train(PROSE[:900], Settings.preset("unigram", merges=40)).tokenizer()
    [word] = trace(tokenizer, "🦊")
    assert word["runner_up"] is None
    assert "no other way" in word["why"]


def test_the_pairs_that_are_left_are_the_neighbours_in_the_result():
    tokenizer = train(PROSE, Settings(merges=50)).tokenizer()
    for word in trace(tokenizer, AWKWARD):
        assert word["unmerged"] == list(pairwise(word["tokens"]))
        assert not set(word["unmerged"]) & set(tokenizer.merges)
