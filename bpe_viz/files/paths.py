"""Where the program's own files are, and where it keeps the user's."""

import os
from pathlib import Path

from platformdirs import PlatformDirs

_PACKAGE = Path(__file__).parents[1]


def resource(*parts: str) -> Path:
    """Find a resource. A wheel has them inside the package, and a checkout one level up."""
    inside = _PACKAGE / "resources"
    return (inside if inside.is_dir() else _PACKAGE.parent / "resources").joinpath(*parts)


def user_folder(kind: str) -> Path:
    """Return the folder for `cache`, `config` or `state`. BPE_VIZ_HOME moves all three."""
    if home := os.environ.get("BPE_VIZ_HOME"):
        return Path(home, kind)
    return Path(getattr(PlatformDirs("bpe-viz", appauthor=False), f"user_{kind}_dir"))
