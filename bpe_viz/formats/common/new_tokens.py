"""The list that goes with any export of a continued tokenizer: what each new token replaces."""

from dataclasses import replace

from bpe_viz.core.text.spelling import escaped
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.files.structs import json_line
from bpe_viz.formats.common.base import Export

NAME = "new_tokens.json"
KIND = "bpe-viz-new-tokens"
_LOADER = """
import json


def initialize(embeddings):  # already resized; in torch, pass weight.data
    with open(PATH + "{ending}", encoding="utf-8") as file:
        listed = json.load(file)
    average = embeddings[: listed["first_new_id"]].mean(0)
    for token in listed["tokens"]:
        old = token["replaces"]
        embeddings[token["id"]] = embeddings[old].mean(0) if old else average
"""


def with_new_tokens(exported: Export, snapshot: Snapshot) -> Export:
    first = snapshot.vocabulary.first_new
    if first is None or (not isinstance(exported.content, bytes) and NAME in exported.content):
        return exported
    specials: dict[int, list[int]] = {id: [] for id in snapshot.special_by_id if id >= first}
    tokens = [
        {"id": id, "text": escaped(snapshot.token(id)), "replaces": old}
        for id, old in sorted((replaced_ids(snapshot) | specials).items())
    ]
    document = {"format": KIND, "version": 1, "first_new_id": first, "tokens": tokens}
    exported = exported.with_file(NAME, f".{NAME}", json_line(document) + b"\n")
    ending, where = f"/{NAME}", f"Its {NAME}"
    if isinstance(exported.content, bytes):
        ending, where = f".{NAME}", f"A file beside it, ending in .{NAME},"
    caveat = f"{where} lists the old ids that each new token replaces, to initialize its embedding."
    return replace(
        exported,
        loader=exported.loader + _LOADER.format(ending=ending),
        caveats=(*exported.caveats, caveat),
    )


def replaced_ids(snapshot: Snapshot) -> dict[int, list[int]]:
    """Return, for each new token, the ids that the continued tokenizer gave its text."""
    first, model = snapshot.vocabulary.first_new, snapshot.model
    if first is None:
        return {}
    found: dict[int, list[int]] = {}
    for id in model.unmerged:
        if id >= first:  # a character that the base lacked
            unknown = [snapshot.unknown] if snapshot.unknown >= 0 else []
            found[id] = [model.fallback[b] for b in model.bare(id)] if model.fallback else unknown
    for left, right, id in snapshot.merges:
        if id >= first:
            found[id] = [*found.get(left, [left]), *found.get(right, [right])]
    return found
