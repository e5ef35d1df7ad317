"""SentencePiece, WordPiece and Unigram files, against each format's own library."""

import io
import json
import random
import unicodedata
from contextlib import suppress
from functools import cache

import pytest
import sentencepiece
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.project.importing.opening import kind_of, open_tokenizer
from tests.support import generated
from tests.support.damage import damaged
from tests.support.data import PROSE, ROOT, awkward_strings, hub_file, makers_file, mixed_megabyte
from tests.support.peers import with_tokenizers

MODELS = {
    "Mistral v1": lambda: makers_file("mistral_common/data/tokenizer.model.v1"),
    "Mistral v3": lambda: makers_file(
        "mistral_common/data/mistral_instruct_tokenizer_240323.model.v3"
    ),
    "T5": lambda: hub_file("google-t5/t5-small", "spiece.model"),
    "XLM-R": lambda: hub_file("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"),
}
BERT, T5 = "google-bert/bert-base-uncased", "google-t5/t5-small"
REPOSITORIES = [BERT, T5, "FacebookAI/xlm-roberta-base", "openai/whisper-tiny"]
SPECIALS = ["<s>Hi", "a[MASK]b [CLS]", "x</s> y<mask>", "[REFERENCE_DOC_1]Hi a[REFERENCE_DOC_2] b"]
ENCODE = """
tokenizer = tokenizers.Tokenizer.from_file(given["path"])
template = given["template"]
result = [tokenizer.encode(text, add_special_tokens=template).ids for text in given["texts"]]
"""
STORED = {
    "bpe": "▁ <0x48> ug s ▁ <0xC3> <0xA9>",
    "wordpiece": "hug ##s [UNK]",
    "unigram": "▁ <unk> ug s ▁ <unk>",
}
opened = cache(load)


def by_tokenizers(path, texts, template=False):
    return with_tokenizers(
        "0.23", ENCODE, {"path": str(path), "texts": texts, "template": template}
    )


def check(tokenizer, texts, expected):
    """A long text takes the compiled path, and one with spans the plain one."""
    for text, ids in zip(texts, expected, strict=True):
        assert tokenizer.encode(text) == ids, ascii(text[:200])
        if len(text) < 200_000:
            encoding = tokenizer.encode_with_spans(text)
            assert encoding.ids == ids, ascii(text[:200])
            assert all(0 <= start <= end <= len(text) for start, end in encoding.spans)
            assert [start for start, _ in encoding.spans] == sorted(s for s, _ in encoding.spans)


def hard_texts():
    awkward = [*awkward_strings(), *SPECIALS]
    return [*awkward, mixed_megabyte()[::-1][:150_000], mixed_megabyte() + " ".join(awkward)]


@pytest.mark.network
@pytest.mark.parametrize("name", MODELS)
def test_a_model_file_gives_sentencepieces_ids(name):
    path, texts = MODELS[name](), hard_texts()
    library = sentencepiece.SentencePieceProcessor(model_file=str(path))
    assert kind_of(path) == "tokenizer"
    check(opened(path), texts, library.encode(texts))
    for text in (PROSE, "  two  spaces 水 🦊", ""):
        assert opened(path).decode(library.encode(text)) == library.decode(library.encode(text))


@pytest.mark.network
@pytest.mark.parametrize("repository", REPOSITORIES)
def test_a_tokenizer_json_gives_the_ids_of_tokenizers(repository):
    path, texts = hub_file(repository), hard_texts()
    check(opened(path), texts, by_tokenizers(path, texts))


@pytest.mark.network
def test_vocab_txt_gives_the_ids_of_its_tokenizer_json(tmp_path):
    (tmp_path / "words").write_bytes(hub_file(BERT, "vocab.txt").read_bytes())
    texts = [*awkward_strings(300), *SPECIALS]
    check(load(tmp_path / "words"), texts, by_tokenizers(hub_file(BERT), texts))


@pytest.mark.network
@pytest.mark.parametrize(
    ("source", "pieces"),
    [
        (MODELS["Mistral v1"], ["", "Ｕ", "Ｕ", "Ｕ", "né", " ", "ﬁ", "x"]),
        (MODELS["T5"], ["Ｕn", "é", " ﬁx"]),
        (lambda: hub_file(T5), ["Ｕn", "é", " ﬁx"]),
        (lambda: hub_file(BERT), ["Ｕné", "ﬁ", "x"]),
    ],
)
def test_spans_lead_back_to_the_typed_text(source, pieces):
    text = "Ｕné ﬁx"
    assert [text[a:b] for a, b in opened(source()).encode_with_spans(text).spans] == pieces


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["bpe", "unigram"])
@pytest.mark.parametrize(
    "options",
    [
        {"user_defined_symbols": ["ＡＡ", "ing", "--"]},
        {"byte_fallback": True, "add_dummy_prefix": False},
        {"split_by_whitespace": False, "normalization_rule_name": "nfkc_cf"},
    ],
    ids=["user-defined", "fallback", "unsplit"],
)
def test_sentencepieces_options(tmp_path, algorithm, options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(PROSE.splitlines()),
        model_writer=model,
        model_type=algorithm,
        vocab_size=500,
        hard_vocab_limit=False,
        minloglevel=2,
        **options,
    )
    (tmp_path / "m").write_bytes(model.getvalue())
    texts = [*awkward_strings(500), PROSE, " ".join(awkward_strings(500)) * 30]
    expected = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue()).encode(texts)
    check(load(tmp_path / "m"), texts, expected)
    save(load(tmp_path / "m"), tmp_path / "again.model")
    again = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "again.model"))
    assert again.encode(texts) == expected


@pytest.mark.network
@pytest.mark.parametrize(
    ("source", "names"),
    [
        (MODELS["Mistral v1"], ["tokenizer.json", "ours.json", "again.model"]),
        (MODELS["T5"], ["ours.json", "again.model"]),
        (lambda: hub_file(T5), ["tokenizer.json", "ours.json"]),
        (lambda: hub_file(BERT), ["tokenizer.json", "ours.json", "vocab.txt"]),
    ],
)
def test_what_is_written_is_read_back_and_loads_in_its_library(tmp_path, source, names):
    original, texts = opened(source()), [*awkward_strings(300), PROSE]
    expected = [original.encode(text) for text in texts]
    for name in names:
        save(original, tmp_path / name)
        again = load(tmp_path / name)
        check(again, texts, expected)
        assert again.decode(expected[-1]) == original.decode(expected[-1])
    if "tokenizer.json" in names:
        assert by_tokenizers(tmp_path / "tokenizer.json", texts) == expected
    assert json.loads((tmp_path / "ours.json").read_bytes())["version"] == 3


@pytest.mark.network
@pytest.mark.parametrize("repository", ["FacebookAI/roberta-base", T5])
def test_the_post_processor_survives_conversion(tmp_path, repository):
    save(opened(hub_file(repository)), tmp_path / "ours.json")
    save(load(tmp_path / "ours.json"), tmp_path / "tokenizer.json")
    expected = by_tokenizers(hub_file(repository), ["Hello"], template=True)
    assert by_tokenizers(tmp_path / "tokenizer.json", ["Hello"], template=True) == expected
    assert expected != [opened(hub_file(repository)).encode("Hello")]


@pytest.mark.network
def test_a_format_without_templates_keeps_the_template_in_its_companion(tmp_path):
    save(opened(hub_file(BERT)), tmp_path / "vocab.txt")
    assert load(tmp_path / "vocab.txt").encode("Hello", template=True) == [101, 7592, 102]


@pytest.mark.network
@pytest.mark.parametrize("repository", [BERT, T5, "FacebookAI/roberta-base"])
def test_the_layout_of_tokenizers_1_opens_too(tmp_path, repository):
    from tokenizers import Tokenizer

    (tmp_path / "new").write_text(Tokenizer.from_file(str(hub_file(repository))).to_str(), "utf-8")
    old, new = opened(hub_file(repository)), load(tmp_path / "new")
    texts = [PROSE, *SPECIALS]
    check(new, texts, map(old.encode, texts))
    save(new, tmp_path / "tokenizer.json")
    expected = by_tokenizers(hub_file(repository), texts, template=True)
    assert by_tokenizers(tmp_path / "tokenizer.json", texts, template=True) == expected


@pytest.mark.network
@pytest.mark.parametrize("length", [20, 1000, 400_000, -3])
def test_a_model_that_is_cut_off_says_so(tmp_path, length):
    (tmp_path / "m").write_bytes(MODELS["Mistral v1"]().read_bytes()[:length])
    with pytest.raises(BpeVizError, match="cut off"):
        load(tmp_path / "m")


@pytest.mark.parametrize("name", ["bpe", "wordpiece", "unigram"])
def test_stored_files_of_version_2_open(name):
    tokenizer = load(ROOT / f"tests/stored/tokenizer-v2-{name}.json")
    pieces = [tokenizer.token(id).decode() for id in tokenizer.encode("Hugs é")]
    assert " ".join(pieces) == STORED[name]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["json", "huggingface", "own"])
@pytest.mark.parametrize("name", ["bpe", "wordpiece", "unigram"])
@settings(max_examples=60, deadline=None)
@given(data=st.data())
def test_a_damaged_file_works_or_says_why_not(tmp_path_factory, name, format, data):
    path = tmp_path_factory.getbasetemp() / f"damaged-{name}-{format}"
    own = "bert" if name == "wordpiece" else "sentencepiece"
    stored = load(ROOT / f"tests/stored/tokenizer-v2-{name}.json")
    save(stored, path, own if format == "own" else format, force=True)
    path.write_bytes(data.draw(damaged(path.read_bytes())))
    with suppress(BpeVizError):
        tokenizer = open_tokenizer(path).exact()
        encoding = tokenizer.encode("Hugs é <s> 水")
        assert len(encoding.ids) == len(encoding.spans)
        tokenizer.decode(encoding.ids)


def test_a_models_rules_for_decoding_are_followed_and_written_back(tmp_path):
    (tmp_path / "rules.tsv").write_text("5E 61\t41\n")  # ^a is A
    rules = str(tmp_path / "rules.tsv")
    data = generated.sentencepiece_model(random.Random(0), denormalization_rule_tsv=rules,
                                         user_defined_symbols=["^"])  # fmt: skip
    (tmp_path / "m").write_bytes(data)
    save(load(tmp_path / "m"), tmp_path / "ours.json")
    save(load(tmp_path / "ours.json"), tmp_path / "again.model")
    for tokenizer in (load(tmp_path / "m"), load(tmp_path / "again.model")):
        assert tokenizer.decode(tokenizer.encode("^ab")) == "Ab"


def test_tokenizers_applies_the_table_of_replacements_as_sentencepiece_does(tmp_path):
    original = train(
        PROSE + " ガ 한 ế", Settings.preset("llama2", normalize=["nmt-nfkc"])
    ).tokenizer()
    save(original, tmp_path / "tokenizer.json")
    texts = [t for t in awkward_strings() if "<unk>" not in t]
    texts += [
        unicodedata.normalize("NFD", "ガ 한 ế"),
        "ｶﾞ ﬁ\u0301 Ａ\u0301 ê\u0301 \u0628\u0651\u064e",
    ]
    assert by_tokenizers(tmp_path / "tokenizer.json", texts) == list(map(original.encode, texts))


def test_a_stored_file_of_version_3_opens():
    tokenizer = load(ROOT / "tests/stored/tokenizer-v3.json")
    ids = tokenizer.encode("Hugs <e>pug", template=True)
    assert [tokenizer.token(id).decode() for id in ids] == ["<b>", "hugs", "<e>", "pug"]
