"""What encoder.js needs besides a vocabulary's tokens and merges, or why it cannot encode."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import regex

from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.normalizers import Lowercase, UnicodeForm
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.extended import ExtendedModel
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.web.characters import character_class
from bpe_viz.web.text_stages import Limitation, normalizer_steps, split_rule

_CLASS = regex.compile(r"\\p\{\w+\}")


def encoder_data(final: Snapshot, steps: list[int]) -> dict[str, Any]:
    """Describe the encoder at each of these steps, or say why the page cannot encode."""
    try:
        return _text_stages(final) | {
            "models": {step: _model(final.earlier(step).model) for step in steps}
        }
    except Limitation as limitation:
        return {"limitation": str(limitation)}


def _text_stages(final: Snapshot) -> dict[str, Any]:
    pipeline, features = final.pipeline, final.features
    if Feature.DNA in features:
        raise Limitation("it reads DNA in groups of six bases")
    is_like_llama_cpp = pipeline.specials.search != "leftmost"
    if is_like_llama_cpp and features & {Feature.OVERLAPPING_SPECIALS, Feature.STRIPPING_SPECIALS}:
        raise Limitation("it finds special tokens in llama.cpp's own way")
    early, late = pipeline.normalizer.only(late=False), pipeline.normalizer.only(late=True)
    keep_the_start = all(isinstance(step, Lowercase | UnicodeForm) for step in early.steps)
    if late != late.after_a_special and not keep_the_start:
        raise Limitation("its normalizer decides whether a text's start is marked")
    stages = {
        "early": normalizer_steps(early),
        "late": normalizer_steps(late),
        "lateAfterSpecial": normalizer_steps(late.after_a_special),
        "split": [split_rule(rule) for rule in pipeline.splitter.rules],
    }
    patterns = "".join(step.get("pattern", "") for steps in stages.values() for step in steps)
    indexes = {special.id: at for at, special in enumerate(final.specials)}
    finders = {
        "inTyped": pipeline.specials.finder(late=False, special=True),
        "inNormalized": pipeline.specials.finder(
            late=True, special=True, spelled=early.added_token
        ),
    }
    return {
        **stages,
        "classes": {name: character_class(name) for name in [r"\s", *_CLASS.findall(patterns)]},
        "unknown": indexes.get(final.unknown),
        **{
            name: [[text, indexes[s.id], s.lstrip, s.rstrip] for text, s in finder.by_text.items()]
            for name, finder in finders.items()
        },
    }


def _model(model: Model) -> dict[str, Any]:
    if (describe := _MODELS.get(type(model))) is None:
        raise Limitation(f"the page lacks its kind of {model.title} model")
    return describe(model)


def _wordpiece(model: WordPieceModel) -> dict[str, Any]:
    if model.word_mark:
        raise Limitation(f"it takes a typed {model.word_mark} for the start of a word")
    return {"kind": "wordpiece", "prefix": model.prefix, "longestWord": model.longest_word}


def _extended(model: ExtendedModel) -> dict[str, Any]:
    return _bpe(model.old) | {"inherited": [id for merge in model.old.merges for id in merge]}


def _bpe(model: BpeModel) -> dict[str, Any]:
    if model.ties_matter:
        raise Limitation("some of its merges are tied")
    if model.byte_splitter:
        raise Limitation("it splits words again after spelling them in bytes")
    if model.whole_words and (model.word_ends or len(model.ids) < len(model.tokens)):
        raise Limitation("it looks whole words up among tokens that a text does not tell apart")
    known = model.symbol_ids
    return {
        "kind": "bpe",
        "isBytes": model.alphabet.is_bytes,
        "inner": _runs(known.inner),
        "final": _runs(known.final) if model.alphabet.attached else None,
        "marker": known.marker,
        "fallback": _runs(dict(enumerate(model.fallback))),
        "fusesUnknowns": model.fuses_unknowns,
        "wholeWords": model.whole_words,
    }


def _unigram(model: UnigramModel) -> dict[str, Any]:
    """Store the scores' exact bits by id: NaN for a token with none, and the unknown one last."""
    if model.sums_like == "plamo":
        raise Limitation("it breaks ties in PLaMo's own way")
    scores = np.full(max(model.scores, default=0) + 2, np.nan, "<f8")
    scores[list(model.summands)] = list(model.summands.values())
    with np.errstate(over="ignore"):
        narrow = scores.astype("<f4")
    stored = narrow if np.array_equal(narrow, scores, equal_nan=True) else scores
    return {
        "kind": "unigram",
        "scores": b64encode(stored.tobytes()).decode(),
        "scoreBytes": stored.itemsize,
        "sumsLike": model.sums_like,
        "fallback": _runs(dict(enumerate(model.fallback))),
    }


_MODELS: dict[type, Callable[[Any], dict[str, Any]]] = {
    BpeModel: _bpe,
    ExtendedModel: _extended,
    WordPieceModel: _wordpiece,
    UnigramModel: _unigram,
}


def _runs(ids: Mapping[int, int]) -> list[list[int]]:
    """Compress a table into [first code, first id, length] for runs where both rise by one."""
    runs: list[list[int]] = []
    for code, id in sorted(ids.items()):
        if runs and code - runs[-1][0] == id - runs[-1][1] == runs[-1][2]:
            runs[-1][2] += 1
        else:
            runs.append([code, id, 1])
    return runs
