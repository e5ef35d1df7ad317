"""Putting an export on disk."""

from pathlib import Path

from bpe_viz.formats.base import Export
from bpe_viz.project.atomic import LastCheck, write_file, write_folder


def export_targets(exported: Export, path: Path) -> list[Path]:
    return [path / name for name in exported.files]


def store_export(exported: Export, path: Path, last_check: LastCheck = lambda: None) -> None:
    files = {
        name: content.encode() if isinstance(content, str) else content
        for name, content in exported.files.items()
    }
    if "" in files:
        write_file(path, files[""], last_check)
    else:
        write_folder(path, files, last_check)
