"""Mistral's tekken.json: tiktoken's ranks with their pattern, numbered after the special tokens."""

import base64

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.specials import Special
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.literals import parse_json
from bpe_viz.formats.common.base import Match, Reader, TokenizerFile
from bpe_viz.formats.common.fields import take, take_list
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


def read(file: TokenizerFile) -> Vocabulary:
    def checked(fields: dict[str, object]) -> dict[str, object]:
        # Calling back into Python also lets the window's thread run during the long parse.
        file.progress.check()
        return fields

    document = parse_json(file.text, object_hook=checked)
    config = take(document, "config", dict)
    size = take(config, "default_vocab_size", int)
    reserved = take(config, "default_num_special_tokens", int)
    check_size(size, 0)
    if not 0 <= reserved <= size:
        raise BpeVizError(f"It cannot have {reserved:,} special tokens among {size:,} tokens.")
    entries = take_list(document, "vocab", dict)[: size - reserved]
    if len(entries) < size - reserved:
        raise BpeVizError(f"It lists {len(entries):,} of its {size - reserved:,} tokens.")
    specials = _specials(document, reserved)
    return Vocabulary(
        specials=specials,
        splitter=splitter_for(take(config, "pattern", str)),
        template=mistrals_template(specials),
        model=model_of_ranks(_tokens(entries, reserved, file.progress), file.progress),
    )


def _tokens(
    entries: list[dict[str, object]], first_id: int, progress: Progress
) -> dict[int, bytes]:
    tokens = {}
    for rank, entry in enumerate(entries):
        if rank % 8192 == 0:
            progress.report("Reading ranks", rank, len(entries))
        if take(entry, "rank", int) != rank:
            raise BpeVizError(f"The token that should have rank {rank} has {entry['rank']}.")
        encoded = take(entry, "token_bytes", str)
        try:
            tokens[first_id + rank] = base64.b64decode(encoded, validate=True)
        except ValueError:
            raise BpeVizError(f"The token of rank {rank} is not base64.") from None
    return tokens


def _specials(document: object, count: int) -> tuple[Special, ...]:
    """Mistral's library never looks for them in text."""
    listed = take_list(document, "special_tokens", dict)
    names = {take(entry, "rank", int): take(entry, "token_str", str) for entry in listed}
    if len(names) < len(listed) or not all(0 <= id < count for id in names):
        raise BpeVizError(f"Its special tokens need different ranks, below {count:,}.")
    names = names or dict(enumerate(_FIRST_SPECIALS))
    return tuple(
        Special(names.get(id, f"<SPECIAL_{id}>"), id, matched=False) for id in range(count)
    )


READER = Reader(name="tekken", filename="tekken.json", recognise=recognise, read=read)
