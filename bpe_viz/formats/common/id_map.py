"""The map that goes with any export of a shrunk tokenizer: the id that each token had before."""

from dataclasses import replace

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.files.structs import json_line
from bpe_viz.formats.common.base import Export

NAME = "id_map.json"
KIND = "bpe-viz-id-map"
_LOADER = """
def shrink_rows(weights):  # the old model's embeddings, or its output layer
    with open(PATH + "{ending}", encoding="utf-8") as file:
        return weights[json.load(file)["old_ids"]]
"""


def with_id_map(exported: Export, snapshot: Snapshot) -> Export:
    old_ids = snapshot.vocabulary.old_ids
    if not old_ids:
        return exported
    # An earlier step may end before the map does.
    used = old_ids[: max([*snapshot.ordinary(), *snapshot.special_by_id]) + 1]
    document = {"format": KIND, "version": 1, "old_ids": used}
    exported = exported.with_file(NAME, f".{NAME}", json_line(document) + b"\n")
    ending, where = f"/{NAME}", f"Its {NAME}"
    if isinstance(exported.content, bytes):
        ending, where = f".{NAME}", f"A file beside it, ending in .{NAME},"
    caveat = (
        f"{where} gives each token's old id, so that you can keep those rows of the embeddings."
    )
    return replace(
        exported,
        loader=f"import json\n{exported.loader}{_LOADER.format(ending=ending)}",
        caveats=(*exported.caveats, caveat),
    )
