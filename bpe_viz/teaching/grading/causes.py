"""Each mistake in plain words, with the line of `algorithms/` where that kind of bug lives."""

from typing import NamedTuple

from bpe_viz.core.tokenizer.settings import CHOICES
from bpe_viz.core.tokenizer.ties import TIE_RULES
from bpe_viz.story.code.listing import Function, Line, functions_of


class Cause(NamedTuple):
    words: str  # they complete "Likely bug:", and "You would get the same list if"
    function: str
    beginning: str  # of the line


class Place(NamedTuple):
    file: str
    function: Function
    line: Line


_PICKING = "pick", "return max"
_PAIR_LOOP, _ADDING = ("count_pairs", "for pair"), ("count_pairs", "counts[pair] +=")
_SCORING, _SPLITTING = ("score_pairs", "scores[pair] ="), ("split", "return")
_SPLITS = {
    "gpt2": "with GPT-2's pattern",
    "gpt4": "with GPT-4's pattern",
    "gpt4o": "with GPT-4o's pattern",
    "whitespace": "at whitespace, as text.split() does",
    "spaces": "only at spaces and line ends",
    "bert": "as BERT does it",
}

CAUSES = {
    "score-count": Cause("pairs are ranked by their count alone", *_SCORING),
    "score-ratio": Cause("a pair's count is divided by the counts of its two tokens", *_SCORING),
    **{f"tie-{name}": Cause(f"ties go to {r.winner}", *_PICKING) for name, r in TIE_RULES.items()},
    "tie-last": Cause("ties go to the pair seen last, as with >= in place of >", *_PICKING),
    "tie-highest-id": Cause("ties go to the highest pair of ids", *_PICKING),
    "tie-joined-bytes": Cause("ties are decided by the two tokens joined together", *_PICKING),
    "no-overlap": Cause("overlapping pairs are not counted, so aaa has aa only once", *_PAIR_LOOP),
    "skips-last-pair": Cause("the counting loop misses each word's last pair", *_PAIR_LOOP),
    "skips-last-two-pairs": Cause(
        "the counting loop misses each word's last two pairs", *_PAIR_LOOP
    ),
    "skips-first-pair": Cause("the counting loop misses each word's first pair", *_PAIR_LOOP),
    "every-other-pair": Cause(
        "the counting loop moves on two tokens at a time, and so misses every other pair",
        *_PAIR_LOOP,
    ),
    "wraps-around": Cause(
        "the counting loop starts at index -1, and so pairs a word's last token with its first",
        *_PAIR_LOOP,
    ),
    "count-assigned": Cause("a pair's count is overwritten with =, and not added to", *_ADDING),
    "once-per-word": Cause("a pair counts only once in a word that has it twice", *_PAIR_LOOP),
    "never-reset": Cause(
        "the counts do not start again from zero in each round", "count_pairs", "counts = Counter"
    ),
    "never-recounted": Cause(
        "pairs are counted once, and not again after each merge", "train", "counts = count_pairs"
    ),
    "first-occurrence": Cause(
        "merging stops after the first place where a word has the pair", "merge", "at += 2"
    ),
    "drops-last-token": Cause("merging loses a word's last token", "merge", "while at"),
    "across-tokens": Cause(
        "the pair is replaced in a string, where it also matches parts of longer tokens",
        "merge",
        "if word[at",
    ),
    "last-pair": Cause("the pair that was counted last wins, whatever its count", *_PICKING),
    "rarest": Cause("the rarest pair wins, and not the most frequent", *_PICKING),
    "unweighted": Cause("each distinct word counts once, however often it occurs", *_ADDING),
    "specials-counted": Cause("special tokens are counted as ordinary text", *_SPLITTING),
    "lowercase": Cause("the text is put into lower case before it is split", *_SPLITTING),
    "by-line": Cause("the text is split one line at a time, and not as a whole", *_SPLITTING),
    **{
        f"split-{name}": Cause(
            f"the text is cut into words {_SPLITS.get(name, f'by the {name} rule')}", *_SPLITTING
        )
        for name in CHOICES["split"]
    },
    "split-none": Cause("the text is not cut into words at all", *_SPLITTING),
}


def is_tie_rule(cause: str) -> bool:
    return cause.startswith("tie-")


def in_words(cause: str) -> str:
    """Spell out a cause, or two that are joined with a +."""
    return ", and ".join(CAUSES[part].words for part in cause.split("+"))


def place_of(cause: str, algorithm: str) -> Place:
    _, name, beginning = CAUSES[cause.partition("+")[0]]
    function = functions_of(algorithm)[name]
    return Place(f"{algorithm}.py", function, function.line(beginning))
