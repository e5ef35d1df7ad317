"""Each export, loaded by the very lines that the dialog offers, gives our ids."""

import csv
import itertools
from dataclasses import replace
from functools import cache

import pytest
import regex

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.text.normalizing import Normalizers, PrefixSpace
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.formats import table
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.project.exporting.storing import Request, export
from tests.support.data import MULTILINGUAL, PROSE, UNSEEN, hub_file
from tests.support.peers import with_tokenizers

SPLITS = [{"split": name} for name in ("gpt2", "gpt4", "gpt4o", "whitespace", "none")]
SPLITS += [
    {"pattern": p} for p in (r"(\w+)|\d{,2}\.", r"^\W|\b[^\w\s]+| \pL+$| ", r"(?i)'ll|[a-f-]+")
]
BYTES = [split | {"byte_order": order} for split in SPLITS for order in ("value", "gpt2")]
MARKERS = [
    {"alphabet": "chars", "split": "whitespace", "end_of_word": marker, "attach_marker": attached}
    for marker, attached in itertools.product(("_", "</w>", "§§"), (False, True))
]
EVERY = BYTES + [split | {"alphabet": "chars"} for split in SPLITS] + MARKERS
TEXTS = [MULTILINGUAL, UNSEEN, ""]


@cache
def _run(settings):
    return train(MULTILINGUAL, settings)


def tokenizers_for(choices, steps=(None, 40, 0)):
    for choice, step in itertools.product(choices, steps):
        yield choice, _run(Settings(**choice, merges=300, specials=["<|end|>"])).tokenizer(step)


def written(tokenizer, name, path):
    return export(snapshot_of(tokenizer), Request(path, table.FORMATS[name])).loader_for(path)


def run_loader(code, text):
    exec(code, scope := {"text": text})
    return scope


@pytest.mark.slow
@pytest.mark.parametrize("version", ["0.23", "1."])
@pytest.mark.parametrize(("name", "choices"), [("huggingface", EVERY), ("gpt2", BYTES)])
def test_tokenizers_gives_our_ids_and_text(tmp_path, version, name, choices):
    cases = list(tokenizers_for(choices))
    loaders = [written(t, name, tmp_path / str(n)) for n, (_, t) in enumerate(cases)]
    code = """
result = []
for loader in given[0]:
    scopes = [{"text": text} for text in given[1]]
    for scope in scopes:
        exec(loader, scope)
    back = scopes[0]["tokenizer"].decode(scopes[0]["ids"], skip_special_tokens=False)
    result.append(([scope["ids"] for scope in scopes], back))
"""
    results = with_tokenizers(version, code, [loaders, TEXTS])
    for (choice, tokenizer), (ids, back) in zip(cases, results, strict=True):
        assert ids == [tokenizer.encode(text) for text in TEXTS], choice
        if name == "huggingface":
            assert back.rstrip(" ") == tokenizer.decode(ids[0]).rstrip(" "), choice


@pytest.mark.slow
def test_tiktoken_gives_our_ids(tmp_path):
    for choice, tokenizer in tokenizers_for(BYTES):
        code = written(tokenizer, "tiktoken", tmp_path / "t")
        for text in TEXTS:
            assert run_loader(code, text)["ids"] == tokenizer.encode(text), choice


@pytest.mark.parametrize("attached", [False, True])
def test_subword_nmt_gives_our_pieces(tmp_path, attached):
    text = " ".join(regex.findall(r"\S+", MULTILINGUAL.replace("</w>", "").replace("\x1c", "")))
    tokenizer = train(text, Settings.preset("textbook", attach_marker=attached)).tokenizer()
    pieces = run_loader(written(tokenizer, "subword-nmt", tmp_path / "t"), text)["pieces"]
    spans = tokenizer.encode_with_spans(text).spans
    assert [piece.removesuffix("@@") for piece in pieces] == [text[a:b] for a, b in spans if a < b]
    assert load(tmp_path / "t").encode_with_spans(text).spans == spans


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("json", EVERY),
        ("huggingface", EVERY),
        ("gpt2", BYTES),
        ("tiktoken", BYTES),
        ("minbpe", BYTES[::2]),
    ],
)
def test_export_then_import_gives_the_same_ids(tmp_path, name, choices):
    for choice, tokenizer in tokenizers_for(choices):
        save(tokenizer, tmp_path / "t", name)
        loaded = load(tmp_path / "t")
        assert loaded.vocab_size == tokenizer.vocab_size
        for text in TEXTS:
            assert loaded.encode(text) == tokenizer.encode(text), choice


@pytest.mark.network
@pytest.mark.parametrize("version", ["0.23", "1."])
@pytest.mark.parametrize(
    "repository", ["FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct"]
)
def test_an_imported_tokenizer_keeps_its_ids_at_an_earlier_step(tmp_path, version, repository):
    tokenizer, text = load(hub_file(repository)).at_step(900), MULTILINGUAL + " <mask><|im_end|>"
    code = written(tokenizer, "huggingface", tmp_path / "t")
    assert with_tokenizers(version, f"text = given\n{code}result = ids", text) == tokenizer.encode(
        text
    )
    save(tokenizer, tmp_path / "ours.json")
    assert load(tmp_path / "ours.json").encode(text) == tokenizer.encode(text)


def test_minbpe_file_has_its_documented_lines(tmp_path):
    settings = Settings(split="none", merges=2, specials=["<s>", "<s>x"])
    save(train("aaabdaaabac", settings).tokenizer(), tmp_path / "t.model")
    lines = (tmp_path / "t.model").read_text().split("\n")
    assert lines == ["minbpe v1", r"[\s\S]+", "2", "<s>x 259", "<s> 258", "97 97", "256 97", ""]


def test_csv_cells_stay_text_in_a_spreadsheet(tmp_path):
    tokenizer = train("=1+1 -x @a " * 2, Settings(split="whitespace")).tokenizer()
    tokens = run_loader(written(tokenizer, "csv", tmp_path / "t"), "")["tokens"]
    assert tokens == {id: tokenizer.token(id) for id in range(tokenizer.vocab_size)}
    with (tmp_path / "t").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[258].values()) == ["258", "'=1+1", "3d312b31", "257 + 49", "3", "2"]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in rows for cell in row.values())


@pytest.mark.parametrize(
    ("name", "settings", "reason"),
    [
        ("minbpe", {"byte_order": "gpt2"}, "change this one's ids"),
        ("minbpe", {"specials": ["a b"]}, "whitespace"),
        ("tiktoken", {"specials": ["<s>", "<s>x"]}, "cannot tell"),
        ("gpt2", {"alphabet": "chars"}, "byte-level"),
        ("subword-nmt", {}, "end-of-word marker"),
        ("huggingface", {"specials": ["a"]}, "both be spelled"),
        ("huggingface", {"pattern": r"\X"}, "read differently"),
        ("tiktoken", {"pattern": r"a*"}, "empty text"),
    ],
)
def test_a_format_refuses_what_it_would_change(tmp_path, name, settings, reason):
    with pytest.raises(BpeVizError, match=reason):
        save(train("hello hello", Settings(**settings)).tokenizer(), tmp_path / "t", name)
    assert not list(tmp_path.iterdir())


def test_tiktoken_refuses_an_edited_list_that_it_would_encode_differently(tmp_path):
    (tmp_path / "merges.txt").write_text("b c\na b\nab c\n")
    with pytest.raises(BpeVizError, match="differently"):
        save(load(tmp_path / "merges.txt"), tmp_path / "t.tiktoken")


@pytest.mark.slow
def test_tiktoken_refuses_what_would_take_minutes_to_verify(tmp_path):
    tokenizer = train(
        PROSE * 3 + MULTILINGUAL, Settings(split="none", min_count=1, merges=9000)
    ).tokenizer()
    with pytest.raises(BpeVizError, match="4 MB"):
        save(tokenizer, tmp_path / "a.tiktoken")


def test_a_stage_that_a_format_does_not_declare_is_refused():
    snapshot = snapshot_of(train("hello hello").tokenizer())
    spaced = replace(snapshot.vocabulary, normalizer=Normalizers((PrefixSpace(),)))
    refusing = set()
    for name, format in table.FORMATS.items():
        try:
            table.write(Snapshot.final(spaced), format)
        except CannotExport:
            refusing.add(name)
    assert set(table.FORMATS) - refusing == {"huggingface", "transformers", "json", "csv"}


def test_a_vocab_txt_with_very_long_tokens_is_exported(tmp_path):
    words = ["a" * 60 + "b" * 30, "c" * 70]
    trained = train(" ".join(words * 5), Settings.preset("bert", vocab_size=400)).tokenizer()
    save(trained, tmp_path / "vocab.txt", "bert")
    text = " ".join([*words, "".join(words)])
    assert load(tmp_path / "vocab.txt").encode(text) == trained.encode(text)
