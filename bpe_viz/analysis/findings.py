"""What an audit finds in a vocabulary, and why each finding matters."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex

from bpe_viz.analysis.meanings import meanings_of
from bpe_viz.analysis.unreachable import unreachable_ids
from bpe_viz.analysis.usage import Usage
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.snapshot import Snapshot

_LONG = 20  # characters; a longer token is very long
_ENOUGH_DOCUMENTS, _FEW_DOCUMENTS, _OFTEN = 10, 2, 5
_NO_LETTERS = "No letters"
_SCRIPTS = """
Latin Cyrillic Han Arabic Greek Hebrew Devanagari Hangul Hiragana Katakana Thai Bengali Tamil Telugu
Kannada Malayalam Gujarati Gurmukhi Oriya Sinhala Myanmar Khmer Lao Tibetan Georgian Armenian
Ethiopic
"""
_SCRIPT = regex.compile("|".join(rf"(?P<{name}>\p{{Script={name}}})" for name in _SCRIPTS.split()))
_LETTER = regex.compile(r"[[\p{L}\p{M}]--[\p{Script=Common}\p{Script=Inherited}]]", regex.V1)
_DIGIT, _NO_DIGIT = regex.compile(r"\d"), regex.compile(r"[^\d\s]")


@dataclass(frozen=True)
class Finding:
    title: str
    why: str


FINDINGS = {
    "unreachable": Finding(
        "Unreachable",
        "Their own text encodes to other tokens, so a model seldom or never trains on them.",
    ),
    "unused": Finding(
        "Unused", "They never stand in this text, so it would leave their embeddings untrained."
    ),
    "intermediate": Finding(
        "Only steps to longer tokens",
        "They are unused, yet the merges need them on the way to tokens that are used.",
    ),
    "few_documents": Finding(
        "From very few documents",
        f"They occur {_OFTEN} times or more, but in at most {_FEW_DOCUMENTS} documents: often "
        "names or boilerplate that other text will not have.",
    ),
    "long": Finding(
        "Very long",
        f"They have over {_LONG} characters: often borders or repeated text that seldom recurs.",
    ),
    "partial": Finding(
        "Partial characters",
        "They hold part of a character, so they are no text alone, and a model can emit them in "
        "an order that is not UTF-8.",
    ),
    "mixed_digits": Finding(
        "Mixed digits",
        "They join digits to other characters, so a number's tokens depend on its neighbours.",
    ),
    "missing_bytes": Finding(
        "Missing bytes", "No token has these bytes, so text that holds one loses it when encoded."
    ),
}


@dataclass(frozen=True)
class Findings:
    found: dict[str, list[int]]  # by a key of `FINDINGS`: ids, or for missing bytes their values
    scripts: dict[str, list[int]]  # ids by the script of their first letter, the most first


@cache
def _script_of(character: str) -> str | None:
    if not _LETTER.match(character):
        return None
    match = _SCRIPT.match(character)
    return str(match.lastgroup) if match else "Other scripts"


def vocabulary_findings(snapshot: Snapshot, progress: Progress) -> Findings:
    """Make the findings that need no corpus."""
    model = snapshot.model
    long, partial, mixed = list[int](), list[int](), list[int]()
    scripts = defaultdict[str, list[int]](list)
    for done, (id, data) in enumerate(meanings_of(snapshot).items()):
        if done % 4096 == 0:
            progress.check()

        text = data.decode(errors="ignore")
        if len(text) > _LONG:
            long.append(id)
        if len(text.encode()) < len(data):
            partial.append(id)
        text = text.lstrip()
        if not text.isalpha() and _DIGIT.search(text) and _NO_DIGIT.search(text):
            mixed.append(id)
        script = _script_of(text[:1]) or next(filter(None, map(_script_of, text)), _NO_LETTERS)
        scripts[script].append(id)
    bytes_needed = range(256) if model.alphabet.is_bytes else ()
    found = {
        "unreachable": unreachable_ids(snapshot, progress),
        "long": long,
        "partial": partial,
        "mixed_digits": mixed,
        "missing_bytes": [value for value in bytes_needed if value not in model.symbol_ids.inner],
    }
    return Findings(found, dict(sorted(scripts.items(), key=lambda each: -len(each[1]))))


def usage_findings(snapshot: Snapshot, usage: Usage) -> dict[str, list[int]]:
    """Make the findings about use in a corpus, leaving out any that cannot apply here."""
    snapshot = snapshot.flattened()
    ids = np.array(list(snapshot.ordinary()), np.int64)
    uses = usage.uses[ids]
    found = {"unused": ids[uses == 0].tolist()}
    if snapshot.model.merges_apply:
        needed = _ancestors(snapshot, ids[uses > 0].tolist())
        found["intermediate"] = [id for id in found["unused"] if id in needed]
    if usage.documents >= _ENOUGH_DOCUMENTS:
        narrow = ids[(uses >= _OFTEN) & (usage.spread[ids] <= _FEW_DOCUMENTS)].tolist()
        found["few_documents"] = list(filter(snapshot.model.is_learned, narrow))
    return found


def _ancestors(snapshot: Snapshot, ids: list[int]) -> set[int]:
    """Find the tokens that these are built from, down to the base symbols."""
    rounds, merges = snapshot.model.rounds, snapshot.model.merges
    found, waiting = set[int](), list(ids)
    while waiting:
        if round := rounds.get(waiting.pop()):
            halves = set(merges[round - 1][:2]) - found
            found |= halves
            waiting += halves
    return found
