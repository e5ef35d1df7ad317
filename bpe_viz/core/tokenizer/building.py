"""Making a vocabulary from its base symbols and a list of merges."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import BYTE_NAMES, GPT2_BYTE_ORDER
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.model import Alphabet, check_size
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import UNKNOWN, Settings
from bpe_viz.core.tokenizer.stages import normalizer_of, splitter_of
from bpe_viz.core.tokenizer.vocabulary import Template, Vocabulary


def base_vocabulary(settings: Settings, characters: Iterable[int] = ()) -> Vocabulary:
    """Make step 0 of a run: the base symbols get the first ids, and special tokens the next."""
    marker = (settings.end_of_word or "").encode()
    ends: Iterable[int] = ()
    fallback = range(0)
    if settings.alphabet == "bytes":
        order = GPT2_BYTE_ORDER if settings.byte_order == "gpt2" else range(256)
        tokens = [bytes([value]) for value in order]
        specials = []
    else:
        tokens = [chr(code).encode() for code in sorted(characters)]
        if settings.attach_marker:
            tokens = [form for token in tokens for form in (token, token + marker)]
            ends = range(1, len(tokens), 2)
        elif marker:
            ends = [len(tokens)]
            tokens.append(marker)
        if settings.byte_fallback:
            fallback = range(len(tokens), len(tokens) + 256)
            tokens += map(str.encode, BYTE_NAMES)
        specials = [Special(UNKNOWN, len(tokens), unknown=True, matched=False)]
    for text in settings.specials:
        specials.append(Special(text, len(tokens) + len(specials)))
    check_size(len(tokens) + len(specials), sum(map(len, tokens)))
    alphabet = Alphabet(settings.alphabet, settings.end_of_word, settings.attach_marker)
    return Vocabulary(
        specials=tuple(specials),
        normalizer=normalizer_of(settings),
        splitter=splitter_of(settings),
        model=BpeModel(
            tokens=dict(enumerate(tokens)),
            alphabet=alphabet,
            word_ends=frozenset(ends),
            fallback=tuple(fallback),
        ),
        template=Template().with_roles_of(settings),
        specials_follow=True,
        settings=settings,
    )


def extended(
    start: Vocabulary,
    pairs: Iterable[Pair],
    counts: Sequence[int] | None = None,
    first: int | None = None,
) -> Vocabulary:
    """Add these merges to a vocabulary. Their ids run from `first`, and later ids move up."""
    pairs, first = list(pairs), len(start.tokens) if first is None else first
    tokens = {id + len(pairs) if id >= first else id: data for id, data in start.tokens.items()}
    merges, ends = list(start.merges), set(start.model.word_ends)
    room, prefix = limits.TOKEN_TEXT - sum(map(len, tokens.values())), len(start.model.prefix)
    check_size(first + len(pairs) if pairs else 0, 0)
    for id, (left, right) in enumerate(pairs, first):
        try:
            tokens[id] = made = tokens[left] + tokens[right][prefix:]
        except KeyError:
            raise BpeVizError(
                f"Merge {len(merges) + 1:,} uses a token that no earlier one made."
            ) from None
        room -= len(made) + prefix
        if room < 0:  # each merge can double the text, so this is not left to the end
            check_size(0, limits.TOKEN_TEXT - room)
        merges.append((left, right, id))
        if right in ends:
            ends.add(id)
    specials = tuple(
        replace(s, id=s.id + len(pairs)) if s.id >= first else s for s in start.specials
    )
    model = replace(
        start.model, tokens=tokens, merges=merges, word_ends=frozenset(ends), counts=counts
    )
    return with_specials_as_pieces(replace(start, model=model, specials=specials))


def with_specials_as_pieces(vocabulary: Vocabulary) -> Vocabulary:
    """Let WordPiece match the special tokens that can still be inside a word when it gets one.

    These are an unknown token that is not looked for first, and any that a normalizer can make.
    Every library keeps them in the vocabulary, so no export could give other ids for them.
    """
    if vocabulary.splitter.name == "bert":
        return vocabulary
    pieces = {
        special.id: special.text.encode()
        for special in vocabulary.specials
        if vocabulary.normalizer.steps or not special.matched
    }
    model = vocabulary.model.with_special_pieces(pieces)
    return vocabulary if model is vocabulary.model else replace(vocabulary, model=model)
