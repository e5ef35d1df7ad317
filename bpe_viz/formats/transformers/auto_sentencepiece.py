"""A SentencePiece .model in a model's folder, as transformers converts it."""

import base64
from typing import Any

from bpe_viz.core.text.splitting import SPACE_MARK
from bpe_viz.files.structs import take
from bpe_viz.formats.common.added_tokens import AddedToken
from bpe_viz.formats.common.config import TABLE, Config
from bpe_viz.formats.huggingface.stage_export import (
    TRIMMED,
    Component,
    isolating,
    mark_decoders,
    replacing,
    sequence,
)
from bpe_viz.formats.sentencepiece import UNIGRAM, PieceType
from bpe_viz.formats.transformers import model_classes
from bpe_viz.formats.transformers.auto_tokenizer import Loaded
from bpe_viz.formats.transformers.model_classes import CannotFollow, ModelClass


def _halves(piece: str, pieces: dict[str, int]) -> list[tuple[str, str]]:
    ways = ((piece[:at], piece[at:]) for at in range(1, len(piece)))
    return [(left, right) for left, right in ways if left in pieces and right in pieces]


def _table(message: Any) -> list[Component]:
    table = base64.b64encode(message.normalizer_spec.precompiled_charsmap).decode()
    return [{"type": "Precompiled", "precompiled_charsmap": table}] if table else []


def _controls(message: Any, *types: PieceType) -> list[AddedToken]:
    return [
        AddedToken(piece.piece, special=piece.type == PieceType.CONTROL, normalized=False)
        for piece in message.pieces
        if piece.type in types
    ]


def _for_a_class(message: Any, own: ModelClass, config: Config) -> Loaded:
    """Convert a model for a class, which decides the algorithm whatever the file says."""
    scored = [[piece.piece, piece.score] for piece in message.pieces]
    model: Component
    if own.model["type"] == "BPE":
        ids = {piece: id for id, (piece, _) in enumerate(scored)}
        merges = [way for piece in ids for way in _halves(piece, ids)]
        model = {"type": "BPE", "vocab": ids, "merges": merges}
        controls = _controls(message, PieceType.CONTROL, PieceType.USER_DEFINED)
        return Loaded({"model": model}, controls=controls)
    if own is model_classes.T5:
        count = take(config.options, "extra_ids", int, 100)
        scored += ([f"<extra_id_{number}>", 0.0] for number in reversed(range(min(count, 1 << 20))))
    elif own is model_classes.XLM_R:
        texts = {role: token.content for role, token in config.roles(own.roles).items()}
        *first, mask = ([texts.get(r, "None"), 0.0] for r in ("bos", "pad", "eos", "unk", "mask"))
        scored = [*first, *scored[3:], mask]
    document = {
        "normalizer": sequence(_table(message), "normalizers"),
        "model": {"type": "Unigram", "vocab": scored},
    }
    return Loaded(document, controls=_controls(message, PieceType.CONTROL))


def _generic_model(message: Any, has_user_pieces: bool) -> Component:
    trainer = message.trainer_spec
    if trainer.model_type == UNIGRAM:
        scored = [[piece.piece, piece.score] for piece in message.pieces]
        return {"type": "Unigram", "vocab": scored, "unk_id": trainer.unk_id}
    ids = {piece.piece: id for id, piece in enumerate(message.pieces)}
    normal = sorted(
        (piece for piece in message.pieces if piece.type == PieceType.NORMAL),
        key=lambda piece: -piece.score,
    )
    ranked = {piece.piece: rank for rank, piece in enumerate(normal)}
    return {
        "type": "BPE",
        "vocab": ids,
        "merges": [way for piece in ranked for way in _halves(piece, ranked)],
        "unk_token": trainer.unk_piece,
        "fuse_unk": True,
        "ignore_merges": has_user_pieces,
    }


def _generic(message: Any, config: Config) -> Loaded:
    trainer, spec = message.trainer_spec, message.normalizer_spec
    pieces = [piece.piece for piece in message.pieces]
    for id, token in config.table({}).items():
        if id < len(pieces) and pieces[id] != token.content:
            raise CannotFollow(f"{TABLE} giving piece {id} another text")
    legacy, normalizers, splits = config.flag("legacy", True), _table(message), []
    if spec.remove_extra_whitespaces:
        normalizers += replacing({"Regex": TRIMMED}, ""), replacing({"Regex": " {2,}"}, " ")
    normalizers.append(replacing({"String": " "}, SPACE_MARK))
    if spec.add_dummy_prefix:
        if legacy:
            normalizers.append(replacing({"Regex": rf"\A{SPACE_MARK}"}, 2 * SPACE_MARK))
        splits.append(model_classes.metaspace("always" if legacy else "first", split=False))
    if users := [token.content for token in _controls(message, PieceType.USER_DEFINED)]:
        splits.append(isolating(users))
    decoders = mark_decoders(trainer.byte_fallback, strips=spec.add_dummy_prefix)
    document = {
        "version": "1.0",
        "normalizer": sequence(normalizers, "normalizers"),
        "pre_tokenizer": sequence(splits, "pretokenizers"),
        "decoder": sequence(decoders, "decoders"),
        "model": _generic_model(message, bool(users)) | {"byte_fallback": trainer.byte_fallback},
    }
    roles = {
        role: AddedToken(getattr(trainer, f"{role}_piece"))
        for role in ("bos", "eos", "unk")
        if getattr(trainer, f"{role}_id") >= 0
    }
    controls = _controls(message, PieceType.CONTROL)
    return Loaded(document, controls=controls, roles=roles, never_normalized=spec.add_dummy_prefix)


def loaded_from(message: Any, own: ModelClass | None, config: Config) -> Loaded:
    return _for_a_class(message, own, config) if own else _generic(message, config)
