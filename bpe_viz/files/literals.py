"""JSON and Python literals from untrusted files. Nothing is ever executed."""

import ast
import gc
import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened


class InvalidJson(BpeVizError):
    """A text is not valid JSON. `problem` says why, without naming the line."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"The JSON is not valid at line {line}: {problem}.")
        self.problem = problem

    @staticmethod
    def of(error: json.JSONDecodeError) -> "InvalidJson":
        cut_off = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        problem = "it is cut off" if cut_off else error.msg[0].lower() + error.msg[1:]
        return InvalidJson(error.lineno, problem)


@contextmanager
def collection_paused() -> Iterator[None]:
    """Pause the garbage collector, which would only waste time on a vocabulary's many objects."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def parse_json(text: str, **options: Any) -> Any:
    try:
        # Each call into Python lets the window draw while a large Unigram model is parsed.
        return json.loads(text, **{"parse_float": lambda digits: float(digits), **options})
    except json.JSONDecodeError as error:
        raise InvalidJson.of(error) from None
    except RecursionError:
        raise BpeVizError("The JSON is nested too deeply.") from None
    except ValueError:
        raise BpeVizError("The JSON holds a number with too many digits.") from None


def parse_python(text: str) -> ast.expr:
    """Parse one expression, which may be assigned to a name, without running it."""
    if len(text) > 16 * limits.MB:
        raise BpeVizError("A Python literal is limited to 16 MB; use one entry a line instead.")
    try:
        with warnings.catch_warnings(action="ignore"):  # unknown escapes such as '\w'
            statements = ast.parse(text.lstrip(" \t")).body
    except SyntaxError as error:
        raise BpeVizError(f"Line {error.lineno or 1} is not valid Python: {error.msg}.") from None
    except (RecursionError, MemoryError, ValueError):
        raise BpeVizError("The text is nested too deeply, or is not valid Python.") from None
    if len(statements) != 1 or not isinstance(statements[0], ast.Expr | ast.Assign):
        raise BpeVizError("Expected a single Python list or dict.")
    return statements[0].value


def literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError, MemoryError, OverflowError):
        raise BpeVizError(f"Line {node.lineno} holds code; only plain values are read.") from None


def parse_ids(text: str) -> list[int]:
    """Read ids as people paste them, with spaces, commas or brackets."""
    words = regex.findall(r"[^\s,;\[\]()]+", text)
    for word in words:
        if not regex.fullmatch(r"[0-9]{1,18}", word):
            raise BpeVizError(f"{shortened(word)!r} is not an id: ids are whole numbers from 0.")
    return [int(word) for word in words]
