"""What a file leaves open. The window asks the user, and the command line refuses."""

from pathlib import Path

from bpe_viz.core.errors import BpeVizError
from bpe_viz.reading.options import ReadOptions


class Question(BpeVizError):
    """`cause` says what is unclear, and `advice` names the flag that settles it."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.cause, self.advice = cause, advice
        self.paths: tuple[Path, ...] = ()  # of the files that raise the same question
        self.options = ReadOptions()  # under which it came up, and which an answer adds to

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".strip()


class UnknownEncoding(Question):
    """The file is not UTF-8. `excerpt` has some of its bytes, to try other encodings on."""

    def __init__(self, cause: str, advice: str, excerpt: bytes, offered: str = "cp1252") -> None:
        super().__init__(cause, advice)
        self.excerpt, self.offered = excerpt, offered


class UnclearField(Question):
    """The records cannot be read as they are. The user may choose fields, or plain text."""

    def __init__(self, cause: str, choices: tuple[str, ...], advice: str = "") -> None:
        super().__init__(cause, advice)
        self.choices = choices


class UnclearHeader(Question):
    """A table's first row could name its columns, or be a record like the others."""


class UnclearTotal(Question):
    """A row of a count table could be the word "total", or the sum of the other rows."""

    ADVICE = "Give --total-row keep if it is a word, or --total-row skip if it is the sum."

    def __init__(self, cause: str) -> None:
        super().__init__(cause, self.ADVICE)
