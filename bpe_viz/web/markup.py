"""The HTML around a story. It holds all that the page needs, and forbids it every request."""

import html
import json
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from graphlib import TopologicalSorter

import regex

from bpe_viz.files.paths import resource

SIGNATURE = '<meta name="generator" content="bpe-viz">'
_POLICY = "; ".join(
    f"{kind}-src 'none'" for kind in ("connect", "font", "frame", "media", "object", "worker")
)
_COMMENT_OR_INDENT = regex.compile(r"(?m)^ *(?://.*\n|/\*(?:(?!\*/)(?s:.))*\*/\n|\n)|^ +")
# Text must not close its script element, and a lone surrogate has no UTF-8.
_UNSAFE = regex.compile("[<\0\ud800-\udfff]")


def story_html(title: str, story: Mapping[str, object], theme: str | None) -> str:
    """Make the page of a run, a tokenizer or a lesson."""
    data = json.dumps(story, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    data = _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", data)
    body = f"""<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="story">{data}</script>"""
    sheets = sorted({path.stem for path in resource("web").glob("*.css")} - {"page", "course"})
    return page_html(title, body, "main", sheets, theme)


def page_html(title: str, body: str, entry: str, sheets: Sequence[str], theme: str | None) -> str:
    """Make a whole page around a script. Without a theme, it follows the reader's system."""
    chosen = f' data-theme="{theme}"' if theme else ""
    return f"""<!doctype html>
<html lang="en"{chosen}>
<head>
<meta charset="utf-8">
{SIGNATURE}
<meta http-equiv="Content-Security-Policy" content="{_POLICY}; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escaped(title)}</title>
<style>{_style_sheet("page", *sheets)}</style>
</head>
<body>
{body}
<script type="module">{script(entry)}</script>
</body>
</html>
"""


def escaped(text: str) -> str:
    return html.escape(text.encode(errors="replace").decode())


def theme_colours(name: str) -> dict[str, str]:
    """Read a theme's colours by their names in CSS, where a list's are numbered: `tokens-0`."""
    colours: dict[str, str] = {}
    for role, value in tomllib.loads(resource("themes", f"{name}.toml").read_text("utf-8")).items():
        if isinstance(value, list):
            colours |= {f"{role}-{at}": colour for at, colour in enumerate(value)}
        else:
            colours[role.replace("_", "-")] = value
    return colours


def _compact(source: str) -> str:
    """Drop indentation, and lines that hold only a comment. No string in them spans lines."""
    return _COMMENT_OR_INDENT.sub("", source)


@cache
def _style_sheet(*sheets: str) -> str:
    light, dark = (
        f"color-scheme:{name};" + "".join(f"--{k}:{v};" for k, v in theme_colours(name).items())
        for name in ("light", "dark")
    )
    return (
        f':root{{{light}}}:root[data-theme="dark"]{{{dark}}}'
        f"@media (prefers-color-scheme: dark){{:root:not([data-theme]){{{dark}}}}}\n"
    ) + "".join(_compact(resource("web", f"{sheet}.css").read_text("utf-8")) for sheet in sheets)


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
    body = _compact(_IMPORT.sub(r'const \1 = modules["\2"];', _EXPORT.sub("", source)))
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'
