import base64
import json
import shutil

import pytest
import tiktoken
import tokenizers
from tiktoken_ext import openai_public

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.training.algorithms import lengths_by_step
from bpe_viz.project.importing.opening import kind_of, open_tokenizer
from bpe_viz.story.merging.trace import trace
from tests.support.data import GPT2_IDS, MULTILINGUAL, ROOT, hub_file, translated_text
from tests.support.peers import library_tokenizer
from tests.support.readings import traced_ids

GPT2 = "openai-community/gpt2"
TEXT = MULTILINGUAL + translated_text(4000) + " a  <mask> b<|endoftext|><|im_end|> 1111 a\x04b"


def theirs(path, text):
    compiled = library_tokenizer(path)
    return compiled.encode(text, add_special_tokens=False).ids


@pytest.mark.network
@pytest.mark.parametrize("file", ["tokenizer.json", "merges.txt", "vocab.json"])
def test_gpt2_gives_the_known_ids(file):
    hub_file(GPT2, "merges.txt"), hub_file(GPT2, "vocab.json")
    tokenizer = load(hub_file(GPT2, file))
    assert {text: tokenizer.encode(text) for text in GPT2_IDS} == GPT2_IDS
    assert tokenizer.at_step(10).encode("<|endoftext|>") == [50256]


@pytest.mark.network
@pytest.mark.parametrize(
    "repository", [GPT2, "FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct"]
)
def test_real_tokenizers_equal_their_library_in_both_layouts(repository, tmp_path):
    path = hub_file(repository)
    tokenizers.Tokenizer.from_file(str(path)).save(str(tmp_path / "v2"))
    ids, tokenizer = theirs(path, TEXT), load(f"hf:{repository}")
    assert tokenizer.encode(TEXT) == load(tmp_path / "v2").encode(TEXT) == ids
    traced = trace(snapshot_of(tokenizer), TEXT)
    assert traced_ids(traced) == ids
    assert tokenizer.encode_with_spans(TEXT).ids == ids


@pytest.mark.network
@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["pre_tokenizer"].update(add_prefix_space=True),
        lambda d: d["model"].update(ignore_merges=True, merges=d["model"]["merges"][:500]),
        lambda d: d["added_tokens"][0].update(rstrip=True),
        lambda d: d.update(
            pre_tokenizer={
                "type": "Sequence",
                "pretokenizers": [
                    {"type": "Whitespace"},
                    d["pre_tokenizer"] | {"use_regex": False},
                ],
            }
        ),
    ],
)
def test_options_of_tokenizer_json_equal_the_library(tmp_path, change):
    document = json.loads(hub_file(GPT2).read_bytes())
    change(document)
    (tmp_path / "t").write_text(json.dumps(document))
    text, tokenizer = MULTILINGUAL + "<|endoftext|>  the<|endoftext|>the", load(tmp_path / "t")
    traced = trace(snapshot_of(tokenizer), text)
    assert tokenizer.encode(text) == theirs(tmp_path / "t", text) == traced_ids(traced)
    assert all(0 <= a <= b <= len(text) for a, b in tokenizer.encode_with_spans(text).spans)
    lengths = lengths_by_step(snapshot_of(tokenizer), [text], Progress())
    assert lengths[-1] == len(tokenizer.encode(text))


@pytest.mark.network
@pytest.mark.parametrize("name", ["r50k_base", "p50k_base", "cl100k_base", "o200k_base"])
def test_published_rank_files_equal_tiktoken(name, rank_files, monkeypatch):
    path = rank_files / f"{name}.tiktoken"
    lines = map(bytes.split, path.read_bytes().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks)
    peer, tokenizer = tiktoken.Encoding(**getattr(openai_public, name)()), load(path)
    text = TEXT + " " * 30 + "".join(peer.special_tokens_set)
    assert tokenizer.encode(text) == peer.encode(text, allowed_special="all")
    assert set(tokenizer.specials) == peer.special_tokens_set


@pytest.mark.network
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.partition(b"\n")[2],
        lambda data: data.rstrip(b"\n"),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    ],
)
@pytest.mark.parametrize("with_vocab", [False, True])
def test_merges_txt_as_other_tools_mangle_it(tmp_path, damage, with_vocab):
    (tmp_path / "merges.txt").write_bytes(damage(hub_file(GPT2, "merges.txt").read_bytes()))
    if with_vocab:
        shutil.copy(hub_file(GPT2, "vocab.json"), tmp_path)
    tokenizer = load(tmp_path)
    assert len(tokenizer.merges) == 50_000
    assert sum(left.startswith(b"#") for left, _ in tokenizer.merges) == 8
    assert tokenizer.encode("#### teapots") == [4242, 573, 499, 1747]
    assert kind_of(tmp_path / "merges.txt") == "tokenizer"


@pytest.mark.parametrize("name", ["json", "huggingface"])
def test_tokens_that_hold_a_space_or_a_line_separator(tmp_path, name):
    text = "a b\u2028c a b\u2028c"
    tokenizer = train(text, Settings(alphabet="chars", split="none")).tokenizer()
    save(tokenizer, tmp_path / "t", name)
    assert load(tmp_path / "t").merges == tokenizer.merges
    assert tokenizer.token(tokenizer.encode(text)[0]) == "a b\u2028c".encode()


def test_a_llama_style_file_encodes_without_its_template_or_truncation(tmp_path):
    vocab = {"<s>": 0, "▁": 1, "a": 2, "▁a": 3} | {f"<0x{b:02X}>": 4 + b for b in range(256)}
    document = {
        "version": "1.0",
        "truncation": {
            "max_length": 2,
            "strategy": "LongestFirst",
            "stride": 0,
            "direction": "Right",
        },
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
        "model": {"type": "BPE", "byte_fallback": True, "vocab": vocab, "merges": [["▁", "a"]]},
    }
    (tmp_path / "t").write_text(json.dumps(document))
    external = open_tokenizer(tmp_path / "t").exact()
    assert [external.token(id).decode() for id in external.encode_ids("a ab")] == [
        "▁a",
        "▁a",
        "<0x62>",
    ]


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("json", lambda text: text[:900], "cut off"),
        ("json", lambda text: text.replace('"version": 3', '"version": 4'), "newer bpe-viz"),
        ("json", lambda text: text.replace('"left": 97', '"left": 98', 1), "does not make"),
        ("huggingface", lambda text: text.replace('"aa": 256, ', ""), "not in the vocabulary"),
        (
            "huggingface",
            lambda text: text.replace('"normalizer": null', '"normalizer": {"type": "Rot13"}'),
            "Rot13",
        ),
        ("tiktoken", lambda text: text[: text.index(" 99\n") + 4], "256 bytes"),
        ("tiktoken", lambda text: text + "YWFh\n", "Line 260"),
        ("minbpe", lambda text: text + "999 1\n", "no earlier one made"),
        ("csv", lambda text: text, "reading only"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, edit, cause):
    path = tmp_path / "broken"
    save(train("aaabdaaabac").tokenizer(), path, name)
    path.write_text(edit(path.read_text("utf-8")), "utf-8")
    with pytest.raises(BpeVizError, match=f"broken.*{cause}"):
        load(path)


def test_a_cut_off_merges_txt_is_noticed(tmp_path):
    save(train("aaabdaaabac").tokenizer(), tmp_path / "t", "gpt2")
    (tmp_path / "t/merges.txt").write_text("#version: 0.2\na a\n")
    with pytest.raises(BpeVizError, match="cut off"):
        load(tmp_path / "t")


def test_an_unknown_rank_file_needs_its_split(tmp_path):
    save(train("aaabdaaabac").tokenizer(), tmp_path / "t.tiktoken")
    (tmp_path / "t.tiktoken.bpe-viz.json").unlink()
    with pytest.raises(BpeVizError, match="--split or --pattern"):
        load(tmp_path / "t.tiktoken")
    assert load(tmp_path / "t.tiktoken", split="gpt2").encode("aaab") == [258]


def test_version_1_tokenizers_still_open():
    marked = load(ROOT / "tests/stored/tokenizer-v1-chars.json")
    assert marked.encode("lowest low<s>é") == [13, 9, 7, 15, 14, 7]
    assert load(ROOT / "tests/stored/tokenizer-v1-bytes.json").encode("aaabdé") == [
        258,
        100,
        195,
        169,
    ]


def test_a_corpus_folder_stays_one_after_an_export_into_it(tmp_path):
    save(train("aaab").tokenizer(), tmp_path / "tokenizer.json")
    (tmp_path / "LICENSE.txt").write_text("Free")
    assert kind_of(tmp_path) == "tokenizer"
    (tmp_path / "story.txt").write_text("Once upon a time")
    assert kind_of(tmp_path) == "corpus"


@pytest.mark.parametrize(("version", "limit"), [(2, 4192), (3, None)])
def test_only_an_old_sentencepiece_run_had_a_line_limit(tmp_path, version, limit):
    save(train("ab ab", Settings.preset("llama2")).tokenizer(), path := tmp_path / "a.json", "json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": version}))
    assert snapshot_of(load(path)).vocabulary.settings.max_line_bytes == limit
