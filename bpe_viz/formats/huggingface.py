"""Writing tokenizer.json, in the version 1.0 layout that tokenizers 0.23 and 1.x both load."""

import json
from collections.abc import Iterator
from typing import Any

import regex

from bpe_viz.core.features import Feature
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import to_gpt2
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.formats import huggingface_import
from bpe_viz.formats.base import CannotExport, Export, Format, Match, TokenizerFile
from bpe_viz.formats.huggingface_import import WORD_END
from bpe_viz.formats.naming import ids_by_name, named_merges
from bpe_viz.formats.patterns import portable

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


def _replace(pattern: dict[str, str], content: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": pattern, "content": content}


def _splits(splitter: Splitter) -> list[dict[str, Any]]:
    if splitter.name == "none":
        return []
    if splitter.name == "whitespace":
        return [{"type": "WhitespaceSplit"}]
    return [
        {
            "type": "Split",
            "pattern": {"Regex": portable(rule.pattern)},
            "behavior": "Isolated" if rule.keeps_gaps else "Removed",
            "invert": not rule.keeps_gaps,
        }
        for rule in splitter.rules
    ]


def _added(special: Special) -> dict[str, Any]:
    return {
        "id": special.id,
        "content": special.text,
        "single_word": False,
        "lstrip": special.lstrip,
        "rstrip": special.rstrip,
        "normalized": special.late,
        "special": not special.ordinary,
    }


def _marker_parts(snapshot: Snapshot, caveats: list[str]) -> tuple[str, dict[str, Any] | None]:
    """How the marker is spelled, and the normalizer that adds it if it is a symbol of its own."""
    model, spare = snapshot.model, _unused_characters(snapshot)
    marker = model.alphabet.marker or ""
    if model.alphabet.attached:
        texts = [model.bare(id).decode() for id in snapshot.ordinary()]
        texts += (special.text for special in snapshot.specials)
        # The marker's text must not occur anywhere else, not even overlapping itself.
        if all((text + marker).find(marker) == len(text) for text in texts):
            return marker, None
        normalizer, spelled = None, next(spare)
    else:
        if snapshot.vocabulary.splitter.name != "whitespace":
            raise CannotExport("It can add a separate marker only to words split at whitespace.")
        spelled = next(spare)
        # Should a text hold the stand-in itself, that must stay an unseen character.
        steps = [_replace({"String": spelled}, next(spare)), _replace({"Regex": WORD_END}, spelled)]
        normalizer = {"type": "Sequence", "normalizers": steps}
    caveats.append(f"The marker is spelled U+{ord(spelled):04X} in the file. Ids are unchanged.")
    return spelled, normalizer


def write(snapshot: Snapshot) -> Export:
    vocabulary, model = snapshot.vocabulary, snapshot.model
    caveats: list[str] = []
    splits = _splits(vocabulary.splitter)
    suffix = normalizer = None
    decoder: dict[str, Any] = {"type": "Fuse"}
    if model.alphabet.is_bytes:
        names = {id: to_gpt2(data) for id, data in snapshot.ordinary().items()}
        decoder = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
        splits.append(decoder | {"use_regex": False})
        if Feature.PREFIX_SPACE in snapshot.features:
            if vocabulary.splitter.name not in ("gpt2", "none"):
                raise CannotExport("It can put a space before the text only with GPT-2's pattern.")
            splits = [splits[-1] | {"add_prefix_space": True, "use_regex": len(splits) > 1}]
        if not all(special.text.isascii() for special in snapshot.specials):
            caveats.append("tokenizers may decode a special token with non-ASCII letters wrongly.")
    else:
        marker = ""
        if model.alphabet.marker:
            marker, normalizer = _marker_parts(snapshot, caveats)
            suffix = marker if model.alphabet.attached else None
            decoder = {"type": "BPEDecoder", "suffix": marker}
        names = {
            id: model.bare(id).decode() + (marker if id in model.word_ends else "")
            for id in snapshot.ordinary()
        }

    taken = set(names.values())
    for special in snapshot.specials:
        names[special.id] = special.text
        while not special.matched and names[special.id] in taken:  # the corpus had "<unk>" in it
            names[special.id] = f"<{names[special.id]}>"
    document = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [_added(special) for special in snapshot.specials if special.matched],
        "normalizer": normalizer,
        "pre_tokenizer": (
            {"type": "Sequence", "pretokenizers": splits}
            if splits[1:]
            else next(iter(splits), None)
        ),
        "post_processor": None,
        "decoder": decoder,
        "model": {
            "type": "BPE",
            "unk_token": names.get(snapshot.unknown),
            "end_of_word_suffix": suffix,
            "ignore_merges": Feature.WHOLE_WORDS in snapshot.features,
            "vocab": ids_by_name(names),
            "merges": named_merges(snapshot, names),
        },
    }
    return Export({"": json.dumps(document, ensure_ascii=False) + "\n"}, _LOADER, tuple(caveats))


def recognise(file: TokenizerFile) -> Match:
    if not file.is_json:
        return Match.NO
    if _SURE.search(file.text):
        return Match.SURE
    return Match.POSSIBLE if _POSSIBLE.search(file.text) else Match.NO


def read(file: TokenizerFile) -> Vocabulary:
    file.ignore_hints()
    return huggingface_import.from_document(file.document)


FORMAT = Format(
    name="huggingface",
    title="Hugging Face tokenizer.json",
    purpose=(
        "One file for the tokenizers and transformers libraries, with the split and special tokens."
    ),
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
        }
    ),
    write=write,
    recognise=recognise,
    read=read,
)
