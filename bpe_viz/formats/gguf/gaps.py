"""Keeping BPE from merging across a symbol that the vocabulary lacks.

Our model drops such a symbol before it merges, as tokenizers does. llama.cpp drops it afterwards,
so its two neighbours never meet. A word that is cut before the symbol gives llama.cpp's ids.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from bpe_viz.core.text.spelling import to_gpt2
from bpe_viz.core.text.splitting import SplitRule, Splitter
from bpe_viz.core.tokenizer.models.bpe import BpeModel

_INSIDE_A_CHARACTER = range(0x80, 0xC0)


def _characters_by_first_byte() -> dict[int, range]:
    """Return the code points that each byte can begin in UTF-8."""
    # A new first byte comes at most every 64 code points beyond ASCII. Surrogates have none.
    samples = [*range(0x80), *range(0x80, 0xD800, 64), *range(0xE000, 0x110000, 64)]
    groups = (list(codes) for _, codes in groupby(samples, lambda code: chr(code).encode()[0]))
    return {
        chr(codes[0]).encode()[0]: range(codes[0], codes[-1] + (64 if codes[0] > 0x7F else 1))
        for codes in groups
    }


def _members(runs: Iterable[range]) -> str:
    return "".join(rf"\U{run[0]:08x}" + (rf"-\U{run[-1]:08x}" if run[1:] else "") for run in runs)


def _runs(codes: Iterable[int]) -> Iterable[range]:
    for _, group in groupby(enumerate(sorted(codes)), lambda numbered: numbered[1] - numbered[0]):
        run = [code for _, code in group]
        yield range(run[0], run[-1] + 1)


def _cutting_before(members: str) -> SplitRule:
    return SplitRule(f"[{members}][^{members}]*")


def with_gaps_kept(splitter: Splitter, model: BpeModel) -> tuple[Splitter, BpeModel]:
    known = model.symbol_ids.inner
    if model.spells_everything or not known:
        return splitter, model
    if not model.alphabet.is_bytes:
        members = _members(_runs(known))
        return Splitter((*splitter.rules, SplitRule(f"[^{members}][{members}]*"))), model
    starting = _characters_by_first_byte()
    missing = [byte for byte in (*starting, *_INSIDE_A_CHARACTER) if byte not in known]
    if not missing:
        return splitter, model
    # A split of characters cannot cut inside one, and would have the parts looked up as words.
    if model.whole_words or missing[-1] in _INSIDE_A_CHARACTER:
        rule = _cutting_before(_members(_runs(map(ord, to_gpt2(bytes(missing))))))
        return splitter, replace(model, byte_splitter=Splitter((rule,)))
    rule = _cutting_before(_members(starting[byte] for byte in missing))
    return Splitter((*splitter.rules, rule)), model
