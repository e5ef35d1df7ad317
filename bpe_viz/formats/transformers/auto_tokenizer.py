"""A model's folder as the one tokenizer.json that transformers' AutoTokenizer makes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.splitting import PATTERNS, SPACE_MARK
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common import whisper
from bpe_viz.formats.common.added_tokens import AddedToken, numbered
from bpe_viz.formats.common.config import ADDITIONAL, Config
from bpe_viz.formats.common.huggingface_stages import steps_of
from bpe_viz.formats.huggingface.reading import ids_of_model, kind_of_model
from bpe_viz.formats.huggingface.stage_export import Component, sequence, splitting
from bpe_viz.formats.huggingface.template import Layout, template_processing
from bpe_viz.formats.transformers import model_classes
from bpe_viz.formats.transformers.model_classes import CannotFollow, ClassStages, ModelClass


@dataclass(frozen=True)
class Loaded:
    """What a folder's main file gives, before the settings and a class's stages apply."""

    document: dict[str, Any]  # in the layout of tokenizer.json
    is_complete: bool = False  # it was a tokenizer.json, and so has its own stages
    controls: list[AddedToken] | None = None  # the special pieces of a .model
    roles: Mapping[str, AddedToken] | None = None  # that the file itself names
    never_normalized: bool = False  # the settings' tokens are looked for in the text as typed


def with_added_tokens(document: dict[str, Any], tokens: list[AddedToken]) -> dict[str, Any]:
    ids = ids_of_model(document["model"])
    present = map(AddedToken.of, take(document, "added_tokens", list, []))
    added = numbered([*present, *tokens], ids, len(ids))
    return document | {"added_tokens": [token.entry(id) for id, token in added.items()]}


def _stored_stages(document: dict[str, Any]) -> ClassStages:
    return ClassStages(
        steps_of(optional(document, "normalizer", dict), "normalizers"),
        steps_of(optional(document, "pre_tokenizer", dict), "pretokenizers"),
        [],
    )


def _identity(step: Component) -> object:
    return step["type"], str(step.get("pattern")) if step["type"] == "Split" else ""


def _marks_spaces(step: Component) -> bool:
    """Recognise a normalizer of older files that does the work of a class's Metaspace."""
    [pattern, *_] = [*take(step, "pattern", dict, {}).values(), ""]
    return (
        step["type"] == "Strip"
        or (step["type"] == "Prepend" and step.get("prepend") == SPACE_MARK)
        or (step["type"] == "Replace" and bool(regex.fullmatch(r" (\{2,\}|\+)?", str(pattern))))
    )


def _throws_away_a_stage(own: ClassStages, stored: ClassStages) -> bool:
    has = {_identity(step) for step in (*own.normalizers, *own.splits)}
    if any(step.get("use_regex") for step in own.splits):  # that is GPT-2's pattern
        has.add(_identity(splitting(PATTERNS["gpt2"])))
    has_metaspace = ("Metaspace", "") in has
    return any(
        _identity(step) not in has and not (has_metaspace and _marks_spaces(step))
        for step in (*stored.normalizers, *stored.splits)
    )


def _stages(own: ClassStages, loaded: Loaded, keeps_stages: bool) -> ClassStages:
    stored = _stored_stages(loaded.document)
    if not (keeps_stages and loaded.is_complete and _throws_away_a_stage(own, stored)):
        if {"type": "Precompiled"} not in own.normalizers:
            return own
        tables = [step for step in stored.normalizers if step["type"] == "Precompiled"]
        return own._replace(normalizers=tables[:1])
    # The model was trained with the file's stages. The settings still choose their options.
    options: dict[str, Component] = {}
    for step in (*own.normalizers, *own.splits):
        if step["type"] == "ByteLevel":
            options["ByteLevel"] = {"add_prefix_space": step["add_prefix_space"]}
        elif step["type"] == "BertNormalizer":
            options["BertNormalizer"] = step
    normalizers, splits = ([s | options.get(s["type"], {}) for s in each] for each in stored[:2])
    return ClassStages(normalizers, splits, own.decoders)


def _rebuilt(
    loaded: Loaded, own: ModelClass, config: Config, unknown: str | None, keeps_stages: bool
) -> dict[str, Any]:
    """Build the tokenizer as a class does, which takes only the tokens and merges from the file."""
    stored = take(loaded.document, "model", dict)
    if (kind := kind_of_model(stored)) != own.model["type"]:
        raise CannotFollow(f"{own.name}Tokenizer taking this {kind} for {own.model['type']}")
    model = own.model | {key: stored[key] for key in ("vocab", "merges") if key in stored}
    if "unk_token" in model:
        model["unk_token"] = unknown
    stages = _stages(own.stages(config), loaded, keeps_stages)
    return {
        "version": "1.0",
        "normalizer": sequence(stages.normalizers, "normalizers"),
        "pre_tokenizer": sequence(stages.splits, "pretokenizers"),
        "post_processor": loaded.document.get("post_processor"),
        "decoder": sequence(stages.decoders, "decoders"),
        "model": model,
    }


def _layout(text: str, ids: Mapping[str, list[int]]) -> Layout:
    layout: Layout = []
    for segment, part in enumerate(text.split("|")):
        for item in part.split():
            if item not in ("A", "B", *ids):
                raise BpeVizError(f"Its class needs a {item}_token, and the settings have none.")
            layout.append((ids.get(item, item), segment))
    return layout


def _post_processor(
    document: dict[str, Any], own: ModelClass | None, config: Config, roles: Mapping[str, str]
) -> Component | None:
    """Return the post-processor that the class sets, or None where the file's own stays."""
    ids = {token["content"]: token["id"] for token in document["added_tokens"]}
    by_role = {role: [ids[text]] for role, text in roles.items()}
    layouts = own.layouts if own else None
    if own is model_classes.WHISPER:
        by_role["prompt"] = whisper.prompt(config.options, ids_of_model(document["model"]) | ids)
        layouts = "prompt A eos", "prompt A | B eos"
    elif not layouts or own is model_classes.NEOX:
        bos, eos = (
            role if role in roles and config.flag(f"add_{role}_token", False) else ""
            for role in ("bos", "eos")
        )
        layouts = (f"{bos} A {eos}", f"{bos} A {eos} | {bos} B {eos}") if bos or eos else layouts
    if not layouts:
        return None
    single, pair = (_layout(text, by_role) for text in layouts)
    return template_processing(single, pair, {id: text for text, id in ids.items()})


def _sentinels(config: Config, listed: list[AddedToken] | None) -> list[AddedToken]:
    """Return T5's `<extra_id_N>` tokens, after any other special tokens that have no role."""
    if listed is None and config.options.get(ADDITIONAL) is not None:
        listed = config.extras()
    if any("<extra_id_" in token.content for token in listed or ()):
        return listed or []
    count = take(config.options, "extra_ids", int, 100)
    check_size(count, 0)
    return [*(listed or ()), *(AddedToken(f"<extra_id_{number}>") for number in range(count))]


def assembled(
    loaded: Loaded, own: ModelClass | None, config: Config, keeps_stages: bool = True
) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the tokenizer.json, and the text of each role's token.

    Without `keeps_stages`, a stage that the class throws away is lost, as it is in transformers.
    """
    document = loaded.document
    if loaded.is_complete:  # then its post-processor says what goes around a text
        flags = ("add_bos_token", "add_eos_token")
        settings = {k: v for k, v in (config.settings or {}).items() if k not in flags}
        config = replace(config, settings=settings)
    stored = {
        take(entry, "id", int): AddedToken.of(entry)
        for entry in take(document, "added_tokens", list, [])
    }
    defaults = dict(own.roles if own else loaded.roles or {})
    if own is None and (pad := optional(take(document, "padding", dict, {}), "pad_token", str)):
        defaults.setdefault("pad", AddedToken(pad))
    roles = config.roles(defaults)
    if own is model_classes.MPNET and isinstance(config.options.get("mask_token", ""), str):
        roles["mask"] = replace(roles.get("mask", own.roles["mask"]), lstrip=True)
    texts = {role: token.content for role, token in roles.items()}
    model = take(document, "model", dict)
    if len(ids_of_model(model)) < len(model["vocab"]):
        raise CannotFollow("which of two entries for one token counts")
    if own:
        document = _rebuilt(loaded, own, config, texts.get("unk"), keeps_stages)
    unnamed = _sentinels(config, loaded.controls) if own is model_classes.T5 else loaded.controls
    tokens = config.tokens_to_add(roles, stored, () if own else list(stored.values()), unnamed)
    if own is model_classes.QWEN2:  # which adds its special tokens once more, without their flags
        tokens += (AddedToken(token.content) for token in config.named_tokens(roles))
    if loaded.never_normalized:
        listed = {token.content for token in config.table({}).values()}
        tokens = [replace(t, normalized=False) if t.content in listed else t for t in tokens]
    document = with_added_tokens(document, tokens)
    if processor := _post_processor(document, own, config, texts):
        stays = own is model_classes.ROBERTA and _is_robertas(document, texts)
        document["post_processor"] = document["post_processor"] if stays else processor
    return document, texts


def _is_robertas(document: dict[str, Any], roles: Mapping[str, str]) -> bool:
    """Tell whether the file's post-processor adds RoBERTa's tokens.

    Then it is kept, since it also trims offsets.
    """
    stored = optional(document, "post_processor", dict) or {}
    ids = {token["content"]: token["id"] for token in document["added_tokens"]}
    ends = all(stored.get(role) == [roles[role], ids[roles[role]]] for role in ("cls", "sep"))
    return stored.get("type") == "RobertaProcessing" and ends
