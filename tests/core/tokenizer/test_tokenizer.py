from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.errors import Cancelled
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.training.algorithms import lengths_by_step
from bpe_viz.story.merging.trace import trace
from tests.support.readings import merge_word, traced_ids
from tests.support.strategies import all_settings, awkward, corpora


@given(corpora, all_settings(), awkward | st.text(st.characters()))
def test_bytes_round_trip_with_spans_that_cover_the_text(corpus, settings, text):
    if settings.split in ("whitespace", "spaces", "bert"):  # these drop the spaces
        settings = Settings(specials=settings.specials, min_count=1)
    tokenizer = train(corpus, Settings(**vars(settings) | {"alphabet": "bytes"})).tokenizer()
    encoded = tokenizer.encode_with_spans(text)
    assert encoded.ids == tokenizer.encode(text)
    valid = "".join("\ufffd" * 3 if "\ud800" <= char <= "\udfff" else char for char in text)
    for ids in (encoded.ids, tokenizer.encode(text, longest_match=True)):
        assert tokenizer.decode(ids) == valid
        assert tokenizer.decode_bytes(ids) == text.encode("utf-8", "surrogatepass")
    owners = [at for at, char in enumerate(text) for _ in char.encode("utf-8", "surrogatepass")]
    for id, span in zip(encoded.ids, encoded.spans, strict=True):
        size = len(tokenizer.token(id))
        assert span == (owners[0], owners[size - 1] + 1)
        del owners[:size]


def test_half_a_surrogate_pair_is_encoded_but_never_decoded():
    tokenizer = train("aaab").tokenizer()
    assert tokenizer.encode("x\ud800") == [120, 0xED, 0xA0, 0x80]
    assert tokenizer.decode([120, 0xED, 0xA0, 0x80]) == "x\ufffd\ufffd\ufffd"
    assert tokenizer.decode_bytes([0xED, 0xA0, 0x80]) == b"\xed\xa0\x80"


@given(corpora, all_settings(), corpora)
def test_bulk_encoding_curves_and_traces_agree_with_encoding_by_words(corpus, settings, text):
    tokenizer = train(corpus, settings).tokenizer()
    final = snapshot_of(tokenizer)
    earlier = [tokenizer.at_step(step) for step in range(tokenizer.step + 1)]
    steps = [at.encode_with_spans(text).ids for at in earlier]
    assert [at.encode(text) for at in earlier] == steps
    assert lengths_by_step(final, [text], Progress()).tolist() == list(map(len, steps))
    assert lengths_by_step(final, [text] * 2, Progress()).tolist() == [2 * len(s) for s in steps]
    traced = trace(final, text)
    assert traced_ids(traced) == steps[-1]
    for event, rank in enumerate(traced.ranks):
        assert traced.candidates(event)[0][0] == rank
    assert traced.candidates(len(traced.ranks)) == []


def test_a_long_word_takes_a_linear_number_of_look_ups():
    class Counting(dict):
        calls = 0

        def get(self, key, default):
            self.calls += 1
            return super().get(key, default)

    vocabulary = snapshot_of(train("ab" * 512, Settings(merges=9)).tokenizer()).vocabulary
    ranks = Counting(vocabulary.model.ranks)
    ids, _ = merge_word(list(b"ab" * 51_200), ranks, vocabulary.merges, 9)
    assert ids == [264] * 200
    assert ranks.calls < 3 * 102_400


def test_specials_follow_the_step_and_the_longest_wins():
    run = train("ab ab ab", Settings(specials=["<s>", "<s>x"]))
    assert run.tokenizer(0).encode("<s>x<s>") == [257, 256]
    assert run.tokenizer(1).encode("<s>xab") == [258, 256]
    assert run.tokenizer(1).decode([258, 256]) == "<s>xab"
    assert run.tokenizer(0).encode("<s>", special=False) == list(b"<s>")


@pytest.mark.parametrize("attached", [False, True])
def test_a_marker_never_collides_with_its_own_characters(attached):
    text = "a_ a a_b _ __ a_ a"
    tokenizer = train(text, Settings.preset("textbook", attach_marker=attached)).tokenizer()
    assert tokenizer.decode(tokenizer.encode(text)) == text


def test_character_ids_and_the_unknown_token():
    tokenizer = train("ba", Settings.preset("subword-nmt", merges=0, specials=["<s>"])).tokenizer()
    tokens = [tokenizer.token(id) for id in range(tokenizer.vocab_size)]
    assert tokens == [b"a", b"a</w>", b"b", b"b</w>", b"<unk>", b"<s>"]
    assert tokenizer.encode("<unk>") == [4] * 5


def test_bad_ids_and_steps_are_named():
    run = train("ab ab ab")
    with pytest.raises(BpeVizError, match="id 257"):
        run.tokenizer(1).decode([257])
    with pytest.raises(BpeVizError, match="no step 9"):
        run.tokenizer(9)


def test_nothing_is_invisible_and_no_byte_is_a_replacement_character():
    assert visible(b" a\n\t\xf0\x9f") == "·a↵→‹F0›‹9F›"
    assert visible("\u200b\xa0".encode()) == "‹U+200B›°"


@pytest.mark.parametrize("rules", [{}, {"pattern": r"\w+"}])
def test_an_encoding_that_was_cancelled_leaves_later_ones_right(rules):
    text = " ".join(map(str, range(200_000))) + "<s>"
    snapshot = snapshot_of(train(text[:999], Settings(specials=["<s>"], **rules)).tokenizer())
    expected = snapshot.encode(text[-9000:]).ids
    assert snapshot.encode_ids(text[-9000:]) == expected
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        snapshot.encode_ids(text, progress=progress)
    assert snapshot.encode_ids(text[-9000:]) == expected


@pytest.mark.slow
def test_threads_can_share_a_tokenizer():
    texts = [" ".join(map(str, range(start, start + 3000))) for start in range(0, 40_000, 1000)]
    tokenizer = train(texts[0]).tokenizer()
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(tokenizer.encode, texts))
    assert found == [tokenizer.encode_with_spans(text).ids for text in texts]
