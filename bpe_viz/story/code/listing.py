"""The source of `algorithms/` as the Code view shows it: without type hints and docstrings."""

import ast
import keyword
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple, TypeAlias

import regex

Role: TypeAlias = Literal["plain", "keyword", "literal", "comment"]

COLUMNS = 53  # no line on show is longer, which a test checks

_COLOURED = regex.compile(
    rf"""(?<comment>\#.*)|(?<literal>"[^"]*"|\b\d[\d.]*)"""
    rf"""|(?<keyword>\b(?:{"|".join(keyword.kwlist)})\b)"""
)


class Line(NamedTuple):
    number: int  # in the file, from 1
    text: str

    @property
    def spans(self) -> list[tuple[str, Role]]:
        """The text in pieces, each with the role that decides its colour."""
        spans: list[tuple[str, Role]] = []
        done = 0
        for match in _COLOURED.finditer(self.text):
            role: Role = "keyword" if match["keyword"] else "literal"
            spans.append((self.text[done : match.start()], "plain"))
            spans.append((match[0], "comment" if match["comment"] else role))
            done = match.end()
        return [span for span in (*spans, (self.text[done:], "plain")) if span[0]]


@dataclass(frozen=True)
class Function:
    name: str
    summary: str  # the first paragraph of its docstring
    lines: tuple[Line, ...]  # the first is the `def`
    calls: tuple[str, ...]  # the names that it calls, from top to bottom

    def line(self, beginning: str) -> Line:
        """Find the one line that begins like this, so that an edit elsewhere does not matter."""
        (found,) = (line for line in self.lines if line.text.lstrip().startswith(beginning))
        return found

    def around(self, line: Line, reach: int = 2) -> "Function":
        """Shorten a long function to the lines near one of them, with … for the others."""
        head, *body = self.lines
        at, gap = body.index(line), [Line(-1, "    …")]
        if len(body) <= 2 * reach + 2:
            return self
        start, stop = max(0, at - reach), at + reach + 1
        kept = *gap * (start > 0), *body[start:stop], *gap * (stop < len(body))
        return replace(self, lines=(head, *kept))


def source_of(algorithm: str) -> str:
    return files("bpe_viz.algorithms").joinpath(f"{algorithm}.py").read_text("utf-8")


def _function(node: ast.FunctionDef, source: list[str]) -> Function:
    docstring = ast.get_docstring(node) or ""
    for argument in node.args.args:
        argument.annotation = None
    first = node.body[1 if docstring else 0].lineno
    texts = {number: source[number - 1] for number in range(first, (node.end_lineno or 0) + 1)}
    calls = []
    for part in ast.walk(node):
        if isinstance(part, ast.AnnAssign):
            hint = f": {ast.unparse(part.annotation)}"
            texts[part.lineno] = texts[part.lineno].replace(hint, "", 1)
        elif isinstance(part, ast.Call) and isinstance(part.func, ast.Name):
            calls.append((part.lineno, part.func.id))
    head = Line(node.lineno, f"def {node.name}({ast.unparse(node.args)}):".replace("'", '"'))
    return Function(
        name=node.name,
        summary=" ".join(docstring.partition("\n\n")[0].split()),
        lines=(head, *(Line(*numbered) for numbered in texts.items())),
        calls=tuple(name for _, name in sorted(calls)),
    )


@cache
def functions_of(algorithm: str) -> dict[str, Function]:
    source = source_of(algorithm)
    nodes = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return {node.name: _function(node, source.splitlines()) for node in nodes}


@cache
def listing(algorithm: str, main: str) -> tuple[Function, ...]:
    """List a function, then the helpers that it calls, then theirs."""
    functions, names = functions_of(algorithm), [main]
    for name in names:
        called = dict.fromkeys(functions[name].calls)
        names += [each for each in called if each in functions and each not in names]
    return tuple(functions[name] for name in names)


@cache
def line_number(algorithm: str, function: str, beginning: str) -> int:
    return functions_of(algorithm)[function].line(beginning).number
