"""A model's folder, against the tokenizer.json of the same model; and CLIP's merge list."""

import gzip
import html
import json
import shutil
from functools import cache
from itertools import pairwise

import ftfy
import pytest
import regex
from tokenizers import Tokenizer

from bpe_viz import BpeVizError, load, save
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.project.importing.opening import kind_of, open_tokenizer
from tests.support.data import (
    MULTILINGUAL,
    PROSE,
    ROOT,
    awkward_strings,
    hub_file,
    makers_file,
    mixed_megabyte,
)

BERT = "google-bert/bert-base-uncased"
PAIR = ROOT / "tests/cases/files/added-tokens-json/t"


def folder_of(path, repository, *names):
    for name in names:
        shutil.copy(hub_file(repository, name), path)
    return path


def library_ids(repository, text, template=False):
    loaded = Tokenizer.from_file(str(hub_file(repository)))
    compiled = loaded.compile() if hasattr(loaded, "compile") else loaded
    return compiled.encode(text, add_special_tokens=template).ids


def configure(folder, name="tokenizer_config.json", **fields):
    (folder / name).write_text(json.dumps(fields))


@pytest.mark.network
def test_clip_gives_the_ids_of_a_plain_encoder_over_its_merge_list(tmp_path):
    path = makers_file("open_clip/bpe_simple_vocab_16e6.txt.gz")
    lines = gzip.decompress(path.read_bytes()).decode().split("\n")[1:48_895]
    ranks = {tuple(line.split(" ")): rank for rank, line in enumerate(lines)}
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in visible]
    letters = {b: chr(b) for b in visible} | {b: chr(256 + at) for at, b in enumerate(hidden)}
    names = [*letters.values(), *(c + "</w>" for c in letters.values()), *map("".join, ranks)]
    ids = {name: id for id, name in enumerate(names)}

    @cache
    def word_ids(word):
        parts = [letters[byte] for byte in word.encode()]
        parts[-1] += "</w>"
        while found := [(ranks[p], at) for at, p in enumerate(pairwise(parts)) if p in ranks]:
            at = min(found)[1]
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return [ids[part] for part in parts]

    tokenizer = load(path)
    assert (tokenizer.vocab_size, tokenizer.specials["<|endoftext|>"]) == (49_408, 49_407)
    for text in (mixed_megabyte(), *awkward_strings(), "cafÃ© &amp;lt;3 “it’s”"):
        clean = " ".join(html.unescape(html.unescape(ftfy.fix_text(text))).split()).lower()
        words = regex.findall(r"(?i)'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+", clean)
        assert tokenizer.encode(text) == [id for word in words for id in word_ids(word)]
    text = " A  CAFÃ© &amp; Tea"
    spans = tokenizer.encode_with_spans(text).spans
    assert [text[start:end] for start, end in spans][::3] == ["A", "Tea"]
    with pytest.raises(BpeVizError, match="CLIP's cleaning"):
        save(tokenizer, tmp_path / "tokenizer.json")


@pytest.mark.network
@pytest.mark.parametrize("main", ["vocab.json", "merges.txt"])
def test_whispers_two_files_with_their_added_tokens(tmp_path, main):
    repository, text = "openai/whisper-tiny", f"<|de|><|0.02|>{MULTILINGUAL}<|endoftext|>"
    files = "vocab.json", "merges.txt", "added_tokens.json", "tokenizer_config.json"
    tokenizer = load(folder_of(tmp_path, repository, *files) / main)
    assert tokenizer.encode(text) == library_ids(repository, text)
    assert tokenizer.token(50256) == b""


@pytest.mark.network
@pytest.mark.parametrize(
    ("repository", "main", "text"),
    [
        (BERT, "vocab.txt", f"{MULTILINGUAL} [MASK]"),
        ("google-t5/t5-small", "spiece.model", f"{PROSE[:900].strip()} <extra_id_3> and</s>"),
    ],
    ids=["bert", "t5"],
)
def test_a_folder_without_tokenizer_json_gives_the_same_ids(tmp_path, repository, main, text):
    folder = folder_of(tmp_path, repository, main, "tokenizer_config.json")
    assert kind_of(folder) == "tokenizer"
    assert load(folder).encode(text, template=True) == library_ids(repository, text, template=True)


def test_berts_options(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\ne\né\nÉ\n中\n中中\n", "utf-8")
    configure(tmp_path, do_lower_case=True)
    assert load(tmp_path).encode("É 中中") == [1, 4, 4]
    configure(tmp_path, do_lower_case=True, strip_accents=False, tokenize_chinese_chars=False)
    assert load(tmp_path).encode("É 中中") == [2, 5]
    configure(tmp_path, do_lower_case=False)
    assert load(tmp_path).encode("É") == [3]


@pytest.mark.network
def test_llamas_options(tmp_path):
    shutil.copy(makers_file("mistral_common/data/tokenizer.model.v1"), tmp_path / "tokenizer.model")

    def tokens(**options):
        configure(
            tmp_path, tokenizer_class="LlamaTokenizer", bos_token="<s>", eos_token="</s>", **options
        )
        tokenizer = load(tmp_path)
        return b"|".join(map(tokenizer.token, tokenizer.encode("a</s>b", template=True))).decode()

    assert tokens() == "▁a|</s>|b"
    assert tokens(legacy=True, add_bos_token=True, add_eos_token=True) == "<s>|▁a|</s>|▁b|</s>"
    assert tokens(add_prefix_space=False, add_bos_token=False) == "a|</s>|b"


def test_roles_flags_and_the_chat_template_are_kept(tmp_path):
    folder = shutil.copytree(PAIR, tmp_path / "model")
    added = {"260": {"content": "<mask>", "lstrip": True, "special": True}}
    configure(
        folder,
        added_tokens_decoder=added,
        bos_token={"content": "<|endoftext|>"},
        add_prefix_space=True,
        add_bos_token=True,
        chat_template="old",
    )
    (folder / "chat_template.jinja").write_text("{{ messages }}")
    save(load(folder), tmp_path / "ours.json")
    for tokenizer in (load(folder), load(tmp_path / "ours.json")):
        template = snapshot_of(tokenizer).vocabulary.template
        assert (template.roles, template.chat) == ({"bos": "<|endoftext|>"}, "{{ messages }}")
        assert tokenizer.encode("ab <mask>") == [32, 256, 260]
        assert tokenizer.encode("ab", template=True) == [257, 32, 256]
    assert load(folder, specials=["<new>"]).specials["<new>"] == 261


def test_ids_that_disagree_are_refused_and_damage_is_named(tmp_path):
    folder = shutil.copytree(PAIR, tmp_path / "model")
    configure(folder, "added_tokens.json", clash=97)
    with pytest.raises(BpeVizError, match="give 'clash' the id 97"):
        load(folder)
    for damaged in ("{", "[]", '{"bos_token": 3}', '{"added_tokens_decoder": {"x": {}}}'):
        (folder / "tokenizer_config.json").write_text(damaged)
        with pytest.raises(BpeVizError, match=r"tokenizer_config\.json beside it is damaged"):
            load(folder)


@pytest.mark.parametrize("other", ["train.txt", "chapter.md", "part/one.txt"])
def test_a_corpus_with_a_vocab_txt_stays_a_corpus(tmp_path, other):
    (tmp_path / "vocab.txt").write_text("[UNK]\nthe\n")
    (tmp_path / other).parent.mkdir(exist_ok=True)
    (tmp_path / other).write_text("the text")
    assert kind_of(tmp_path) == "corpus"


@pytest.mark.network
def test_an_import_is_named_by_its_folder_or_repository():
    assert open_tokenizer(PAIR / "merges.txt").name == "t"
    assert open_tokenizer(hub_file(BERT)).name == BERT
