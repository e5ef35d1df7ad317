"""The normalizer and the split that a run's settings ask for."""

from bpe_viz.core.text.charsmap import Precompiled, SentencePieceNormalizer, nmt_nfkc_table
from bpe_viz.core.text.normalizers import BertNormalizer, Lowercase, UnicodeForm
from bpe_viz.core.text.normalizing import Normalizer, Normalizers
from bpe_viz.core.text.splitting import (
    SplitRule,
    Splitter,
)
from bpe_viz.core.tokenizer.settings import SENTENCEPIECE_CONTROLS, Settings


def splitter_of(settings: Settings) -> Splitter:
    if settings.split == "sentencepiece":  # here digits stay in their words, and never merge
        return Splitter.of("marks" if _uses_nmt(settings) else "mark-runs")
    own = Splitter.custom(settings.pattern) if settings.pattern else Splitter.of(settings.split)
    return Splitter((*own.rules, SplitRule(r"\p{N}"))) if settings.split_digits else own


def _uses_nmt(settings: Settings) -> bool:
    return "nmt-nfkc" in settings.normalize[-1:]


def _named_normalizer(name: str) -> Normalizer:
    if name == "nmt-nfkc":
        return Precompiled(nmt_nfkc_table())
    if name.startswith("bert"):
        return BertNormalizer(strip_accents=name != "bert", lowercase=name != "bert")
    return Lowercase() if name == "lowercase" else UnicodeForm("NFC" if name == "nfc" else "NFKC")


def normalizer_of(settings: Settings) -> Normalizers:
    names = settings.normalize
    if settings.split != "sentencepiece":
        return Normalizers(tuple(map(_named_normalizer, names)))
    kept = tuple(text for text in settings.specials if text not in SENTENCEPIECE_CONTROLS)
    marking = SentencePieceNormalizer(collapses_spaces=False, kept=kept)
    if _uses_nmt(settings):
        marking, names = (
            SentencePieceNormalizer("nmt_nfkc", nmt_nfkc_table(), kept=kept),
            names[:-1],
        )
    return Normalizers((*map(_named_normalizer, names), marking))
