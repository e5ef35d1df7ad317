"""Published rank files. They store no pattern or special tokens, so they are known by hash."""

import hashlib
from dataclasses import dataclass

from bpe_viz.core.text.normalizers import UnicodeForm
from bpe_viz.core.text.normalizing import Normalizer

_END = "<|endoftext|>"


@dataclass(frozen=True)
class Published:
    name: str
    split: str
    specials: dict[str, int]
    sha256: str
    normalizers: tuple[Normalizer, ...] = ()


# OpenAI's, which can be downloaded by these names.
PUBLISHED = {
    known.name: known
    for known in (
        Published(
            "r50k_base",
            "gpt2",
            {_END: 50256},
            "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
        ),
        Published(
            "p50k_base",
            "gpt2",
            {_END: 50256},
            "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
        ),
        Published(
            "cl100k_base",
            "gpt4",
            {
                _END: 100257,
                "<|fim_prefix|>": 100258,
                "<|fim_middle|>": 100259,
                "<|fim_suffix|>": 100260,
                "<|endofprompt|>": 100276,
            },
            "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        ),
        Published(
            "o200k_base",
            "gpt4o",
            {_END: 199999, "<|endofprompt|>": 200018},
            "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        ),
    )
}


def _specials(first_id: int, *names: str) -> dict[str, int]:
    return {f"<|{name}|>": id for id, name in enumerate(names, first_id)}


def _reserved(start: int, stop: int, group: str = "") -> list[str]:
    return [f"{group}reserved_special_token_{number}" for number in range(start, stop)]


_LLAMA_3 = _specials(
    128_000,
    "begin_of_text", "end_of_text", *_reserved(0, 2), "finetune_right_pad_id", "step_id",
    "start_header_id", "end_header_id", "eom_id", "eot_id", "python_tag", "image",
    *_reserved(2, 246),
)  # fmt: skip
_LLAMA_4 = _specials(
    200_000,
    "begin_of_text", "end_of_text", "fim_prefix", "fim_middle", "fim_suffix",
    "header_start", "header_end", "eom", "eot", "step", *_reserved(0, 6, "text_post_train_"),
    "python_start", "python_end", "finetune_right_pad", *_reserved(8, 69, "text_post_train_"),
    "image_start", "image_end", *_reserved(0, 2, "vision_"),
    "tile_x_separator", "tile_y_separator", *_reserved(2, 6, "vision_"),
    "image", *_reserved(6, 7, "vision_"), "patch", *_reserved(7, 1048, "vision_"),
    *_reserved(0, 8, "reasoning_"), "reasoning_thinking_start", "reasoning_thinking_end",
    *_reserved(0, 904),
)  # fmt: skip
_QWEN = _specials(151_643, "endoftext", "im_start", "im_end", *(f"extra_{n}" for n in range(205)))

# These are only recognised: their makers hand them out themselves.
_OTHERS = (
    Published(
        "Llama 3",
        "llama3",
        _LLAMA_3,
        "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55",
    ),
    Published(
        "Llama 4",
        "gpt4o",
        _LLAMA_4,
        "d0bdbaf59b0762c8c807617e2d8ea51420eb1b1de266df2495be755c8e0ed6ed",
    ),
    Published(
        "Qwen",
        "qwen",
        _QWEN,
        "b2b1b8dfb5cc5f024bafc373121c6aba3f66f9a5a0269e243470a1de16a33186",
        normalizers=(UnicodeForm("NFC"),),
    ),
)
_BY_HASH = {known.sha256: known for known in (*PUBLISHED.values(), *_OTHERS)}


def published_as(data: bytes) -> Published | None:
    return _BY_HASH.get(hashlib.sha256(data).hexdigest())
