"""Telling whether the extension was built from the sources that lie beside it.

The build scripts run this file too, before anything is installed.
"""

import zlib
from pathlib import Path


def source_checksum() -> str | None:
    """Return it as a word that the extension holds. An installed wheel has no sources: None."""
    files = sorted(Path(__file__).parent.iterdir())
    texts = [file.read_bytes() for file in files if file.suffix in (".pyx", ".pxi")]
    return f"sources_{zlib.crc32(b''.join(texts)):08x}" if texts else None
