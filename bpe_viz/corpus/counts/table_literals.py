"""Word counts that were written as JSON or printed by Python: `{'low': 5, 'lower': 2}`."""

import ast
from contextlib import suppress

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.corpus.counts.table_layouts import COUNT_LIMIT, Row
from bpe_viz.files.literals import literal, parse_json, parse_python

_LITERAL = regex.compile(r"""\s*+(?:\w++\s*+=\s*+)?(?:[\w.]++\()?\s*+(?:\{|\[\s*[(\[])\s*["'}]""")
_EXACT_FLOATS = 2**53  # from here on, a float may have been rounded


def is_literal(text: str) -> bool:
    return bool(_LITERAL.match(text))


def literal_rows(text: str) -> list[Row]:
    with suppress(BpeVizError, TypeError):  # JSON first: Python reads its escapes differently
        return [_checked(row, line=1) for row in parse_json(text, object_pairs_hook=list)]
    node = parse_python(text)
    if isinstance(node, ast.Call) and len(node.args) == 1:  # Counter({...}), as it prints
        node = node.args[0]
    if isinstance(node, ast.Dict):
        entries = zip(node.keys, node.values, strict=True)
        return [
            _checked((literal(key or value), literal(value)), value.lineno)
            for key, value in entries
        ]
    if isinstance(node, ast.List):
        return [_checked(literal(item), item.lineno) for item in node.elts]
    raise BpeVizError("Expected a dict of words and counts, such as {'low': 5, 'lower': 2}.")


def _checked(row: object, line: int) -> Row:
    match row:
        case (str(word), int(count)) if word and type(count) is int and 0 < count < COUNT_LIMIT:
            return word, count
        case (str(word), float(count)) if word and count.is_integer() and 0 < count < _EXACT_FLOATS:
            return word, int(count)
    raise BpeVizError(
        f"Line {line} has an entry that is not a word and a whole count of 1 or more."
    )
