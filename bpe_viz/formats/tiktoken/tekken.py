"""Mistral's tekken.json: tiktoken's ranks with their pattern, numbered after the special tokens."""

import regex
from msgspec import Struct

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.specials import Special
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.structs import checked
from bpe_viz.formats.common.base import Match, Reader, TokenizerFile
from bpe_viz.formats.published import mistrals_template
from bpe_viz.formats.tiktoken.rank_file import splitter_for
from bpe_viz.formats.tiktoken.ranks import model_of_ranks

_OWN_FIELD = regex.compile(r'"default_num_special_tokens"\s*:|"token_bytes"\s*:\s*"')
_HEAD = 1 << 18
# Early files list no special tokens, and mean these.
_FIRST_SPECIALS = (
    "<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]",
    "[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]",
    "[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]",
    "[TOOL_CONTENT]",
)  # fmt: skip


def recognise(file: TokenizerFile) -> Match:
    return Match.SURE if file.is_json and _OWN_FIELD.search(file.text, 0, _HEAD) else Match.NO


class _Config(Struct):
    pattern: str
    default_vocab_size: int
    default_num_special_tokens: int


class _Special(Struct):
    rank: int
    token_str: str


class _Token(Struct):
    rank: int
    token_bytes: bytes


class _File(Struct):
    config: _Config
    vocab: list[_Token]
    special_tokens: list[_Special] | None = None


def read(file: TokenizerFile) -> Vocabulary:
    stored = checked(file.document, _File)
    size, reserved = stored.config.default_vocab_size, stored.config.default_num_special_tokens
    check_size(size, 0)
    if not 0 <= reserved <= size:
        raise BpeVizError(f"It cannot have {reserved:,} special tokens among {size:,} tokens.")
    entries = stored.vocab[: size - reserved]
    if len(entries) < size - reserved:
        raise BpeVizError(f"It lists {len(entries):,} of its {size - reserved:,} tokens.")
    for rank, entry in enumerate(entries):
        if entry.rank != rank:
            raise BpeVizError(f"The token that should have rank {rank} has {entry.rank}.")
    specials = _specials(stored.special_tokens or [], reserved)
    tokens = {reserved + entry.rank: entry.token_bytes for entry in entries}
    return Vocabulary(
        specials=specials,
        splitter=splitter_for(stored.config.pattern),
        template=mistrals_template(specials),
        model=model_of_ranks(tokens, file.progress),
    )


def _specials(listed: list[_Special], count: int) -> tuple[Special, ...]:
    """Return the special tokens, which Mistral's library never looks for in a text."""
    names = {entry.rank: entry.token_str for entry in listed}
    if len(names) < len(listed) or not all(0 <= id < count for id in names):
        raise BpeVizError(f"Its special tokens need different ranks, below {count:,}.")
    names = names or dict(enumerate(_FIRST_SPECIALS))
    return tuple(
        Special(names.get(id, f"<SPECIAL_{id}>"), id, matched=False) for id in range(count)
    )


READER = Reader(
    name="tekken",
    filename="tekken.json",
    main_files=("tekken.json",),
    recognise=recognise,
    read=read,
)
