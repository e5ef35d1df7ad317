"""Recognising hidden files. A person who chooses a folder does not mean those."""

import os
import stat
import sys

# What the systems' file managers leave behind. A copy or an archive loses their attribute.
_LITTER = frozenset({"desktop.ini", "thumbs.db", "ehthumbs.db", "__macosx"})


def is_hidden(folder: str | os.PathLike[str], name: str) -> bool:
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
