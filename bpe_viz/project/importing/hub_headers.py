"""Downloading only the start of a GGUF model, where its tokenizer is.

The Hub's client keeps whole files, and other programs rely on that. So the start goes into our own
cache.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.files.atomic import write_file
from bpe_viz.files.paths import user_folder
from bpe_viz.files.source import Source
from bpe_viz.formats.gguf.header import CutOff, read_header, starts_as_gguf
from bpe_viz.project.importing.hub_address import HubAddress, endpoint

_FIRST_LOOK = 1 << 20  # bytes. A header does not state its size, so it is tried at every doubling


def is_a_model(address: HubAddress) -> bool:
    return address.file.endswith(".gguf")


def cache_path(address: HubAddress) -> Path:
    digest = hashlib.sha256(str(address).encode(errors="replace")).hexdigest()
    return user_folder("cache") / f"header-{digest[:32]}.gguf"


def _check_header(address: HubAddress, data: bytes, progress: Progress) -> None:
    try:
        if not starts_as_gguf(data):
            raise BpeVizError("It does not start with a GGUF header.")
        read_header(Source(str(address), data=data, size=len(data)), progress)
    except BpeVizError as error:
        raise type(error)(f"{address} cannot be opened. {error}") from None


def _start_of(address: HubAddress, progress: Progress) -> bytes:
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

    path, revision = address.path_of(address.file), address.revision
    url = hf_hub_url(address.repository, path, revision=revision, endpoint=endpoint())
    data, next_look = bytearray(), _FIRST_LOOK
    with get_session().stream(
        "GET", url, headers=build_hf_headers(), follow_redirects=True, timeout=20
    ) as response:
        if response.status_code == 404:
            raise BpeVizError(f"{address} was not found: the repository has no such file.")
        hf_raise_for_status(response)
        for block in response.iter_bytes():
            data += block
            progress.report(f"Downloading the header of {address}")
            if len(data) >= next_look:
                next_look = 2 * len(data)
                with suppress(CutOff):
                    _check_header(address, bytes(data), progress)
                    return bytes(data)
    _check_header(address, bytes(data), progress)
    return bytes(data)


def download(address: HubAddress, progress: Progress) -> Path:
    data, path = _start_of(address, progress), cache_path(address)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, data)
    return path
