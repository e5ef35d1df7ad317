"""Writing small GGUF files, and finding llama.cpp's own."""

import struct

from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.text.spelling import to_gpt2
from tests.support.data import ROOT, unavailable

_TYPES = {bool: (7, "?"), int: (5, "i"), float: (6, "f"), str: (8, ""), bytes: (8, "")}


def llama_cpp_file(name):
    """A file from the `models` folder of llama.cpp's source."""
    path = ROOT / ".venv/llama-cpp" / name  # also for the environments that other scripts make
    if not path.exists():
        unavailable(f"{name} is fetched by scripts/test.py")
    return path


def _packed(value, order):
    if isinstance(value, str | bytes):
        data = value.encode() if isinstance(value, str) else value
        return struct.pack(order + "Q", len(data)) + data
    return struct.pack(order + _TYPES[type(value)][1], value)


def gguf(values, order="<", version=3):
    """A file with these keys and no tensors. A key without a dot is one of `tokenizer.ggml`."""
    parts = [b"GGUF", struct.pack(order + "IQQ", version, 0, len(values))]
    for key, value in values.items():
        parts.append(_packed(key if "." in key else f"tokenizer.ggml.{key}", order))
        if key == "precompiled_charsmap":  # the one array of single bytes
            parts.append(struct.pack(f"{order}IIQ{len(value)}b", 9, 1, len(value), *value))
        elif isinstance(value, list):
            parts.append(struct.pack(order + "IIQ", 9, _TYPES[type(value[0])][0], len(value)))
            parts += (_packed(item, order) for item in value)
        else:
            kind = (
                4 if type(value) is int else _TYPES[type(value)][0]
            )  # single numbers are unsigned
            parts += struct.pack(order + "I", kind), _packed(value, order)
    return b"".join(parts)


def keys_of(tokenizer, **more):
    """The keys for a BPE on bytes that was trained here. None leaves a key out."""
    snapshot, ids = snapshot_of(tokenizer), range(tokenizer.vocab_size)
    is_special = snapshot.special_by_id.__contains__
    keys = {
        "general.architecture": "llama",
        "model": "gpt2",
        "pre": "gpt-2",
        "tokens": [
            snapshot.token(id) if is_special(id) else to_gpt2(snapshot.token(id)) for id in ids
        ],
        "token_type": [3 if is_special(id) else 1 for id in ids],
        "merges": [f"{to_gpt2(left)} {to_gpt2(right)}" for left, right in tokenizer.merges],
    }
    return {key: value for key, value in (keys | more).items() if value is not None}
