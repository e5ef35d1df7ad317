"""Real models' folders against AutoTokenizer, and what survives their conversion."""

import json
import shutil

import pytest

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.formats.huggingface.tokenizer_json import file_encoder
from tests.support.data import LANGUAGES, PROSE, awkward_strings, hub_file, makers_file
from tests.support.peers import with_tokenizers

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SPECIALS = "<s>a </s> <mask> [MASK]b <extra_id_1> <|endoftext|> <|de|> [UNK]<unk>"
TEXTS = [PROSE[:400], SPECIALS, *LANGUAGES.values(), *awkward_strings(100)]
FOLDERS = [
    ("FacebookAI/roberta-base", "vocab.json", "merges.txt"),
    ("google-bert/bert-base-cased", "tokenizer.json"),
    ("sentence-transformers/all-mpnet-base-v2", "vocab.txt", "special_tokens_map.json"),
    ("google/flan-t5-small", "spiece.model"),
    ("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"),
    ("openai/whisper-tiny", "tokenizer.json"),
]
_AUTO = """
from transformers import AutoTokenizer
result = []
for folder, texts in given:
    tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
    result.append({
        "ids": tokenizer(texts).input_ids,
        "special": tokenizer.all_special_tokens,
        "limits": [tokenizer.model_max_length, tokenizer.padding_side],
        "chats": tokenizer.chat_template,
    })
"""


def configured(folder, **settings):
    save(train("12 12 ab ab", Settings(split="none")).tokenizer(), folder / "tokenizer.json")
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


@pytest.fixture(scope="module")
def in_transformers(tmp_path_factory):
    """Each folder by its name, with what AutoTokenizer makes of it."""
    root, texts = tmp_path_factory.mktemp("models"), {}
    for repository, *files in FOLDERS:
        (root / repository).mkdir(parents=True)
        texts[repository] = TEXTS
        for name in (*files, "config.json", "tokenizer_config.json"):
            shutil.copy(hub_file(repository, name), root / repository)
    makers = {
        "Llama 3": ("llama_models/llama3/tokenizer.model", "Hi<|eot_id|>"),
        "Mistral": ("mistral_common/data/mistral_instruct_tokenizer_240323.model.v3", "[INST]"),
        "Tekken": ("mistral_common/data/tekken_240911.json", "[INST]"),
    }
    for name, (file, text) in makers.items():
        save(load(makers_file(file)), root / name, "transformers")
        texts[name] = [text, "a[REFERENCE_DOC_1]b", "[REFERENCE_DOC_2]"]
    chats = [{"name": "default", "template": "D"}, {"name": "tool_use", "template": "T"}]
    source = configured(
        root / "source", model_max_length=77, padding_side="left", chat_template=chats
    )
    save(load(source / "tokenizer.json"), root / "ours.json")
    save(load(root / "ours.json"), root / "kept", "transformers")
    texts["kept"] = ["a"]
    found = with_tokenizers(
        "0.23", _AUTO, [(str(root / name), each) for name, each in texts.items()]
    )
    return {name: (root / name, each) for name, each in zip(texts, found, strict=True)}


@pytest.mark.network
@pytest.mark.parametrize("repository", [row[0] for row in FOLDERS])
def test_a_folder_gives_the_ids_of_its_class(in_transformers, repository):
    folder, theirs = in_transformers[repository]
    tokenizer = load(folder)
    assert [tokenizer.encode_with_spans(t, template=True).ids for t in TEXTS] == theirs["ids"]


@pytest.mark.network
def test_makers_files_get_their_bos_and_control_tokens(in_transformers):
    assert in_transformers["Llama 3"][1]["ids"][0] == [128000, 13347, 128009]
    for name in ("Mistral", "Tekken"):
        folder, theirs = in_transformers[name]
        assert theirs["ids"][0] == load(folder).encode("[INST]", template=True) == [1, 3]
        assert {"[INST]", "[TOOL_CALLS]", "<s>"} <= set(theirs["special"])
    original = load(makers_file("mistral_common/data/mistral_instruct_tokenizer_240323.model.v3"))
    pieces = [
        original.encode(t, template=True) for t in ("a[REFERENCE_DOC_1]b", "[REFERENCE_DOC_2]")
    ]
    assert in_transformers["Mistral"][1]["ids"][1:] == pieces


@pytest.mark.network
def test_settings_and_named_chat_templates_survive_conversion(in_transformers):
    theirs = in_transformers["kept"][1]
    assert (theirs["limits"], theirs["chats"]) == ([77, "left"], {"default": "D", "tool_use": "T"})


@pytest.mark.network
def test_a_stage_that_the_class_would_throw_away_is_kept(tmp_path):
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hub_file(SMOL, name), tmp_path)
    assert load(tmp_path).encode("a  12 b") == file_encoder(tmp_path / "tokenizer.json")("a  12 b")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"tokenizer_class": "BertJapaneseTokenizer"}, "the class BertJapaneseTokenizer"),
        ({"tokenizer_class": "BertTokenizer"}, "BertTokenizer taking this BPE for WordPiece"),
        ({"auto_map": {"AutoTokenizer": ["own.Tokenizer", None]}}, "auto_map"),
        ({"fix_mistral_regex": True}, "fix_mistral_regex"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name_and_the_file_still_opens(
    tmp_path, settings, cause
):
    with pytest.raises(BpeVizError, match=cause):
        load(configured(tmp_path, **settings))
    assert load(tmp_path / "tokenizer.json").encode("12") == [256]


def test_an_unknown_model_type_is_refused_but_another_programs_config_is_ignored(tmp_path):
    (configured(tmp_path) / "config.json").write_text('{"model_type": "albert"}')
    with pytest.raises(BpeVizError, match="model_type 'albert'"):
        load(tmp_path)
    (tmp_path / "config.json").write_text("// not even JSON")
    assert load(tmp_path).encode("12") == [256]
