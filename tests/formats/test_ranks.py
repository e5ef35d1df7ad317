"""Rank files and tekken.json give tiktoken's ids."""

import base64
import itertools
import json
import random
import unicodedata
from functools import cache

import pytest
import regex
import tiktoken

from bpe_viz import BpeVizError, load, save
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.formats import table
from bpe_viz.formats.tiktoken.ranks import model_of_ranks
from bpe_viz.project.importing.opening import is_remote, kind_of
from tests.support.data import ROOT, awkward_strings, hub_file, makers_file, mixed_megabyte

CASES = ROOT / "tests/cases/files"
BYTES = [bytes([value]) for value in range(256)]
# The ranks, the source file that holds their pattern, and the pattern's name there.
RANK_FILES = {
    "Llama 3": ("llama_models/llama3/tokenizer.model", "tokenizer.py", "pat_str"),
    "Llama 4": ("llama_models/llama4/tokenizer.model", "tokenizer.py", "O200K_PATTERN"),
    "Qwen": ("dashscope/resources/qwen.tiktoken", "../tokenizers/qwen_tokenizer.py", "PAT_STR"),
}


@cache
def opened(name):
    return load(makers_file(RANK_FILES[name][0]))


def peer_of(ranks, pattern):
    return tiktoken.Encoding("peer", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def assert_same_ids(tokenizer, encode):
    for text in [mixed_megabyte(), *awkward_strings()]:
        assert tokenizer.encode(text) == encode(text), text[:200]


@pytest.mark.network
@pytest.mark.parametrize("name", RANK_FILES)
def test_makers_rank_files_equal_tiktoken(name):
    file, source, variable = RANK_FILES[name]
    path = makers_file(file)
    pattern = regex.search(rf'{variable} = r"+(.+?)"', (path.parent / source).read_text("utf-8"))[1]
    lines = map(bytes.split, path.read_bytes().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    peer, tokenizer = peer_of(ranks, pattern), opened(name)

    def encode(text):
        return peer.encode_ordinary(unicodedata.normalize("NFC", text) if name == "Qwen" else text)

    assert_same_ids(tokenizer, encode)
    late_tokens = [token.decode("utf-8", "ignore") for token in list(ranks)[100_000:128_000]]
    for text in ("\n".join(late_tokens), "".join(late_tokens)):
        assert tokenizer.encode(text) == encode(text)
    assert snapshot_of(tokenizer).vocabulary.splitter.rules[0].pattern == pattern
    assert not is_remote(name)


@pytest.mark.network
@pytest.mark.parametrize(
    ("name", "size", "text", "ids"),
    [
        ("Llama 3", 128_256, "<|begin_of_text|><|eot_id|><|image|>", [128000, 128009, 128011]),
        (
            "Llama 4",
            202_048,
            "<|eot|><|patch|><|reasoning_thinking_end|>",
            [200008, 200092, 201143],
        ),
        ("Qwen", 151_851, "<|endoftext|><|im_end|><|extra_204|>", [151643, 151645, 151850]),
    ],
)
def test_known_files_get_their_special_tokens(name, size, text, ids):
    assert (opened(name).vocab_size, opened(name).encode(text)) == (size, ids)


@pytest.mark.network
@pytest.mark.parametrize("name", ["Llama 3", "Qwen"])
def test_a_rank_file_is_written_back_unchanged(tmp_path, name):
    exported = table.write(snapshot_of(opened(name)), table.FORMATS["tiktoken"])
    path = makers_file(RANK_FILES[name][0])
    assert exported.content == path.read_bytes()
    exec(exported.loader_for(path), scope := {"text": "cafe\u0301 Việt<|im_end|><|eot_id|>"})
    assert scope["ids"] == opened(name).encode("cafe\u0301 Việt<|im_end|><|eot_id|>")


@pytest.mark.network
def test_tekken_equals_tiktoken():
    path = makers_file("mistral_common/data/tekken_240911.json")
    document = json.loads(path.read_bytes())
    ranks = {base64.b64decode(e["token_bytes"]): e["rank"] for e in document["vocab"][:130_072]}
    peer, tokenizer = peer_of(ranks, document["config"]["pattern"]), load(path)
    assert_same_ids(tokenizer, lambda text: [id + 1000 for id in peer.encode_ordinary(text)])
    assert tokenizer.vocab_size == 131_072
    assert tokenizer.decode([1, 3, 999]) == "<s>[INST]<SPECIAL_999>"
    assert min(tokenizer.encode("<s>[INST]")) >= 1000
    assert snapshot_of(tokenizer).vocabulary.splitter.name == "tekken"
    assert kind_of(path) == "tokenizer"


def test_ranks_in_any_order_encode_as_in_tiktoken():
    draw = random.Random(1)
    words = ["".join(w) for size in range(2, 8) for w in itertools.product("ab", repeat=size)]
    for _ in range(100):
        tokens = [*BYTES, *(word.encode() for word in draw.sample(words[:60], draw.randrange(50)))]
        draw.shuffle(tokens)
        model = model_of_ranks(dict(enumerate(tokens)), Progress())
        peer = peer_of({token: rank for rank, token in enumerate(tokens)}, ".+")
        for word in [*words, "".join(draw.choices("ab", k=70))]:
            assert model.segment(word, len(model.merges), -1).ids == peer.encode_ordinary(word)


def test_a_token_that_no_merge_makes_is_found_as_a_whole_word(tmp_path):
    path = CASES / "tiktoken-whole-word/t.tiktoken"
    for name in ("t.json", "tokenizer.json", "t.tiktoken"):
        save(load(path, split="gpt2"), tmp_path / name)
        assert load(tmp_path / name).encode("wxyz wxyz ab") == [257, 32, *b"wxyz", 32, 256]
    with pytest.raises(BpeVizError, match="even if no merge makes it"):
        save(load(path, split="gpt2").at_step(0), tmp_path / "early.tiktoken")


def test_a_list_of_every_split_goes_back_to_ranks(tmp_path):
    case = CASES / "tiktoken-export-all-splits"
    save(load(case / "tokenizer.json"), tmp_path / "t.tiktoken")
    assert (tmp_path / "t.tiktoken").read_text() == (case / "want.tiktoken").read_text()


def test_an_empty_token_is_read_and_written(tmp_path):
    text = (CASES / "tiktoken-whole-word/t.tiktoken").read_text() + "= 258\n"
    (tmp_path / "in.tiktoken").write_text(text)
    tokenizer = load(tmp_path / "in.tiktoken", split="gpt2")
    assert (tokenizer.token(258), tokenizer.encode("ab")) == (b"", [256])
    save(tokenizer, tmp_path / "out.tiktoken")
    assert (tmp_path / "out.tiktoken").read_text() == text


def edited_tekken(tmp_path, edit):
    document = json.loads((CASES / "tekken/tekken.json").read_bytes())
    edit(document)
    (tmp_path / "tekken.json").write_text(json.dumps(document))
    return tmp_path / "tekken.json"


def test_tekken_ids_follow_the_special_tokens(tmp_path):
    assert load(CASES / "tekken/tekken.json").encode("abc") == [1256, 1099]
    named = [{"rank": 1, "token_str": "[GO]", "is_control": True}]
    tokenizer = load(edited_tekken(tmp_path, lambda d: d.update(special_tokens=named)))
    for name in ("t.json", "tokenizer.json"):
        save(tokenizer, tmp_path / name)
        assert load(tmp_path / name).encode("abc[GO]") == tokenizer.encode("abc[GO]")
    assert tokenizer.decode([0, 1]) == "<SPECIAL_0>[GO]"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda d: d["vocab"].pop(), "256 of its 257 tokens"),
        (lambda d: d["vocab"].reverse(), "should have rank 0"),
        (lambda d: d["vocab"][5].update(token_bytes="é"), "vocab.5..token_bytes.*base64"),
        (lambda d: d["vocab"][256].update(token_bytes="AA=="), "two ranks"),
        (lambda d: d["config"].pop("pattern"), "'pattern' is missing"),
        (lambda d: d["config"].update(pattern="("), "not valid"),
        (lambda d: d["config"].update(default_num_special_tokens=10**12), "special tokens among"),
        (lambda d: d.update(special_tokens=[{"rank": 1000, "token_str": "x"}]), "below 1,000"),
    ],
)
def test_a_damaged_tekken_is_named_with_its_cause(tmp_path, edit, cause):
    with pytest.raises(BpeVizError, match=f"tekken.*{cause}"):
        load(edited_tekken(tmp_path, edit))


def test_a_pattern_is_read_as_tiktoken_reads_it_or_refused(tmp_path):
    path = CASES / "tiktoken-whole-word/t.tiktoken"
    ranks = {
        base64.b64decode(t): int(r) for t, r in map(bytes.split, path.read_bytes().splitlines())
    }
    for pattern in (r"\p{Han}+| ?[\p{L}&&[^\p{Han}]]+|\s", r"\p{N}{1,3}+|\w+$|\S"):
        for text in ("ab中 ab&[", "ab 1234 ab\n", "wxyz"):
            assert load(path, pattern=pattern).encode(text) == peer_of(ranks, pattern).encode(text)
    for pattern in (r"[a-z--b]+", r"[[:alpha:]]+", r"(?i:[a-z])+", r"[a[bc]]+"):
        with pytest.raises(BpeVizError, match="could differ from tiktoken's"):
            load(path, pattern=pattern)


@pytest.mark.network
def test_whispers_rank_files_are_known(tmp_path, rank_files):
    """The multilingual file is its vocab.json in another spelling, so it can be made here."""
    whisper = load(hub_file("openai/whisper-tiny"))
    tokens = (base64.b64encode(whisper.token(id)).decode() or "=" for id in range(50_257))
    (tmp_path / "m").write_bytes("".join(f"{t} {id}\n" for id, t in enumerate(tokens)).encode())
    text = "<|startoftranscript|><|de|><|transcribe|><|0.02|> Guten Tag<|30.00|><|endoftext|>"
    assert load(tmp_path / "m").encode(text, template=True) == whisper.encode(text, template=True)
    (tmp_path / "gpt2.tiktoken").write_bytes((rank_files / "r50k_base.tiktoken").read_bytes())
    assert load(tmp_path / "gpt2.tiktoken").encode("<|endoftext|><|en|>") == [50_256, 50_258]
