"""One moment of the plain code: the lines that are lit, and what the variables hold.

Nothing here runs that code. The values come from the run's record, so their cost does not grow with
the corpus, and `tests/story/test_code.py` finds each of them in a trace of the real functions.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, NamedTuple

from bpe_viz.core.text.spelling import utf8, visible
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.code.listing import Function, line_number, listing

MOST_ENTRIES = 8  # of a list or a dictionary
MOST_TOKENS = 32  # of a word


class Entry(NamedTuple):
    """A value, or one item of a list or a dictionary: some tokens, a figure, or both."""

    tokens: tuple[int | bytes, ...] = ()  # ids, or texts that are no token
    figure: str = ""


class Variable(NamedTuple):
    name: str
    entries: tuple[Entry, ...]  # none for an empty list
    cut: Literal["", "start", "end"] = ""  # where something is left out
    is_winner: bool = False  # it is what this round acts on, and so is amber


class Call(NamedTuple):
    """A function at work. Its variables are as the lit line leaves them."""

    function: str
    line: int  # in the file, from 1
    variables: tuple[Variable, ...]


@dataclass(frozen=True)
class CodeState:
    algorithm: str  # the file in `algorithms/`, without `.py`
    snapshot: Snapshot  # the tokenizer whose ids the entries hold
    calls: tuple[Call, ...]  # `train` or `tokenize`, then the helper that its lit line calls, …
    notes: tuple[str, ...] = ()  # each says where the animation differs from the plain code

    @property
    def functions(self) -> tuple[Function, ...]:
        return listing(self.algorithm, self.calls[0].function)

    @property
    def lines(self) -> list[int]:
        """The lit lines, the innermost last. There are none while the code has nothing to do."""
        return [call.line for call in self.calls] if self.calls[0].variables else []

    @property
    def usually_open(self) -> frozenset[str]:
        """The helpers that are open at first, since they do all of the work."""
        is_viterbi = (self.algorithm, self.calls[0].function) == ("unigram", "tokenize")
        return frozenset(["best_path"] if is_viterbi else [])

    def variables(self, opened: Collection[str]) -> list[Variable]:
        """List the variables of the functions that are open. Of two namesakes, the inner wins."""
        calls = [self.calls[0], *(call for call in self.calls[1:] if call.function in opened)]
        return list({each.name: each for call in calls for each in call.variables}.values())

    def as_json(self) -> dict[str, Any]:
        """Return plain data. A token is its id, or a string if the text is no token."""

        def entry(each: Entry) -> dict[str, Any]:
            tokens = [token if isinstance(token, int) else visible(token) for token in each.tokens]
            return {"tokens": tokens, "figure": each.figure}

        def variable(each: Variable) -> dict[str, Any]:
            return each._asdict() | {"entries": list(map(entry, each.entries))}

        calls = [c._asdict() | {"variables": list(map(variable, c.variables))} for c in self.calls]
        return {"algorithm": self.algorithm, "calls": calls, "notes": list(self.notes)}


def functions_as_json(functions: Iterable[Function]) -> list[dict[str, Any]]:
    return [
        {
            "name": function.name,
            "summary": function.summary,
            "lines": [{"number": line.number, "spans": line.spans} for line in function.lines],
        }
        for function in functions
    ]


def call(algorithm: str, function: str, beginning: str, *variables: Variable) -> Call:
    """Light the line of a function that begins like this."""
    return Call(function, line_number(algorithm, function, beginning), variables)


def number(name: str, value: int) -> Variable:
    return Variable(name, (Entry(figure=f"{value:,}"),))


def text(name: str, value: str) -> Variable:
    return Variable(name, (Entry((utf8(value[: 4 * MOST_TOKENS]),)),))


def tokens(name: str, values: Iterable[int | bytes], is_winner: bool = False) -> Variable:
    first = tuple(islice(values, MOST_TOKENS + 1))
    entries = (Entry(first[:MOST_TOKENS]),) if first else ()
    return Variable(name, entries, "end" if len(first) > MOST_TOKENS else "", is_winner)


def first_of(name: str, entries: Iterable[Entry], has_more: bool = False) -> Variable:
    """Show the first few items of a list or a dictionary."""
    first = tuple(islice(entries, MOST_ENTRIES + 1))
    is_cut = has_more or len(first) > MOST_ENTRIES
    return Variable(name, first[:MOST_ENTRIES], "end" if is_cut else "")
