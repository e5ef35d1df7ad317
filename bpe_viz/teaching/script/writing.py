"""Putting a script together."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.settings import DEFAULT_MERGES, Settings
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.training import train_words
from bpe_viz.core.training.pruning.training import prune_words
from bpe_viz.corpus.document import Document
from bpe_viz.teaching.script import rules
from bpe_viz.teaching.script.corpus import counts_of, written_corpus, written_table
from bpe_viz.teaching.script.source import Source

_DOCSTRING = '''"""{title} in plain Python, with a corpus and settings from bpe-viz.

Run it with `python FILE.py`. It needs one package: `python -m pip install regex`.
It prints {printed}

Change anything and run it again. Each round goes through every distinct word, so it is slow on a
large corpus.
"""'''
_MERGES = (
    "one merge a line, the same merges that bpe-viz finds. If you change the algorithm,\n"
    "paste them into “Check my merges” to see where they first differ."
)
_TOKENS = "the tokens that are left with their scores, the same that bpe-viz finds."
_BATCH = 1 << 16  # bytes that are split at a time, so that Cancel is heard


def _merging(source: Source, settings: Settings, words: Words, progress: Progress) -> list[str]:
    """Adapt BPE or WordPiece, and return the lines that train and print."""
    rounds = DEFAULT_MERGES if settings.merges is None else settings.merges
    if settings.vocab_size is not None:
        start = train_words(words, settings, progress, keeps_steps=False).start.vocabulary
        rounds = settings.vocab_size - len(start.tokens) - len(start.specials)
    source.constant("ROUNDS", rounds, "the most merges to learn")
    if settings.algorithm == "wordpiece":
        rules.write_wordpiece(source, settings, words)
        return ["for pair in train(word_counts, ROUNDS):", "    print(pair)"]
    source.constant("MIN_COUNT", settings.min_count, "a rarer pair is never merged")
    rules.write_bpe(source, settings, words)
    pair = "pair" if settings.alphabet == "bytes" else "(pair[0].decode(), pair[1].decode())"
    return ["for pair in train(word_counts, ROUNDS, MIN_COUNT):", f"    print({pair})"]


def _pruning(source: Source, settings: Settings, words: Words, progress: Progress) -> list[str]:
    history = prune_words(words, settings, progress)
    source.constant("SIZE", len(history.by_step[-1].tokens), "the tokens to keep")
    rules.write_unigram(source, history)
    return [
        "scores = train(word_counts, SIZE)",
        "for token in vocabulary(scores)[1:]:",
        "    print((token, scores[token]))",
    ]


def _in_whole_lines(corpus: Corpus) -> Iterator[str]:
    rest = b""
    for block in corpus.read():
        *documents, rest = (rest + block).split(SEPARATOR)
        yield from map(bytes.decode, documents)
        while end := rest.find(b"\n", _BATCH) + 1:
            yield rest[:end].decode()
            rest = rest[end:]
    yield rest.decode()


def _splits_alike(source: Source, corpus: Corpus, words: Words, progress: Progress) -> bool:
    """Try the script's own `split` on the corpus. That runs our code only: users' text is data."""
    script: dict[str, Any] = {}
    exec(source.text(), script)
    counts = Counter[str]()
    for text in _in_whole_lines(corpus):
        progress.report("Trying the script")
        counts.update(script["split"](text))
    return list(counts.items()) == list(counts_of(words).items())


def script_of(document: Document, settings: Settings, progress: Progress) -> str:
    """Write a script that prints the merges of this run, or for Unigram its tokens.

    Raises `BpeVizError`, which names the cause, if the plain code could not give the same.
    """
    if names := list(rules.lacking(settings)):
        raise rules.refusal(settings, names)
    corpus, algorithm = document.corpus()[0], algorithm_of(settings)
    if corpus.languages:
        raise BpeVizError(
            "A script cannot be saved, because the plain code lacks parallel texts (--parallel)."
        )
    source, words = Source(settings.algorithm), words_of(corpus, settings, progress)
    rules.write_split(source, settings)
    if corpus.table is not None:
        held, counting = written_table(words), ["word_counts = WORD_COUNTS"]
    else:
        held, documents = written_corpus(source, document, corpus, progress)
        counting = ["word_counts = Counter()", f"for document in {documents}:"]
        counting.append("    word_counts.update(count_words(document))")
        names = rules.approximated(settings)
        if names and not _splits_alike(source, corpus, words, progress):
            raise rules.refusal(settings, names, " for some of this corpus's text")
    training = (_merging if algorithm.makes_merges else _pruning)(source, settings, words, progress)
    progress.check()  # a cancelled training would have given only its first rounds
    main = ['if __name__ == "__main__":', 'sys.stdout.reconfigure(encoding="utf-8")']
    printed = _MERGES if algorithm.makes_merges else _TOKENS
    docstring = _DOCSTRING.format(title=algorithm.title, printed=printed)
    return source.text(docstring, held, "\n    ".join([*main, *counting, *training]))
