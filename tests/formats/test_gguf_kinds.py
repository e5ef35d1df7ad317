"""Every kind of GGUF tokenizer, and every split, gives llama.cpp's ids on hard texts.

llama.cpp takes minutes to compile, so `llama_cpp_ids.json` records a checksum of its ids. Where
llama-cpp-python is installed, the last test compares with the library itself, and running this file
as a module records the checksums again.
"""

import ctypes
import json
import tempfile
import zlib
from functools import cache
from pathlib import Path

import pytest

from bpe_viz import BpeVizError, Settings, audit, load, save, shrink, trace, train, verify
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.formats.huggingface.tokenizer_json import file_encoder
from bpe_viz.web.encoders import encoder_data
from tests.support.gguf import gguf
from tests.support.gguf_kinds import KINDS, SPLITS, texts

RECORDED = Path(__file__).with_name("llama_cpp_ids.json")
CASES = KINDS | SPLITS
TEXTS = 400
# What tokenizer.json cannot hold, and the words that say so.
REFUSED = {
    "overlapping specials": "overlap",
    "dna anywhere": "DNA",
    "pieces with one score": "share a score",
    "rwkv": "longest match of bytes",
    "plamo3": "cut a run",
}


def written(name, folder):
    path = Path(folder, "model.gguf")
    path.write_bytes(gguf(CASES[name][0]()))
    return path


@cache
def opened(name):
    with tempfile.TemporaryDirectory() as folder:
        return load(written(name, folder))


def texts_for(name, count=TEXTS):
    return texts(count, CASES[name][1])


def ids_from(encode, name):
    """Each text goes once with its template and special tokens, and once with neither."""
    return [encode(text, is_on) for text in texts_for(name) for is_on in (True, False)]


def our_ids(name):
    return ids_from(lambda text, on: opened(name).encode(text, template=on, special=on), name)


def llama_cpp_ids(library, name):
    options, ids = library.llama_model_default_params(), (ctypes.c_int * 1000)()
    options.vocab_only = True
    with tempfile.TemporaryDirectory() as folder:
        model = library.llama_model_load_from_file(bytes(written(name, folder)), options)
    vocabulary = library.llama_model_get_vocab(model)

    def encode(text, on):
        data = text.encode()
        return ids[: library.llama_tokenize(vocabulary, data, len(data), ids, len(ids), on, on)]

    return ids_from(encode, name)


def checksum(ids):
    return zlib.crc32(repr(ids).encode())


@pytest.mark.parametrize("name", CASES)
def test_the_ids_are_those_that_llama_cpp_gave(name):
    assert checksum(our_ids(name)) == json.loads(RECORDED.read_text())[name]


@pytest.mark.parametrize("name", KINDS)
def test_spans_traces_and_our_json_have_the_same_ids(name, tmp_path):
    tokenizer, tried = opened(name), texts_for(name, 60)
    ids = list(map(tokenizer.encode, tried))
    assert [tokenizer.encode_with_spans(text).ids for text in tried] == ids
    assert [[id for word in trace(tokenizer, text) for id in word["ids"]] for text in tried] == ids
    save(tokenizer, tmp_path / "ours.json")
    assert list(map(load(tmp_path / "ours.json").encode, tried)) == ids


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_audited_and_shrunk_and_what_cannot_hold_it_says_why(name, tmp_path):
    tokenizer, tried = opened(name), texts_for(name, 60)
    assert f"{tokenizer.vocab_size:,} tokens" in repr(audit(tokenizer))
    smaller = shrink(tokenizer, tried)
    assert smaller.vocab_size < tokenizer.vocab_size
    for text in tried:
        assert smaller.encode_with_spans(text).tokens == tokenizer.encode_with_spans(text).tokens
    with pytest.raises(BpeVizError, match=f"{REFUSED[name]}.*The json format can"):
        save(tokenizer, tmp_path / "tokenizer.json")
    assert encoder_data(snapshot_of(tokenizer), [0])["limitation"]


@pytest.mark.parametrize("name", ["overlapping specials", "dna anywhere", "pieces with one score"])
def test_an_extension_keeps_its_ways(name):
    base, tried = opened(name), texts_for(name, 200)
    extended = train("hhhh hhhh", Settings(base=base, merges=2)).tokenizer()
    assert len(extended.encode("hhhh")) < len(base.encode("hhhh"))
    assert list(map(extended.encode, tried)) == list(map(base.encode, tried))


def test_an_extension_learns_nothing_from_dna_that_spans_several_slices():
    base, dna = opened("dna in tags"), "<dna>" + ("GT" * 30 + "\n") * 5000 + "</dna>"
    extended = train(f"hhhh hhhh {dna} hhhh", Settings(base=base, merges=2)).tokenizer()
    assert extended.encode("GTGT") == base.encode("GTGT")
    assert len(extended.encode("hhhh")) < len(base.encode("hhhh"))


def test_a_byte_without_a_token_parts_its_neighbours_in_an_export_too(tmp_path):
    tokenizer = opened("no first bytes")
    save(tokenizer, tmp_path / "tokenizer.json")
    for each in (tokenizer, load(tmp_path / "tokenizer.json")):
        assert each.encode(".\x04.") == 2 * each.encode(".") != each.encode("..")


def test_bert_keeps_korean_letters_that_were_typed_apart_in_tokenizers_too(tmp_path):
    tokenizer, text = opened("bert"), "한 \u1112\u1161\u11a8 한\u11a8"
    save(tokenizer, tmp_path / "tokenizer.json")
    assert [len(tokenizer.encode(word)) for word in text.split()] == [1, 3, 2]
    assert file_encoder(tmp_path / "tokenizer.json")(text) == tokenizer.encode(text)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "text"), [("bert", "a▁b"), ("swallowing specials", "</s>\xa0")])
def test_an_export_and_verify_name_the_text_that_only_llama_cpp_reads_so(
    name, text, tmp_path, caplog
):
    save(opened(name), tmp_path / "tokenizer.json")
    assert repr(text) in caplog.text
    assert verify(opened(name), load(tmp_path / "tokenizer.json")).example.text == text


def test_dna_goes_in_groups_of_six_bases():
    def tokens(name, text):
        return b" ".join(opened(name).encode_with_spans(text).tokens).decode()

    assert tokens("dna in tags", "<dna> acgtacNNNNNNgt</dna>") == "<dna> ACGTAC <oov> GTAAAA </dna>"
    assert tokens("dna anywhere", "ACG TAC GTA CGT ACG TA") == "<dna> ACGTAC GTACGT ACGTA </dna>"


def test_the_name_of_a_built_in_chat_template_is_no_template():
    with pytest.raises(BpeVizError, match="no chat template"):
        opened("rwkv").encode_chat([{"role": "user", "content": "a"}])


@pytest.mark.slow
def test_the_ids_are_those_of_the_library_itself():
    library = pytest.importorskip("llama_cpp")
    for name in CASES:
        assert our_ids(name) == llama_cpp_ids(library, name), name


if __name__ == "__main__":
    import llama_cpp

    recorded = {name: checksum(llama_cpp_ids(llama_cpp, name)) for name in CASES}
    RECORDED.write_text(json.dumps(recorded, indent=1) + "\n")
