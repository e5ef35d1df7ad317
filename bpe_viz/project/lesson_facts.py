"""The figures in a lesson's captions, computed from its runs."""

from collections.abc import Mapping

import regex

from bpe_viz.core.bpe.history import History
from bpe_viz.core.pairs import Pair
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import visible
from bpe_viz.core.unigram.history import PruneHistory

_FACT = regex.compile(
    r"\{(?P<name>\w+)(?:@(?P<step>\d+))?(?: of (?P<run>[^:}]+))?(?::(?P<argument>[^}]*))?\}"
)
_OF_MERGE = ("pair", "token", "count", "replaced", "tied", "id", "score", "ratio")
_OF_PRUNING = ("before", "removed", "free", "cheapest", "dearest", "cost", "loss")


def filled(
    caption: str,
    history: History | PruneHistory,
    compared: Mapping[str, History | PruneHistory],
    texts: Mapping[str, str],
) -> str:
    """`{count:3}` is round 3's count, and `{pieces@20:low}` a text's tokens at step 20.

    `{tokens of NAME:low}` asks a compared run. A text may be given by its name in `texts`.
    """

    def fact(match: regex.Match[str]) -> str:
        run = compared[match["run"]] if match["run"] else history
        name, step = match["name"], int(match["step"] or run.steps)
        argument = match["argument"] or ""
        if isinstance(run, PruneHistory):
            if name in _OF_PRUNING:
                return _of_pruning(name, int(argument), run)
        elif name in _OF_MERGE:
            return _of_merge(name, int(argument), run)
        elif name in ("rival", "passed", "once"):
            return _of_pairs(name, step, argument, run)
        return _of_step(name, step, texts.get(argument, argument), run)

    return _FACT.sub(fact, caption)


def _quoted(token: bytes) -> str:
    return f"‘{visible(token)}’"


def _spelled(pair: Pair, history: History) -> str:
    return " + ".join(_quoted(history.vocabulary.tokens[id]) for id in pair)


def _worked_ratio(pair: Pair, step: int, history: History) -> str:
    ratio = history.ratio(pair, step)
    return f"{ratio.pair}/({ratio.left} × {ratio.right}) = {ratio.value}"


def _of_merge(name: str, number: int, history: History) -> str:
    round = history.round(number)
    spelled = {
        "pair": _spelled(round.pair, history),
        "token": _quoted(history.vocabulary.tokens[round.id]),
        "score": str(history.ratio(round.pair, number - 1).value),
        "ratio": _worked_ratio(round.pair, number - 1, history),
    }
    return spelled.get(name) or str(getattr(round, name))


def _of_pairs(name: str, step: int, argument: str, history: History) -> str:
    if name == "once":  # how many of the merges so far joined a pair that occurred once
        return str(sum(history.round(number).count == 1 for number in range(1, step + 1)))
    if name == "passed":  # the most frequent pair that may not merge
        pair, count = history.passed_over(step, 1)[0]
        return f"{_spelled(pair, history)}, with a count of {count}"
    ids = {text.decode(): id for id, text in history.vocabulary.tokens.items()}
    left, right = argument.split()
    return _worked_ratio((ids[left], ids[right]), step, history)


def _of_pruning(name: str, number: int, history: PruneHistory) -> str:
    round = history.round(number)
    facts = {
        "before": str(round.size),
        "removed": str(len(round.removed)),
        "free": str(round.costs.count(0)),
        "cheapest": _quoted(round.removed[0].encode()),
        "dearest": _quoted(round.removed[-1].encode()),
        "cost": f"{round.costs[-1]:,.1f}",  # of the dearest
        "loss": f"{round.loss:,.1f}",
    }
    return facts[name]


def _of_step(name: str, step: int, text: str, history: History | PruneHistory) -> str:
    snapshot = Snapshot(history.vocabulary, step)
    pipeline = snapshot.longest_match if name == "longest" else snapshot.pipeline
    ids = pipeline.encode_ids(text, special=name != "ordinary")
    pieces = " | ".join(visible(snapshot.token(id)) for id in ids)
    facts = {
        "merges": str(step),
        "rounds": str(step),
        "size": str(snapshot.size),
        "length": f"{history.lengths[step]:,}",
        "pieces": pieces,
        "longest": pieces,
        "ids": " ".join(map(str, ids)),
        "tokens": str(len(ids)),
        "ordinary": str(len(ids)),
        "bytes": str(len(text.encode())),
        "characters": str(len(text)),
    }
    return facts[name]
