"""Editing the source of an algorithm's file, and writing users' text as Python."""

import ast

from bpe_viz.story.code.listing import source_of

_LINE = 80  # characters of the corpus on one line of the script


def quoted(text: str, indent: str = "    ") -> str:
    """Write a text as adjacent literals, one for each of its lines. `repr` keeps it text."""
    lines = text.splitlines(keepends=True) or [""]
    parts = (line[at : at + _LINE] for line in lines for at in range(0, len(line) or 1, _LINE))
    return "\n".join(f"{indent}{part!r}" for part in parts)


class Source:
    """An algorithm's file without its opening docstring, whose examples assume the plain rules.

    Only our own text is ever searched. Whatever a user wrote goes into `constants`.
    """

    def __init__(self, algorithm: str) -> None:
        text = source_of(algorithm)
        body, lines = ast.parse(text).body[1:], text.splitlines()
        imports = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
        functions = [node for node in body if isinstance(node, ast.FunctionDef)]
        self.imports = {"import sys", *map(ast.unparse, imports)}
        self.types = "\n".join(lines[imports[-1].end_lineno : functions[0].lineno - 1]).strip()
        self.functions = {f.name: "\n".join(lines[f.lineno - 1 : f.end_lineno]) for f in functions}
        self.constants: list[str] = []

    def constant(self, name: str, value: object, comment: str = "") -> None:
        self.constants.append(f"{name} = {value!r}" + (f"  # {comment}" if comment else ""))

    def define(self, function: str) -> None:
        """Put a function in the place of its namesake, or else at the end."""
        function = function.strip()
        self.functions[function.removeprefix("def ").partition("(")[0]] = function

    def change(self, function: str, old: str, new: str) -> None:
        before, after = self.functions[function].split(old)
        self.functions[function] = before + new + after

    def text(self, docstring: str = "", corpus: str = "", main: str = "") -> str:
        standard = sorted(self.imports - {"import regex"}, key=lambda line: (line[0] == "f", line))
        imports = ["\n".join(standard), *({"import regex"} & self.imports)]
        head = filter(None, (docstring, *imports, "\n".join(self.constants), corpus, self.types))
        return "\n\n\n".join(["\n\n".join(head), *self.functions.values(), main]).rstrip() + "\n"
