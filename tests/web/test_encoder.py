"""The page's encoder gives Python's ids, in a real browser."""

import json
import random
from dataclasses import replace

import pytest

from bpe_viz import Settings, load
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.text import normalizers
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.normalizing import Normalizers, PrefixSpace
from bpe_viz.core.text.splitting import DIGITS, KNOWN_PATTERNS, SplitRule, Splitter
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.core.tokenizer.settings import CHOICES, NORMALIZERS, PRESETS
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.stages import normalizer_of
from bpe_viz.web.markup import script
from bpe_viz.web.vocabularies import Vocabularies
from tests.support.data import LANGUAGES, MULTILINGUAL, PROSE, UNSEEN, awkward_strings, hub_file
from tests.support.pages import trained

ORDINARY = [
    "",
    " ",
    "It's 12 o'clock.\n  The END ",
    "Größe, déjà vu, 中文，Ａ한글 ﬁ ΟΔΟΣ 🦊 \U0001fae8",
]
TEXTS = [
    *ORDINARY,
    *awkward_strings(120),
    *(text[:60] for text in LANGUAGES.values()),
    UNSEEN,
    "a" * 150,
    "x'ſ x'S x'lL x'Ve \ufeff\x1f\x85 \U00020000\U00010400 ǅ __proto__ constructor",
    " <|end|>  a <|end|><|end|>\t[MASK] </s> The <s>b",
]
ENCODE = """([data, steps, texts]) => {
    const encoder = createEncoder(new Vocabulary(JSON.parse(data)));
    const encode = (text, step) => encoder.encode(text, step) ?? encoder.refused;
    return JSON.stringify(steps.map((step) => JSON.parse(texts).map((text) => encode(text, step))));
}"""


@pytest.fixture(scope="module")
def encode(browser):
    """For each step and text, the ids and spans, or the character that was refused."""
    page = browser.new_page()
    for name in ("encoder", "vocabulary"):
        page.evaluate(f"() => {{ {script(name)}; Object.assign(window, modules.{name}); }}")

    def encode_(final, steps, texts):
        vocabularies = Vocabularies()
        vocabularies.number(final, steps)
        data = json.dumps(vocabularies.data()[0])
        return json.loads(page.evaluate(ENCODE, [data, steps, json.dumps(texts)]))

    yield encode_
    page.close()


def final_of(settings, text=MULTILINGUAL):
    return trained(text, settings).timeline.final


def assert_same(encode, final, texts=TEXTS, may_refuse=False):
    steps = sorted({0, final.step // 3, final.step})
    for step, results in zip(steps, encode(final, steps, texts), strict=True):
        snapshot = final.earlier(step)
        refused = [text for text, got in zip(texts, results, strict=True) if isinstance(got, str)]
        assert len(refused) <= (len(texts) // 2 if may_refuse else 0)
        assert not set(refused).intersection(ORDINARY)
        for text, got in zip(texts, results, strict=True):
            if isinstance(got, str):
                assert got
                continue
            expected = snapshot.encode(text)
            assert got["ids"] == expected.ids, (step, text)
            if not final.vocabulary.normalizer.steps or text in ORDINARY[:3]:
                units = [len(text[:at].encode("utf-16-le")) // 2 for at in range(len(text) + 1)]
                assert got["spans"] == [[units[a], units[b]] for a, b in expected.spans], text


def changed(final, **stages):
    return Snapshot.final(replace(final.vocabulary, **stages))


@pytest.fixture(scope="module")
def unsplit():
    """Its merges cross every boundary, so a wrong cut shows in the ids."""
    text = MULTILINGUAL + "".join(TEXTS)
    return final_of(Settings(split="none", merges=700, min_count=1, specials=["<|end|>"]), text)


@pytest.mark.slow
@pytest.mark.parametrize("name", KNOWN_PATTERNS)
def test_every_split(encode, unsplit, name):
    rules = Splitter.of(name).rules
    for chain in rules, (*rules, SplitRule(r"\p{N}")), (SplitRule(DIGITS), *rules):
        final = changed(unsplit, splitter=Splitter(chain))
        # With each word a token of its own, the ids tell every cut.
        words = {piece.text.encode() for text in TEXTS for piece in final.pipeline.pieces(text)}
        more = enumerate(sorted(words - set(final.model.tokens.values())), final.size)
        model = replace(final.model, tokens={**final.model.tokens, **dict(more)}, whole_words=True)
        final = changed(final, model=model)
        [results] = encode(final, [final.step], TEXTS)
        assert [got["ids"] for got in results] == list(map(final.encode_ids, TEXTS))


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        *({"split": split} for split in CHOICES["split"] if split != "sentencepiece"),
        *({"normalize": [name]} for name in NORMALIZERS),
        {"split_digits": True, "normalize": ["nfkc", "lowercase"], "byte_order": "gpt2"},
    ],
    ids=str,
)
def test_every_setting(encode, changes):
    final = final_of(Settings(merges=60, specials=["<|end|>"], **changes))
    assert_same(encode, final, may_refuse=changes.get("normalize") == ["nmt-nfkc"])


@pytest.mark.parametrize("name", [name for name in PRESETS if "alphabet" in PRESETS[name]])
def test_every_preset_of_characters(encode, name):
    size = {"vocab_size": 700} if name == "unigram" else {"merges": 90}
    final = final_of(Settings.preset(name, eos="<|end|>", **size))
    assert_same(encode, final, may_refuse="nmt-nfkc" in PRESETS[name].get("normalize", ()))


def test_unigram_with_bytes_and_a_sum_that_starts_afresh(encode):
    settings = Settings.preset("unigram", vocab_size=500, normalize=(), byte_fallback=True)
    final = final_of(settings, PROSE[:3000])
    assert final.step > 1
    draw = random.Random(1)
    long = "".join(draw.choices(["eee", "ll", "l", "...", " ", "the", "Ω", "ss", "s"], k=14_000))
    assert_same(encode, final, [*TEXTS, long])


@pytest.mark.parametrize(
    "steps",
    [
        [normalizers.UnicodeForm("NFKD"), normalizers.StripAccents(), normalizers.Strip()],
        [normalizers.Replace(" {2,}", " ", True), normalizers.Replace("'s", "$&"), PrefixSpace()],
        [normalizers.Lowercase(), normalizers.Metaspace(prepend="first")],
        [normalizers.Metaspace(by_words=True)],
        [SentencePieceNormalizer(kept=("  #", "ing"))],
    ],
)
def test_the_normalizers_and_added_tokens_of_imports(encode, unsplit, steps):
    [end] = unsplit.specials
    specials = (
        replace(end, lstrip=True, rstrip=True),
        replace(end, text="The", id=end.id + 1, late=True),
        replace(end, text="<|", id=end.id + 2),
    )
    assert_same(encode, changed(unsplit, normalizer=Normalizers(tuple(steps)), specials=specials))


@pytest.mark.parametrize("whole_words", [False, True])
def test_a_run_that_continues_another(encode, whole_words):
    old = final_of(Settings(merges=80, specials=["<|end|>"]), PROSE[:2000])
    base = Base.of("old", changed(old, model=replace(old.model, whole_words=whole_words)))
    final = final_of(Settings(base=base, merges=60))
    assert final.inherited
    assert_same(encode, final)


@pytest.mark.network
@pytest.mark.parametrize(
    "name", ["openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small"]
)
def test_published_tokenizers(encode, name):
    final = snapshot_of(load(hub_file(name)))
    assert_same(encode, final, [*TEXTS, PROSE[:3000]], may_refuse="t5" in name)


@pytest.mark.slow
def test_characters_of_any_unicode_version_are_exact_or_refused(encode, unsplit):
    draw = random.Random(2)
    texts = [f"a{chr(draw.randrange(0xE000, 0x20000))}1" for _ in range(500)]
    texts += [f"a{chr(draw.randrange(0x3400))}1" for _ in range(500)]
    split = changed(unsplit, splitter=Splitter.of("gpt4o"))
    assert_same(encode, split, texts)
    for names in ["bert-uncased"], ["nfkc"], ["nmt-nfkc"]:
        normalizer = normalizer_of(Settings(normalize=names))
        assert_same(encode, changed(split, normalizer=normalizer), texts, may_refuse=True)


def test_what_it_cannot_vouch_for_is_refused(encode, unsplit):
    final = changed(unsplit, normalizer=normalizer_of(Settings(normalize=["nfc", "nmt-nfkc"])))
    texts = ["a\ud83e", "a\U00050000", "q\u0301"]
    assert encode(final, [0], texts) == [["\ud83e", "\U00050000", "\u0301"]]


def test_every_capital_is_lowered_as_in_python(encode, unsplit):
    capitals = "".join(c for c in map(chr, range(0x20000)) if c.lower() != c)
    normalizer = normalizer_of(Settings(normalize=["lowercase"]))
    assert_same(encode, changed(unsplit, normalizer=normalizer), [capitals])
