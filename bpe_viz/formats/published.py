"""Published files that leave much to their makers' code, and so are known by their hash."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from bpe_viz.core.text.normalizers import UnicodeForm
from bpe_viz.core.text.normalizing import Normalizer
from bpe_viz.core.text.specials import Special
from bpe_viz.core.tokenizer.vocabulary import Template
from bpe_viz.formats.common import whisper
from bpe_viz.formats.common.config import EXTRA

_END = "<|endoftext|>"


@dataclass(frozen=True)
class Published:
    name: str
    split: str
    specials: dict[str, int]
    sha256: str
    normalizers: tuple[Normalizer, ...] = ()
    template: Template = field(default_factory=Template)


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


def _llama_template(specials: dict[str, int], pad: str) -> Template:
    roles = {"bos": "<|begin_of_text|>", "eos": "<|end_of_text|>", "pad": pad}
    return Template(before=(specials[roles["bos"]],), roles=roles)


def _whisper(name: str, first_id: int, sha256: str) -> Published:
    specials = _specials(first_id, *whisper.special_names())
    template = Template(
        before=tuple(whisper.prompt({}, specials)),
        after=(first_id,),
        roles=dict.fromkeys(("bos", "eos", "unk"), _END),
    )
    return Published(name, "gpt2", specials, sha256, template=template)


# These are only recognised: their makers hand them out themselves.
_OTHERS = (
    Published(
        "Llama 3",
        "llama3",
        _LLAMA_3,
        "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55",
        template=_llama_template(_LLAMA_3, "<|finetune_right_pad_id|>"),
    ),
    Published(
        "Llama 4",
        "gpt4o",
        _LLAMA_4,
        "d0bdbaf59b0762c8c807617e2d8ea51420eb1b1de266df2495be755c8e0ed6ed",
        template=_llama_template(_LLAMA_4, "<|finetune_right_pad|>"),
    ),
    Published(
        "Qwen",
        "qwen",
        _QWEN,
        "b2b1b8dfb5cc5f024bafc373121c6aba3f66f9a5a0269e243470a1de16a33186",
        normalizers=(UnicodeForm("NFC"),),
        template=Template(roles={"eos": _END, "pad": _END}),
    ),
    _whisper("Whisper", 50_257, "b34b360dbb493e781e479794586d661700670d65564001f23024971d1f2fa126"),
)
_BY_HASH = {known.sha256: known for known in (*PUBLISHED.values(), *_OTHERS)}
# The English models' ranks are r50k_base's, so only the file's name tells them apart.
_ENGLISH_WHISPER = _whisper("Whisper for English", 50_256, PUBLISHED["r50k_base"].sha256)
# Mistral's SentencePiece models: versions 1, 2, 3 and 7.
_MISTRAL = (
    "dadfd56d766715c61d2ef780a525ab43b8e6da4de6865bda3d95fdef5e134055",
    "37f00374dea48658ee8f5d0f21895b9bc55cb0103939607c8185bfd1c6ca1f89",
    "9addc8bdce5988448ae81b729336f43a81262160ae8da760674badab9d4c7d33",
    "1b968b8dc352f42192367337c78ccc61e1eaddc6d641a579372d4f20694beb7a",
)


def published_as(data: bytes, name: str = "") -> Published | None:
    digest = hashlib.sha256(data).hexdigest()
    if (digest, name) == (_ENGLISH_WHISPER.sha256, "gpt2.tiktoken"):
        return _ENGLISH_WHISPER
    return _BY_HASH.get(digest)


def is_mistrals(data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() in _MISTRAL


def mistrals_template(specials: Sequence[Special]) -> Template:
    """Its models expect `<s>` first, and in transformers their control tokens are special ones."""
    controls = {special.text: special.id for special in specials if not special.matched}
    usual = {"bos": "<s>", "eos": "</s>", "pad": "<pad>"}
    roles = {role: text for role, text in usual.items() if text in controls}
    others = [text for text in controls if text not in (*usual.values(), "<unk>")]
    return Template(
        before=(controls["<s>"],) if "<s>" in controls else (),
        roles=roles,
        config={EXTRA: others} if others else {},
    )
