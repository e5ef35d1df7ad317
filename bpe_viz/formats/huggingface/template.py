"""tokenizer.json's post-processor as a template, and back."""

from collections.abc import Iterator, Mapping
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.vocabulary import Template
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common.huggingface_stages import steps_of

# Each item is the ids that it adds, or "A" or "B" for a text; and its type id.
Layout = list[tuple[list[int] | str, int]]


def _items(step: dict[str, Any], name: str) -> Iterator[tuple[list[int] | str, int]]:
    for item in take(step, name, list[dict[str, Any]], []):
        inner = optional(item, "Sequence", dict) or optional(item, "SpecialToken", dict) or item
        type_id = take(inner, "type_id", int, 0)
        if "SpecialToken" in item:
            token = take(take(step, "special_tokens", dict), take(inner, "id", str), dict)
            yield take(token, "ids", list[int], []), type_id
        elif "ids" in item:
            yield take(item, "ids", list[int], []), type_id
        else:
            yield take(inner, "id" if "Sequence" in item else "seq", str), type_id


def template_processing(single: Layout, pair: Layout, names: Mapping[int, str]) -> dict[str, Any]:
    """Write a template in the layout of version 1.0, which every release of tokenizers reads."""
    tokens: dict[str, Any] = {}

    def items(layout: Layout) -> Iterator[dict[str, Any]]:
        for content, type_id in layout:
            if isinstance(content, str):
                yield {"Sequence": {"id": content, "type_id": type_id}}
                continue
            for id in content:
                name = names.get(id, str(id))
                tokens[name] = {"id": name, "ids": [id], "tokens": [name]}
                yield {"SpecialToken": {"id": name, "type_id": type_id}}

    layouts = {"single": list(items(single)), "pair": list(items(pair))}
    return {"type": "TemplateProcessing", **layouts, "special_tokens": tokens}


def _named_id(step: dict[str, Any], name: str) -> tuple[int]:
    match step.get(name):
        case [str(), int(id)]:
            return (id,)
    raise BpeVizError(f"The post-processor's {name!r} must be a token and its id.")


def template_of(document: dict[str, Any], names: Mapping[int, str]) -> Template:
    """A post-processor that adds no token, such as ByteLevel, only trims offsets."""
    kept = optional(document, "post_processor", dict)
    before, after = tuple[int, ...](), tuple[int, ...]()
    for step in steps_of(kept, "processors"):
        if step["type"] in ("BertProcessing", "RobertaProcessing"):
            before, after = _named_id(step, "cls") + before, after + _named_id(step, "sep")
        elif step["type"] == "TemplateProcessing":
            single = list(_items(step, "single"))
            at = next((n for n, item in enumerate(single) if item[0] == "A"), len(single))
            first, last = (
                tuple(id for ids, _ in side if isinstance(ids, list) for id in ids)
                for side in (single[:at], single[at:])
            )
            before, after = first + before, after + last
            if "special_tokens" not in step:
                kept = template_processing(single, list(_items(step, "pair")), names)
    return Template(before, after, kept)


def post_processor(template: Template, names: Mapping[int, str]) -> Mapping[str, Any] | None:
    if template.post_processor or not template.around([]):
        return template.post_processor

    def around(text: str, type_id: int) -> Layout:
        return [(list(template.before), type_id), (text, type_id), (list(template.after), type_id)]

    return template_processing(around("A", 0), around("A", 0) + around("B", 1), names)
