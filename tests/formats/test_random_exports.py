"""Random settings through every format: the export gives our ids everywhere, or is refused."""

import random
from collections import Counter

import pytest
import sentencepiece

from bpe_viz import Settings, load, save, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.tokenizer.settings import PRESETS
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.table import FORMATS
from tests.support import generated
from tests.support.peers import library_tokenizer, with_tokenizers

# The only texts on which the libraries force another result.
SENTENCEPIECES = ("<s>", "</s>", "<unk>")
_OLDER_LIBRARIES = """
from transformers import AutoTokenizer
result = []
for path, texts in given:
    if path.endswith(".json"):
        encode = tokenizers.Tokenizer.from_file(path).encode
        result.append([encode(text, add_special_tokens=False).ids for text in texts])
    else:
        tokenizer = AutoTokenizer.from_pretrained(path, local_files_only=True)
        result.append(tokenizer(texts, add_special_tokens=False).input_ids)
"""


def random_settings(draw, preset):
    changes = {
        "specials": (
            *PRESETS[preset].get("specials", ()),
            *draw.sample(("<e>", "<e>x", "[E1]"), 2),
        ),
        "eos": draw.choice(["<|endoftext|>", "</s>"]),
        "pad_to": 32,
        "split_digits": True,
        "normalize": draw.choice([["nfc"], ["nfkc"], ["lowercase"], ["nmt-nfkc"], []]),
        "split": draw.choice(["gpt2", "gpt4", "gpt4o", "none", "whitespace", "bert"]),
        "pattern": draw.choice([r"\w+", r" ?\p{L}+|\d"]),
        "byte_fallback": True,
        "algorithm": "unigram",
        "coverage": 0.99,
    }
    while True:
        chosen = {name: value for name, value in changes.items() if draw.random() < 0.25}
        try:
            return Settings.preset(preset, merges=60, **chosen)
        except ValueError:  # these do not go together
            continue


def excused(tokenizer, format):
    settings = snapshot_of(tokenizer).vocabulary.settings
    added = ("<|endoftext|>", "<|reserved_0|>") if format == "transformers" else ()
    added = tuple(text for text in added if "<|endoftext|>" not in tokenizer.specials)
    is_spelled = settings.split == "sentencepiece" or format == "sentencepiece"
    return (*added, *(SENTENCEPIECES if is_spelled else ()))


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """Each as its path, format, tokenizer and texts; and how often each format was refused."""
    root, made, refused = tmp_path_factory.mktemp("random"), [], Counter()
    for seed in range(max(generated.DRAWS // 3, len(PRESETS))):
        draw = random.Random(seed)
        settings = random_settings(draw, list(PRESETS)[seed % len(PRESETS)])
        tokenizer = train(generated.CORPUS, settings).tokenizer()
        normalized = snapshot_of(tokenizer).vocabulary.normalizer.normalized
        texts = [*generated.texts(draw, 60), *tokenizer.specials, "<|reserved_1|>a"]
        for name, format in FORMATS.items():
            path, skipped = root / f"{seed}-{name}" / format.filename, excused(tokenizer, name)
            try:
                save(tokenizer, path, name)
            except CannotExport:
                assert not path.parent.exists()
                refused[name] += 1
                continue
            kept = [t for t in texts if not any(s in t + normalized(t) for s in skipped)]
            made += [(path, name, tokenizer, kept)] if format.opens_again else []
    return made, refused


def differences(path, tokenizer, texts, found):
    are_tied = snapshot_of(tokenizer).are_tied
    triples = zip(texts, map(tokenizer.encode, texts), found, strict=True)
    return [(str(path), t, a, b) for t, a, b in triples if a != b and not are_tied(a, b)][:1]


@pytest.mark.slow
def test_each_export_opens_with_the_same_ids_here_and_in_its_library(exports):
    wrong = []
    for path, format, tokenizer, texts in exports[0]:
        wrong += differences(path, tokenizer, texts, map(load(path).encode, texts))
        if format == "sentencepiece":
            found = sentencepiece.SentencePieceProcessor(str(path)).encode(texts)
            wrong += differences(path, tokenizer, texts, found)
        elif format == "huggingface":
            encode = library_tokenizer(path).encode
            found = [encode(text, add_special_tokens=False).ids for text in texts]
            wrong += differences(path, tokenizer, texts, found)
    assert not wrong, "\n".join(map(repr, wrong))


@pytest.mark.slow
def test_transformers_and_its_tokenizers_give_the_same_ids(exports):
    cases = [each for each in exports[0] if each[1] in ("huggingface", "transformers")]
    results = with_tokenizers("0.23", _OLDER_LIBRARIES, [(str(c[0]), c[3]) for c in cases])
    pairs = zip(cases, results, strict=True)
    wrong = [d for (path, _, t, texts), found in pairs for d in differences(path, t, texts, found)]
    assert not wrong, "\n".join(map(repr, wrong))


def test_the_general_formats_are_seldom_refused(exports):
    made, refused = exports
    assert refused["json"] == refused["csv"] == 0
    assert max(refused["huggingface"], refused["transformers"]) <= generated.DRAWS // 30
    assert {name for _, name, _, _ in made} >= {"gpt2", "tiktoken", "minbpe", "sentencepiece"}
