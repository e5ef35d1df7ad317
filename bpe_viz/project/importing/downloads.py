"""When the network may be used, and OpenAI's rank files: checked by hash, and cached."""

import os
from contextlib import suppress
from pathlib import Path

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.files.atomic import write_file
from bpe_viz.files.network import trusting_the_system, why_failed
from bpe_viz.files.paths import user_folder
from bpe_viz.formats.published import PUBLISHED, published_as

ADDRESS = "https://openaipublic.blob.core.windows.net/encodings"
_LARGEST = 16 << 20


class NotFetched(BpeVizError):
    """A file is not in the cache, and the caller did not allow a download."""

    def __init__(self, name: str, host: str) -> None:
        super().__init__(f"{name} has not been downloaded on this computer.")
        self.name, self.host = name, host


class Forbidden(BpeVizError):
    """A file is not in the cache, and the environment forbids every download."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} has not been downloaded on this computer, and BPE_VIZ_OFFLINE forbids "
            "downloads. Unset that variable to allow them."
        )


def is_offline() -> bool:
    value = os.environ.get("BPE_VIZ_OFFLINE", "")
    return value.strip().lower() not in ("", "0", "false", "no", "off")


def host_of(address: str) -> str:
    """Return the host with its port, and without a user's name and password."""
    authority = regex.split(r"[/?#]", address.split("://", 1)[-1])[0]
    return authority.rpartition("@")[2].lower() or address


def check_allowed(name: str, host: str, online: bool) -> None:
    """Raise an error unless a download is allowed. Every download calls this first."""
    if not online:
        raise NotFetched(name, host)
    if is_offline():
        raise Forbidden(name)


def cache_path(name: str) -> Path:
    return user_folder("cache") / f"{name}.tiktoken"


def fetch(name: str, progress: Progress, online: bool) -> Path:
    path = cache_path(name)
    with suppress(OSError):
        if published_as(path.read_bytes()) is PUBLISHED[name]:
            return path
    check_allowed(name, host_of(ADDRESS), online)
    data = _download(name, progress)
    if published_as(data) is not PUBLISHED[name]:
        raise BpeVizError(f"The download of {name} does not have the published hash. Try again.")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, data)
    return path


def _download(name: str, progress: Progress) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    progress.report(f"Downloading {name}")
    data = bytearray()
    try:
        with urlopen(
            f"{ADDRESS}/{name}.tiktoken", timeout=20, context=trusting_the_system()
        ) as response:
            total = response.length or 0
            while len(data) < _LARGEST and (block := response.read1(1 << 16)):
                data += block
                progress.report(f"Downloading {name}", len(data), total)
    except (OSError, HTTPException) as error:
        if hasattr(error, "close"):  # an HTTP error holds its connection
            error.close()
        why = why_failed(error, ADDRESS, host_of(ADDRESS), getattr(error, "code", 0))
        raise BpeVizError(f"{name} could not be downloaded: {why}") from None
    return bytes(data)
