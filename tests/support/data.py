"""Texts and files that tests share."""

import argparse
import inspect
import json
import os
import pathlib
import random
import struct
import sys
import tomllib
import typing
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest
from PySide6 import __version_info__

from bpe_viz.files.paths import resource

ROOT = Path(__file__).parents[2]
TRAINING_CASES = json.loads((ROOT / "tests/cases/training.json").read_bytes())
GPT2_IDS = json.loads((ROOT / "tests/cases/gpt2-ids.json").read_bytes())
LANGUAGES = tomllib.loads(resource("languages.toml").read_text("utf-8"))
PROSE = resource("samples", "prose.txt").read_text("utf-8")
AWKWARD = (
    "It's 1234567 O'CLOCK\u2028we'LL  see\xa0<unk> </w> low_er \t\ttabs\r\n\n  #x #version "
    "🦊👩‍👩‍👧 "
    "e\u0301 \x04\x1c\x85 a/b//\n<|end|>=1+1 \ue000 ſ 'ſ  \n\t"
)
MULTILINGUAL = "\n".join([*LANGUAGES.values(), PROSE[:900], AWKWARD, AWKWARD])
UNSEEN = "Zebra 42 Ω \ue000\ue001 שלום <|end|> the children_ </w> <unk>x  "


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def cs336(name):
    """The CS336 corpus is not ours to ship; BPE_VIZ_CS336 names a folder that has it."""
    path = Path(os.environ.get("BPE_VIZ_CS336", ROOT.parent / "shared/data/cs336"), name)
    if not path.exists():
        pytest.skip("the CS336 corpus is not here; set BPE_VIZ_CS336 to its folder")
    return path


@cache
def hub_file(repository, name="tokenizer.json"):
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        return Path(try_to_load_from_cache(repository, name) or hf_hub_download(repository, name))
    except Exception as error:
        unavailable(f"{repository} could not be downloaded: {type(error).__name__}")


@cache
def translation(language):
    """Real text in one language: its translation that is installed with Qt."""
    package = Path(find_spec("PySide6").origin).parent
    path = next(package.rglob(f"qtbase_{language}.qm"), None)
    if path is None and __version_info__ < (6, 12):
        pytest.skip(f"this older PySide6 has no translation into {language} to test with")
    data = path.read_bytes()
    at, lines = 16, []
    while data[at] != 0x69:  # the section of messages
        at += 5 + struct.unpack_from(">I", data, at + 1)[0]
    end, at = at + 5 + struct.unpack_from(">I", data, at + 1)[0], at + 5
    while at < end:
        tag, size = data[at], 0
        if tag != 1:
            size = max(0, struct.unpack_from(">i", data, at + 1)[0])
            lines += [data[at + 5 : at + 5 + size].decode("utf-16-be")] if tag == 3 else []
        at += 1 if tag == 1 else 5 + size
    return "\n".join(lines)


@cache
def translated_text(per_language=25_000):
    """Real text in many scripts."""
    languages = ("de", "ru", "ar", "ja", "ko", "zh_CN", "tr", "he")
    return "\n".join(translation(language)[:per_language] for language in languages).strip()


def makers_file(name):
    """A file from a package by a tokenizer's makers."""
    path = Path(sys.prefix, "tokenizer-makers", name)
    if not path.exists():
        unavailable(f"{name} is installed by scripts/test.py")
    return path


@cache
def mixed_megabyte():
    """Many scripts and code."""
    modules = argparse, random, inspect, os, pathlib, typing
    more = map(translation, ("uk", "bg", "fa", "zh_TW", "pl"))
    parts = [translated_text(90_000), *more, *map(inspect.getsource, modules), *LANGUAGES.values()]
    text = "\n".join(parts)
    assert len(text.encode()) > 1_000_000
    return text


def awkward_strings(count=1500, seed=1):
    """Only characters that every Unicode version since 9 treats alike."""
    parts = [
        *AWKWARD,
        *"  \n\t..--''0123aeiIİıΣςßﬁ²½ＡＡ한글ｶﾞ中文。क्षािمرحًبا▁\u200b\u200d\ufeff\ufffd\x00\u0308",
        "the", " the", "ing", "'s", "'LL", "....", "-----", "    ",
        "##", "<0x41>", "\r\n", "12345",
    ]  # fmt: skip
    draw = random.Random(seed)
    return ["".join(draw.choices(parts, k=draw.randrange(25))) for _ in range(count)]
