"""Choosing the tokens that a smaller tokenizer keeps.

Some tokens always stay: the special ones, and those without which some text could no longer be
spelled. The others are put in one order, the most useful first, and any size takes its start.

For BPE, a token's worth is how often the corpus makes it, even if only on the way to a longer
token. If `the` is made of `th` and `e`, then `th` is made at least as often as `the`, and so stands
before it. No cut can therefore keep a token and drop one of its halves.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from bpe_viz.analysis.documents import batches, blocks_of, documents_in
from bpe_viz.analysis.held_out import token_uses, uses_by_word
from bpe_viz.analysis.probes import special_names
from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.counting.word_counts import count_words
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.subset import ids_in, subset

_BATCH = 1_000_000  # characters
_POINTS = 16  # on the curve of the corpus's length
_CHAT_ROLES = "system", "user", "assistant"


@dataclass(frozen=True, eq=False)
class CorpusWords:
    """A corpus as a tokenizer's model gets it. Shrinking changes no stage before the model."""

    words: Words
    specials: int  # how many special tokens stand between the words

    def length(self, snapshot: Snapshot, progress: Progress) -> int:
        """Count the corpus's tokens."""
        segment_all, quiet = snapshot.model.segment_all, progress.without_progress()
        offsets = segment_all(self.words, snapshot.step, snapshot.unknown, quiet)[1]
        return int(np.diff(offsets) @ self.words.counts) + self.specials


@dataclass(frozen=True, eq=False)
class Shrinker:
    """One tokenizer with its tokens ranked, from which any smaller size is quickly made."""

    original: Snapshot
    corpus: CorpusWords | None
    uses: Counter[int]
    required: set[int]
    ranked: list[int]  # all the other tokens
    lossless_size: int  # the smallest at which the corpus keeps exactly its tokens

    @property
    def least_size(self) -> int:
        return len(self.required)

    def to_size(self, size: int) -> Snapshot:
        if size < self.least_size:
            raise BpeVizError(
                f"This tokenizer cannot have fewer than {self.least_size:,} tokens. Its special "
                "tokens and base symbols must stay, or some text could no longer be encoded."
            )
        return subset(self.original, [*self.required, *self.ranked[: size - self.least_size]])

    def to_count(self, least: int) -> Snapshot:
        """Keep the tokens that the corpus has at least this often, and what those are made of."""
        frequent = (id for id, count in self.uses.items() if count >= least)
        return subset(self.original, _with_halves(self.original, [*self.required, *frequent]))

    def curve(self, progress: Progress) -> tuple[Array, Array]:
        """Return some sizes up to the lossless one, and the corpus's length at each."""
        if self.corpus is None:
            return np.empty(0), np.empty(0)
        # The first few tokens save the most, so the points lie closest together there.
        more = (self.lossless_size - self.least_size) * np.linspace(0, 1, _POINTS) ** 2.5
        sizes, lengths = np.unique(self.least_size + more.round().astype(np.int64)), list[int]()
        for size in sizes.tolist():
            progress.report("Trying smaller sizes", len(lengths), len(sizes))
            lengths.append(self.corpus.length(self.to_size(size), progress))
        return sizes, np.array(lengths)


def check_request(has_corpus: bool, min_count: int | None, vocab_size: int | None) -> None:
    """Refuse what cannot be meant, before anything is read."""
    for name, value in (("least count", min_count), ("vocabulary size", vocab_size)):
        if value is not None and (type(value) is not int or value < 1):
            raise BpeVizError(f"The {name} must be a whole number of 1 or more, not {value!r}.")
    if min_count and vocab_size:
        raise BpeVizError("Give either a least count or a vocabulary size, and not both.")
    if not (has_corpus or vocab_size):
        raise BpeVizError(
            "Shrinking needs a corpus (--file; in Python, texts), so that it can keep the tokens "
            "that this uses. Without one, give the size (--vocab-size; in Python, vocab_size)."
        )


def shrunk(shrinker: Shrinker, min_count: int | None, vocab_size: int | None) -> Snapshot:
    return shrinker.to_size(vocab_size) if vocab_size else shrinker.to_count(min_count or 1)


def summary(shrinker: Shrinker, smaller: Snapshot, progress: Progress) -> str:
    """Say how many tokens stay, and what that does to the corpus."""
    return " ".join(
        [_effect_on_corpus(shrinker, smaller, progress), *_lost_roles(shrinker, smaller)]
    )


def _lost_roles(shrinker: Shrinker, smaller: Snapshot) -> list[str]:
    """Every chat has the names of its roles, but few corpora do."""
    original, kept = shrinker.original, set(smaller.vocabulary.old_ids)
    lost = [role for role in _CHAT_ROLES if not kept.issuperset(original.encode_ids(role))]
    if not (lost and original.template.chat):
        return []
    return [
        f"Chats change, since “{lost[-1]}” no longer has its tokens. To keep them, shrink to a "
        "corpus that has some chats in it."
    ]


def _effect_on_corpus(shrinker: Shrinker, smaller: Snapshot, progress: Progress) -> str:
    kept = f"It keeps {smaller.size:,} of {shrinker.original.size:,} tokens."
    if shrinker.corpus is None:
        return kept
    length = shrinker.corpus.length(smaller, progress)
    if shrinker.uses.keys() <= set(smaller.vocabulary.old_ids):
        return f"{kept} The corpus is cut into the same {plural(length, 'token')} as before."
    before = shrinker.corpus.length(shrinker.original, progress)
    change = f"{length / max(before, 1) - 1:+.1%}"
    return f"{kept} The corpus takes {length:,} tokens in place of {before:,} ({change})."


def shrinker_for(snapshot: Snapshot, corpora: Sequence[Corpus], progress: Progress) -> Shrinker:
    snapshot = snapshot.finished().alone()
    corpus = _words_of(snapshot, corpora, progress) if corpora else None
    uses = _uses(snapshot, corpus, corpora, progress) if corpus else Counter[int]()
    progress.report("Ranking the tokens")
    model, required = snapshot.model, _with_halves(snapshot, _indispensable(snapshot))
    shortest_first = sorted(model.tokens, key=lambda id: len(model.tokens[id]))
    made = Counter(uses)
    for id in reversed(shortest_first):
        for half in model.halves.get(id, ()) if id in made else ():
            made[half] += made[id]
    # Among equals, the likeliest token stays, or else the earliest merge, or else the lowest id.
    rounds, age = model.rounds if model.merges_apply else {}, dict[int, float]()
    for id in shortest_first:
        own = -model.scores[id] if id in model.scores else rounds.get(id, len(model.merges) + id)
        age[id] = max(
            [own, *(age.get(half, 0) for half in model.halves.get(id, ()) if half in rounds)]
        )
    progress.check()
    ranked = sorted((id for id in shortest_first if id not in required), key=age.__getitem__)
    ranked.sort(key=lambda id: -made.get(id, 0))
    return Shrinker(snapshot, corpus, uses, required, ranked, len(required.union(made)))


def _with_halves(snapshot: Snapshot, ids: Iterable[int]) -> set[int]:
    """Add to these tokens all that they are merged from."""
    halves, found = snapshot.model.halves, set(ids)
    waiting = list(found)
    while waiting:
        new = set(halves.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def _indispensable(snapshot: Snapshot) -> Iterator[int]:
    model, template = snapshot.model, snapshot.template
    named = {text.encode() for text in (*special_names(snapshot), *template.roles.values())}
    yield from (*snapshot.special_by_id, *filter(snapshot.has, ids_in(template)), *model.fallback)
    yield from (*model.symbol_ids.inner.values(), *model.symbol_ids.final.values())
    yield from (
        id for id, data in model.tokens.items() if data in named or not model.is_learned(id)
    )
    if model.merges_apply or model.spells_everything:
        return
    # A character may have no token of its own. Then it can be spelled only within a longer one.
    texts = {id: model.text_of(id).decode() for id in model.tokens}
    first = {text for id, text in texts.items() if not model.continues_word(id)}
    inner = (
        {text for id, text in texts.items() if model.continues_word(id)} if model.prefix else first
    )
    for id, text in texts.items():
        if text[:1] not in (inner if model.continues_word(id) else first) or not inner.issuperset(
            text[1:]
        ):
            yield id


def _documents(corpora: Sequence[Corpus], progress: Progress) -> Iterator[str]:
    for corpus in corpora:
        yield from documents_in(blocks_of(corpus, "Counting the tokens in use", progress))


def _words_of(snapshot: Snapshot, corpora: Sequence[Corpus], progress: Progress) -> CorpusWords:
    """Take a corpus through the stages before the model, exactly as encoding does."""
    pipeline, specials = snapshot.pipeline, 0

    def blocks() -> Iterator[bytes]:
        nonlocal specials
        for batch in batches(_documents(corpora, progress), _BATCH):
            if separated := pipeline.separated(batch, special=True):
                specials += len(separated[1])
                yield separated[0] + SEPARATOR

    source, rows = Corpus(0, blocks), list[tuple[str, int]]()
    for text, count in chain.from_iterable(corpus.table or () for corpus in corpora):
        progress.check()
        for piece in pipeline.pieces(text):
            specials += count if piece.special else 0
            rows += [] if piece.special else [(piece.text, count)]
    source = Corpus.of_counts(rows) if rows else source
    quiet, most = progress.without_progress(), 4 * limits.SYMBOLS
    words = count_words(source, pipeline.splitter, (), quiet, most_bytes=most)
    if not len(words):
        raise BpeVizError("The corpus has no words, so it cannot tell which tokens to keep.")
    return CorpusWords(words, specials)


def _uses(
    snapshot: Snapshot, corpus: CorpusWords, corpora: Sequence[Corpus], progress: Progress
) -> Counter[int]:
    model, words, unknown = snapshot.model, corpus.words, snapshot.unknown
    ids, offsets = model.segment_all(words, snapshot.step, unknown, progress)
    uses = uses_by_word(words, ids, offsets)
    if snapshot.pipeline.segment_in_turn:  # a tie inside a word then depends on the text before
        uses |= token_uses(snapshot, _documents(corpora, progress), progress.without_progress())
    unseen = (
        np.searchsorted(offsets, np.flatnonzero(np.isin(ids, [unknown, *model.fallback])), "right")
        - 1
    )
    for word in np.union1d(unseen, np.flatnonzero(np.diff(offsets) == 0)).tolist():
        progress.check()
        for id in model.bearing_on_unseen(words[word].decode(), snapshot.step):
            uses[id] = uses[id] or 1
    return uses
