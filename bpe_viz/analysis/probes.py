"""Texts that are likely to tell two tokenizers apart.

The proof of an export takes a sample of them, and `verify` takes them all.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice, product

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.spelling import is_partial
from bpe_viz.core.text.splitting import SPACE_MARK
from bpe_viz.core.text.words import spread
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, ExternalTokenizer
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot

# Each of these has told two splits, two normalizers or two kinds of unknown token apart.
AWKWARD = (
    "The cat's DON'T we'LL stop.\n\nNext, 1234567 + 3.14 = x/y\n",
    " one  two   three\t\ttab\r\nline ",
    "café cafe\u0301 İI ß ΟΔΟΣ ﬁ Ａ ² a\xa0b",
    "中文 한글 か\u3099 ｶﾞ привет 🦊🦊 a🦊",
    "<0x41> ##a #",
    " ",
    "\n",
)
DNA = ("<dna>ACGTACGT</dna>", "ACGTACGT")
_SPECIALS = 12  # from the start of the list, and as many again from all over it
_IN_A_TEXT = 12
_RESCORED, _NEIGHBOURS = 200, 100
# Bytes to put around a part of a character, so that it becomes a whole one.
_HEADS = b"", b"\xc3", b"\xe1", b"\xf1"
_TAILS = b"", *(byte * times for times in (1, 2, 3) for byte in (b"\xa0", b"\x80"))
_ASSIGNED = regex.compile(r"[^\p{Cn}\p{Co}\p{Cs}\p{Han}\p{Hangul}]")


def joined(words: Sequence[str]) -> Iterator[str]:
    """Put a few words into each text, once with spaces between them and once without."""
    for start in range(0, len(words), _IN_A_TEXT):
        yield from (gap.join(words[start : start + _IN_A_TEXT]) for gap in ("", " "))


def special_names(tokenizer: BaseTokenizer) -> list[str]:
    """List the special tokens, and the pieces that a SentencePiece model was told to keep whole."""
    if isinstance(tokenizer, ExternalTokenizer):
        return list(tokenizer.special_ids)
    if (snapshot := as_snapshot(tokenizer)) is None:
        return []
    kept = (text for s in snapshot.vocabulary.normalizer.steps for text in getattr(s, "kept", ()))
    return list(dict.fromkeys([*(special.text for special in snapshot.specials), *kept]))


def around_specials(names: Sequence[str]) -> Iterator[str]:
    """Put some special tokens beside letters, spaces and each other, and change their case."""
    chosen = dict.fromkeys([*names[:_SPECIALS], *spread(names, _SPECIALS), *names[-2:]])
    for text in chosen:
        yield from (text, f"the{text}cat", f"a {text} b", f"{text}{text}s", f" {text}\n{text}  ")
        yield f"{text.upper()} {text.lower()}"
    yield "".join(chosen)


def read_otherwise_by_llama_cpp(snapshot: Snapshot) -> Iterator[str]:
    """Yield an example of each habit that a tokenizer from a GGUF file shares with no library.

    There, a token that swallows whitespace leaves any that is not ASCII, and WordPiece takes a
    typed ▁ for the start of a word.
    """
    if snapshot.vocabulary.special_search != "leftmost":
        after = (f"{special.text}\xa0" for special in snapshot.specials if special.rstrip)
        before = (f"\xa0{special.text}" for special in snapshot.specials if special.lstrip)
        yield from islice(chain(after, before), 1)
    if mark := snapshot.model.options.get("word_mark"):
        yield f"a{mark}b"


def typed(data: bytes) -> str:
    """Return what one would type to get a token's bytes, completing any part of a character."""
    if not is_partial(data):
        return data.decode().replace(SPACE_MARK, " ")
    for head, tail in product(_HEADS, _TAILS):
        with suppress(UnicodeDecodeError):
            return (head + data + tail).decode()
    return data.decode(errors="ignore")


def token_texts(tokenizer: BaseTokenizer) -> Iterator[str]:
    """Yield the text of every token."""
    if snapshot := as_snapshot(tokenizer):
        yield from map(typed, map(snapshot.model.text_of, snapshot.ordinary()))
    elif isinstance(tokenizer, ExternalTokenizer):
        for id in range(tokenizer.size):
            with suppress(BpeVizError):  # its ids may have gaps
                yield typed(tokenizer.decode([id]))


def inside_words(texts: Sequence[str]) -> Iterator[str]:
    """Put each text in the middle of a word, which is the only place for a token like `##ing`."""
    for start in range(0, len(texts), _IN_A_TEXT):
        yield " ".join(f"0{text}0 q{text}q" for text in texts[start : start + _IN_A_TEXT])


@cache
def characters() -> str:
    """Return the characters of Unicode, since a normalizer may change any of them.

    Han and Hangul are left to the tokens' own texts, since there are so many.
    """
    return "".join(_ASSIGNED.findall("".join(map(chr, range(0x20000)))))


def _named_merges(snapshot: Snapshot) -> Iterable[tuple[bytes, bytes]]:
    model = snapshot.model
    merges = snapshot.merges if model.merges_apply else ()
    return ((model.bare(left), model.bare(right)) for left, right, _ in merges)


def contested(first: Snapshot, second: Snapshot) -> Iterator[str]:
    """Yield texts in which two merges want the same token, and the lists order them differently.

    If one list has `a b` before `b c` and the other after it, every token may still encode to
    itself in both. Only a text such as `abc` shows the difference.
    """
    ranks = {pair: rank for rank, pair in enumerate(_named_merges(second))}
    # Of the first list's merges so far, the one that comes last in the second, by each half.
    ending_in = defaultdict[bytes, tuple[int, bytes]](lambda: (-1, b""))
    starting_with = ending_in.copy()
    for left, right in _named_merges(first):
        if (rank := ranks.get((left, right))) is None:
            continue
        if ending_in[left][0] > rank:
            yield typed(ending_in[left][1] + left + right)
        if starting_with[right][0] > rank:
            yield typed(left + right + starting_with[right][1])
        ending_in[right] = max(ending_in[right], (rank, left))
        starting_with[left] = max(starting_with[left], (rank, right))


def rescored(first: Model, second: Model) -> Iterator[str]:
    """Put the Unigram tokens whose scores differ most beside the likeliest ones."""
    scores = {second.tokens[id]: score for id, score in second.scores.items()}
    own = {first.tokens[id]: score for id, score in first.scores.items()}
    change = {token: abs(score - scores.get(token, score)) for token, score in own.items()}
    changed = sorted((token for token in own if change[token] > 1e-4), key=change.__getitem__)
    likeliest = sorted(own, key=own.__getitem__)[-_NEIGHBOURS:]
    for token, neighbour in product(changed[-_RESCORED:], likeliest):
        yield from (typed(token + neighbour), typed(neighbour + token))
