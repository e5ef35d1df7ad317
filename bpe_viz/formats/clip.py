"""CLIP's merge list: GPT-2's byte spelling, with `</w>` attached to each word's last byte."""

from dataclasses import replace

import regex

from bpe_viz.core.text.normalizers import ClipCleaning
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.spelling import GPT2_BYTE_ORDER, to_gpt2
from bpe_viz.core.text.splitting import SplitRule, Splitter
from bpe_viz.core.tokenizer.vocabulary import Template, Vocabulary
from bpe_viz.formats.common.base import TokenizerFile

MARKER = "</w>"
START, END = "<|startoftext|>", "<|endoftext|>"
MERGES = 48_894  # the list is longer, but the model has 49,408 tokens
_HEADER = regex.compile(r'"[^\n"]*#version: 0\.2\r?\n')
_PATTERN = r"'(?i:s|t|re|ve|m|ll|d)|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"


def is_merge_list(file: TokenizerFile) -> bool:
    return bool(_HEADER.match(file.text))


def numbered(pairs: list[tuple[str, str]]) -> dict[str, int]:
    singles = [to_gpt2(bytes([value])) for value in GPT2_BYTE_ORDER]
    names = [*singles, *(name + MARKER for name in singles), *map("".join, pairs), START, END]
    return {name: id for id, name in enumerate(dict.fromkeys(names))}


def with_stages(vocabulary: Vocabulary, file: TokenizerFile) -> Vocabulary:
    """Add the stages that CLIP keeps in its code and not in its files."""
    ids = {special.text: special.id for special in vocabulary.specials}
    return replace(
        vocabulary,
        specials=tuple(
            replace(special, matched=True, late=True) for special in vocabulary.specials
        ),
        normalizer=Normalizers((ClipCleaning(),)),
        splitter=file.hints.splitter or Splitter((SplitRule(_PATTERN, keeps_gaps=False),)),
        template=Template(
            before=(ids[START],), after=(ids[END],), roles={"bos": START, "eos": END}
        ),
    )
