"""A GGUF file's tokenizer: the stages of its kind, its special tokens and its template."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import escaped
from bpe_viz.core.tokenizer.vocabulary import Template, Vocabulary
from bpe_viz.formats.common.base import Match, Reader, TokenizerFile
from bpe_viz.formats.gguf.header import Header
from bpe_viz.formats.gguf.kinds import KINDS, Stages
from bpe_viz.formats.gguf.tokens import KEY, Tokens

_CHAT = "tokenizer.chat_template"
# Our name of each role, and GGUF's, whose spelling of "separator" is its own.
_ROLES = {
    "bos": "bos", "eos": "eos", "unk": "unknown", "sep": "seperator", "pad": "padding",
    "cls": "cls", "mask": "mask",
}  # fmt: skip


def _role_ids(tokens: Tokens, assumed: Mapping[str, int]) -> dict[str, int]:
    """An id that no token has counts as not given."""
    named = {
        role: tokens.header.get(f"{KEY}{key}_token_id", int, -1) for role, key in _ROLES.items()
    }
    return {
        role: id for role, id in (*assumed.items(), *named.items()) if 0 <= id < len(tokens.names)
    }


def _template(tokens: Tokens, stages: Stages, ids: dict[str, int]) -> Template:
    header, first, last = tokens.header, stages.first, stages.last
    if not stages.has_fixed_ends:
        is_forced = "gemma4" in (header.text(KEY + "model"), header.text(KEY + "pre"))
        first = "bos" if header.get(KEY + "add_bos_token", bool, bool(first)) or is_forced else ""
        last = "eos" if header.get(KEY + "add_eos_token", bool, bool(last)) else ""
    architecture = escaped(header.get("general.architecture", bytes, b""))
    length = header.values.get(f"{architecture}.context_length")
    named_chats = (key for key in header.values if key.startswith(_CHAT + "."))
    # Some files hold only the name of a template that is built into llama.cpp.
    chat = header.text(_CHAT)
    return Template(
        before=(ids[first],) if first in ids else (),
        after=(ids[last],) if last in ids else (),
        roles={role: tokens.names[id] for role, id in ids.items()},
        chat=chat if "{" in chat else None,
        other_chats={key.removeprefix(_CHAT + "."): header.text(key) for key in named_chats},
        config={"model_max_length": length} if type(length) is int and length > 0 else {},
    )


def _reader_for(header: Header) -> Callable[[TokenizerFile, Tokens], Stages]:
    kind = header.text(KEY + "model")
    if kind in KINDS:
        return KINDS[kind]
    if header.values.get("split.no"):
        raise BpeVizError("It is a later part of a model. The tokenizer is in the first part.")
    if kind in ("", "none", "no_vocab"):
        raise BpeVizError("It is a GGUF file without a tokenizer, as an adapter or a projector is.")
    raise BpeVizError(
        f"Its tokenizer is of the kind {shortened(kind)!r}, which bpe-viz does not know. "
        f"These kinds can be opened: {', '.join(KINDS)}."
    )


def read(file: TokenizerFile) -> Vocabulary:
    header = Header(file.gguf or {})
    read_stages, tokens = _reader_for(header), Tokens.of(header)
    stages = read_stages(file, tokens)
    ids = _role_ids(tokens, stages.roles)
    # A token that neither a text nor the model can give is kept as a special one, for its id.
    specials = {
        id: tokens.looked_for.get(id) or Special(stages.renamed.get(id, name), id, matched=False)
        for id, name in enumerate(tokens.names)
        if id in tokens.looked_for or id not in stages.model.tokens
    }
    if stages.has_unknown and (unknown := ids.get("unk")) in specials:
        specials[unknown] = replace(specials[unknown], unknown=True)
    elif not (stages.model.merges_apply or stages.model.alphabet.is_bytes or stages.model.fallback):
        raise BpeVizError(f"Its {stages.model.title} has no unknown token.")
    return Vocabulary(
        specials=tuple(specials.values()),
        special_search=stages.search,
        normalizer=Normalizers(tuple(stages.normalizers)),
        splitter=stages.splitter,
        model=stages.model,
        template=_template(tokens, stages, ids),
    )


READER = Reader(
    name="gguf",
    filename="model.gguf",
    owns_suffix=True,
    stores_split=False,
    recognise=lambda file: Match.NO if file.gguf is None else Match.SURE,
    read=read,
)
