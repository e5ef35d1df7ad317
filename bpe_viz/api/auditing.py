"""The public functions that examine tokenizers, and the one that shrinks them."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from bpe_viz.analysis.agreement import Agreement, agreement
from bpe_viz.analysis.curves import text_curve, vocabulary_sizes
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.analysis.reports import Audit, Diff, audit_of, diff_of
from bpe_viz.analysis.scorecard import scorecard
from bpe_viz.analysis.shrinking import check_request, shrinker_for, shrunk
from bpe_viz.api.tokenizer import Tokenizer, checked_text, has_spans, inner_of, snapshot_of
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.corpus.files import open_corpus, read_held_out
from bpe_viz.files.options import ReadOptions

Texts = str | PathLike[str] | Iterable[str | PathLike[str]]


def _checked(tokenizer: Tokenizer) -> Tokenizer:
    if not isinstance(tokenizer, Tokenizer):
        raise BpeVizError("Only a tokenizer can be examined: use load() or run.tokenizer().")
    return tokenizer


def _snapshot(tokenizer: Tokenizer) -> Snapshot:
    if not has_spans(_checked(tokenizer)):
        raise BpeVizError("This tokenizer is encode-only, so its tokens cannot be examined.")
    return snapshot_of(tokenizer)


def _each(texts: Texts) -> Iterator[str | Path]:
    is_many = isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
    for text in texts if is_many else [texts]:  # type: ignore[union-attr]
        if not isinstance(text, str | PathLike):
            raise BpeVizError(f"A text is a str or a Path, not {type(text).__name__}.")
        yield text if isinstance(text, str) else Path(text)


def _say(notices: Iterable[str]) -> None:
    for notice in notices:
        logging.getLogger("bpe_viz").warning("%s", notice)


def _held_out(texts: Texts) -> list[HeldOut]:
    found = []
    for number, text in enumerate(_each(texts), 1):
        if isinstance(text, str):
            found.append(HeldOut.of(f"text {number}", text))
        else:
            read, notices = read_held_out(text, ReadOptions(), Progress())
            found.append(read)
            _say(notices)
    return found


def _corpora(texts: Texts) -> list[Corpus]:
    """Files stay on disk, and are streamed when their turn comes."""
    given = list(_each(texts))
    typed = tuple(text for text in given if isinstance(text, str))
    corpora = [HeldOut("", typed).corpus] if typed else []
    if paths := [text for text in given if isinstance(text, Path)]:
        document = open_corpus(paths)
        _say(document.notices)
        corpora.append(document.corpus()[0])
    return corpora


def audit(tokenizer: Tokenizer, texts: Texts = ()) -> Audit:
    """Find the tokens that are wasted or risky.

    Args:
        tokenizer: From `Run.tokenizer` or `load`.
        texts: What to count uses in: a text, a file or folder as a `Path`, or several of them.

    >>> found = audit(train("aaabdaaabac", Settings(merges=3)).tokenizer(), "aaab")
    >>> found.unreachable, found.intermediate
    ([], [97, 98, 256, 257])
    """
    return audit_of(_snapshot(tokenizer), _held_out(texts), Progress())


def diff(first: Tokenizer, second: Tokenizer, texts: Texts = ()) -> Diff:
    """List the tokens that only one of two tokenizers has.

    Args:
        first: From `Run.tokenizer` or `load`.
        second: Another.
        texts: What to measure both on, as in `audit`.

    >>> run = train("aaabdaaabac", Settings(merges=3))
    >>> diff(run.tokenizer(step=1), run.tokenizer()).only_second
    ['aaa', 'aaab']
    """
    return diff_of(_snapshot(first), _snapshot(second), _held_out(texts), Progress())


def verify(first: Tokenizer, second: Tokenizer, texts: Texts = ()) -> Agreement:
    """Check that two tokenizers give the same ids, as a converted copy should.

    It tries texts made from both vocabularies, their special tokens and awkward Unicode.

    Args:
        first: From `Run.tokenizer` or `load`.
        second: Another.
        texts: What to try as well: a text, a file or folder as a `Path`, or several of them.

    >>> run = train("aaabdaaabac", Settings(merges=3))
    >>> verify(run.tokenizer(), run.tokenizer()).agree
    True
    >>> verify(run.tokenizer(), run.tokenizer(step=2)).example
    Example(text='aaab', first=[258], second=[257, 98], stage='model')
    """
    both = inner_of(_checked(first)), inner_of(_checked(second))
    return agreement(*both, _corpora(texts), Progress())


def compare(
    tokenizers: Tokenizer | Iterable[Tokenizer] | Mapping[str, Tokenizer],
    texts: Texts,
    *,
    parallel: bool = False,
) -> list[dict[str, Any]]:
    """Score each tokenizer on each text, in rows that suit a data frame.

    A row has the names of its `tokenizer` and `file`, the text's `bytes` and `characters`, and
    `tokens`, `bytes_per_token`, `tokens_per_word`, `renyi`, `vocabulary_used`, `lost` and
    `unknown`, as in a `Readout`. It is `best` if it has the fewest tokens of those that lose none
    of the text, unless all do equally well.

    Args:
        tokenizers: One or several, or a dict of them by name.
        texts: A text, a file or folder as a `Path`, or several of them.
        parallel: The texts say the same in different languages. Each row then has a `cost`, which
            is its tokens divided by those of the first text.

    >>> run = train("aaabdaaabac", Settings(merges=3))
    >>> rows = compare({"small": run.tokenizer(step=1), "large": run.tokenizer()}, "aaab")
    >>> [(row["tokenizer"], row["tokens"], row["best"]) for row in rows]
    [('small', 3, False), ('large', 1, True)]
    """
    if not isinstance(tokenizers, Mapping):
        listed = tokenizers if isinstance(tokenizers, Iterable) else [tokenizers]
        tokenizers = {f"tokenizer {number}": each for number, each in enumerate(listed, 1)}
    named = [(name, inner_of(_checked(each))) for name, each in tokenizers.items()]
    return scorecard(named, _held_out(texts), parallel, Progress())


def shrink(
    tokenizer: Tokenizer,
    texts: Texts = (),
    *,
    min_count: int | None = None,
    vocab_size: int | None = None,
) -> Tokenizer:
    """Make a smaller tokenizer, which can still encode any text that this one can.

    By default it keeps just what is needed to cut the texts into the same tokens as before. Its ids
    run from 0 without gaps, and its `old_ids` lists the id that each token had.

    Args:
        tokenizer: From `Run.tokenizer` or `load`.
        texts: The corpus: a text, a file or folder as a `Path`, or several of them.
        min_count: Keep only the tokens that the corpus has this often, and what those are made of.
        vocab_size: Keep this many tokens, the most used first. Without texts, the earliest merges
            or the likeliest tokens stay.

    >>> tokenizer = train("aa aa aa bb bb", Settings(split="whitespace", merges=2)).tokenizer()
    >>> small = shrink(tokenizer, "bb")
    >>> tokenizer.encode("bb"), small.encode("bb"), small.old_ids[256]
    ([257], [256], 257)
    """
    corpora = _corpora(texts)
    check_request(bool(corpora), min_count, vocab_size)
    shrinker = shrinker_for(_snapshot(tokenizer), corpora, Progress())
    return Tokenizer(shrunk(shrinker, min_count, vocab_size))


def curve(tokenizer: Tokenizer, texts: Texts) -> list[dict[str, Any]]:
    """How many tokens held-out text takes at every step, in rows that suit a data frame.

    A row has the text's `name`, the `step`, its `vocab_size`, `tokens` and `bytes_per_token`.

    Args:
        tokenizer: From `Run.tokenizer` or `load`. One without steps gives one row a text.
        texts: A text, a file or folder as a `Path`, or several of them.

    >>> tokenizer = train("aaabdaaabac", Settings(merges=3)).tokenizer()
    >>> [(row["vocab_size"], row["tokens"]) for row in curve(tokenizer, "aaab")]
    [(256, 4), (257, 3), (258, 2), (259, 1)]
    """
    final = _snapshot(tokenizer)
    if not final.vocabulary.earlier_models:
        final = final.alone()
    rows = []
    for text in _held_out(texts):
        found = text_curve(text, final, Progress())
        columns = vocabulary_sizes(final), found.lengths, found.bytes_per_token
        by_step = zip(*(column.tolist() for column in columns), strict=False)
        rows += [
            {
                "name": text.name,
                "step": step,
                "vocab_size": size,
                "tokens": tokens,
                "bytes_per_token": ratio,
            }
            for step, (size, tokens, ratio) in enumerate(by_step)
        ]
    return rows


def trace(tokenizer: Tokenizer, text: str, *, special: bool = True) -> list[dict[str, Any]]:
    """What each stage of encoding makes of a text, with an entry for each word or special token.

    An entry has the `text` as typed and as `normalized`, the `word` that the model gets (empty for
    a special token), its base `symbols`, the `merges` that BPE applies to them in order, each as
    (number, left, right), and the resulting `tokens` and `ids`. Symbols and tokens are bytes.

    `why` says in words why the word ends up so, and each model adds its evidence. BPE adds the
    `unmerged` pairs that are left. WordPiece adds its `attempts`, each as (piece, id or None).
    Unigram adds the `best` path and the `runner_up` (None if there is no other path), each with
    its `tokens`, their `scores` and the `sum`.

    Args:
        tokenizer: From `Run.tokenizer` or `load`.
        text: Any text.
        special: If false, the text of a special token is ordinary text.

    >>> tokenizer = train("aaabdaaabac", Settings(merges=3)).tokenizer()
    >>> [word] = trace(tokenizer, "aaac")
    >>> word["merges"], word["tokens"]
    ([(1, b'a', b'a'), (2, b'aa', b'a')], [b'aaa', b'c'])
    >>> word["why"]
    'It stops here: “aaa” + “c” is not in the merge list.'
    """
    from bpe_viz.story.encoding.why import entries_of

    return entries_of(_snapshot(tokenizer).flattened(), checked_text(text), special)
