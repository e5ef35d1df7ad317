"""The player's JavaScript modules as one script, since a page on disk can import nothing.

They keep to two forms: `import { a, b } from "./name.js";` and `export` before a declaration.
"""

from functools import cache
from graphlib import TopologicalSorter

import regex

from bpe_viz.files.paths import resource

_IMPORT = regex.compile(r'^import (\{[^}]*\}) from "\./([\w-]+)\.js";$', regex.MULTILINE)
_EXPORT = regex.compile(r"^export (?=(?:function\*?|class|const) (\w+))", regex.MULTILINE)


@cache
def script(entry: str) -> str:
    sources: dict[str, str] = {}
    imports: dict[str, list[str]] = {}
    waiting = [entry]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = resource("web", f"{name}.js").read_text("utf-8")
            imports[name] = [imported for _, imported in _IMPORT.findall(sources[name])]
            waiting += imports[name]
    in_order = TopologicalSorter(imports).static_order()
    return "const modules = {};\n" + "".join(_scoped(name, sources[name]) for name in in_order)


def _scoped(name: str, source: str) -> str:
    exports = ", ".join(_EXPORT.findall(source))
    body = _IMPORT.sub(r'const \1 = modules["\2"];', _EXPORT.sub("", source))
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'
