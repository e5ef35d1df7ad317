"""Where the program's own files are, where it keeps the user's, and which files are hidden."""

import os
import stat
import sys
from pathlib import Path

from platformdirs import PlatformDirs

_PACKAGE = Path(__file__).parents[1]
# What the systems' file managers leave behind. A copy or an archive loses their attribute.
_LITTER = frozenset({"desktop.ini", "thumbs.db", "ehthumbs.db", "__macosx"})


def _shipped(folder: str) -> Path:
    """A wheel and the app have these folders inside the package, and a checkout one level up."""
    inside = _PACKAGE / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def resource(*parts: str) -> Path:
    return _shipped("resources").joinpath(*parts)


def manual_folder() -> Path:
    return _shipped("docs")


def user_folder(kind: str) -> Path:
    """Return the folder for `cache`, `config` or `state`. BPE_VIZ_HOME moves all three."""
    if home := os.environ.get("BPE_VIZ_HOME"):
        return Path(home, kind)
    return Path(getattr(PlatformDirs("bpe-viz", appauthor=False), f"user_{kind}_dir"))


def is_hidden(folder: str | os.PathLike[str], name: str) -> bool:
    """Recognise a hidden file, which a person who chooses its folder does not mean."""
    if name.startswith(".") or name.lower() in _LITTER:
        return True
    try:
        if sys.platform == "win32":
            attributes = os.lstat(os.path.join(folder, name)).st_file_attributes
            return bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN)
        if sys.platform == "darwin":
            return bool(os.lstat(os.path.join(folder, name)).st_flags & stat.UF_HIDDEN)
    except OSError:  # whoever reads it will say why
        pass
    return False
