"""OpenAI's published rank files: known by hash, downloaded on request, and cached."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.project.atomic import write_file
from bpe_viz.project.paths import user_folder

ADDRESS = "https://openaipublic.blob.core.windows.net/encodings"
_LARGEST = 16 << 20
_END = "<|endoftext|>"


class NotFetched(BpeVizError):
    """It is not in the cache, and the network was not to be used."""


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


def recognise(data: bytes) -> Published | None:
    digest = hashlib.sha256(data).hexdigest()
    return next((known for known in PUBLISHED.values() if known.sha256 == digest), None)


def fetch(name: str, monitor: Monitor, online: bool) -> Path:
    path = user_folder("cache") / f"{name}.tiktoken"
    with suppress(OSError):
        if recognise(path.read_bytes()) is PUBLISHED[name]:
            return path
    if not online:
        raise NotFetched(f"{name} has not been downloaded on this computer.")
    data = _download(name, monitor)
    if recognise(data) is not PUBLISHED[name]:
        raise BpeVizError(f"The download of {name} does not have the published hash. Try again.")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, data)
    return path


def _download(name: str, monitor: Monitor) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    monitor.report(f"Downloading {name}")
    data = bytearray()
    try:
        with urlopen(f"{ADDRESS}/{name}.tiktoken", timeout=20) as response:
            total = response.length or 0
            while len(data) < _LARGEST and (block := response.read1(1 << 16)):
                data += block
                monitor.report(f"Downloading {name}", len(data), total)
    except (OSError, HTTPException) as error:
        if hasattr(error, "close"):  # an HTTP error holds its connection
            error.close()
        cause = getattr(error, "reason", error)
        raise BpeVizError(f"{name} could not be downloaded ({cause}). Are you offline?") from None
    return bytes(data)
