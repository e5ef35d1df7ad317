"""SentencePiece's .model: a protobuf message with pieces, scores and a normalizer."""

import math
from dataclasses import replace
from enum import IntEnum
from operator import attrgetter
from typing import Any

import numpy as np

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.decoders import SentencePieceDecoder
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import BYTE_NAMES
from bpe_viz.core.text.splitting import SPACE_MARK, finest_harmless_split, is_harmless
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.from_scores import merges_from_scores, shared_scores
from bpe_viz.core.tokenizer.models.model import Alphabet, Model, check_size
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Template, Vocabulary
from bpe_viz.formats.common.base import Export, Format, Library, Match, TokenizerFile, run_loader
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.token_names import ids_by_name
from bpe_viz.formats.published import is_mistrals, mistrals_template

UNIGRAM, BPE = 1, 2
SPELLED_OUT = ("<s>", "</s>", "<unk>")  # in a text, by sentencepiece but not by tokenizers
_LONGEST_PIECE = 512  # characters, sentencepiece's own limit
_LAST = -1e9  # the score that Llama's runs of spaces share
_LOADER = """\
import sentencepiece

tokenizer = sentencepiece.SentencePieceProcessor(model_file=PATH)
ids = tokenizer.encode(text)
"""


class PieceType(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


def sentencepiece_normalizer(vocabulary: Vocabulary) -> SentencePieceNormalizer | None:
    match vocabulary.normalizer.steps:
        case (SentencePieceNormalizer() as step,):
            return step
    return None


def _message(data: bytes = b"") -> Any:
    from google.protobuf.message import DecodeError
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    try:
        return ModelProto.FromString(data)
    except (DecodeError, UnicodeDecodeError):
        raise BpeVizError(
            "It starts as a SentencePiece model, but is cut off or damaged."
        ) from None


def message_of(file: TokenizerFile) -> Any:
    message = _message(file.data)
    if not (message.HasField("trainer_spec") and message.HasField("normalizer_spec")):
        raise BpeVizError("It lacks the settings that follow the pieces; it may be cut off.")
    check_size(len(message.pieces), 0)
    if message.trainer_spec.model_type not in (UNIGRAM, BPE):
        raise BpeVizError("It is a word or character model. Only BPE and Unigram can be opened.")
    if message.trainer_spec.treat_whitespace_as_suffix:
        raise BpeVizError("It puts ▁ at the ends of words, which is not supported.")
    if not message.normalizer_spec.escape_whitespaces:
        raise BpeVizError("It does not spell spaces as ▁, which is not supported.")
    for id, (text, score) in enumerate(map(attrgetter("piece", "score"), message.pieces)):
        is_text = isinstance(text, str) and 0 < len(text) <= _LONGEST_PIECE
        if not (is_text and math.isfinite(score)):
            raise BpeVizError(f"Piece {id:,} is damaged.")
    return message


def _decoder(message: Any) -> SentencePieceDecoder:
    spec, rules = message.normalizer_spec, message.denormalizer_spec
    return SentencePieceDecoder(
        "all" if spec.remove_extra_whitespaces else "first" if spec.add_dummy_prefix else "kept",
        str(message.trainer_spec.unk_surface),
        rules.SerializeToString() if rules.precompiled_charsmap else b"",
    )


def read(file: TokenizerFile) -> Vocabulary:
    message = message_of(file)
    file.read_companion()
    trainer, spec = message.trainer_spec, message.normalizer_spec
    is_bpe, ids = trainer.model_type == BPE, dict[str, int]()
    tokens, scores, specials, kept = {}, {}, [], []
    for id, piece in enumerate(message.pieces):
        text, kind, score = piece.piece, piece.type, piece.score
        if ids.setdefault(text, id) != id:
            raise BpeVizError(f"The piece {shortened(text)!r} is listed twice.")
        if kind == PieceType.USER_DEFINED:
            kept.append(text)
        if kind == PieceType.USER_DEFINED and is_bpe:
            specials.append(Special(text, id, late=True, ordinary=True))
        elif kind in (PieceType.UNKNOWN, PieceType.CONTROL, PieceType.UNUSED):
            specials.append(Special(text, id, unknown=kind == PieceType.UNKNOWN, matched=False))
        else:
            tokens[id] = text.encode()
            if kind == PieceType.USER_DEFINED:  # it outscores any path through ordinary pieces
                scores[text] = float(np.float32(0.1 * (len(tokens[id]) - 1)))
            elif kind == PieceType.NORMAL:
                scores[text] = score
    for text in (p.piece for p in message.pieces if is_bpe and p.type == PieceType.UNUSED):
        if not text[1:] or any(text[:at] in ids and text[at:] in ids for at in range(len(text))):
            raise BpeVizError(
                f"sentencepiece merges through its unused piece {shortened(text)!r} and takes "
                "that apart again, which no list of merges can follow."
            )
    if trainer.byte_fallback and not all(name in ids for name in BYTE_NAMES):
        raise BpeVizError("It falls back to bytes, but lacks some of them.")
    fallback = tuple(ids[name] for name in BYTE_NAMES) if trainer.byte_fallback else ()
    model: Model
    if is_bpe:
        model = BpeModel(
            tokens=tokens,
            alphabet=Alphabet("chars"),
            merges=merges_from_scores(ids, scores, file.progress),
            shared_scores=shared_scores(ids, scores),
            fallback=fallback,
            fuses_unknowns=not fallback,
        )
    else:
        by_id = {ids[text]: score for text, score in scores.items()}
        model = UnigramModel(tokens=tokens, scores=by_id, fallback=fallback)
    normalizer = SentencePieceNormalizer(
        rule=shortened(str(spec.name)) or "identity",
        charsmap=spec.precompiled_charsmap,
        dummy_prefix=spec.add_dummy_prefix,
        collapses_spaces=spec.remove_extra_whitespaces,
        kept=tuple(kept),
    )
    normalizer.normalized(" ")  # loads the library here, and finds a damaged table
    controls = {special.text for special in specials}
    roles = {role: getattr(trainer, f"{role}_piece") for role in ("bos", "eos", "pad")}
    template = Template(roles={role: text for role, text in roles.items() if text in controls})
    if is_mistrals(file.data):
        template = mistrals_template(specials)
    return Vocabulary(
        specials=tuple(specials),
        normalizer=Normalizers((normalizer,)),
        splitter=finest_harmless_split(tokens.values()),
        model=model,
        template=template,
        decoder=_decoder(message),
    )


def _bpe_scores(snapshot: Snapshot, names: dict[int, str]) -> dict[int, float]:
    """Score the merges and then the alphabet as 0, -1, -2 and so on, if that keeps the merges."""
    merges, model = list(snapshot.merges), snapshot.model
    made = dict.fromkeys(merge[2] for merge in merges)
    order = [*made, *(id for id in names if id not in made and id not in model.fallback_bytes)]
    scores = {id: float(-rank) for rank, id in enumerate(order)}
    spaces = [id for id in made if not names[id].strip(SPACE_MARK)]
    ids = {name: id for id, name in names.items()}
    # Runs of spaces share a score in Llama's files: the last one, until new merges follow them.
    shared = (_LAST, *(scores[id] for id in spaces[:1]))
    for tried in (scores, *(scores | dict.fromkeys(spaces, score) for score in shared)):
        by_name = {names[id]: score for id, score in tried.items()}
        if merges_from_scores(ids, by_name, Progress()) == merges:
            return tried
    raise CannotExport("sentencepiece joins pieces by their text, which would encode otherwise.")


def _writable_normalizer(vocabulary: Vocabulary) -> SentencePieceNormalizer:
    plain = SentencePieceNormalizer(collapses_spaces=False)
    own = plain if vocabulary.normalizer == plain.plain_steps else None
    if not (own := own or sentencepiece_normalizer(vocabulary)):
        raise CannotExport("It needs SentencePiece's own normalizer, which spells spaces as ▁.")
    if not is_harmless(vocabulary.splitter, vocabulary.tokens.values()):
        raise CannotExport("It has no split, and this tokenizer relies on one.")
    return own


def write(snapshot: Snapshot) -> Export:
    model, normalizer = snapshot.model, _writable_normalizer(snapshot.vocabulary)
    found = [s.text for s in snapshot.specials if s.matched and s.text not in normalizer.kept]
    if other := next((text for text in found if text not in SPELLED_OUT), None):
        raise CannotExport(f"sentencepiece would not find the special token {other!r} in a text.")
    names = {id: data.decode() for id, data in snapshot.ordinary().items()}
    is_unigram = model.kind == "unigram"
    scores = model.scores if is_unigram else _bpe_scores(snapshot, names)
    names |= {special.id: special.text for special in snapshot.specials}
    if snapshot.unknown < 0 or not (model.fallback or model.fuses_unknowns):
        raise CannotExport("It makes one unknown token of a run of unseen characters.")
    gaps = range(min(max(names), limits.TOKENS))
    fillers = {id: f"<filler {id}>" for id in gaps if id not in names}
    names |= fillers
    ids = ids_by_name(names)
    if max(names) >= len(names):
        raise CannotExport("It numbers pieces by their place, and these ids have wide gaps.")
    message = _message()
    for id, name in sorted(names.items()):
        kind = PieceType.BYTE if id in model.fallback_bytes else PieceType.NORMAL
        if name in normalizer.kept:
            kind = PieceType.USER_DEFINED
        elif id in snapshot.special_by_id or id in fillers:
            kind = PieceType.UNKNOWN if id == snapshot.unknown else PieceType.CONTROL
        score = scores.get(id, 0) if kind == PieceType.NORMAL else 0
        message.pieces.add(piece=name, type=int(kind), score=score)
    trainer, spec = message.trainer_spec, message.normalizer_spec
    trainer.model_type, trainer.vocab_size = UNIGRAM if is_unigram else BPE, len(names)
    trainer.byte_fallback, trainer.unk_piece = bool(model.fallback), names[snapshot.unknown]
    template, decoder = snapshot.vocabulary.template, snapshot.vocabulary.decoder
    trainer.unk_id = snapshot.unknown
    for role in ("bos", "eos", "pad"):
        text = template.roles.get(role, getattr(trainer, f"{role}_piece"))
        setattr(trainer, f"{role}_piece", text)
        setattr(trainer, f"{role}_id", ids.get(text, -1))
    if isinstance(decoder, SentencePieceDecoder):
        trainer.unk_surface = decoder.unknown
        if decoder.rules:
            message.denormalizer_spec.ParseFromString(decoder.rules)
    spec.name, spec.precompiled_charsmap = normalizer.rule, normalizer.charsmap
    spec.add_dummy_prefix = normalizer.dummy_prefix
    spec.remove_extra_whitespaces = normalizer.collapses_spaces
    caveats = []
    if fillers:
        caveats.append(
            f"{plural(len(fillers), 'unused id')} got filler pieces, so that the others stay. "
            "Train to this size for a file without them."
        )
    if found:
        caveats.append(f"sentencepiece does not look for {found[0]} in a text: add it by its id.")
    has_more = replace(template, roles={}) or template.roles.keys() - {"bos", "eos", "pad"}
    return Export(
        message.SerializeToString(),
        _LOADER,
        tuple(caveats),
        lacking={} if has_more else None,
        excused=tuple(found),
    )


FORMAT = Format(
    name="sentencepiece",
    title="SentencePiece .model",
    purpose="For the sentencepiece library, as Llama 2 and T5 use it.",
    filename="tokenizer.model",
    holds=frozenset(
        {
            Feature.CHARACTERS,
            Feature.UNIGRAM,
            Feature.BYTE_FALLBACK,
            Feature.FUSED_UNKNOWNS,
            Feature.NORMALIZER,
        }
    ),
    library=Library("sentencepiece", lambda exported, path: run_loader(exported, path).encode),
    main_files=("tokenizer.model", "spiece.model", "sentencepiece.bpe.model"),
    signature=rb"\n[\x03-\x7f]\n[\x01-\x7f].{1,127}?\x15.{4}\x18",  # its first piece
    write=write,
    recognise=lambda file: Match.SURE if file.binary else Match.NO,
    read=read,
)
