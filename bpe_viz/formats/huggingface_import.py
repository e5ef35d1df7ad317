"""Reading tokenizer.json, in the layouts of versions 1.0 and 2.0."""

from dataclasses import dataclass, field
from typing import Any

import regex

from bpe_viz.core.bpe.model import BpeModel
from bpe_viz.core.errors import BpeVizError, SettingsError
from bpe_viz.core.model import Alphabet
from bpe_viz.core.spelling import from_gpt2
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.normalizing import Normalizers, PrefixSpace
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import PATTERNS, SplitRule, Splitter, compile_pattern
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wording import shortened
from bpe_viz.formats.base import NotReproducible
from bpe_viz.formats.fields import optional, take
from bpe_viz.formats.naming import checked_ids, merges_by_id
from bpe_viz.formats.patterns import NotPortable, portable

WORD_END = r"(?<=\S)(?!\S)"


@dataclass
class _PreTokenizer:
    """What happens to a text before the merges."""

    byte_level: bool
    prefix_space: bool = False
    rules: list[SplitRule] = field(default_factory=list)


def _steps(component: dict[str, Any] | None, key: str, depth: int = 0) -> list[dict[str, Any]]:
    if component is None:
        return []
    if take(component, "type", str) != "Sequence":
        return [component]
    if depth > 8:
        raise BpeVizError("Its sequences are nested too deeply.")
    return [step for inner in take(component, key, list) for step in _steps(inner, key, depth + 1)]


def _pattern(step: dict[str, Any]) -> str:
    pattern = take(step, "pattern", dict)
    if "String" in pattern:
        return regex.escape(take(pattern, "String", str))
    holder = pattern.get("Regex")
    return take(holder, "pattern", str) if isinstance(holder, dict) else take(pattern, "Regex", str)


def _split(step: dict[str, Any]) -> SplitRule:
    behavior = take(step, "behavior", str, "Isolated")
    if behavior != "Isolated" and (behavior, step.get("invert")) != ("Removed", True):
        raise NotReproducible(f"it splits with the behaviour {shortened(behavior)}")
    pattern = _pattern(step)
    try:
        compile_pattern(pattern)
        portable(pattern, rewrite=False)
    except NotPortable as error:
        raise NotReproducible(str(error)) from None
    except SettingsError:
        raise NotReproducible("its split pattern is not one that `regex` can run") from None
    return SplitRule(pattern, keeps_gaps=behavior == "Isolated")


def _front(document: dict[str, Any], model: dict[str, Any]) -> _PreTokenizer:
    front = _PreTokenizer(take(model, "byte_level", bool, False))
    for step in _steps(optional(document, "piece_normalizer", dict), "normalizers"):
        if step["type"] != "PrefixSpace":
            raise NotReproducible(f"it has the piece normalizer {shortened(step['type'])}")
        front.prefix_space = True
    steps = _steps(optional(document, "pre_tokenizer", dict), "pretokenizers")
    for step in steps:
        kind = step["type"]
        if kind == "ByteLevel" and step is steps[-1]:
            front.byte_level = True
            front.prefix_space |= take(step, "add_prefix_space", bool, True)
            if take(step, "use_regex", bool, True):
                front.rules.append(SplitRule(PATTERNS["gpt2"]))
        elif kind == "Split":
            front.rules.append(_split(step))
        elif kind == "Digits":
            front.rules.append(SplitRule(r"\p{N}" if step.get("individual_digits") else r"\p{N}+"))
        elif kind in ("WhitespaceSplit", "Whitespace"):
            front.rules.append(
                SplitRule(r"\w+|[^\w\s]+" if kind == "Whitespace" else r"\S+", False)
            )
        elif kind == "Metaspace":
            raise NotReproducible("it is SentencePiece-style BPE (Metaspace)")
        else:
            raise NotReproducible(f"it has the pre-tokenizer {shortened(kind)}")
    if len(steps) > 16 or (front.prefix_space and (len(steps) > 1 or not front.byte_level)):
        raise NotReproducible("it chains its splits in a way that is not supported")
    return front


def _separate_marker(document: dict[str, Any]) -> str | None:
    """The marker that the normalizer appends to each word, as our exports do."""
    steps = _steps(optional(document, "normalizer", dict), "normalizers")
    if not steps:
        return None
    if all(step["type"] == "Replace" for step in steps) and _pattern(steps[-1]) == WORD_END:
        marker = take(steps[-1], "content", str)
        guards = [_pattern(step) for step in steps[:-1]]
        if len(marker) == 1 and guards in ([], [regex.escape(marker)]):
            return marker
    names = ", ".join(dict.fromkeys(step["type"] for step in steps))
    raise NotReproducible(f"it has a normalizer ({shortened(names)})")


def _need_plain_bpe(model: dict[str, Any]) -> None:
    kind = optional(model, "type", str)
    if kind is None and "merges" not in model:
        kind = "Unigram" if isinstance(model.get("vocab"), list) else None
        kind = "WordPiece" if "max_input_chars_per_word" in model else kind
    if kind not in (None, "BPE"):
        raise NotReproducible(f"it is {shortened(str(kind))}, not BPE")
    for option, reason in {
        "byte_fallback": "it is SentencePiece-style BPE (byte fallback)",
        "dropout": "it drops merges at random",
        "continuing_subword_prefix": "it marks the inside of words with a prefix",
    }.items():
        if model.get(option):
            raise NotReproducible(reason)
    if model.get("fuse_unk") and model.get("unk_token"):
        raise NotReproducible("it fuses unknown tokens")


def _specials(document: dict[str, Any], ids: dict[str, int], unknown: str | None) -> list[Special]:
    specials = []
    next_id = len(ids)
    for entry in take(document, "added_tokens", list, []):
        text, id = take(entry, "content", str), take(entry, "id", int)
        if entry.get("single_word"):
            raise NotReproducible(f"its token {shortened(text)!r} matches only as a whole word")
        if id != ids.get(text, next_id):
            raise BpeVizError(
                f"It gives {shortened(text)!r} the id {id}, but its vocabulary makes that "
                f"{ids.get(text, next_id)}."
            )
        next_id = max(next_id, id + 1) if text not in ids else next_id
        flags = {flag: take(entry, flag, bool, False) for flag in ("lstrip", "rstrip")}
        late, ordinary = take(entry, "normalized", bool, False), not entry.get("special")
        specials.append(Special(text, id, text == unknown, late=late, ordinary=ordinary, **flags))
    if unknown is not None and not any(special.unknown for special in specials):
        if unknown not in ids:
            raise BpeVizError(f"Its unknown token {shortened(unknown)!r} is not in the vocabulary.")
        specials.append(Special(unknown, ids[unknown], unknown=True, matched=False))
    return sorted(specials, key=lambda special: special.id)


def _pairs(model: dict[str, Any]) -> list[tuple[str, str]]:
    pairs = []
    for number, merge in enumerate(take(model, "merges", list), 1):
        if isinstance(merge, str) and merge.startswith("#version"):
            continue  # tokenizers drops these
        match merge.split(" ") if isinstance(merge, str) else merge:
            case [str(left), str(right)]:
                pairs.append((left, right))
            case _:
                raise BpeVizError(f"Merge {number:,} is not a pair of tokens.")
    return pairs


def from_document(document: dict[str, Any]) -> Vocabulary:
    model = take(document, "model", dict)
    _need_plain_bpe(model)
    ids = checked_ids(model.get("vocab"))
    merges = merges_by_id(_pairs(model), ids)
    front = _front(document, model)
    splitter = Splitter(tuple(front.rules)) if front.rules else Splitter.of("none")
    separate = _separate_marker(document)
    suffix = optional(model, "end_of_word_suffix", str) or None
    marker = separate or suffix
    specials = _specials(document, ids, optional(model, "unk_token", str) or None)
    if marker and (front.byte_level or (separate and (suffix or splitter.name != "whitespace"))):
        raise NotReproducible("it combines an end-of-word marker with bytes or another split")
    whole_words = take(model, "ignore_merges", bool, False)
    if (marker and whole_words) or (separate and any(special.late for special in specials)):
        raise NotReproducible("it combines an end-of-word marker with unsupported options")

    reserved = {special.id for special in specials}
    if any(not reserved.isdisjoint(merge) for merge in merges) or any(
        len(special.text) == 1 and special.text in ids and not special.matched
        for special in specials
    ):
        raise NotReproducible("one of its added tokens is also an ordinary token")
    tokens = {}
    for name, id in ids.items():
        if id not in reserved:
            data = from_gpt2(name) if front.byte_level else strict_utf8(name)
            if data is None:
                raise NotReproducible(f"its token {shortened(name)!r} is not spelled in bytes")
            tokens[id] = data
    ending = strict_utf8(marker or "")
    shortest = len(ending) + bool(suffix)
    ends = {id for id, t in tokens.items() if marker and t.endswith(ending) and len(t) >= shortest}
    if any((right in ends) != (made in ends) for _, right, made in merges):
        raise NotReproducible("its end-of-word marker also occurs as ordinary text")
    alphabet = Alphabet("bytes" if front.byte_level else "chars", marker, attached=bool(suffix))
    return Vocabulary(
        specials=tuple(specials),
        normalizer=Normalizers((PrefixSpace(),) if front.prefix_space else ()),
        splitter=splitter,
        model=BpeModel(
            tokens=tokens,
            merges=merges,
            alphabet=alphabet,
            word_ends=frozenset(ends),
            whole_words=whole_words,
        ),
    )
