"""The ways in which people save a list of merges."""

import json

from bpe_viz.core.text.spelling import to_gpt2, visible


def _ids(merges):
    ids = {bytes([value]): value for value in range(256)}
    for new, (a, b) in enumerate(merges, 256):
        yield ids[a], ids[b], new
        ids[a + b] = new


def _lines(row, spell=lambda token: token, header=""):
    return lambda merges: (
        header
        + "".join(
            row.format(a=spell(a), b=spell(b), ab=spell(a + b), n=n) + "\n"
            for n, (a, b) in enumerate(merges, 1)
        )
    )


def _id_lines(row):
    return lambda merges: "".join(
        row.format(*ids, n=n) + "\n" for n, ids in enumerate(_ids(merges), 1)
    )


def _latin1(token):
    return token.decode("latin-1")


FORMS = {
    "python": repr,
    "tuple-lines": _lines("({a!r}, {b!r})"),
    "repr-lines": _lines("{a!r} {b!r}"),
    "gpt2": _lines("{a} {b}", to_gpt2, "#version: 0.2\n"),
    "gpt2-bare": _lines("{a} {b}", to_gpt2),
    "hex-tab": _lines("{a}\t{b}", bytes.hex),
    "hex-space": _lines("{a} {b}", bytes.hex),
    "hex-json": lambda merges: json.dumps([[a.hex(), b.hex()] for a, b in merges]),
    "ids": _id_lines("{0} {1}"),
    "id-triples": _id_lines("{0},{1},{2}"),
    "id-dict": lambda merges: repr({(a, b): new for a, b, new in _ids(merges)}),
    "triples": _lines("{a} {b} {ab}", to_gpt2),
    "numbered": _lines("{n}. {a} {b}", to_gpt2),
    "numbered-table": _lines("{n}\t{a}\t{b}", to_gpt2, "rank\tleft\tright\n"),
    "list-a-line": _lines("[{a!r}, {b!r}]", to_gpt2),
    "byte-lists": lambda merges: json.dumps([[list(a), list(b)] for a, b in merges]),
    "latin-1": _lines("{a} {b}", _latin1, "#version: 0.2\n"),
    "latin-1-json": lambda merges: json.dumps([[_latin1(a), _latin1(b)] for a, b in merges]),
    "log": _lines("Merge {n}: {a!r} + {b!r} -> {ab!r}"),
    "minbpe-log": _id_lines("merge {n}/500: ({0}, {1}) -> {2} had 7 occurrences"),
    "dots": _lines("{a} {b}", visible),
    "plus": _lines("{a} + {b}", visible),
}


def lossy(merges):
    return json.dumps([[half.decode(errors="replace") for half in pair] for pair in merges])
