"""Putting an export on disk."""

from pathlib import Path

from bpe_viz.formats.base import Export
from bpe_viz.project.atomic import write_file, write_folder


def store_export(exported: Export, path: Path) -> None:
    files = {name: text.encode() for name, text in exported.files.items()}
    if "" in files:
        write_file(path, files[""])
    else:
        write_folder(path, files)
