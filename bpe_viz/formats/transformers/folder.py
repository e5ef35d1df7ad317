"""A folder for transformers' AutoTokenizer: tokenizer.json, with the roles and chat template."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any, cast

import msgspec

from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.specials import Special
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.files.structs import json_line
from bpe_viz.formats.common.base import Export, Format, Library, Match
from bpe_viz.formats.common.config import CHAT, SETTINGS, TABLE, Config
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.new_tokens import with_new_tokens
from bpe_viz.formats.huggingface import tokenizer_json
from bpe_viz.formats.sentencepiece import sentencepiece_normalizer

_END = "<|endoftext|>"
_SPARE = "<|reserved_0|>"
_SPLITS_SPECIALS = "split_special_tokens"
# In lower case, the likeliest first.
_USUAL_NAMES = {
    "eos": (_END, "<|end_of_text|>", "</s>", "<eos>", "[eos]", "<|eos|>", "<|end|>", "[sep]"),
    "bos": ("<|begin_of_text|>", "<|startoftext|>", "<s>", "<bos>", "[bos]", "<|bos|>", "[cls]"),
    "pad": ("<pad>", "[pad]", "<|pad|>", "<|padding|>", "<|finetune_right_pad_id|>"),
    "mask": ("<mask>", "[mask]"),
    "cls": ("[cls]",),
    "sep": ("[sep]",),
}
_LOADER = """\
from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(PATH)
ids = tokenizer.encode(text, add_special_tokens=False)
"""


def roles_for(snapshot: Snapshot) -> dict[str, str]:
    """Return the roles that were given, and for the rest what the special tokens' names suggest."""
    given = snapshot.vocabulary.template.roles
    texts = {special.text.lower(): special.text for special in snapshot.specials}
    roles = {}
    for role, names in _USUAL_NAMES.items():
        if name := next((name for name in names if name in texts), None):
            roles[role] = texts[name]
    roles |= given
    if "eos" in roles:
        roles.setdefault("pad", roles["eos"])
    if roles.get("eos") == _END:  # as in GPT-2
        roles.setdefault("bos", _END)
    # Naming a token makes transformers look for it in text. Its model may do so in any case.
    unknown = snapshot.special_by_id.get(snapshot.unknown)
    is_pieces = Feature.UNIGRAM in snapshot.features and sentencepiece_normalizer(
        snapshot.vocabulary
    )
    if unknown and (unknown.matched or is_pieces):
        roles.setdefault("unk", unknown.text)
    return roles


def _with_a_token_to_pad_with(snapshot: Snapshot, caveats: list[str]) -> Snapshot:
    if "pad" in roles_for(snapshot) or (_END.encode(), False) in snapshot.model.ids:
        return snapshot
    # It takes the place of a reserved token, if there is one, so that the size stays.
    kept = {s.text: s for s in snapshot.specials}
    spare = kept.pop(_SPARE, None)
    id = spare.id if spare else max([*snapshot.ordinary(), *snapshot.special_by_id]) + 1
    more = "" if spare else f" That makes {snapshot.size + 1:,} tokens."
    caveats.append(f"No token could end or pad a text, so {_END} was added with the id {id}.{more}")
    specials = tuple(sorted([*kept.values(), Special(_END, id)], key=lambda special: special.id))
    return Snapshot.final(replace(snapshot.alone().vocabulary, specials=specials)).finished()


def may_differ(snapshot: Snapshot) -> tuple[str, ...]:
    """Return the tokens that transformers may find in a text where we do not, or the reverse."""
    unmatched = (special.text for special in snapshot.specials if not special.matched)
    return (*unmatched, *(() if "pad" in roles_for(snapshot) else (_END, _SPARE)))


def _in_words(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else items[0]


def _role_caveats(snapshot: Snapshot, roles: dict[str, str]) -> list[str]:
    given, caveats = snapshot.vocabulary.template.roles, []
    chosen: dict[str, list[str]] = {}
    for role in ("bos", "eos", "pad"):
        if role in roles and role not in given:
            chosen.setdefault(roles[role], []).append(role)
    if listed := "; ".join(f"{text} as {_in_words(names)}" for text, names in chosen.items()):
        caveats.append(f"Missing roles were filled in: {listed}.")
    return caveats


def _listed_in(config: Mapping[str, Any]) -> list[str]:
    """Return the special tokens without a usual role that the settings name."""
    return [token.content for token in Config(config).named_tokens({})]


def _splits_special_tokens(snapshot: Snapshot) -> bool:
    """Tell whether transformers must leave it to the model to find the special tokens."""
    own = tokenizer_json.words_of_their_own(snapshot)
    is_set = snapshot.vocabulary.template.config.get(_SPLITS_SPECIALS)
    return bool(is_set) or any(not special.ordinary for special in own)


def _as_transformers_matches(snapshot: Snapshot, named: Container[str]) -> Snapshot:
    """transformers looks in a text for every token that the settings name.

    Where it is told not to, it still looks for those that are not marked as special.
    """
    template, splits = snapshot.vocabulary.template, _splits_special_tokens(snapshot)
    if splits and (template.config.get(_SPLITS_SPECIALS) or not template.chat):
        named = ()
    own, specials = tokenizer_json.words_of_their_own(snapshot), []
    for special in snapshot.specials:
        if special not in own and (special.matched or special.text in named):
            special = replace(special, matched=True, ordinary=special.ordinary or splits)
        specials.append(special)
    if tuple(specials) == snapshot.specials:
        return snapshot
    return Snapshot.final(replace(snapshot.alone().vocabulary, specials=tuple(specials)))


def _settings(snapshot: Snapshot, roles: dict[str, str], splits: bool) -> dict[str, Any]:
    template, added = snapshot.vocabulary.template, tokenizer_json.added_tokens(snapshot)
    if splits:
        listed = {token["id"] for token in added}
        others = (s for s in snapshot.specials if s.id not in listed and not s.ordinary)
        added += (tokenizer_json.added_entry(special, late=False) for special in others)
    segments = ["token_type_ids"] if Feature.WORDPIECE in snapshot.features else []
    chats = {"default": template.chat, **template.other_chats}
    by_name = [{"name": name, "template": chat} for name, chat in chats.items() if chat]
    return {
        # A model's own class, such as GPT2Tokenizer, would rebuild the split its own way.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", *segments, "attention_mask"],
        "clean_up_tokenization_spaces": False,
        **template.config,
        **({_SPLITS_SPECIALS: True} if splits else {}),
        **{f"{role}_token": text for role, text in sorted(roles.items())},
        **(
            {"chat_template": by_name if template.other_chats else template.chat} if by_name else {}
        ),
        # With this table, an older special_tokens_map.json in the folder is not read.
        TABLE: {
            token["id"]: {key: value for key, value in token.items() if key != "id"}
            for token in added
        },
    }


def _gap_caveats(snapshot: Snapshot) -> list[str]:
    """Refuse the gaps that an earlier step leaves. Those that a model came with may stay."""
    highest = max([*snapshot.ordinary(), *snapshot.special_by_id])
    gaps = f"it has {snapshot.size:,} tokens, but its highest id is {highest:,}"
    if highest < snapshot.size:
        return []
    if highest + 1 - snapshot.size > _unused_ids(Snapshot.final(snapshot.vocabulary)):
        raise CannotExport(
            f"At this step {gaps}, which embeddings of len(tokenizer) rows would not have. "
            f"To number the tokens without gaps, use shrink with --vocab-size {snapshot.size}."
        )
    return [f"Its ids have gaps: {gaps}. Size the embeddings by that, not by len(tokenizer)."]


def _unused_ids(snapshot: Snapshot) -> int:
    return max([*snapshot.model.tokens, *snapshot.special_by_id]) + 1 - snapshot.size


def write(snapshot: Snapshot) -> Export:
    caveats = _gap_caveats(snapshot)
    matched = {special.text for special in snapshot.specials if special.matched}
    snapshot = _with_a_token_to_pad_with(snapshot, caveats)
    template, roles = snapshot.vocabulary.template, roles_for(snapshot)
    caveats += _role_caveats(snapshot, roles)
    splits, named = (
        _splits_special_tokens(snapshot),
        [*roles.values(), *_listed_in(template.config)],
    )
    snapshot = _as_transformers_matches(snapshot, set(named))
    inner, settings = tokenizer_json.tokenizer_json(snapshot), _settings(snapshot, roles, splits)
    files = {
        tokenizer_json.FORMAT.filename: cast(bytes, inner.content),
        SETTINGS: msgspec.json.format(json_line(settings), indent=2) + b"\n",
    }
    if template.chat and not template.other_chats:
        files[CHAT] = strict_utf8(
            template.chat
        )  # where this file exists, it overrides the settings
    now = {special.text for special in snapshot.specials if special.matched}
    found = [t for t in dict.fromkeys(named) if t not in matched and (t in now or not splits)]
    if found:
        listed = _in_words(found if len(found) < 5 else [*found[:4], f"{len(found) - 4:,} more"])
        caveats.append(f"Unlike bpe-viz, transformers finds {listed} in a text.")
    excused = (*found, *(matched - now), *inner.excused)  # the second: a reserved token gave way
    exported = Export(files, _LOADER, (*caveats, *inner.caveats), excused=excused)
    return with_new_tokens(exported, snapshot)  # listed here, since a token may have been added


FORMAT = Format(
    name="transformers",
    title="transformers folder",
    purpose="A folder for AutoTokenizer, with the bos, eos and pad tokens and the chat template.",
    filename="my-tokenizer",
    holds=tokenizer_json.FORMAT.holds,
    signature=rb'\s*\{\s*"tokenizer_class":\s*"PreTrainedTokenizerFast"',
    is_folder=True,
    library=Library(
        "tokenizers", lambda _, path: tokenizer_json.file_encoder(path / "tokenizer.json")
    ),
    write=write,
    recognise=lambda file: Match.NO,  # a folder is opened by its tokenizer.json
    read=tokenizer_json.read,
)
