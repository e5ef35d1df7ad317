"""One pass over a file's text, for its size, its digest and what is worth a notice."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

import regex

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import separators_in
from bpe_viz.files.decoding import with_lf
from bpe_viz.files.source import too_large

_NO_BREAK_SPACES = ("\N{NO-BREAK SPACE}".encode(), "\N{NARROW NO-BREAK SPACE}".encode())
_VOICING_MARK = re.compile(rb"\xe3\x82[\x99\x9a]")  # of Japanese; `re` is the quicker at this


class Survey:
    def __init__(
        self, name: str, keep_line_ends: bool, progress: Progress, most: int, digests: bool = True
    ) -> None:
        self._name, self._keep_line_ends = name, keep_line_ends
        self._progress, self._most = progress, most
        self._digest = hashlib.sha256() if digests else None
        self._has_cr = self._has_decomposed = self._has_no_break = False
        self.size = 0  # of the text as it is trained on

    def read(self, blocks: Iterable[bytes]) -> None:
        seen = map(self._look_at, blocks)
        for block in seen if self._keep_line_ends else with_lf(seen):
            if self._digest:
                self._digest.update(block)
            self.size += len(block) - separators_in(block)
            if self.size > self._most:
                raise too_large(self._name, self._most)

    def _look_at(self, block: bytes) -> bytes:
        self._progress.check()
        self._has_cr = self._has_cr or b"\r" in block
        if not block.isascii():
            self._has_no_break = self._has_no_break or _holds_any(block, _NO_BREAK_SPACES)
            self._has_decomposed = self._has_decomposed or _has_decomposed_accent(block)
        return block

    @property
    def digest(self) -> str:
        return self._digest.hexdigest() if self._digest else ""

    @property
    def notices(self) -> list[str]:
        """Say what the text holds that training changes, or that explains odd tokens."""
        changes_cr = self._has_cr and not self._keep_line_ends
        found = [
            (changes_cr, "CR or CRLF line ends, which were read as LF."),
            (self._has_decomposed, "decomposed accents: to BPE, e plus an accent is not é."),
            (self._has_no_break, "no-break spaces: they look like spaces, but make other tokens."),
        ]
        return [f"{self._name} has {what}" for applies, what in found if applies]


def _holds_any(block: bytes, parts: Iterable[bytes]) -> bool:
    """Look for one byte of each part first, which is much faster and mostly settles it."""
    return any(part[0] in block and part in block for part in parts)


def _has_decomposed_accent(block: bytes) -> bool:
    # The byte CC starts the common combining accents.
    if not (b"\xcc" in block or (b"\xe3" in block and _VOICING_MARK.search(block))):
        return False
    accented = regex.findall(r".[\u0300-\u033f\u3099\u309a]", block.decode("utf-8", "ignore"))
    return any(unicodedata.normalize("NFC", pair) != pair for pair in set(accented))
