"""Step 0 of a run that continues another tokenizer. Here the trainer's ids are the real ones."""

from dataclasses import replace

import numpy as np

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import SPACE_MARK
from bpe_viz.core.text.unicode_scripts import ANY
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.base import Base, specials_of
from bpe_viz.core.tokenizer.models.bpe import BpeModel, unreachable_parts
from bpe_viz.core.tokenizer.models.extended import ExtendedModel
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.models.symbols import Symbols
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.constraints import (
    NO_LIMIT,
    UNCOVERED,
    MergeConstraints,
    Obstacle,
    Traits,
    character_traits,
)
from bpe_viz.core.training.corpus_words import covered_characters
from bpe_viz.core.training.merging.start import Start

_ALL_BUT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))


def start_from(
    base: Base, words: Words, settings: Settings, progress: Progress
) -> tuple[Start, Symbols]:
    """Number new special tokens, then characters, then merges after the highest id in use."""
    vocabulary, old = base.snapshot.vocabulary, base.model
    first = max([*old.tokens, *base.snapshot.special_by_id]) + 1
    if first >= limits.TOKENS:
        raise SettingsError(
            "base", f"The ids of {base} already reach {limits.TOKENS:,}, the limit."
        )
    specials = _new_specials(base, settings, first)
    room = min(settings.vocab_size or limits.TOKENS, limits.TOKENS) - base.snapshot.size
    if not old.alphabet.is_bytes:
        characters = covered_characters(words, settings, progress)
        old = _with_characters(old, characters, first + len(specials), room - len(specials))
    model = ExtendedModel.of(old)
    vocabulary = replace(
        vocabulary,
        specials=(*specials_of(base, settings), *specials),
        model=model,
        template=vocabulary.template.with_roles_of(settings),
        specials_follow=False,
        settings=settings,
        first_new=first,
    )
    start = Snapshot(vocabulary, 0)
    progress.report(f"Splitting the corpus as {base} does")
    symbols = model.starting_symbols(words, start.unknown, progress)
    size = max([*old.tokens, *start.special_by_id]) + 1
    constraints = MergeConstraints(
        traits=_traits(base.snapshot, old, symbols, size, settings),
        most_width=min(settings.max_token_length or NO_LIMIT, NO_LIMIT),
        taken=_taken(start, old, progress),
    )
    return Start(vocabulary, settings, size, size, constraints), symbols


def _new_specials(base: Base, settings: Settings, first: int) -> list[Special]:
    known = {special.text for special in base.snapshot.specials}
    texts = [text for text in settings.specials if text not in known]
    for text in texts:
        if (text.encode(), False) in base.snapshot.model.ids:
            raise SettingsError("specials", f"{text!r} is an ordinary token of {base} already.")
    return [Special(text, id) for id, text in enumerate(texts, first)]


def _with_characters(old: BpeModel, characters: list[str], first: int, room: int) -> BpeModel:
    """Add the corpus's characters that the old model lacks, the most frequent first."""
    added: list[tuple[bytes, bool]] = []
    for character in characters:
        data = character.encode()
        # One fallback byte is one token already, and the model knows it.
        if ord(character) not in old.symbol_ids.inner and not (old.fallback and len(data) == 1):
            added.append((data, False))
        if old.alphabet.attached and ord(character) not in old.symbol_ids.final:
            added.append((data + str(old.alphabet.marker).encode(), True))
    by_id = dict(enumerate(added[: max(room, 0)], first))
    if not by_id:
        return old
    return replace(
        old,
        tokens={**old.tokens, **{id: data for id, (data, _) in by_id.items()}},
        word_ends=old.word_ends.union(id for id, (_, ends) in by_id.items() if ends),
    )


def _is_sentencepiece(model: Model) -> bool:
    return not model.alphabet.is_bytes and ord(SPACE_MARK) in model.symbol_ids.inner


def _keeps_digits_apart(base: Snapshot) -> bool:
    """Tell from its tokens whether a tokenizer splits digits, since its file need not say so."""
    if (own := base.vocabulary.settings) and own.base is None:
        return own.split_digits
    return not any(
        base.model.tokens[id].translate(None, _ALL_BUT_DIGITS) for id in base.model.rounds
    )


def _traits(
    base: Snapshot, old: Model, symbols: Symbols, size: int, settings: Settings
) -> list[Traits]:
    """Work out the traits of the tokens that stand in the corpus. The others never merge."""
    by_script = _is_sentencepiece(old)
    digits_apart = settings.split_digits or (by_script and _keeps_digits_apart(base))
    traits = [Traits(1, UNCOVERED, 0, 0)] * size
    for id in np.flatnonzero(np.bincount(symbols.ids)).tolist():
        if id in old.tokens and id not in old.fallback_bytes:
            text = old.bare(id).decode("latin-1" if old.alphabet.is_bytes else "utf-8")
            has_marker_symbol = id in old.word_ends and not old.alphabet.attached
            found = Traits(width=1 if has_marker_symbol else 0, script=ANY, marks=0, first=id)
            if by_script or digits_apart:
                for character in text:
                    found = found.joined(character_traits(character, id, by_script, digits_apart))
            else:
                found = found._replace(width=found.width + len(text))
            traits[id] = found
    return traits


def _new_runs_of_spaces(old: BpeModel) -> list[bytes]:
    """Llama's and Mistral's runs of spaces share one score, so each is made in several ways.

    sentencepiece would make a new run in every way too, which no single new merge can match.
    """
    mark = SPACE_MARK.encode()
    runs = [old.tokens[id] for _, _, id in old.merges if not old.tokens[id].replace(mark, b"")]
    if not _is_sentencepiece(old) or len(set(runs)) == len(runs):
        return []
    longest = max(map(len, runs)) // len(mark)
    return [mark * count for count in range(2, 2 * longest + 1) if mark * count not in runs]


def _taken(start: Snapshot, old: BpeModel, progress: Progress) -> dict[bytes, Obstacle]:
    """List the texts that no new token may have. Of old tokens, only unreachable ones can recur."""
    unreachable = unreachable_parts(old, len(old.merges), progress)
    taken = {}
    # tiktoken and sentencepiece join any neighbours that spell a token. A new token that was
    # half of an unreachable one would bring that to life there, and give other ids than ours.
    if old.whole_words or _is_sentencepiece(old):
        for parts in unreachable.values():
            for cut in range(1, len(parts)) if len(parts) > 2 else ():
                longer = max(parts[:cut], parts[cut:], key=len)
                taken[b"".join(old.tokens[id] for id in longer)] = Obstacle.HALF
    taken |= dict.fromkeys(_new_runs_of_spaces(old), Obstacle.SPACES)
    names = [old.tokens[id] for id in (*unreachable, *old.fallback)]
    names += (special.text.encode() for special in start.specials)
    return taken | dict.fromkeys(names, Obstacle.TAKEN)
