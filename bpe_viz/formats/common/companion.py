"""The file that goes beside an export, with whatever the export's format has no place for."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.structs import check_version, checked, json_line, take
from bpe_viz.formats.common import stored
from bpe_viz.formats.common.added_tokens import without_tokens

KIND, VERSION = "bpe-viz-companion", 1
ENDING = ".bpe-viz.json"  # follows the name of the file that it goes with


def _digest(contents: Iterable[bytes]) -> str:
    """Hash files regardless of their line ends, which Git and editors may change."""
    digest = hashlib.sha256()
    for data in contents:
        digest.update(data.replace(b"\r\n", b"\n").rstrip(b"\n"))
    return digest.hexdigest()


def stages_of(snapshot: Snapshot) -> dict[str, Any]:
    """Return all the stages, for a format that stores only the model."""
    in_model = [id for id in snapshot.special_by_id if snapshot.has(id)]
    return stored.stages_of(snapshot) | {"specials_in_model": in_model}


def written(snapshot: Snapshot, contents: Iterable[bytes], lacking: Mapping[str, Any]) -> bytes:
    """Return a companion for the files in `contents`. `lacking` is what those leave out."""
    document = {
        "format": KIND,
        "version": VERSION,
        "sha256": _digest(contents),
        "template": stored.stored_template(snapshot.vocabulary.template),
        **lacking,
    }
    return msgspec.json.format(json_line(document), indent=1) + b"\n"


def check(document: object, name: str, contents: Iterable[bytes]) -> None:
    check_version(document, VERSION)
    if take(document, "sha256", str) != _digest(contents):
        raise BpeVizError(
            f"It is cut off, or was changed after it was exported, so the {name} beside it no "
            "longer belongs to it. Export it again, or delete that file to open this one alone."
        )


def restored(vocabulary: Vocabulary, document: dict[str, Any]) -> Vocabulary:
    if "split" not in document:
        template = take(document, "template", stored.StoredTemplate)
        return replace(vocabulary, template=stored.template_from(template))
    vocabulary = replace(vocabulary, **stored.vocabulary_fields(checked(document, stored.Stages)))
    in_model = take(document, "specials_in_model", list[int], [])
    return without_tokens(vocabulary, {s.id for s in vocabulary.specials}.difference(in_model))
