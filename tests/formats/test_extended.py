"""Real tokenizers, continued on Russian, in their own libraries and in transformers."""

import json
from functools import cache

import numpy as np
import pytest

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.corpus.files import open_corpus
from bpe_viz.formats import table
from bpe_viz.project.exporting.storing import Request, export
from tests.support.data import LANGUAGES, PROSE, awkward_strings, hub_file, makers_file, translation
from tests.support.peers import in_transformers, process, with_tokenizers
from tests.support.readings import merge_word

NEW = 400
ON_THE_HUB = {
    "GPT-2": "openai-community/gpt2",
    "RoBERTa": "FacebookAI/roberta-base",
    "SmolLM2": "HuggingFaceTB/SmolLM2-135M-Instruct",
}
FROM_MAKERS = {
    "Llama 3": "llama_models/llama3/tokenizer.model",
    "Mistral": "mistral_common/data/tokenizer.model.v1",
}
BASES = [*ON_THE_HUB, *FROM_MAKERS]


@cache
def texts():
    specials = "да<|endoftext|> нет <mask> <|im_end|><|eot_id|>a  12 b"
    held_out = translation("ru")[40_000:60_000]
    return [PROSE[:200], held_out, specials, *LANGUAGES.values(), *awkward_strings(200)]


@cache
def continued(name):
    if name == "SmolLM2":
        hub_file(ON_THE_HUB[name], "tokenizer_config.json")
    path = hub_file(ON_THE_HUB[name]) if name in ON_THE_HUB else makers_file(FROM_MAKERS[name])
    base = load(path.parent if name == "SmolLM2" else path)
    return base, train(translation("ru")[:40_000], Settings(base=base, merges=NEW)).tokenizer()


@cache
def our_ids(name):
    return [continued(name)[1].encode(text) for text in texts()]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("continued")
    for name in BASES:
        save(continued(name)[1], root / name, "transformers")
    return {name: root / name for name in BASES}


def loaded_by_its_loader(tokenizer, format, path):
    exported = export(snapshot_of(tokenizer), Request(path, table.FORMATS[format]))
    exec(exported.loader_for(path), scope := {"text": ""})
    return scope


@pytest.mark.network
def test_what_is_old_stays_and_what_is_new_can_be_reached(folders):
    for name in BASES:
        base, grown = continued(name)
        old, new = snapshot_of(base), snapshot_of(grown)
        assert new.ordinary().items() > old.ordinary().items()
        assert (new.specials, new.vocabulary.template) == (old.specials, old.vocabulary.template)
        assert len(our_ids(name)[1]) < 0.9 * len(base.encode(texts()[1]))
        listed = json.loads((folders[name] / "new_tokens.json").read_bytes())["tokens"]
        assert [token["id"] for token in listed] == list(range(base.vocab_size, grown.vocab_size))
        assert len(listed) >= NEW
        model = new.model
        for token in listed:
            data = grown.token(token["id"])
            assert b"".join(map(old.model.text_of, token["replaces"])) == data
            symbols = [
                model.symbol_ids.inner[c]
                for c in (data if name != "Mistral" else map(ord, data.decode()))
            ]
            assert merge_word(symbols, model.ranks, model.merges, new.step)[0] == [token["id"]]


@pytest.mark.network
def test_post_processor_and_chat_template_are_written_unchanged(folders):
    for name, repository in ON_THE_HUB.items():
        files = hub_file(repository), folders[name] / "tokenizer.json"
        before, after = (json.loads(file.read_bytes())["post_processor"] for file in files)
        assert before == after, name
    config = json.loads(hub_file(ON_THE_HUB["SmolLM2"], "tokenizer_config.json").read_bytes())
    template = snapshot_of(load(folders["SmolLM2"])).vocabulary.template
    assert (template.chat, template.roles["eos"]) == (config["chat_template"], "<|im_end|>")


@pytest.mark.network
def test_transformers_gives_our_ids(folders):
    # In transformers, a typed <unk> of Mistral's stays text only because no role names it.
    found = in_transformers(dict.fromkeys(folders.values(), texts()))
    for name, folder in folders.items():
        grown, theirs = continued(name)[1], found[folder]
        assert theirs["ids"] == our_ids(name), name
        assert theirs["with_template"] == grown.encode(texts()[0], template=True), name
        assert theirs["size"] == grown.vocab_size
        assert all(theirs["roles"].values()), name
    assert f"<|im_start|>user\n{texts()[0]}<|im_end|>" in found[folders["SmolLM2"]]["chat"]


@pytest.mark.network
def test_both_versions_of_tokenizers_give_our_ids(folders):
    code = """
result = []
for path in given["paths"]:
    tokenizer = tokenizers.Tokenizer.from_file(path)
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    result.append([tokenizer.encode(t, add_special_tokens=False).ids for t in given["texts"]])
"""
    paths = [str(folders[name] / "tokenizer.json") for name in ON_THE_HUB]
    for version in ("0.23", "1."):
        found = with_tokenizers(version, code, {"paths": paths, "texts": texts()})
        assert found == [our_ids(name) for name in ON_THE_HUB], version


@pytest.mark.network
def test_tiktoken_and_sentencepiece_give_our_ids(tmp_path):
    peer = loaded_by_its_loader(continued("Llama 3")[1], "tiktoken", tmp_path / "l")["tokenizer"]
    assert [peer.encode(text, allowed_special="all") for text in texts()] == our_ids("Llama 3")
    peer = loaded_by_its_loader(continued("Mistral")[1], "sentencepiece", tmp_path / "m")
    assert peer["tokenizer"].encode(texts()) == our_ids("Mistral")


def test_subword_nmt_applies_continued_codes(tmp_path):
    save(train(PROSE, Settings.preset("subword-nmt", merges=60)).tokenizer(), tmp_path / "a.codes")
    text = " ".join(translation("ru")[:5000].split())
    grown = train(text, Settings(base=tmp_path / "a.codes", merges=60)).tokenizer()
    peer = loaded_by_its_loader(grown, "subword-nmt", tmp_path / "b.codes")["tokenizer"]
    pieces = [grown.token(id).decode() for id in grown.encode(text)]
    assert peer.segment(text) == " ".join(pieces).replace(" ", "@@ ").replace("</w>@@", "")[:-4]
    assert (tmp_path / "b.codes").read_bytes().startswith((tmp_path / "a.codes").read_bytes())


@pytest.fixture
def small():
    base = train("ab ab", Settings(merges=1)).tokenizer()
    return train("abc abc", Settings(base=base, merges=1, eos="<e>")).tokenizer()


@pytest.mark.parametrize("format", ["json", "huggingface", "gpt2", "tiktoken", "csv"])
def test_the_loader_initializes_embeddings_from_the_list(small, format, tmp_path):
    embeddings = np.arange(259.0)[:, None]
    loaded_by_its_loader(small, format, tmp_path / "out")["initialize"](embeddings)
    assert embeddings[256:, 0].tolist() == [256, 128, (256 + ord("c")) / 2]


def test_the_list_is_neither_corpus_nor_tokenizer(small, tmp_path):
    save(small, tmp_path / "t.json")
    assert load(tmp_path).encode("abc") == [258]
    with pytest.raises(BpeVizError, match="no tokenizer"):
        load(tmp_path / "t.json.new_tokens.json")
    save(small, tmp_path / "folder", "transformers")
    (tmp_path / "folder/chat_template.jinja").write_text("{{ messages }}")
    (tmp_path / "a.txt").write_text("text")
    assert open_corpus([tmp_path]).files == (tmp_path / "a.txt",)


@pytest.mark.slow
def test_the_list_never_replaces_an_input(small, tmp_path):
    save(small, tmp_path / "base.json")
    corpus = tmp_path / "t.json.new_tokens.json"
    corpus.write_text("xy xy")
    done = process("train", corpus, "--from", tmp_path / "base.json", "-o", tmp_path / "t.json")
    assert b"one of the inputs" in done.stderr
    assert corpus.read_text() == "xy xy" and not (tmp_path / "t.json").exists()


def test_a_cancelled_export_leaves_no_file_or_folder(small, tmp_path):
    def cancel():
        raise KeyboardInterrupt

    request = Request(tmp_path / "a/b/t.json", table.FORMATS["json"])
    with pytest.raises(KeyboardInterrupt):
        export(snapshot_of(small), request, cancel)
    assert not list(tmp_path.iterdir())


@pytest.mark.network
def test_a_new_run_of_spaces_is_passed_over_so_that_sentencepiece_can_follow(tmp_path):
    text = ("да" + " " * 15 + "\n") * 20
    grown = train(text, Settings(base=continued("Mistral")[0], merges=5)).tokenizer()
    peer = loaded_by_its_loader(grown, "sentencepiece", tmp_path / "m")["tokenizer"]
    assert peer.encode(text) == grown.encode(text)


@pytest.mark.network
def test_a_control_token_of_the_base_that_is_named_as_special_is_found_in_text():
    settings = Settings(base=continued("Mistral")[0], merges=5, specials=["</s>"])
    assert train("да</s>да</s>", settings).tokenizer().encode("</s>") == [2]
