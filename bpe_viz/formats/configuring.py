"""Applying a folder's `Config` to the vocabulary of its main file."""

from dataclasses import replace

from bpe_viz.core.model import check_size
from bpe_viz.core.spelling import to_gpt2
from bpe_viz.core.template import Template
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.normalizers import BertNormalizer, Metaspace
from bpe_viz.core.text.normalizing import Normalizer, Normalizers, PrefixSpace
from bpe_viz.core.text.specials import Special
from bpe_viz.core.unigram.model import UnigramModel
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wording import shortened
from bpe_viz.formats.base import TokenizerFile
from bpe_viz.formats.config import NO_ID, Config


def configured(vocabulary: Vocabulary, file: TokenizerFile) -> Vocabulary:
    """A tokenizer.json states its own stages and tokens, so it is only added to."""
    if file.config == Config():
        return vocabulary
    is_complete = file.name == "tokenizer.json"
    vocabulary = _with_added_tokens(vocabulary, file, is_complete)
    if not is_complete:
        vocabulary = replace(vocabulary, normalizer=_normalizer(vocabulary, file.config))
    return replace(vocabulary, template=_template(vocabulary, file.config, is_complete))


def _ids_by_text(vocabulary: Vocabulary) -> dict[str, int]:
    """Ordinary tokens, spelled as the files spell them."""
    in_bytes = vocabulary.model.alphabet.is_bytes
    return {
        to_gpt2(data) if in_bytes else data.decode("utf-8", "replace"): id
        for id, data in vocabulary.tokens.items()
    }


def _declared(vocabulary: Vocabulary, config: Config) -> list[Special]:
    """T5's sentinels follow the vocabulary, counting down."""
    tokens = {token.text: token for token in config.added}
    size = len(vocabulary.tokens) + len(vocabulary.specials)
    check_size(size + config.extra_ids, 0)
    known = {special.text for special in vocabulary.specials}
    for number in range(config.extra_ids):
        text = f"<extra_id_{number}>"
        if text not in known and (text not in tokens or tokens[text].id == NO_ID):
            tokens[text] = Special(text, size + config.extra_ids - 1 - number)
    return list(tokens.values())


def _with_added_tokens(
    vocabulary: Vocabulary, file: TokenizerFile, is_complete: bool
) -> Vocabulary:
    model = vocabulary.model
    specials = {special.text: special for special in vocabulary.specials}
    declared = _declared(vocabulary, file.config)
    ordinary = {} if all(t.text in specials for t in declared) else _ids_by_text(vocabulary)
    taken = {*model.tokens, *(special.id for special in specials.values())}
    needed = {id for merge in model.merges for id in merge}.union(model.fallback)
    renumbered, left_out = [], []
    for token in declared:
        known = specials.get(token.text)
        id = known.id if known else ordinary.get(token.text, token.id)
        is_new = not known and token.text not in ordinary
        is_symbol = token.text in ordinary and len(token.text) == 1
        if token.id not in (NO_ID, id) or (is_new and id in taken):
            renumbered.append(token.text)
        elif is_complete and not is_new:
            continue
        elif id == NO_ID or id in needed or is_symbol:
            left_out.append(token.text)
        else:
            specials[token.text] = replace(token, id=id, unknown=bool(known and known.unknown))
            taken.add(id)
    if renumbered:
        file.notices.append(
            f"The files beside it number some tokens differently ({_listed(renumbered)}). The ids "
            f"here are those of {file.name}, and the model may expect others."
        )
    if left_out:
        file.notices.append(
            "The files beside it name tokens that have no id of their own, so these are "
            f"encoded as ordinary text: {_listed(left_out)}."
        )
    special_ids = {special.id for special in specials.values()}
    if not special_ids.isdisjoint(model.tokens):
        tokens = {id: data for id, data in model.tokens.items() if id not in special_ids}
        model = replace(model, tokens=tokens)
        if isinstance(model, UnigramModel):
            model = replace(model, scores={id: s for id, s in model.scores.items() if id in tokens})
    in_order = tuple(sorted(specials.values(), key=lambda special: special.id))
    return replace(vocabulary, model=model, specials=in_order, specials_follow=False)


def _listed(texts: list[str]) -> str:
    return shortened(", ".join(texts), 80)


def _normalizer(vocabulary: Vocabulary, config: Config) -> Normalizers:
    steps = [_with_options(step, config) for step in vocabulary.normalizer.steps]
    alphabet = vocabulary.model.alphabet
    takes_space = alphabet.is_bytes and not alphabet.marker and PrefixSpace() not in steps
    if takes_space and config.flags.get("add_prefix_space"):
        steps.append(PrefixSpace())
    return Normalizers(tuple(steps))


def _with_options(step: Normalizer, config: Config) -> Normalizer:
    flags = config.flags
    if isinstance(step, BertNormalizer):
        lowercase = flags.get("do_lower_case", step.lowercase)
        return replace(
            step,
            lowercase=lowercase,
            strip_accents=flags.get("strip_accents", lowercase),
            chinese=flags.get("tokenize_chinese_chars", step.chinese),
        )
    if isinstance(step, SentencePieceNormalizer):
        prefix = flags.get("add_prefix_space", step.dummy_prefix)
        if prefix and step.plain_steps and not flags.get("legacy", True):
            return Metaspace(prepend="first")  # no prefix after a special token
        return replace(step, dummy_prefix=prefix)
    return step


def _template(vocabulary: Vocabulary, config: Config, is_complete: bool) -> Template:
    old = vocabulary.template
    ids = {special.text: special.id for special in vocabulary.specials}
    if not set(config.roles.values()).issubset(ids):
        ids = _ids_by_text(vocabulary) | ids
    roles = {**old.roles, **{role: text for role, text in config.roles.items() if text in ids}}
    token = {role: (ids[text],) for role, text in roles.items() if text in ids}
    before, after, flags = old.before, old.after, dict(config.flags)
    if not is_complete:  # the class stands for the post-processor
        if "cls" in token and "sep" in token:
            before, after = token["cls"], token["sep"]
        if config.tokenizer_class.startswith(("T5", "MT5")):
            flags = {"add_bos_token": False, "add_eos_token": True} | flags
        if config.tokenizer_class.startswith(("Llama", "Gemma")):
            flags = {"add_bos_token": True} | flags
    if len(before) <= 1:  # no flag describes a longer prompt, such as Whisper's
        before = _switched(before, token.get("bos", ()), flags.get("add_bos_token"))
        after = _switched(after, token.get("eos", ()), flags.get("add_eos_token"))
    return Template(
        before=before,
        after=after,
        post_processor=old.post_processor if (before, after) == (old.before, old.after) else None,
        roles=roles,
        chat=config.chat or old.chat,
    )


def _switched(
    side: tuple[int, ...], token: tuple[int, ...], wanted: bool | None
) -> tuple[int, ...]:
    if wanted is None or side not in ((), token):
        return side
    return token if wanted else ()
