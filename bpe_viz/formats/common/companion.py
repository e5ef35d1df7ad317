"""The file that goes beside an export, with whatever the export's format has no place for."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats.common import native_stages
from bpe_viz.formats.common.added_tokens import without_tokens
from bpe_viz.formats.common.fields import check_version, take, take_list

KIND, VERSION = "bpe-viz-companion", 1
ENDING = ".bpe-viz.json"  # follows the name of the file that it goes with


def _digest(contents: Iterable[str | bytes]) -> str:
    """Git and editors may change line ends, which leaves the tokenizer the same."""
    digest = hashlib.sha256()
    for content in contents:
        data = content.encode() if isinstance(content, str) else content
        digest.update(data.replace(b"\r\n", b"\n").rstrip(b"\n"))
    return digest.hexdigest()


def stages_of(snapshot: Snapshot) -> dict[str, Any]:
    """For a format that stores only the model."""
    vocabulary = snapshot.vocabulary
    return {
        "specials": list(map(native_stages.special_to_json, snapshot.specials)),
        "specials_in_model": [id for id in snapshot.special_by_id if snapshot.has(id)],
        "normalizers": native_stages.normalizers_to_json(vocabulary.normalizer),
        "split": native_stages.split_to_json(vocabulary.splitter),
        "decoder": native_stages.decoder_to_json(vocabulary.decoder),
    }


def written(snapshot: Snapshot, contents: Iterable[str | bytes], lacking: Mapping[str, Any]) -> str:
    """`contents` are the files that it belongs to, and `lacking` what those leave out."""
    document = {
        "format": KIND,
        "version": VERSION,
        "sha256": _digest(contents),
        "template": native_stages.template_to_json(snapshot.vocabulary.template),
        **lacking,
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def check(document: object, name: str, contents: Iterable[str | bytes]) -> None:
    check_version(document, VERSION)
    if take(document, "sha256", str) != _digest(contents):
        raise BpeVizError(
            f"It is cut off, or was changed after it was exported, so the {name} beside it no "
            "longer belongs to it. Export it again, or delete that file to open this one alone."
        )


def restored(vocabulary: Vocabulary, document: dict[str, Any]) -> Vocabulary:
    vocabulary = replace(vocabulary, template=native_stages.template_from_json(document))
    if "split" not in document:
        return vocabulary
    specials = tuple(map(native_stages.special_from_json, take(document, "specials", list)))
    vocabulary = replace(
        vocabulary,
        specials=specials,
        normalizer=native_stages.normalizers_from_json(document),
        splitter=native_stages.split_from_json(document, "split"),
        decoder=native_stages.decoder_from_json(document),
    )
    in_model = take_list(document, "specials_in_model", int)
    return without_tokens(vocabulary, {special.id for special in specials}.difference(in_model))
