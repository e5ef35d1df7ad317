"""From a corpus to the words and characters that any trainer starts from."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.errors import BpeVizError, SettingsError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.counting.sentences import BLANK, Sentences
from bpe_viz.core.text.counting.word_counts import count_words
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.specials import Special, SpecialTokens
from bpe_viz.core.text.spelling import BYTE_NAMES
from bpe_viz.core.text.splitting import PATTERNS, SUPERWORDS, SplitRule, Splitter, longest_first
from bpe_viz.core.text.words import LanguageWords, Words, joined, refined
from bpe_viz.core.tokenizer.base import Base, base_to_train, specials_of
from bpe_viz.core.tokenizer.settings import (
    BERT_SPECIALS,
    RULES_OF_A_BASE,
    SENTENCEPIECE_CONTROLS,
    UNKNOWN,
    Settings,
)
from bpe_viz.core.tokenizer.stages import normalizer_of, splitter_of
from bpe_viz.core.tokenizer.vocabulary import Template, bert_template
from bpe_viz.core.training.base_words import words_under


def word_rules(settings: Settings) -> object:
    """Return a key that is equal for any two settings that cut a corpus into the same words."""
    if settings.base is not None:
        crosses_spaces = settings.split == SUPERWORDS
        return settings.base, crosses_spaces, settings.specials, settings.max_line_bytes
    by_lines = settings.split == "sentencepiece"
    blanks_byte_names = by_lines and settings.byte_fallback
    stages = splitter_of(settings), settings.normalize, settings.specials
    return *stages, settings.alphabet, by_lines, blanks_byte_names, settings.max_line_bytes


def _rows(corpus: Corpus, settings: Settings, lines: Sentences | None) -> Iterator[tuple[str, int]]:
    """Normalize a count table's words, and split them by the rules that apply inside a word."""
    normalizer, splitter = normalizer_of(settings), splitter_of(settings)
    if not lines and settings.split != "bert":
        digits = SplitRule(r"\p{N}" if settings.split_digits else PATTERNS["none"])
        splitter = Splitter((digits,))
    specials = longest_first(tuple(settings.specials)) if settings.specials else None
    for word, count in corpus.table or ():
        if lines:
            parts = [lines.of_lines(word.encode()).removesuffix(SEPARATOR).decode()]
        else:
            parts = list(map(normalizer.normalized, specials.split(word) if specials else [word]))
        yield from ((piece, count) for part in parts for piece in splitter.words(part))


def _words_for(
    base: Base, corpus: Corpus, settings: Settings, progress: Progress, most: int
) -> Words:
    snapshot, own = base.snapshot, base.snapshot.vocabulary.settings
    old = specials_of(base, settings)
    known = {special.text for special in old}
    added = [text for text in settings.specials if text not in known]
    if own and own.base is None:  # read as when it was trained, so that it goes on as if unbroken
        matched = [special.text for special in old if special.matched]
        rules = replace(own, specials=(*matched, *added), max_line_bytes=settings.max_line_bytes)
        words = words_of(corpus, rules, progress, most)
    else:
        # Their ids only tell them apart here.
        specials = (*old, *(Special(text, -1 - n) for n, text in enumerate(added)))
        stage = SpecialTokens(specials, snapshot.vocabulary.special_search)
        pipeline = replace(snapshot.pipeline, specials=stage)
        words = words_under(pipeline, corpus, progress, most)
    model = snapshot.model
    if Feature.BYTE_SPLIT in snapshot.features:
        words = refined(
            words,
            lambda word: [
                b"".join(model.tokens[id] for id in part)
                for part in model.merging_parts(word.decode(), -1)
            ],
        )
    usual = own or Settings()
    idle = [
        name.replace("_", " ")
        for name in RULES_OF_A_BASE
        if getattr(settings, name) not in (getattr(usual, name), getattr(Settings(), name))
        and getattr(settings, name) != SUPERWORDS
    ]
    notices = list(words.notices)
    if idle:
        notices.append(f"{base} keeps its own rules, so this was not used: {', '.join(idle)}.")
    if settings.split == SUPERWORDS and corpus.table is not None:
        notices.append("A table has each word on its own, so no merge can join two of its words.")
    return replace(words, notices=tuple(notices))


def _words_by_language(
    corpus: Corpus, settings: Settings, progress: Progress, in_order: int
) -> Words:
    check_parity(settings)
    languages = []
    for each in corpus.languages:
        if not len(side := words_of(each.side, settings, progress)):
            raise BpeVizError(f"The parallel text of {each.name} has no words.")
        words = words_of(each.corpus, settings, progress, in_order)
        languages.append(LanguageWords(each.name, words, side))
    whole = joined([language.words for language in languages], in_order, progress)
    return replace(whole, languages=tuple(languages))


def check_parity(settings: Settings) -> None:
    if settings.algorithm != "bpe":
        raise SettingsError(
            "algorithm", f"Only BPE can be trained with parallel texts, not {settings.algorithm}."
        )


def words_of(corpus: Corpus, settings: Settings, progress: Progress, in_order: int = 0) -> Words:
    if corpus.languages:
        return _words_by_language(corpus, settings, progress, in_order)
    if base := base_to_train(settings):
        return _words_for(base, corpus, settings, progress, in_order)
    # Superwords are mostly counted for a base, whose tokens are several bytes long.
    is_a_byte_a_symbol = settings.alphabet == "bytes" and settings.split != SUPERWORDS
    most_bytes = limits.SYMBOLS * (1 if is_a_byte_a_symbol else 4)
    normalizer, specials, lines = normalizer_of(settings), settings.specials, None
    if settings.split == "sentencepiece":
        reserved = [UNKNOWN, *SENTENCEPIECE_CONTROLS, *specials]
        reserved += BYTE_NAMES if settings.byte_fallback else ()
        lines = Sentences(normalizer, reserved, settings.max_line_bytes)
    if corpus.table is not None:
        if normalizer.steps or settings.split_digits or settings.split == "bert":
            corpus, specials = replace(corpus, table=tuple(_rows(corpus, settings, lines))), ()
    elif lines:
        read, marked = corpus.read, lines.of_blocks
        corpus, specials = replace(corpus, read=lambda: marked(read())), ()
    words = count_words(
        corpus,
        splitter_of(settings),
        specials,
        progress,
        in_order=in_order,
        most_bytes=most_bytes,
        normalizer=None if lines else normalizer,
    )
    if lines and corpus.table is None:
        words = replace(words, text_bytes=lines.text_bytes)
    return replace(words, notices=lines.notices) if lines else words


def character_counts(words: Words, progress: Progress) -> tuple[Array, Array]:
    """Return how often each code point begins a word, and how often it stands later in one."""
    return compiled.count_characters(words.data, words.offsets, words.counts, progress.checkpoint)


def covered_characters(words: Words, settings: Settings, progress: Progress) -> list[str]:
    """List the commonest characters until they make up the coverage, as sentencepiece does."""
    counts = np.add(*character_counts(words, progress))
    by_lines = settings.split == "sentencepiece"
    if by_lines:
        counts[0] = 0
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if settings.coverage < 1 and len(order):
        before = (np.cumsum(counts[order]) - counts[order]) / counts.sum()
        order = order[before.astype(np.float32) < np.float32(settings.coverage)]
    return [chr(code) for code in order if not (by_lines and chr(code) == BLANK)]


def leading_specials(settings: Settings) -> tuple[Special, ...]:
    """Make the special tokens of WordPiece, Unigram and SentencePiece, which number them first."""
    if settings.algorithm == "wordpiece":
        texts = settings.specials if "[UNK]" in settings.specials else ("[UNK]", *settings.specials)
        return tuple(
            Special(text, id, unknown=text == "[UNK]", matched=text in settings.specials)
            for id, text in enumerate(texts)
        )
    by_lines = settings.split == "sentencepiece"
    fixed = (UNKNOWN, *SENTENCEPIECE_CONTROLS) if by_lines else (UNKNOWN,)
    return tuple(
        Special(
            text,
            id,
            unknown=text == UNKNOWN,
            matched=text in settings.specials,
            late=by_lines and text not in fixed,
        )
        for id, text in enumerate(dict.fromkeys((*fixed, *settings.specials)))
    )


def template_for(settings: Settings, specials: tuple[Special, ...]) -> Template:
    template = Template()
    if settings.algorithm == "wordpiece" and set(BERT_SPECIALS).issubset(settings.specials):
        template = bert_template({special.text: special.id for special in specials})
    elif settings.split == "sentencepiece":
        template = Template(roles=dict(zip(("bos", "eos"), SENTENCEPIECE_CONTROLS, strict=True)))
    return template.with_roles_of(settings)
