"""Random files, opened by us and by their own library. We give its ids, or we refuse."""

import json
import random

import pytest
import sentencepiece

from bpe_viz import BpeVizError, load
from bpe_viz.api.tokenizer import has_spans, snapshot_of
from tests.support import generated
from tests.support.generated import DRAWS
from tests.support.peers import with_tokenizers

_TOKENIZERS = """
result = []
for path, texts in given:
    tokenizer = tokenizers.Tokenizer.from_file(path)
    try:
        ids = [tokenizer.encode(text).ids for text in texts]
        result.append((ids, [tokenizer.decode(each, skip_special_tokens=False) for each in ids]))
    except BaseException:  # it panics on a few, such as an added token that normalizes to nothing
        result.append((None, None))
"""
_TRANSFORMERS = """
from transformers import AutoTokenizer
result = []
for path, texts in given:
    try:
        tokenizer = AutoTokenizer.from_pretrained(path, local_files_only=True)
        ids = [tokenizer.encode(text, add_special_tokens=False) for text in texts]
        result.append((ids, tokenizer.encode(texts[0]), len(tokenizer)))
    except BaseException:
        result.append(None)
"""


def differences(tokenizer, texts, expected):
    """Two paths with equal scores are the one thing on which libraries may differ."""
    found = [(text, tokenizer.encode(text), ids) for text, ids in zip(texts, expected, strict=True)]
    are_tied = snapshot_of(tokenizer).are_tied if has_spans(tokenizer) else lambda *_: False
    return [
        (text, ours, ids) for text, ours, ids in found if ours != ids and not are_tied(ours, ids)
    ]


def test_random_tokenizer_json_files_encode_and_decode_as_in_tokenizers(tmp_path):
    cases, wrong, followed = [], [], 0
    for seed in range(DRAWS):
        draw, path = random.Random(seed), tmp_path / f"{seed}.json"
        path.write_text(json.dumps(generated.tokenizer_json(draw)))
        cases.append((str(path), generated.texts(draw)))
    results = with_tokenizers("0.23", _TOKENIZERS, cases)
    for (path, texts), (ids, decoded) in zip(cases, results, strict=True):
        try:
            tokenizer = load(path)
        except BpeVizError:
            continue
        if ids and has_spans(tokenizer):  # for the others, the library itself encodes
            followed += 1
            wrong += [(path, *each) for each in differences(tokenizer, texts, ids)[:1]]
            pairs = zip(map(tokenizer.decode, ids), decoded, strict=True)
            # tokenizers reads an added token as if it were spelled in bytes, and so garbles é.
            is_garbled = "é" in tokenizer.specials
            wrong += [(path, a, b) for a, b in pairs if a != b and not is_garbled][:1]
    assert not wrong, "\n".join(map(repr, wrong))
    assert followed > 0.9 * DRAWS


@pytest.mark.slow
def test_random_folders_encode_as_in_transformers(tmp_path):
    cases, wrong, opened = [], [], 0
    for seed in range(DRAWS):
        draw = random.Random(seed)
        cases.append(
            (str(generated.model_folder(draw, tmp_path / str(seed))), generated.texts(draw))
        )
    results = with_tokenizers("0.23", _TRANSFORMERS, cases)
    for (path, texts), theirs in zip(cases, results, strict=True):
        try:
            tokenizer = load(path)
            found = differences(tokenizer, texts, theirs[0]) if theirs else []
        except BpeVizError:
            continue
        opened += bool(theirs)
        if theirs and not found:
            around = tokenizer.encode(texts[0], template=True)
            is_same = len(around) == len(theirs[1]) and sum(around) - sum(
                tokenizer.encode(texts[0])
            ) == sum(theirs[1]) - sum(theirs[0][0])
            if not is_same or tokenizer.vocab_size != theirs[2]:
                found = [(around, tokenizer.vocab_size, *theirs[1:])]
        wrong += [(path, has_spans(tokenizer), *each) for each in found[:1]]
    assert not wrong, "\n".join(map(repr, wrong))
    assert opened > 0.85 * DRAWS


def test_random_model_files_encode_and_decode_as_in_sentencepiece(tmp_path):
    for seed in range(DRAWS // 4):
        draw, path = random.Random(seed), tmp_path / f"{seed}.model"
        path.write_bytes(generated.sentencepiece_model(draw))
        library, tokenizer = sentencepiece.SentencePieceProcessor(str(path)), load(path)
        texts = generated.texts(draw, 100)
        assert list(map(tokenizer.encode, texts)) == library.encode(texts), seed
        marks = [library.piece_to_id("▁")] * 2 + [1]
        for _ in range(50):
            ids = draw.choices([*marks, *draw.sample(range(len(library)), 4)], k=draw.randrange(6))
            assert tokenizer.decode(ids) == library.decode(ids), (seed, ids)
