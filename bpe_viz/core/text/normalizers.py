"""The normalizers that need no table of their own. Most are those of the tokenizers library."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, partial
from typing import Literal, cast

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.text.normalizing import Normalizer, Normalizers
from bpe_viz.core.text.offsets import Edit, Offsets, rewritten
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.text.splitting import SPACE_MARK, compile_pattern, timed_matches, too_slow
from bpe_viz.core.text.timeouts import in_time

CLUSTERS = regex.compile(r"\X")
# With the letter before, which an accent may join.
_NOT_ASCII = regex.compile(r"[\x00-\x7f]?[^\x00-\x7f]+")
_NOT_ASCII_RUNS = re.compile(r"([^\x00-\x7f]+)")  # `re` is the quicker at this
_CHINESE = (
    r"\u4e00-\u9fff\u3400-\u4dbf\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    r"\U0002b920-\U0002ceaf\uf900-\ufaff\U0002f800-\U0002fa1f"
)


def ascii_table(change: Callable[[str], str]) -> tuple[bytes, bytes] | None:
    """Return the arguments for `bytes.translate`: what each byte becomes, and which are dropped."""
    changed = [utf8(change(chr(code))) for code in range(128)]
    table = b"".join(new or b"\0" for new in changed) + bytes(range(128, 256))
    dropped = bytes(code for code, new in enumerate(changed) if not new)
    return (table, dropped) if len(table) == 256 else None


def _changed_clusters(text: str, change: Callable[[str], str]) -> Iterator[tuple[int, int, str]]:
    for run in _NOT_ASCII.finditer(text):
        if (whole := change(run[0])) == run[0]:
            continue
        old, at = CLUSTERS.findall(run[0]), run.start()
        new = list(map(change, old))
        if "".join(new) != whole:
            old, new = [run[0]], [whole]
        for before, after in zip(old, new, strict=True):
            if before != after:
                yield at, at + len(before), after
            at += len(before)


@dataclass(frozen=True)
class UnicodeForm(Normalizer):
    form: Literal["NFC", "NFD", "NFKC", "NFKD"]

    @property
    def title(self) -> str:
        return self.form

    def apply(self, text: str) -> tuple[str, Offsets]:
        if unicodedata.is_normalized(self.form, text):
            return text, Offsets()
        return rewritten(text, _changed_clusters(text, partial(unicodedata.normalize, self.form)))

    def normalized(self, text: str) -> str:
        if text.isascii():
            return text
        # Line by line, since one character that may compose sends all of a text the slow way.
        return "\n".join(map(partial(unicodedata.normalize, self.form), text.split("\n")))


@dataclass(frozen=True)
class Lowercase(Normalizer):
    """Lowers one character at a time, so a final Σ becomes σ and not ς."""

    title = "Lowercase"

    def apply(self, text: str) -> tuple[str, Offsets]:
        longer = ((*match.span(), match[0].lower()) for match in regex.finditer("İ", text))
        return self.normalized(text), rewritten(text, longer)[1]

    def normalized(self, text: str) -> str:
        return text.replace("Σ", "σ").lower()


@dataclass(frozen=True)
class Replace(Normalizer):
    pattern: str
    content: str
    is_regex: bool = False

    title = "Replace"

    def __post_init__(self) -> None:
        _ = self._compiled

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return compile_pattern(self.pattern if self.is_regex else regex.escape(self.pattern))

    @property
    def takes_linear_time(self) -> bool:
        return not self.is_regex

    def apply(self, text: str) -> tuple[str, Offsets]:
        if not self.is_regex and len(self.pattern) == len(self.content) == 1:
            return self.normalized(text), Offsets()
        matches = timed_matches(self._compiled, text)
        return rewritten(text, ((*match.span(), self.content) for match in matches))

    def normalized(self, text: str) -> str:
        if not self.is_regex:
            return text.replace(self.pattern, self.content)
        template = self.content.replace("\\", r"\\")
        try:
            return in_time(self._compiled.sub, template, text, megabytes=1 + len(text) / limits.MB)
        except TimeoutError:
            raise too_slow() from None

    def drops_start(self, text: str) -> bool:
        # In tokenizers, a replacement comes from the last character that it replaces.
        match = next(timed_matches(self._compiled, text), None)
        return bool(match and not match.start() and match.end() > bool(self.content))

    def decoded(self, data: bytes) -> bytes:
        return data.replace(SPACE_MARK.encode(), b" ") if self.content == SPACE_MARK else data


@dataclass(frozen=True)
class StripAccents(Normalizer):
    """Drops combining marks. It takes NFD or NFKD first to reach those of `é`."""

    title = "Strip accents"

    def apply(self, text: str) -> tuple[str, Offsets]:
        return Replace(r"\p{M}+", "", is_regex=True).apply(text)


@dataclass(frozen=True)
class Strip(Normalizer):
    left: bool = True
    right: bool = True

    title = "Strip"

    def apply(self, text: str) -> tuple[str, Offsets]:
        leading = regex.match(r"\s+", text) if self.left else None
        start = leading.end() if leading else 0
        trailing = regex.match(r"(?r)\s+", text, pos=start) if self.right else None
        return text[start : trailing.start() if trailing else None], Offsets.shifted(start)


@dataclass(frozen=True)
class Prepend(Normalizer):
    content: str

    title = "Prepend"

    def apply(self, text: str) -> tuple[str, Offsets]:
        return rewritten(text, [(0, 0, self.content)] if text else [])

    def decoded(self, data: bytes) -> bytes:
        return data.removeprefix(b" ") if self.content in (SPACE_MARK, " ") else data


@dataclass(frozen=True)
class Metaspace(Normalizer):
    """Spells a space as a mark, and puts one before a text that starts without."""

    mark: str = SPACE_MARK
    prepend: Literal["always", "first", "never"] = "always"
    by_words: bool = False  # after a split at whitespace, so any run of that is one mark

    late = True

    @property
    def title(self) -> str:
        return f"Spaces as {self.mark}"

    @property
    def after_a_special(self) -> "Metaspace":
        return replace(self, prepend="never") if self.prepend == "first" else self

    @cached_property
    def _marking(self) -> Normalizers:
        if not self.by_words:
            return Normalizers((Replace(" ", self.mark),))
        # Single spaces are nearly all, and need no pattern.
        others = Replace(rf"(?! [^\s{self.mark}])\s+{regex.escape(self.mark)}?", " ", True)
        return Normalizers((Strip(), others, Replace(" ", self.mark)))

    def _prefix(self, text: str) -> Prepend:
        return Prepend("" if self.prepend == "never" or text.startswith(self.mark) else self.mark)

    def apply(self, text: str) -> tuple[str, Offsets]:
        text, offsets = self._marking.apply(text)
        if prefix := text and self._prefix(text).content:
            return prefix + text, offsets.then(Offsets.of([Edit(0, 1, 0, 0)]))
        return text, offsets

    def normalized(self, text: str) -> str:
        # `str.split` takes these four for whitespace too.
        if self.by_words and not any(odd in text for odd in f"{self.mark}\x1c\x1d\x1e\x1f"):
            text = self.mark.join(text.split())
        else:
            text = self._marking.normalized(text)
        return self._prefix(text).normalized(text)

    def decoded(self, data: bytes) -> bytes:
        data = data.replace(self.mark.encode(), b" ")
        return data if self.prepend == "never" else data.removeprefix(b" ")


@dataclass(frozen=True)
class _SpaceAroundChinese(Normalizer):
    title = ""

    def apply(self, text: str) -> tuple[str, Offsets]:
        edges = (edge for m in regex.finditer(f"[{_CHINESE}]", text) for edge in m.span())
        return rewritten(text, ((edge, edge, " ") for edge in edges))

    def normalized(self, text: str) -> str:
        return regex.sub(f"[{_CHINESE}]+", lambda run: f" {'  '.join(run[0])} ", text)


@dataclass(frozen=True)
class BertNormalizer(Normalizer):
    clean: bool = True  # drops control characters, and makes all whitespace a space
    chinese: bool = True  # makes each Han character a word
    strip_accents: bool = True
    lowercase: bool = True

    @property
    def title(self) -> str:
        return "BERT, uncased" if self.lowercase else "BERT"

    @cached_property
    def _steps(self) -> Normalizers:
        steps: list[Normalizer] = []
        if self.clean:
            steps += (Replace(space, " ") for space in "\t\n\r")
            steps.append(Replace(r"[\p{Cc}\p{Cf}\p{Co}\ufffd]+", "", is_regex=True))
            steps.append(Replace(r"[^\S ]", " ", is_regex=True))
        if self.chinese:
            steps.append(_SpaceAroundChinese())
        if self.strip_accents:
            steps += UnicodeForm("NFD"), Replace(r"\p{Mn}+", "", is_regex=True)
        if self.lowercase:
            steps.append(Lowercase())
        return Normalizers(tuple(steps))

    def apply(self, text: str) -> tuple[str, Offsets]:
        return self._steps.apply(text)

    @cached_property
    def _ascii_table(self) -> tuple[bytes, bytes]:
        return cast(tuple[bytes, bytes], ascii_table(self._steps.normalized))

    def normalized(self, text: str) -> str:
        text = utf8(text).translate(*self._ascii_table).decode("utf-8", "surrogatepass")
        if text.isascii():
            return text
        # The other runs go through the steps together. No step makes or changes a |.
        parts = _NOT_ASCII_RUNS.split(text)
        runs = dict.fromkeys(parts[1::2])
        changed = dict(zip(runs, self._steps.normalized("|".join(runs)).split("|"), strict=True))
        parts[1::2] = map(changed.__getitem__, parts[1::2])
        return "".join(parts)


@dataclass(frozen=True)
class ClipCleaning(Normalizer):
    """Like CLIP's code, it repairs the text with ftfy, undoes HTML escapes, tidies spaces."""

    title = "CLIP's cleaning"

    @property
    def takes_linear_time(self) -> bool:
        return False

    def normalized(self, text: str) -> str:
        import ftfy

        return " ".join(html.unescape(html.unescape(ftfy.fix_text(text))).split()).lower()

    def apply(self, text: str) -> tuple[str, Offsets]:
        """ftfy does not say what it changed, so the words before and after are lined up."""
        cleaned = self.normalized(text)
        old, new = (list(regex.finditer(r"[^\s\x1c-\x1f]+", each)) for each in (text, cleaned))
        matcher = SequenceMatcher(None, [word[0].lower() for word in old], [w[0] for w in new])
        edits: list[Edit] = []
        for kind, a, b, c, d in matcher.get_opcodes():
            if kind == "equal":
                for was, now in zip(old[a:b], new[c:d], strict=True):
                    if len(was[0]) == len(now[0]):  # then only its place has changed
                        edits.append(Edit(now.start() - 1, now.start(), was.start(), was.start()))
                    else:
                        edits.append(Edit(*now.span(), *was.span()))
            elif c < d:
                start = old[a].start() if a < len(old) else len(text)
                end = old[b - 1].end() if a < b else start
                edits.append(Edit(new[c].start(), new[d - 1].end(), start, end))
        return cleaned, Offsets.of(edits)
