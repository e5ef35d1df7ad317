"""Each normalizer and pre-tokenizer of tokenizer.json, in the chains that real models use."""

import json

import pytest

from bpe_viz import Settings, load, save, train
from bpe_viz.project.importing.opening import open_tokenizer
from bpe_viz.story.merging.trace import trace
from tests.support.data import MULTILINGUAL, ROOT, awkward_strings
from tests.support.peers import with_tokenizers
from tests.support.readings import traced_ids

TEXTS = [*awkward_strings(250), MULTILINGUAL, "ＡＤＤ add Add  adD"]
BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
GPT2 = BYTES | {"use_regex": True}
BEHAVIOURS = ["Isolated", "Removed", "Contiguous", "MergedWithNext", "MergedWithPrevious"]
CLIP = (
    r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
)
ENCODE = """
result = []
for document in given["documents"]:
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(document))
    result.append([tokenizer.encode(text).ids for text in given["texts"]])
"""


def step(kind, **options):
    return {"type": kind, **options}


def split(pattern, behavior="Isolated", invert=False):
    return step("Split", pattern={"Regex": pattern}, behavior=behavior, invert=invert)


def replacing(content, **pattern):
    return step("Replace", pattern=pattern, content=content)


def metaspace(scheme, cuts):
    return step("Metaspace", replacement="▁", prepend_scheme=scheme, split=cuts)


CHAINS = {
    **{form: ([step(form)], [GPT2]) for form in ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "Nmt")},
    "accents": ([step("NFKD"), step("StripAccents"), step("Lowercase")], [GPT2]),
    "strip": (
        [step("Strip", strip_left=True, strip_right=True), step("Prepend", prepend="_")],
        [GPT2],
    ),
    "replace": ([replacing("\\1", String=".."), replacing("", Regex=r"\d+")], [GPT2]),
    "prefix space": ([step("NFC")], [GPT2 | {"add_prefix_space": True}]),
    "Falcon": (
        [],
        [
            step("Punctuation", behavior="Contiguous"),
            GPT2,
            step("Digits", individual_digits=False),
            split("[0-9][0-9][0-9]"),
        ],
    ),
    "BLOOM": ([], [split(r" ?[^(\s|[.,!?…。，、।۔،])]+"), BYTES]),
    "CLIP": (
        [step("NFC"), replacing(" ", Regex=r"\s+"), step("Lowercase")],
        [split(CLIP, "Removed", invert=True), GPT2],
    ),
    "Whitespace": ([], [step("Whitespace"), step("Digits", individual_digits=True), BYTES]),
    **{
        f"{behavior} {pattern} {invert}": ([], [split(pattern, behavior, invert), BYTES])
        for behavior in BEHAVIOURS
        for pattern, invert in ((r"[ .]", False), (r"\.\.|e ", True))
    },
    "Llama 2": ([step("Prepend", prepend="▁"), replacing("▁", String=" ")], []),
    **{f"Metaspace {s}": ([], [metaspace(s, s == "always")]) for s in ("first", "always", "never")},
}


def document_with(base, name):
    normalizers, splits = CHAINS[name]
    model = dict(base["model"])
    if name == "CLIP":
        ends = {f"{token}</w>": 9000 + id for token, id in model["vocab"].items() if not token[1:]}
        model |= {"vocab": model["vocab"] | ends, "end_of_word_suffix": "</w>"}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "special"), False)
    return base | {
        "added_tokens": [
            {"id": len(model["vocab"]) + at, "content": text, "normalized": late, **flags}
            for at, (text, late) in enumerate((("<|end|>", False), ("Add", True)))
        ],
        "normalizer": step("Sequence", normalizers=normalizers),
        "pre_tokenizer": step("Sequence", pretokenizers=splits) if splits else None,
        "model": model,
    }


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    """Each chain's document and ids. The merges cross words, so a wrong cut shows."""
    path, corpus = tmp_path_factory.mktemp("stages") / "tokenizer.json", " ".join(TEXTS)
    save(train(corpus, Settings(split="none", merges=900)).tokenizer(), path)
    of_bytes = json.loads(path.read_bytes())
    marked = corpus.replace(" ", "▁").replace("e", "").replace("水", "")
    save(train(marked, Settings(alphabet="chars", split="none", merges=300)).tokenizer(), path)
    of_characters = json.loads(path.read_bytes())
    of_characters["model"]["fuse_unk"] = True
    documents = [
        document_with(of_characters if name.startswith(("Llama", "Meta")) else of_bytes, name)
        for name in CHAINS
    ]
    ids = with_tokenizers("0.23", ENCODE, {"documents": documents, "texts": TEXTS})
    return dict(zip(CHAINS, zip(documents, ids, strict=True), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("name", CHAINS)
def test_a_chain_gives_the_ids_of_tokenizers_and_survives_export(chains, tmp_path, name):
    document, expected = chains[name]
    (tmp_path / "in.json").write_text(json.dumps(document))
    snapshot = open_tokenizer(tmp_path / "in.json").exact()
    for text, ids in zip(TEXTS, expected, strict=True):
        assert snapshot.encode(text).ids == ids, ascii(text)
    for target in ("ours.json", "tokenizer.json"):
        save(load(tmp_path / "in.json"), tmp_path / target)
        assert list(map(load(tmp_path / target).encode, TEXTS)) == expected
    traced = trace(snapshot, TEXTS[-2])
    assert traced_ids(traced) == expected[-2]


@pytest.mark.parametrize(
    ("case", "text", "ids"),
    [("nfc-byte-level", "é e\u0301", [256, 32, 256]), ("empty-token-json", "abc", [256, 99])],
)
def test_small_files(case, text, ids):
    assert load(ROOT / "tests/cases/files" / case / "tokenizer.json").encode(text) == ids


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"normalizer": step("ByteLevel")}, "the normalizer ByteLevel"),
        ({"pre_tokenizer": step("UnicodeScripts")}, "the pre-tokenizer UnicodeScripts"),
        ({"model": {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}}, "WordLevel"),
        ({"model": {"type": "BPE", "vocab": {"a": 0, "b": 0}, "merges": []}}, "share one id"),
    ],
)
def test_what_cannot_be_followed_is_left_to_the_library_with_its_cause(tmp_path, change, cause):
    model = {"type": "BPE", "vocab": {"a": 0}, "merges": []}
    (tmp_path / "t").write_text(json.dumps({"version": "1.0", "model": model} | change))
    tokenizer = open_tokenizer(tmp_path / "t", allow_encode_only=True).tokenizer
    assert cause in tokenizer.limitation
    assert tokenizer.encode_ids("a") == [0]
