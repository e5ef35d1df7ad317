"""Writing tokenizer.json, in the version 1.0 layout that tokenizers 0.23 and 1.x both load."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.decoders import SentencePieceDecoder, StepDecoder
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import to_gpt2
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.models.model import rows_for
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.structs import json_line
from bpe_viz.formats.common.added_tokens import AddedToken
from bpe_viz.formats.common.base import Export, Format, Library, Match, TokenizerFile, run_loader
from bpe_viz.formats.common.errors import CannotExport, NotReproducible
from bpe_viz.formats.common.huggingface_stages import WORD_END
from bpe_viz.formats.common.patterns import literal
from bpe_viz.formats.common.proof import Encode
from bpe_viz.formats.common.token_names import ids_by_name, named_merges
from bpe_viz.formats.common.validation import validated
from bpe_viz.formats.huggingface import reading
from bpe_viz.formats.huggingface.encode_only import EncodeOnlyTokenizer
from bpe_viz.formats.huggingface.stage_export import (
    Component,
    decoder_steps,
    isolating,
    marker_decoders,
    normalizer_steps,
    pre_tokenizer_steps,
    replacing,
    sequence,
    splits,
    splitting,
)
from bpe_viz.formats.huggingface.template import post_processor
from bpe_viz.formats.sentencepiece import SPELLED_OUT, sentencepiece_normalizer

_BEYOND_TOKENIZERS = {
    Feature.DNA,
    Feature.LONGEST_MATCH_ON_BYTES,
    Feature.TIED_MERGES,
    Feature.TIES_BY_FIRST_TOKEN,
    Feature.OVERLAPPING_SPECIALS,
}
_FUSE = {"type": "Fuse"}
_SURE = regex.compile(
    r'"added_tokens"\s*:\s*\[|"pre_tokenizer"\s*:\s*[{n]|"model"\s*:\s*\{[^{]*"vocab"'
)
_POSSIBLE = regex.compile(r'"model"\s*:\s*\{')
# Our own JSON says so at once, and would otherwise be searched to its end.
_OUR_OWN = regex.compile(r'\s*\{\s*"format":\s*"bpe-viz-tokenizer"')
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


def added_entry(special: Special, late: bool) -> dict[str, Any]:
    token = AddedToken(special.text, not special.ordinary, late, special.lstrip, special.rstrip)
    return token.entry(special.id)


def words_of_their_own(snapshot: Snapshot) -> list[Special]:
    """SentencePiece's user-defined pieces, which cannot be added tokens.

    tokenizers would start afresh after an added token, and put a ▁ there. So the split makes a
    word of each of these, which the model then finds whole in its vocabulary.
    """
    steps = snapshot.vocabulary.normalizer.steps
    if not any(isinstance(step, SentencePieceNormalizer) for step in steps):
        return []
    return [special for special in snapshot.specials if special.matched and special.late]


def added_tokens(snapshot: Snapshot) -> list[dict[str, Any]]:
    own = words_of_their_own(snapshot)
    return [added_entry(s, s.late) for s in snapshot.specials if s.matched and s not in own]


def _excused(snapshot: Snapshot) -> tuple[str, ...]:
    """Return the tokens on which the export may differ.

    Unigram in tokenizers finds every entry of its vocabulary in a text.
    """
    is_pieces = sentencepiece_normalizer(snapshot.vocabulary) and not snapshot.model.merges_apply
    return SPELLED_OUT if is_pieces else ()


def _cuts_through(snapshot: Snapshot, names: Iterable[str]) -> list[Component]:
    """A split that keeps the model from finding these names in a text.

    It cuts between two characters that no token has side by side, so no other id changes.
    """
    model = snapshot.model
    texts = [data for id, data in model.tokens.items() if id not in model.fallback_bytes]
    every = b"\xff".join([*texts, *(s.text.encode() for s in words_of_their_own(snapshot))])
    cuts: list[str] = []
    for name in names:
        pairs = [name[at : at + 2] for at in range(len(name) - 1)]
        # A cut between two unseen characters would make two unknown tokens of one.
        seen = (
            p for p in pairs if model.fallback or any(ord(c) in model.symbol_ids.inner for c in p)
        )
        if not any(pair in cuts for pair in pairs):
            cuts += islice((pair for pair in seen if pair.encode() not in every), 1)
    pattern = "|".join(
        f"{literal(first)}(?={literal(second)})" for first, second in map(list, cuts)
    )
    return [splitting(pattern, "MergedWithPrevious")] if cuts else []


def _last_splits(snapshot: Snapshot, outside: Container[int]) -> list[Component]:
    """Return splits that keep Unigram, or a BPE that looks words up, from finding extra tokens."""
    model, own = snapshot.model, words_of_their_own(snapshot)
    if not (own or model.kind == "unigram"):
        return []
    is_rewritten = bool(snapshot.vocabulary.normalizer.steps)
    hidden = [
        special.text
        for special in snapshot.specials
        if (is_rewritten or not special.matched)
        and not (special in own or special.id in outside or snapshot.has(special.id))
        and special.text not in _excused(snapshot)
    ]
    hidden += (model.tokens[id].decode() for id in model.fallback if id not in model.scores)
    isolated = [isolating(special.text for special in own)] if own else []
    return [*isolated, *_cuts_through(snapshot, hidden)]


def _outside_the_vocabulary(snapshot: Snapshot) -> set[int]:
    """Return the added tokens that need no entry in the vocabulary, since they have the last ids.

    WordPiece or Unigram would find such an entry in a text.
    """
    model, own = snapshot.model, words_of_their_own(snapshot)
    ids = [*model.tokens_at(snapshot.step), *snapshot.special_by_id]
    if model.merges_apply or max(ids) >= snapshot.size:
        return set()

    def is_only_added(id: int) -> bool:
        special = snapshot.special_by_id.get(id)
        is_added = special and special.matched and special not in own
        return bool(is_added) and id != snapshot.unknown and not snapshot.has(id)

    return set(takewhile(is_only_added, range(max(ids), -1, -1)))


def _marker_parts(snapshot: Snapshot, caveats: list[str]) -> tuple[str, list[Component]]:
    """Return the marker's spelling, and the normalizer that adds it if it is a separate symbol."""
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
    again = vocabulary.model.options.get("byte_split")
    if again and steps and steps[-1:] == splits(Splitter.of("gpt2")):
        # Only in this form does tokenizers 1.x let more splits follow.
        steps, last = steps[:-1], last | {"use_regex": True}
    return [*steps, last, *(splits(again) if again else [])]


def _model(snapshot: Snapshot, names: dict[int, str], suffix: str | None) -> Component:
    own = [special.id for special in words_of_their_own(snapshot)]
    model, unknown, ids = snapshot.model, names.get(snapshot.unknown), ids_by_name(names)
    if not model.merges_apply and unknown is None:
        raise CannotExport(f"Its {model.title} needs an unknown token.")
    if model.kind == "wordpiece":
        return {
            "type": "WordPiece",
            "unk_token": unknown,
            "continuing_subword_prefix": model.prefix,
            "max_input_chars_per_word": model.options["longest_word"],
            "vocab": ids,
        }
    if model.kind == "unigram":
        if max(names) >= len(names):
            raise CannotExport(
                "Its Unigram numbers tokens by their place, and these ids have gaps."
            )
        # Any entry can match text, so one that should not gets the score least likely to win.
        lowest = min(model.scores.values(), default=0.0)
        scores = {**model.scores, **dict.fromkeys(own, 0.0)}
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
        "ignore_merges": bool(own) or Feature.WHOLE_WORDS in snapshot.features,
        **{option: True for option, is_on in options.items() if is_on},
        "vocab": ids,
        "merges": named_merges(snapshot, names),
    }


def tokenizer_json(snapshot: Snapshot) -> Export:
    vocabulary, model = snapshot.vocabulary, snapshot.model
    rows_for([*model.tokens, *snapshot.special_by_id], "The tokenizers library", CannotExport)
    caveats: list[str] = []
    front, normalizers = pre_tokenizer_steps(vocabulary), normalizer_steps(vocabulary.normalizer)
    marker, decoders = "", decoder_steps(vocabulary)
    if model.alphabet.is_bytes:
        names = {id: to_gpt2(data) for id, data in snapshot.ordinary().items()}
        marker = to_gpt2((model.alphabet.marker or "").encode())
        decoders = [{"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}]
        front = _byte_level(vocabulary, front, decoders[0])
        decoders += marker_decoders(model.alphabet.marker) if model.alphabet.marker else ()
        if Feature.BYTE_SPLIT in snapshot.features:
            caveats.append("It splits after ByteLevel, which may need tokenizers 0.23 to load.")
        if not all(special.text.isascii() for special in snapshot.specials):
            caveats.append("tokenizers may decode a special token with non-ASCII letters wrongly.")
    else:
        if model.alphabet.marker:
            marker, appending = _marker_parts(snapshot, caveats)
            normalizers += appending
            decoders = [{"type": "BPEDecoder", "suffix": marker}]
        elif model.kind == "wordpiece":
            decoders = [{"type": "WordPiece", "prefix": model.prefix, "cleanup": False}]
        names = {
            id: model.bare(id).decode() + (marker if id in model.word_ends else "")
            for id in snapshot.ordinary()
        }
    decoder = sequence(decoders, "decoders")
    is_respelled = model.alphabet.marker not in (None, marker)
    if isinstance(vocabulary.decoder, StepDecoder) and not is_respelled:
        steps = vocabulary.decoder.steps
        decoder = None if steps is None else sequence(list(map(dict, steps)) or [_FUSE], "decoders")
    elif isinstance(vocabulary.decoder, SentencePieceDecoder) and vocabulary.decoder.rules:
        caveats.append("It leaves out the rules by which sentencepiece rewrites decoded text.")

    taken = set(names.values())
    for special in snapshot.specials:
        names[special.id] = special.text
        while not special.matched and names[special.id] in taken:  # the corpus had "<unk>" in it
            names[special.id] = f"<{names[special.id]}>"
    outside = _outside_the_vocabulary(snapshot)
    front += _last_splits(snapshot, outside)
    entries = {id: name for id, name in names.items() if id not in outside} if outside else names
    document = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": added_tokens(snapshot),
        "normalizer": sequence(normalizers, "normalizers"),
        "pre_tokenizer": sequence(front, "pretokenizers"),
        "post_processor": post_processor(vocabulary.template, names),
        "decoder": decoder,
        "model": _model(snapshot, entries, marker if model.alphabet.attached else None),
    }
    return Export(json_line(document) + b"\n", _LOADER, tuple(caveats), excused=_excused(snapshot))


def write(snapshot: Snapshot) -> Export:
    exported, template = tokenizer_json(snapshot), snapshot.vocabulary.template
    if not (template.chat or template.other_chats):
        return exported
    caveat = "This format leaves out the chat template, which a transformers folder keeps."
    return replace(exported, caveats=(*exported.caveats, caveat))


def encoder_of(exported: Export, path: Path) -> Encode:
    tokenizer = run_loader(exported, path)
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids


def file_encoder(path: Path) -> Encode:
    return encoder_of(Export(b"", _LOADER), path)


TOKENIZERS = Library("tokenizers", encoder_of)


def recognise(file: TokenizerFile) -> Match:
    if not file.is_json or _OUR_OWN.match(file.text):
        return Match.NO
    if _SURE.search(file.text):
        return Match.SURE
    return Match.POSSIBLE if _POSSIBLE.search(file.text) else Match.NO


def vocabulary_of(document: dict[str, Any], is_rebuilt: bool = False) -> Vocabulary:
    """What looks damaged to us but loads in tokenizers is left to that library."""
    try:
        return validated(reading.from_document(document, is_rebuilt))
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
    return vocabulary_of(file.document)


FORMAT = Format(
    name="huggingface",
    title="Hugging Face tokenizer.json",
    purpose="One file for the tokenizers library, with the split and special tokens.",
    filename="tokenizer.json",
    holds=frozenset(Feature) - _BEYOND_TOKENIZERS,
    needs_its_name=True,
    main_files=("tokenizer.json",),
    signature=rb'\s*\{\s*"version":\s*"1\.0",\s*"truncation":.*"added_tokens":',
    library=TOKENIZERS,
    write=write,
    recognise=recognise,
    read=read,
)
