"""Published rank files. They store no pattern or special tokens, so they are known by hash."""

import hashlib
from dataclasses import dataclass

_END = "<|endoftext|>"


@dataclass(frozen=True)
class Published:
    name: str
    split: str
    specials: dict[str, int]
    sha256: str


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


def published_as(data: bytes) -> Published | None:
    digest = hashlib.sha256(data).hexdigest()
    return next((known for known in PUBLISHED.values() if known.sha256 == digest), None)
