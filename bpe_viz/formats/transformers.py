"""A folder for transformers' AutoTokenizer: tokenizer.json, with the roles and chat template."""

import json
from dataclasses import replace
from typing import Any

from bpe_viz.core.features import Feature
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.specials import Special
from bpe_viz.formats import huggingface
from bpe_viz.formats.base import Export, Format, Match
from bpe_viz.formats.config import CHAT, SETTINGS
from bpe_viz.formats.new_tokens import with_new_tokens

_END = "<|endoftext|>"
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


def _roles(snapshot: Snapshot) -> dict[str, str]:
    """Those that were given, and for the rest what the special tokens' names suggest."""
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
    # Naming a token makes transformers look for it in text. Its Unigram does so in any case.
    unknown = snapshot.special_by_id.get(snapshot.unknown)
    if unknown and (unknown.matched or Feature.UNIGRAM in snapshot.features):
        roles.setdefault("unk", unknown.text)
    return roles


def _with_a_token_to_pad_with(snapshot: Snapshot, caveats: list[str]) -> Snapshot:
    if "pad" in _roles(snapshot) or (_END.encode(), False) in snapshot.model.ids:
        return snapshot
    # It takes the place of a reserved token, if there is one, so that the size stays.
    kept = {s.text: s for s in snapshot.specials}
    spare = kept.pop("<|reserved_0|>", None)
    id = spare.id if spare else max([*snapshot.ordinary(), *snapshot.special_by_id]) + 1
    caveats.append(f"No token could end or pad a text, so {_END} was added with the id {id}.")
    specials = tuple(sorted([*kept.values(), Special(_END, id)], key=lambda special: special.id))
    return Snapshot.final(replace(snapshot.alone().vocabulary, specials=specials)).finished()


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
    if texts := [s.text for s in snapshot.specials if not s.matched and s.text in roles.values()]:
        caveats.append(f"Unlike bpe-viz, transformers finds {_in_words(texts)} in a text.")
    return caveats


def _settings(snapshot: Snapshot, roles: dict[str, str], added: list[Any]) -> dict[str, Any]:
    segments = ["token_type_ids"] if Feature.WORDPIECE in snapshot.features else []
    chat = snapshot.vocabulary.template.chat
    return {
        # A model's own class, such as GPT2Tokenizer, would rebuild the split its own way.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", *segments, "attention_mask"],
        "clean_up_tokenization_spaces": False,
        **{f"{role}_token": text for role, text in sorted(roles.items())},
        **({"chat_template": chat} if chat else {}),
        # With this table, an older special_tokens_map.json in the folder is not read.
        "added_tokens_decoder": {
            token["id"]: {key: value for key, value in token.items() if key != "id"}
            for token in added
        },
    }


def write(snapshot: Snapshot) -> Export:
    caveats: list[str] = []
    snapshot = _with_a_token_to_pad_with(snapshot, caveats)
    inner, roles = huggingface.write(snapshot), _roles(snapshot)
    settings = _settings(snapshot, roles, huggingface.added_tokens(snapshot))
    files = {
        huggingface.FORMAT.filename: inner.files[""],
        SETTINGS: json.dumps(settings, ensure_ascii=False, indent=2) + "\n",
    }
    if chat := snapshot.vocabulary.template.chat:
        files[CHAT] = chat  # where this file exists, it overrides the settings
    caveats += (*_role_caveats(snapshot, roles), *inner.caveats)
    # Listed here, since a token may have been added above.
    return with_new_tokens(Export(files, _LOADER, tuple(caveats)), snapshot)


FORMAT = Format(
    name="transformers",
    title="transformers folder",
    purpose="A folder for AutoTokenizer, with the bos, eos and pad tokens and the chat template.",
    filename="my-tokenizer",
    holds=huggingface.FORMAT.holds,
    keeps_template=True,
    keeps_chat=True,
    write=write,
    recognise=lambda file: Match.NO,  # a folder is opened by its tokenizer.json
    read=huggingface.read,
)
