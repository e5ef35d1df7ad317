"""OpenAI's published rank files: downloaded on request, checked by hash, and cached."""

from contextlib import suppress
from pathlib import Path

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.formats.published import PUBLISHED, published_as
from bpe_viz.project.atomic import write_file
from bpe_viz.project.paths import user_folder

ADDRESS = "https://openaipublic.blob.core.windows.net/encodings"
_LARGEST = 16 << 20


class NotFetched(BpeVizError):
    """It is not in the cache, and the network was not to be used."""


def fetch(name: str, monitor: Monitor, online: bool) -> Path:
    path = user_folder("cache") / f"{name}.tiktoken"
    with suppress(OSError):
        if published_as(path.read_bytes()) is PUBLISHED[name]:
            return path
    if not online:
        raise NotFetched(f"{name} has not been downloaded on this computer.")
    data = _download(name, monitor)
    if published_as(data) is not PUBLISHED[name]:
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
