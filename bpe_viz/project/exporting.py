"""Putting an export on disk."""

from collections.abc import Mapping
from pathlib import Path

from bpe_viz.formats.base import Export
from bpe_viz.project.atomic import LastCheck, parents_made, write_file, write_folder


def _beside(exported: Export, path: Path) -> dict[Path, bytes]:
    return {Path(f"{path}{ending}"): text.encode() for ending, text in exported.beside.items()}


def export_targets(exported: Export, path: Path) -> list[Path]:
    return [*(path / name for name in exported.files), *_beside(exported, path)]


def store_export(exported: Export, path: Path, last_check: LastCheck = lambda: None) -> None:
    files: Mapping[str, bytes] = {
        name: content.encode() if isinstance(content, str) else content
        for name, content in exported.files.items()
    }
    with parents_made(path):
        if "" in files:
            write_file(path, files[""], last_check, _beside(exported, path))
        else:
            write_folder(path, files, last_check)
