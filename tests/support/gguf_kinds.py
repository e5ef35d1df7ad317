"""A small GGUF tokenizer of every kind, and texts that are hard for each."""

import random
from collections import Counter
from functools import cache, partial
from itertools import product

from bpe_viz import Settings, train
from bpe_viz.core.text.charsmap import nmt_nfkc_table
from bpe_viz.core.text.spelling import BYTE_NAMES, to_gpt2
from bpe_viz.formats.common.named_splits import NAMED_SPLITS
from tests.support.gguf import keys_of

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
_PARTS = [
    *"aBéÜяЯ中あ한ก.,!$+~`^|/'(\"_-…。、　\n\r\t 1٣²！‘▁ſİΣ🦊#[<",
    *"\x00\x04\x1c\x0b\x85\xa0\u0301\u1100\u1161\u11a8\u1680\u2003\u200c\u2028\ufeff\U00040000",
    *[
        " ",
        "  ",
        "        ",
        "\n\n",
        "12",
        "1234",
        "'s",
        "'LL",
        "'Ve",
        "'ſ",
        "ab",
        "AB",
        "the",
        "...",
        "aaaaa",
        "-----",
    ],
]
_OF_SPLITS = ["IMGIMGAZ", "<sentinel:1>", "[\u200c", "<|plamo:x|>", "<|plamo:", "|>", "\uee00"]
_DNA = ["<dna>", "</dna>", "<oov>", "ACGTAC", "acgtacgt", "CT", "N", "ACG TAC GT ", "A C G ", " "]
_OVERLAPPING = ["<a>", "a>b<c", "<c>", "b<", ">>", "<<<<"]


def texts(count, extra=(), seed=1):
    draw = random.Random(seed)
    parts = [*_PARTS, *_OF_SPLITS, *list(extra) * (len(_PARTS) // max(len(extra), 1))]
    return ["".join(draw.choices(parts, k=draw.randrange(1, 9))) for _ in range(count)]


@cache
def _unsplit(alphabet):
    """Its merges cross every place where a split could cut, so that a wrong cut changes ids."""
    corpus = texts(1500)
    if alphabet == "chars":
        corpus = [t.replace("\0", "").replace("🦊", "") for t in corpus]
        corpus = [*corpus, *(text.replace(" ", "▁") for text in corpus)]
        corpus = [text for text in corpus if " " not in text]
    return train(
        corpus, Settings(split="none", alphabet=alphabet, min_count=1, merges=6000)
    ).tokenizer()


def _with_tokens(keys, names, kind):
    names = [name for name in names if name not in keys["tokens"]]
    more = {"tokens": names, "token_type": [kind] * len(names), "scores": [0.0] * len(names)}
    return keys | {key: keys[key] + values for key, values in more.items() if key in keys}


def _on_bytes(pre="gpt-2", without=b"", **more):
    keys = keys_of(_unsplit("bytes"), pre=pre, bos_token_id=1, **more)
    gone = set(to_gpt2(without))
    keys["merges"] = [merge for merge in keys["merges"] if gone.isdisjoint(merge)]
    keys["tokens"] = [name for name in keys["tokens"] if gone.isdisjoint(name) and "Ā" not in name]
    keys["merges"] = [merge for merge in keys["merges"] if "Ā" not in merge]
    keys["tokens"].append("Ā")
    return keys | {"token_type": [NORMAL] * len(keys["tokens"])}


def _characters():
    tokenizer = _unsplit("chars")
    names = [tokenizer.token(id).decode() for id in range(tokenizer.vocab_size)]
    return [name for name in names if name != "<unk>"], tokenizer.merges


def _on_characters(pre, has_bytes=True, **more):
    names, merges = _characters()
    keys = {
        "general.architecture": "llama",
        "model": "gpt2",
        "pre": pre,
        "tokens": ["<unk>", "<s>", *names],
        "token_type": [UNKNOWN, CONTROL] + [NORMAL] * len(names),
        "merges": [f"{left.decode()} {right.decode()}" for left, right in merges],
        "bos_token_id": 1,
        "unknown_token_id": 0,
    }
    return _with_tokens(keys | more, BYTE_NAMES if has_bytes else (), BYTE)


def _scored(model, names, score, specials=("<unk>", "<s>", "</s>"), **more):
    keys = {
        "general.architecture": "llama",
        "model": model,
        "tokens": [*specials, *names],
        "token_type": [UNKNOWN if "unk" in name else CONTROL for name in specials]
        + [NORMAL] * len(names),
        "scores": [0.0] * len(specials) + [float(score(at)) for at in range(len(names))],
    }
    return keys | more


def _pieces(score, **more):
    return _with_tokens(_scored("llama", _characters()[0], score, **more), BYTE_NAMES, BYTE)


def _substrings(space):
    found = Counter(
        text[start : start + size]
        for text in (t.replace(" ", space).replace("\0", "") for t in texts(400))
        for start, size in product(range(len(text)), range(1, 5))
    )
    return [name for name, _ in found.most_common(2500) if name not in "🦊я"]


def _t5(**more):
    table = [byte - 256 * (byte > 127) for byte in nmt_nfkc_table()]
    more = {"precompiled_charsmap": table} | more if more.pop("has_table", False) else more
    draw = random.Random(1)
    specials = "<pad>", "</s>", "<unk>"
    return _scored("t5", _substrings("▁"), lambda _: -draw.uniform(3, 12), specials, **more)


def _plamo(model):
    draw, names = random.Random(1), [f"<|plamo:{n}|>" for n in ("unk", "bos", "eos", "pad")]
    keys = _scored(model, _substrings(" "), lambda _: -draw.randrange(4, 9) / 2 - 0.1, names)
    return _with_tokens(keys | {"add_bos_token": True}, BYTE_NAMES, BYTE)


def _bert(**more):
    letters = sorted({c for text in texts(400) for c in text + text.lower() if c.isprintable()})
    letters = [letter for letter in (*letters, "\u1112") if letter not in " ▁я"]
    names = [*letters, "the", "ab", *(f"▁{name}" for name in (*letters, "the", "ab", "12"))]
    specials = ["[PAD]", *(f"[unused{n}]" for n in range(99)), "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    keys = _scored("bert", list(dict.fromkeys(names)), lambda _: 0, specials)
    return keys | {f"tokenizer.ggml.normalizer.{key}": value for key, value in more.items()}


def _rwkv():
    tokenizer = _unsplit("bytes")
    names = [repr(tokenizer.token(id))[2:-1] for id in range(tokenizer.vocab_size)]
    keys = _scored("rwkv", list(dict.fromkeys(names)), lambda _: 0, ["<s>"], add_bos_token=True)
    return _with_tokens(
        keys | {"bos_token_id": 0, "tokenizer.chat_template": "rwkv-world"}, ["[PAD9]"], UNUSED
    )


def _dna(finds_untagged):
    groups = ["".join(bases) for bases in product("ACGT", repeat=6)]
    for size in range(1, 6) if finds_untagged else ():
        groups += ("".join(bases).ljust(6, "N") for bases in product("ACGT", repeat=size))
    keys = _on_bytes("qwen2", model="hybriddna", dna_auto_tags=finds_untagged)
    names = ["<dna>", "</dna>", "<oov>", *(f"{group}\ue000" for group in groups)]
    return _with_tokens(_with_tokens(keys, ["<s>"], CONTROL), names, NORMAL)


def _split(name):
    return _on_bytes(name) if NAMED_SPLITS[name].alphabet == "bytes" else _on_characters(name)


# Each name has a function that makes a file's keys, and some parts to put into its texts.
KINDS = {
    "overlapping specials": (
        lambda: _with_tokens(_on_bytes(), _OVERLAPPING, CONTROL),
        [*_OVERLAPPING, "<a>b<c>", "<", "a>", "c>"],
    ),
    "swallowing specials": (
        lambda: _with_tokens(
            _pieces(lambda at: -at, **{"general.name": "Phi3"}), ["<|endoftext|>", "<|u|>"], CONTROL
        ),
        ["<|u|>", "</s>", "<s>", " ", "\n", "\xa0"],
    ),
    "no first bytes": (lambda: _on_bytes(without=b"\x04\x1c\xf1\xd1"), ["\x04", "...", "я"]),
    "no later bytes": (lambda: _on_bytes(without=b"\x04\x80\x96"), ["\x04", "...", "▁"]),
    "no bytes, whole words": (lambda: _on_bytes("llama-bpe", without=b"\x04"), ["\x04", "..."]),
    "no characters": (lambda: _on_characters("gemma4", has_bytes=False), ["🦊", "ab"]),
    "whitespace": (lambda: _on_characters("whitespace", False, model="whitespace"), ["🦊", "ab"]),
    "whitespace, lower case": (
        lambda: _on_characters(
            "whitespace", False, model="whitespace", **{"tokenizer.ggml.normalizer.lowercase": True}
        ),
        [],
    ),
    "first mark": (
        lambda: _on_characters(
            "sarvam-moe", **{"tokenizer.ggml.metaspace.prepend_scheme": "first"}
        ),
        ["<s>", " "],
    ),
    "dna in tags": (lambda: _dna(False), [*_DNA, "<s>"]),
    "dna anywhere": (lambda: _dna(True), [*_DNA, "<s>"]),
    "pieces": (lambda: _pieces(lambda at: -at), ["<s>", "<0x41>"]),
    "pieces with one score": (lambda: _pieces(lambda at: -1000), ["<s>"]),
    "pieces with few scores": (lambda: _pieces(lambda at: -(at // 500)), ["<s>"]),
    "bert": (_bert, ["▁", "the", "[SEP]"]),
    "bert with case": (lambda: _bert(lowercase=False), ["▁", "the"]),
    "bert with accents": (lambda: _bert(strip_accents=False), []),
    "rwkv": (_rwkv, ["<s>", "[PAD9]", "\\", "'\""]),
    "t5": (lambda: _t5(add_space_prefix=True, remove_extra_whitespaces=True), ["</s>", " "]),
    "t5 with a table": (
        lambda: _t5(has_table=True, add_space_prefix=True, remove_extra_whitespaces=True),
        ["</s>", " "],
    ),
    "t5 with all spaces": (lambda: _t5(add_space_prefix=True), ["</s>", " "]),
    "t5 with a table and all spaces": (lambda: _t5(has_table=True, add_space_prefix=True), [" "]),
    "t5 without a prefix": (_t5, ["</s>", " "]),
    "plamo2": (lambda: _plamo("plamo2"), ["<|plamo:unk|>", "\ufeff", "aaa"]),
    "plamo3": (lambda: _plamo("plamo3"), ["<|plamo:eos|>", "\ufeff", "aaa"]),
}
# Many names stand for the same split, and the first of them is tried.
_FIRST_NAMES = {id(split): name for name, split in reversed(NAMED_SPLITS.items())}
SPLITS = {
    name: (partial(_split, name), ["'ſ"]) for name in sorted({*_FIRST_NAMES.values()} - {*KINDS})
}
