"""A GGUF file's tokenizer gives llama.cpp's ids, and only its header is read."""

import struct

import pytest
from hypothesis import given

from bpe_viz import BpeVizError, Settings, audit, diff, load, save, trace, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.text.spelling import BYTE_NAMES
from bpe_viz.formats.common.named_splits import NAMED_SPLITS
from bpe_viz.formats.common.patterns import portable
from bpe_viz.project.importing.opening import kind_of
from tests.support.damage import damaged
from tests.support.data import AWKWARD
from tests.support.gguf import gguf, keys_of, llama_cpp_file

TEXT = "12345 low lower,12345 größe größe<|end|>"
OURS = train(TEXT, Settings(split="none", specials=["<|end|>"])).tokenizer()
PIECES = {
    "model": "llama",
    "tokens": ["<unk>", "<s>", "</s>", *BYTE_NAMES, "▁a", "ab", "▁", "a", "b"],
    "scores": [0.0] * 259 + [-2.0, -1.0, -3.0, -4.0, -5.0],
    "token_type": [2, 3, 3] + [6] * 256 + [1] * 5,
}
RWKV = {"model": "rwkv", "tokens": [*(f"\\x{byte:02x}" for byte in range(256)), "low", "\\n\\n"]}
TEXT_COUNTS = dict.fromkeys(
    [
        "bert-bge",
        "command-r",
        "deepseek-coder",
        "deepseek-llm",
        "falcon",
        "gemma-4",
        "gpt-2",
        "llama-bpe",
        "llama-spm",
        "mpt",
        "phi-3",
        "qwen2",
        "refact",
        "starcoder",
    ],
    46,
) | {"qwen35": 50}


@pytest.fixture
def written(tmp_path):
    def write(content, name="model.gguf"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else gguf(content))
        return tmp_path / name

    return write


@pytest.mark.slow
@pytest.mark.network
@pytest.mark.parametrize("name", TEXT_COUNTS)
def test_the_694_test_texts_of_llama_cpp_get_its_ids(name):
    model, texts, ids = (
        llama_cpp_file(f"ggml-vocab-{name}.gguf{ending}") for ending in ("", ".inp", ".out")
    )
    separator = "\n__ggml_vocab_test__\n"
    texts = texts.read_bytes().decode().removesuffix(separator).split(separator)
    expected = [list(map(int, line.split())) for line in ids.read_text().splitlines()]
    tokenizer = load(model)
    assert len(texts) == TEXT_COUNTS[name]
    assert [tokenizer.encode(text, special=False) for text in texts] == expected
    assert [tokenizer.encode_with_spans(text, special=False).ids for text in texts] == expected


@pytest.mark.slow
@pytest.mark.network
def test_a_real_one_is_traced_audited_extended_and_converted(tmp_path):
    phi = load(llama_cpp_file("ggml-vocab-phi-3.gguf"))
    assert phi.encode("<|user|>\n Hi", template=True) == [1, 32010, 6324]  # it swallows whitespace
    assert trace(phi, "Hello")
    assert "32,064 tokens" in repr(audit(phi))
    extended = train("zqzq zqzq", Settings(base=phi, merges=2)).tokenizer()
    assert len(extended.encode("zqzq")) < len(phi.encode("zqzq"))
    save(phi, tmp_path / "folder", "transformers")
    converted = load(tmp_path / "folder")
    assert converted.encode(AWKWARD) == phi.encode(AWKWARD)
    assert snapshot_of(converted).template.chat == snapshot_of(phi).template.chat


@pytest.mark.parametrize("order", "<>")
def test_it_is_told_by_content_in_either_byte_order(written, order):
    path = written(gguf(keys_of(OURS), order), "sha256-0123abcd")
    assert kind_of(path) == "tokenizer"
    assert load(path).merges == OURS.merges
    assert load(path).encode("low<|end|>") == OURS.encode("low<|end|>")
    assert repr(diff(load(path), OURS)) == repr(diff(OURS, OURS))


def test_a_text_about_gguf_is_a_corpus_and_a_model_is_none(written):
    assert kind_of(written(b"GGUF is a file format.", "notes.txt")) == "corpus"
    with pytest.raises(BpeVizError, match="is a GGUF model"):
        train(written(keys_of(OURS)))


def test_a_model_of_20_gb_opens_by_itself_and_by_its_folder(written):
    path = written(keys_of(OURS))
    if not hasattr(path.stat(), "st_blocks"):
        pytest.skip("this system would really write the 20 GB")
    with path.open("r+b") as stream:
        stream.truncate(20 << 30)
    written(b'{"added_tokens_decoder": {"900": {"content": "<x>"}}}', "tokenizer_config.json")
    for spec in (path, path.parent):
        assert kind_of(spec) == "tokenizer"
        assert load(spec).vocab_size == OURS.vocab_size
    path.unlink()


def test_an_export_does_not_replace_a_model(written):
    path = written(keys_of(OURS))
    with pytest.raises(BpeVizError, match="force"):
        save(OURS, path, "json")
    assert path.read_bytes().startswith(b"GGUF")


@pytest.mark.parametrize(("pre", "cause"), [(None, "does not name"), ("new-1", "'new-1'")])
def test_a_missing_or_unknown_split_is_asked_for_by_name(written, pre, cause):
    path = written(keys_of(OURS, pre=pre))
    with pytest.raises(BpeVizError, match=f"{cause}.*--split llama-bpe"):
        load(path)
    assert load(path, split="qwen2").encode("12345") == list(b"12345")
    assert len(load(path, split="gpt2").encode("12345")) < 5
    assert load(path, pattern=r"\S").encode("low") == list(b"low")
    with pytest.raises(BpeVizError, match=r"Unknown split 'qwen'.*qwen2"):
        load(path, split="qwen")


def test_a_split_that_the_file_names_is_not_replaced(written, caplog):
    assert load(written(keys_of(OURS, pre="qwen2")), split="gpt2").encode("123") == list(b"123")
    assert "names its own split" in caplog.text


def test_every_named_split_can_be_exported():
    for split in NAMED_SPLITS.values():
        assert all(portable(rule.pattern) for rule in split.splitter.rules)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("gpt-4o", "Ü|BER| приветМир| camel|Case's"),
        ("superbpe", "a b |1|234|567| c"),
        ("tiny_aya", "a|1|234|567| b"),
        ("kimi-k2", "camelCase's|中文|ab| |123|4"),
        ("deepseek-v3", "123|4|中文|.ab| cd"),
        ("llama-bpe", "'S|a|'ſa"),
        ("qwen2", "'S|a|'ſa"),
        ("k2-horizon", "'S|a|'ſ|a"),
        ("falcon", "a|...| |123|45"),
    ],
)
def test_named_splits_cut_where_llama_cpp_does(name, words):
    assert "|".join(NAMED_SPLITS[name].splitter.words(words.replace("|", ""))) == words


def test_roles_templates_and_the_longest_input_are_kept(written):
    end = OURS.specials["<|end|>"]
    more = {"tokenizer.chat_template": "{{ a }}", "tokenizer.chat_template.rag": "b"}
    more |= {"llama.context_length": 4096, "bos_token_id": end, "eos_token_id": 99_999}
    template = snapshot_of(load(written(keys_of(OURS, pre="llama-bpe", **more)))).template
    assert (template.before, template.after, template.roles) == ((end,), (), {"bos": "<|end|>"})
    assert (template.chat, template.other_chats) == ("{{ a }}", {"rag": "b"})
    assert template.config == {"model_max_length": 4096}
    without = keys_of(OURS, pre="llama-bpe", add_bos_token=False, **more)
    assert load(written(without)).encode("", template=True) == []


def test_an_ending_token_is_special_whatever_its_type_says(written):
    tokenizer = load(written(keys_of(OURS, token_type=None)))
    assert tokenizer.specials == OURS.specials


def test_scores_decide_the_merges_and_each_part_gets_a_space(written):
    tokenizer = load(written(PIECES))
    assert tokenizer.encode("ab</s>aé", template=True) == [1, 261, 260, 2, 259, 3 + 0xC3, 3 + 0xA9]
    assert tokenizer.decode(tokenizer.encode("ab aé")) == "ab aé"


def test_unigram_takes_the_best_path_and_joins_unknown_characters(written):
    keys = {
        "model": "t5",
        "tokens": ["<pad>", "</s>", "<unk>", "▁", "a", "b", "▁a", "ab"],
        "scores": [0.0, 0.0, 0.0, -1.0, -3.0, -3.0, -2.0, -2.5],
        "token_type": [3, 3, 2, 1, 1, 1, 1, 1],
        "add_space_prefix": True,
        "remove_extra_whitespaces": True,
    }
    assert load(written(keys)).encode(" ab  axy ", template=True) == [3, 7, 6, 2, 1]


def test_a_header_that_is_cut_off_anywhere_is_refused(written):
    whole = gguf(keys_of(OURS))
    for length in [*range(4, 120), *range(120, len(whole), 97), len(whole) - 1]:
        with pytest.raises(BpeVizError, match="cut off"):
            load(written(whole[:length]))


def _start(tensors=0, keys=1):
    return b"GGUF" + struct.pack("<IQQ", 3, tensors, keys)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (_start(keys=1 << 60), "claims 1,152,921,504,606,846,976 keys"),
        (_start(tensors=1 << 40), "claims .* tensors"),
        (_start() + struct.pack("<Q", 1 << 62), "claims .* bytes"),
        (_start() + struct.pack("<QcIIQ", 1, b"k", 9, 8, 1 << 31), "claims .* entries for 'k'"),
        (_start() + struct.pack("<QcI", 1, b"k", 77), "unknown type 77"),
        (gguf({}, version=1), "version 1"),
        ({"general.architecture": "clip"}, "without a tokenizer"),
        ({"split.no": 2}, "first part"),
        ({"model": "new"}, "kind 'new'"),
        ({"model": "rwkv", "tokens": ["a"]}, "some bytes have no token"),
        ({"model": "plamo2", "tokens": ["a"]}, "has no tokens for them"),
        (keys_of(OURS, tokens=None), "lists no tokens"),
        (keys_of(OURS, tokens=[1, 2]), "wrong type"),
        (keys_of(OURS, tokens=["a", "a"]), "'a' is listed twice"),
        (keys_of(OURS, token_type=[1]), "token_type lists 1"),
        (keys_of(OURS, merges=None), "lists no merges"),
        (keys_of(OURS, merges=["q q"]), "needs the token 'qq'"),
        (PIECES | {"scores": [float("nan")] * 264}, "not a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_opened_is_refused_with_the_cause(written, content, cause):
    with pytest.raises(BpeVizError, match=f"model.gguf cannot be opened.*{cause}"):
        load(written(content))


@pytest.mark.parametrize(
    "keys",
    [keys_of(OURS), PIECES, PIECES | {"model": "plamo3"}, RWKV],
    ids=["bytes", "pieces", "plamo", "rwkv"],
)
def test_any_damage_gives_a_tokenizer_or_our_own_error(written, keys):
    @given(damaged(gguf(keys)))
    def attempt(data):
        try:
            tokenizer = load(written(data))
        except BpeVizError as error:
            assert "model.gguf" in str(error)
        else:
            assert isinstance(tokenizer.decode(tokenizer.encode(TEXT)), str)

    attempt()
