"""Writing tokenizer.json, in the version 1.0 layout that tokenizers 0.23 and 1.x both load."""

from collections.abc import Iterator
from typing import Any

import regex

from bpe_viz.core.bpe.model import BpeModel
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import to_gpt2
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.specials import Special
from bpe_viz.core.unigram.model import UnigramModel
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wordpiece.model import WordPieceModel
from bpe_viz.formats import huggingface_import
from bpe_viz.formats.base import CannotExport, Export, Format, Match, NotReproducible, TokenizerFile
from bpe_viz.formats.encode_only import EncodeOnlyTokenizer
from bpe_viz.formats.huggingface_stage_export import (
    Component,
    decoder_steps,
    normalizer_steps,
    pre_tokenizer_steps,
    replacing,
    sequence,
    splits,
)
from bpe_viz.formats.huggingface_stages import WORD_END
from bpe_viz.formats.huggingface_template import post_processor
from bpe_viz.formats.long_text import json_file
from bpe_viz.formats.naming import ids_by_name, named_merges
from bpe_viz.formats.sentencepiece import sentencepiece_normalizer
from bpe_viz.formats.validation import validated

_SURE = regex.compile(
    r'"added_tokens"\s*:\s*\[|"pre_tokenizer"\s*:\s*[{n]|"model"\s*:\s*\{[^{]*"vocab"'
)
_POSSIBLE = regex.compile(r'"model"\s*:\s*\{')
COMPILE = """\
if hasattr(tokenizer, "compile"):  # tokenizers 1.x
    tokenizer = tokenizer.compile()
ids = tokenizer.encode(text, add_special_tokens=False).ids
"""
_LOADER = "from tokenizers import Tokenizer\n\ntokenizer = Tokenizer.from_file(PATH)\n" + COMPILE


def _unused_characters(snapshot: Snapshot) -> Iterator[str]:
    text = b"".join(snapshot.ordinary().values()).decode()
    used = set(text + "".join(special.text for special in snapshot.specials))
    private = (*range(0xE000, 0xF900), *range(0xF0000, 0x10FFFE))
    return (chr(code) for code in private if chr(code) not in used)


def _added(special: Special, verbatim: bool) -> dict[str, Any]:
    return {
        "id": special.id,
        "content": special.text,
        "single_word": False,
        "lstrip": special.lstrip,
        "rstrip": special.rstrip,
        "normalized": special.late and not verbatim,
        "special": not special.ordinary,
    }


def added_tokens(snapshot: Snapshot) -> list[dict[str, Any]]:
    verbatim = bool(sentencepiece_normalizer(snapshot.vocabulary))
    return [_added(special, verbatim) for special in snapshot.specials if special.matched]


def _marker_parts(snapshot: Snapshot, caveats: list[str]) -> tuple[str, list[Component]]:
    """How the marker is spelled, and the normalizer that adds it if it is a symbol of its own."""
    model, spare = snapshot.model, _unused_characters(snapshot)
    marker = model.alphabet.marker or ""
    if model.alphabet.attached:
        texts = [model.bare(id).decode() for id in snapshot.ordinary()]
        texts += (special.text for special in snapshot.specials)
        # The marker's text must not occur anywhere else, not even overlapping itself.
        if all((text + marker).find(marker) == len(text) for text in texts):
            return marker, []
        steps, spelled = [], next(spare)
    else:
        if snapshot.vocabulary.splitter.name != "whitespace":
            raise CannotExport("It can add a separate marker only to words split at whitespace.")
        spelled = next(spare)
        # Should a text hold the stand-in itself, that must stay an unseen character.
        steps = [
            replacing({"String": spelled}, next(spare)),
            replacing({"Regex": WORD_END}, spelled),
        ]

    caveats.append(f"The marker is spelled U+{ord(spelled):04X} in the file. Ids are unchanged.")
    return spelled, steps


def _byte_level(
    vocabulary: Vocabulary, steps: list[Component], decoder: Component
) -> list[Component]:
    last = decoder | {"use_regex": False}
    if Feature.PREFIX_SPACE in vocabulary.normalizer.features:
        if vocabulary.splitter.name not in ("gpt2", "none"):
            raise CannotExport("It can put a space before the text only with GPT-2's pattern.")
        steps, last = [], last | {"add_prefix_space": True, "use_regex": bool(steps)}
    again = vocabulary.model.byte_splitter if isinstance(vocabulary.model, BpeModel) else None
    return [*steps, last, *(splits(again) if again else [])]


def _model(snapshot: Snapshot, names: dict[int, str], suffix: str | None) -> Component:
    model, unknown, ids = snapshot.model, names.get(snapshot.unknown), ids_by_name(names)
    if not model.merges_apply and unknown is None:
        raise CannotExport(f"Its {model.title} needs an unknown token.")
    if isinstance(model, WordPieceModel):
        return {
            "type": "WordPiece",
            "unk_token": unknown,
            "continuing_subword_prefix": model.prefix,
            "max_input_chars_per_word": model.longest_word,
            "vocab": ids,
        }
    if isinstance(model, UnigramModel):
        if max(names) >= len(names):
            raise CannotExport(
                "Its Unigram numbers tokens by their place, and these ids have gaps."
            )
        # Any entry can match text, so one that should not gets the score least likely to win.
        lowest, scores = min(model.scores.values(), default=0.0), model.scores
        return {
            "type": "Unigram",
            "unk_id": snapshot.unknown,
            "byte_fallback": bool(model.fallback),
            "vocab": [[name, scores.get(id, lowest)] for name, id in ids.items()],
        }
    options = {"fuse_unk": model.fuses_unknowns, "byte_fallback": bool(model.fallback)}
    return {
        "type": "BPE",
        "unk_token": unknown,
        "end_of_word_suffix": suffix,
        "ignore_merges": Feature.WHOLE_WORDS in snapshot.features,
        **{option: True for option, is_on in options.items() if is_on},
        "vocab": ids,
        "merges": named_merges(snapshot, names),
    }


def _sentencepiece_caveats(snapshot: Snapshot, marking: SentencePieceNormalizer) -> Iterator[str]:
    if marking.charsmap:
        yield "tokenizers normalizes a few long clusters otherwise than sentencepiece."
    if marking.kept:
        yield "tokenizers matches user-defined pieces in the raw text, and puts a ▁ after each."
    if isinstance(snapshot.model, UnigramModel):
        yield (
            "tokenizers sums scores in 64 bits, so it can settle a tie between paths otherwise. "
            "It also finds the names of control pieces in text."
        )


def write(snapshot: Snapshot) -> Export:
    vocabulary, model = snapshot.vocabulary, snapshot.model
    caveats: list[str] = []
    front, normalizers = pre_tokenizer_steps(vocabulary), normalizer_steps(vocabulary.normalizer)
    marker, decoders = "", decoder_steps(vocabulary)
    if model.alphabet.is_bytes:
        names = {id: to_gpt2(data) for id, data in snapshot.ordinary().items()}
        marker = to_gpt2((model.alphabet.marker or "").encode())
        decoders = [{"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}]
        front = _byte_level(vocabulary, front, decoders[0])
        if not all(special.text.isascii() for special in snapshot.specials):
            caveats.append("tokenizers may decode a special token with non-ASCII letters wrongly.")
    else:
        if model.alphabet.marker:
            marker, appending = _marker_parts(snapshot, caveats)
            normalizers += appending
            decoders = [{"type": "BPEDecoder", "suffix": marker}]
        elif isinstance(model, WordPieceModel):
            decoders = [{"type": "WordPiece", "prefix": model.prefix, "cleanup": True}]
        names = {
            id: model.bare(id).decode() + (marker if id in model.word_ends else "")
            for id in snapshot.ordinary()
        }
    marking = sentencepiece_normalizer(vocabulary)
    caveats += _sentencepiece_caveats(snapshot, marking) if marking else ()

    taken = {names[id] for id in names}  # one call of `set` would hold the GIL over all hashing
    for special in snapshot.specials:
        names[special.id] = special.text
        while not special.matched and names[special.id] in taken:  # the corpus had "<unk>" in it
            names[special.id] = f"<{names[special.id]}>"
    document = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": added_tokens(snapshot),
        "normalizer": sequence(normalizers, "normalizers"),
        "pre_tokenizer": sequence(front, "pretokenizers"),
        "post_processor": post_processor(vocabulary.template, names),
        "decoder": sequence(decoders, "decoders"),
        "model": _model(snapshot, names, marker if model.alphabet.attached else None),
    }
    return Export({"": json_file(document, snapshot, ensure_ascii=False)}, _LOADER, tuple(caveats))


def recognise(file: TokenizerFile) -> Match:
    if not file.is_json:
        return Match.NO
    if _SURE.search(file.text):
        return Match.SURE
    return Match.POSSIBLE if _POSSIBLE.search(file.text) else Match.NO


def vocabulary_of(document: dict[str, Any]) -> Vocabulary:
    """What looks damaged to us but loads in tokenizers is left to that library."""
    try:
        return validated(huggingface_import.from_document(document))
    except NotReproducible:
        raise
    except BpeVizError as flaw:
        reason = str(flaw).removesuffix(".")
        try:
            EncodeOnlyTokenizer(document, reason)
        except (BpeVizError, TypeError):
            raise flaw from None
        raise NotReproducible(reason[0].lower() + reason[1:]) from None


def read(file: TokenizerFile) -> Vocabulary:
    file.ignore_hints()
    return vocabulary_of(file.document)


FORMAT = Format(
    name="huggingface",
    title="Hugging Face tokenizer.json",
    purpose="One file for the tokenizers library, with the split and special tokens.",
    filename="tokenizer.json",
    holds=frozenset(
        {
            Feature.BYTES,
            Feature.CHARACTERS,
            Feature.MISSING_BYTES,
            Feature.END_OF_WORD_MARKER,
            Feature.WHOLE_WORDS,
            Feature.CHAINED_SPLIT,
            Feature.PREFIX_SPACE,
            Feature.STRIPPING_SPECIALS,
            Feature.WORDPIECE,
            Feature.UNIGRAM,
            Feature.BYTE_FALLBACK,
            Feature.FUSED_UNKNOWNS,
            Feature.BYTES_WITH_MARKER,
            Feature.BYTE_SPLIT,
            Feature.EMPTY_TOKEN,
            Feature.NORMALIZER,
        }
    ),
    keeps_template=True,
    write=write,
    recognise=recognise,
    read=read,
)
