"""What the files beside a tokenizer's main file add to it."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, cast

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats import bert, gpt2, native, sentencepiece
from bpe_viz.formats.common import companion
from bpe_viz.formats.common.added_tokens import ids_by_text, with_added
from bpe_viz.formats.common.base import Reader, TokenizerFile
from bpe_viz.formats.common.config import Config
from bpe_viz.formats.huggingface import tokenizer_json
from bpe_viz.formats.tiktoken import tekken
from bpe_viz.formats.transformers.auto_sentencepiece import loaded_from
from bpe_viz.formats.transformers.auto_tokenizer import Loaded, assembled
from bpe_viz.formats.transformers.model_classes import LLAMA, CannotFollow, ModelClass, class_of


class Folder(NamedTuple):
    """A model's folder as transformers opens it."""

    document: dict[str, Any]  # a tokenizer.json
    roles: dict[str, str]
    model_class: ModelClass | None
    is_rebuilt: bool


def _loaded(file: TokenizerFile, format: Reader, own: ModelClass | None) -> Loaded | None:
    """Read a folder's main file.

    Return None if transformers needs a class for it, or cannot open it.
    """
    if format is tokenizer_json.FORMAT:
        document = file.document
        if own and document.get("version") == "2.0":  # a class knows only the older layout
            snapshot = Snapshot.final(tokenizer_json.vocabulary_of(document))
            document = json.loads(cast(bytes, tokenizer_json.tokenizer_json(snapshot).content))
        return Loaded(document, is_complete=True)
    if format is sentencepiece.FORMAT:
        return loaded_from(sentencepiece.message_of(file), own, file.config)
    if own and format is gpt2.FORMAT:
        pairs, ids = gpt2.parts_of(file)
        return Loaded({"model": {"type": "BPE", "vocab": ids, "merges": list(map(list, pairs))}})
    if own and format is bert.FORMAT:
        return Loaded({"model": {"type": "WordPiece", "vocab": bert.ids_of(file)}})
    return None


def document_of(file: TokenizerFile, format: Reader, keeps_stages: bool) -> Folder | None:
    """Return the folder that a file stands for, or None if it has no transformers config."""
    if not (file.stands_for_folder and file.config.is_for_transformers) or format is native.FORMAT:
        return None
    own = class_of(file.config)
    if own is LLAMA and format is tokenizer_json.FORMAT and '"ByteLevel"' in file.text:
        own = None  # transformers knows that these folders name the wrong class
    if (loaded := _loaded(file, format, own)) is None:
        return None
    return Folder(
        *assembled(loaded, own, file.config, keeps_stages), own, bool(own) or not loaded.is_complete
    )


def _check_none_inside(vocabulary: Vocabulary) -> None:
    """A special token that is not taken still hides the added tokens inside it from tokenizers."""
    normalized = vocabulary.normalizer.only(late=False).added_token
    spelled = {s: normalized(s.text) if s.late else s.text for s in vocabulary.specials}
    hiding = "\0".join(text for special, text in spelled.items() if not special.ordinary)
    if any(special.ordinary and text in hiding for special, text in spelled.items()):
        raise CannotFollow("split_special_tokens, with an added token inside a special one")


def vocabulary_in(folder: Folder, config: Config) -> Vocabulary:
    vocabulary = tokenizer_json.vocabulary_of(folder.document, folder.is_rebuilt)
    defaults = folder.model_class.settings if folder.model_class else {}
    template = config.described(replace(vocabulary.template, config=defaults), folder.roles)
    specials = vocabulary.specials
    if config.flag("split_special_tokens", False):
        _check_none_inside(vocabulary)
        specials = tuple(replace(s, matched=s.matched and s.ordinary) for s in specials)
    return replace(vocabulary, specials=specials, template=template)


def _with_listed_tokens(vocabulary: Vocabulary, config: Config, format: Reader) -> Vocabulary:
    """Add the tokens that the settings list, under the ids that they give.

    This is for a folder that transformers could not open.
    """
    if format is tekken.READER and config.is_for_transformers:
        matched = tuple(replace(special, matched=True) for special in vocabulary.specials)
        vocabulary = replace(vocabulary, specials=matched)
    given = {token.content: id for id, token in config.table({}).items()}
    return with_added(vocabulary, config.tokens_to_add(config.roles({}), {}, ()), given)


def completed(vocabulary: Vocabulary, file: TokenizerFile, format: Reader) -> Vocabulary:
    """Add to a file that gives its own library's ids what its companion or the settings say."""
    config = file.config
    if file.companion:
        return companion.restored(vocabulary, file.companion)
    if config == Config() or format is native.FORMAT:
        return vocabulary
    if file.stands_for_folder and format is not tokenizer_json.FORMAT:
        vocabulary = _with_listed_tokens(vocabulary, config, format)
    own = None
    with suppress(CannotFollow):  # it only suggests roles here
        own = class_of(config)
    ids, template = ids_by_text(vocabulary), vocabulary.template
    named = config.roles(own.roles if own else {})
    roles = {role: token.content for role, token in named.items() if token.content in ids}
    template = config.described(
        replace(template, config={**template.config, **(own.settings if own else {})}), roles
    )
    for role, side in (("bos", "before"), ("eos", "after")):
        flag = f"add_{role}_token"
        if (
            format is not tokenizer_json.FORMAT
            and flag in config.options
            and role in template.roles
        ):
            tokens: Any = (ids[template.roles[role]],) if config.flag(flag, False) else ()
            template = replace(template, post_processor=None, **{side: tokens})
    return replace(vocabulary, template=template)
