"""Training SentencePiece BPE, WordPiece and Unigram: worked cases, the libraries, and the twins."""

import argparse
import inspect
import io
import json
from fractions import Fraction

import pytest
import sentencepiece
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz import Settings, load, save, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.settings import CHOICES, NORMALIZERS
from bpe_viz.core.training.algorithms import lengths_by_step
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging import training
from bpe_viz.formats.table import FORMATS, write
from tests.support.data import PROSE, ROOT, awkward_strings, translation
from tests.support.peers import with_tokenizers
from tests.support.readings import exact_scores
from tests.support.textbook_trainer import TextbookTrainer

CASES = {c["id"]: c for c in json.loads((ROOT / "tests/cases/families.json").read_bytes())}
LLAMA = {
    "normalization_rule_name": "identity",
    "byte_fallback": True,
    "split_digits": True,
    "allow_whitespace_only_pieces": True,
    "remove_extra_whitespaces": False,
    "character_coverage": 0.99995,
}
ENCODE = """
tokenizer = tokenizers.Tokenizer.from_file(given["path"])
if hasattr(tokenizer, "compile"):
    tokenizer = tokenizer.compile()
result = [tokenizer.encode(text, add_special_tokens=False).ids for text in given["texts"]]
"""


def pieces(tokenizer, ids):
    return [tokenizer.token(id).decode() for id in ids]


def history_for(corpus, **rules):
    return training.train_corpus(
        Corpus.of_text(corpus) if isinstance(corpus, str) else Corpus.of_counts(corpus.items()),
        Settings.preset(rules.pop("name"), **rules),
    )


@pytest.mark.parametrize(
    "name", [n for n, c in CASES.items() if n.startswith("sp") and "flags" in c]
)
def test_sentencepiece_cases(either_trainer, name):
    case = CASES[name]
    flags = dict(zip(case["flags"][::2], case["flags"][1::2], strict=True))
    more = {"coverage": float(flags["--coverage"])} if "--coverage" in flags else {}
    rules = Settings.preset(flags["--preset"], vocab_size=int(flags["--vocab-size"]), **more)
    run = train(case["corpus"], rules)
    made = [
        {"left": r.left.decode(), "right": r.right.decode(), "count": r.count} for r in run.rounds
    ]
    assert made == case["merges"]
    tokenizer = run.tokenizer()
    assert run.rounds[0].id == case["first_merge_id"]
    assert pieces(tokenizer, range(run.rounds[-1].id + 1, tokenizer.vocab_size)) == case["alphabet"]
    for encoding in case["encodings"]:
        assert tokenizer.encode(encoding["text"]) == encoding["ids"]
        assert tokenizer.decode(encoding["ids"]) == encoding["decoded"]


@pytest.mark.parametrize("preset", ["llama2", "sentencepiece"])
@pytest.mark.parametrize("language", ["en", "de", "ru", "zh_CN"])
def test_whole_vocabularies_are_sentencepieces(tmp_path, preset, language):
    text = inspect.getsource(argparse) + PROSE if language == "en" else translation(language)
    text = text.replace("\r", "") + "\n<s> <0x41> a</s>b\n" + "long " * 900 + "\nnot ▅ this\n"
    (tmp_path / "corpus").write_bytes(text.encode())
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        input=tmp_path / "corpus",
        model_writer=model,
        model_type="bpe",
        vocab_size=2500,
        minloglevel=2,
        **(LLAMA if preset == "llama2" else {}),
    )
    theirs = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    run = train(text, Settings.preset(preset, vocab_size=2500, max_line_bytes=4192))
    assert pieces(run.tokenizer(), range(2500)) == theirs.id_to_piece(list(range(2500)))
    texts = [*awkward_strings(200), text[:20_000]]
    assert list(map(run.tokenizer().encode, texts)) == theirs.encode(texts)


def test_skipped_lines_are_reported(caplog):
    rules = Settings.preset("llama2", merges=1, max_line_bytes=4192)
    train("a b\n" + "x" * 4193 + "\n" + "y" * 4192, rules)
    assert "skipped 1 line of over 4,192 bytes" in caplog.text


@pytest.mark.parametrize("preset", ["llama2", "sentencepiece", "unigram"])
def test_long_lines_and_the_reserved_character_are_trained_on(preset, caplog):
    words = ["žluťoučký", "kůň▅", "quick"] * 15_000
    rules = Settings.preset(preset, merges=12)
    one_line = train(" ".join(words), rules).tokenizer()
    by_lines = train("\n".join(words), rules).tokenizer()
    ids = one_line.encode("žluťoučký kůň▅ quick")
    assert ids == by_lines.encode("žluťoučký kůň▅ quick")
    assert one_line.decode(ids) == "žluťoučký kůň▅ quick"
    assert not caplog.text


def test_a_continued_run_does_not_inherit_the_line_limit():
    base = train("ab ab", Settings.preset("sentencepiece", merges=0, max_line_bytes=9)).tokenizer()
    assert train("ab " * 50, Settings(base=base, merges=1)).rounds[0].count == 50


@pytest.mark.parametrize(
    ("corpus", "reason"),
    [
        ("aб aб aб", "two scripts"),
        ("11 11 11", "a digit"),
        ("a   bc   bc   bc", "several spaces"),
        ("z" * 200, "too long"),
    ],
)
def test_a_pair_that_is_passed_over_has_its_reason(corpus, reason):
    history = history_for(corpus, name="llama2", merges=20)
    tokens, left = history.vocabulary.tokens, history.passed_over(history.steps, None)
    reasons = {
        (tokens[a] + tokens[b]).decode(): history.obstacle((a, b)).title for (a, b), _ in left
    }
    assert reason in reasons.values()
    assert not history.top_pairs(history.steps, 5)


def test_wordpiece_follows_the_arithmetic(either_trainer):
    case = CASES["wordpiece-toy"]
    history = history_for(case["counts"], name="wordpiece", merges=9)
    names = {id: data.decode() for id, data in history.vocabulary.tokens.items()}
    for step, expected in enumerate(case["rounds"]):
        facts = history.round(step + 1)
        assert [names[id] for id in (*facts.pair, facts.id)] == [
            *expected["pair"],
            expected["token"],
        ]
        assert history.ratio(facts.pair, step) == (
            expected["count"],
            expected["left"],
            expected["right"],
        )
        assert facts.tied == expected["tied"]
        scores = {
            f"{names[a]} {names[b]}": history.ratio((a, b), step).value
            for (a, b), _ in history.top_pairs(step, None)
        }
        assert scores == {pair: Fraction(score) for pair, score in expected["all_scores"].items()}
    third = train(case["counts"], Settings.preset("wordpiece", merges=9)).tokenizer(3)
    assert pieces(third, range(third.vocab_size)) == case["vocabulary_after_3"]
    for encoding in case["encodings_after_3"]:
        assert pieces(third, third.encode(encoding["text"])) == encoding["pieces"]
    by_count = train(case["counts"], Settings.preset("wordpiece", score="count", merges=7))
    assert (
        pieces(by_count.tokenizer(), [r.id for r in by_count.rounds])
        == case["frequency_rule_tokens"]
    )


RULES = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["llama2", "sentencepiece", "wordpiece", "bert", "characters"]),
        "tie": st.sampled_from(CHOICES["tie"]),
        "max_token_length": st.sampled_from([None, 2, 4]),
        "coverage": st.sampled_from([1, 0.9]),
        "min_count": st.integers(1, 2),
        "merges": st.integers(0, 25),
    }
)


@pytest.mark.slow
@settings(max_examples=300, deadline=None)
@given(st.text("aaabb##  1б\u0301.\n", max_size=70), RULES)
def test_the_twins_agree_and_the_record_ranks_as_they_pick(text, rules):
    compiled = history_for(text, **rules)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "Trainer", TextbookTrainer)
        plain = history_for(text, **rules)
    assert (plain.record.rounds.tolist(), plain.stop) == (
        compiled.record.rounds.tolist(),
        compiled.stop,
    )
    for step in range(plain.steps):
        assert plain.top_pairs(step, None) == compiled.top_pairs(step, None)
        assert compiled.top_pairs(step, 2) == plain.top_pairs(step, None)[:2]
        assert compiled.top_pairs(step, 1)[0][0] == compiled.round(step + 1).pair
        assert compiled.uses(step).sum() == compiled.lengths[step]
    tokens = compiled.vocabulary.tokens
    assert len(set(tokens.values())) == len(tokens)


@pytest.mark.parametrize("preset", ["wordpiece", "bert", "llama2", "unigram"])
def test_a_held_out_curve_is_the_length_at_each_step(preset):
    final = snapshot_of(train(PROSE[:2500], Settings.preset(preset, merges=60)).tokenizer())
    text = PROSE[2000:3200] + " Ωmega [CLS]"
    expected = [len(final.earlier(step).encode_ids(text)) for step in range(final.step + 1)]
    assert lengths_by_step(final, [text], Progress()).tolist() == expected


def test_unigram_toy():
    case = CASES["unigram-train-toy"]
    run = train(case["counts"], Settings.preset("characters", algorithm="unigram", vocab_size=10))
    for ours, expected in zip(run.rounds, case["rounds"], strict=False):
        assert (ours.size, list(ours.removed)) == (expected["size"], expected["removed"])
        assert ours.loss == pytest.approx(expected["loss"], abs=1e-4)
    assert len(run.rounds) == 3
    assert exact_scores(run._history, 3) == case["final_scores_times_2_20"]
    for encoding in case["encodings"]:
        assert run.tokenizer().encode(encoding["text"]) == encoding["ids"]


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["llama2", "sentencepiece", "wordpiece", "bert", "unigram"])
@pytest.mark.parametrize("step", [None, 2])
def test_each_export_gives_our_ids_in_its_library(tmp_path, preset, step):
    tokenizer = train(PROSE, Settings.preset(preset, merges=200)).tokenizer(step)
    texts = [*PROSE.splitlines(), "Zebra  42 Ω ﬁne\tday ", ""]
    expected = list(map(tokenizer.encode, texts))
    own = "vocab.txt" if preset in ("wordpiece", "bert") else "own.model"
    for name in ("tokenizer.json", "ours.json", own):
        save(tokenizer, tmp_path / name)
        if (preset, name) != ("wordpiece", own):  # that file does not say how to split
            assert list(map(load(tmp_path / name).encode, texts)) == expected
    for version in ("0.23", "1."):
        asked = {"path": str(tmp_path / "tokenizer.json"), "texts": texts}
        assert with_tokenizers(version, ENCODE, asked) == expected
    if own == "own.model":
        library = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / own))
        assert library.encode(texts) == expected
    else:
        loader = write(snapshot_of(tokenizer), FORMATS["bert"]).loader_for(tmp_path / own)
        code = f"text = given\n{loader}\nresult = ids"
        assert with_tokenizers("0.23", code, PROSE) == tokenizer.encode(PROSE)


@pytest.mark.parametrize("name", NORMALIZERS)
@pytest.mark.parametrize("more", [{}, {"split_digits": True, "max_token_length": 3}])
def test_training_sees_the_text_as_encoding_does(name, more):
    text = "<A>".join(awkward_strings(150)).replace("<0x41>", "")
    run = train(text, Settings(normalize=[name], specials=["<A>"], merges=40, **more))
    assert run.corpus_length(40) == len(run.tokenizer().encode(text)) - 149


@pytest.mark.parametrize("byte_fallback", [False, True])
def test_characters_outside_the_coverage_get_no_token(either_trainer, byte_fallback):
    rules = Settings.preset("characters", coverage=0.85, byte_fallback=byte_fallback)
    tokenizer = train("abab " * 20 + "aéb aéb", rules).tokenizer()
    stand_ins = ["<0xC3>", "<0xA9>"] if byte_fallback else ["<unk>"]
    assert pieces(tokenizer, tokenizer.encode("ababé")) == ["abab", *stand_ins]


def test_a_forced_pair_keeps_its_meaning_when_the_size_changes(either_trainer):
    short, long = (Settings.preset("llama2", merges=merges) for merges in (2, 6))
    words = words_of(Corpus.of_text("hug hug hug pun bun"), short, Progress())
    first = training.train_words(words, short, Progress())
    pair = tuple(first.vocabulary.model.ids[text, False] for text in (b"p", b"u"))
    forced = training.train_words(words, long, Progress(), forced={1: first.dense_pair(pair)})
    assert (forced.round(1).left, forced.round(1).right, forced.round(1).forced) == (
        b"p",
        b"u",
        True,
    )
