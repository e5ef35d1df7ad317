from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Bytes: TypeAlias = bytes | bytearray | NDArray[np.uint8]
_Int32s: TypeAlias = NDArray[np.int32]
_Int64s: TypeAlias = NDArray[np.int64]
_Floats: TypeAlias = NDArray[np.float64]
# It is told how much is done and the total, which is 0 if unknown. It may raise to stop the work.
_Report: TypeAlias = Callable[[int, int], None] | None

BUILT_FROM: str
CLASS_FLAGS: dict[str, int]
CLUSTER_FLAGS: dict[str, int]
SUBSTRING: np.dtype[np.void]

@final
class CharacterClasses:
    def __new__(cls, describe: Callable[[int, int], _Bytes]) -> CharacterClasses: ...

def count_characters(
    text: _Bytes, offsets: _Int64s, counts: _Int64s, report: _Report
) -> tuple[_Int64s, _Int64s]: ...
def mark_lines(lines: bytes, collapses: bool, report: _Report) -> bytes: ...
def split_words(
    text: bytes,
    classes: CharacterClasses,
    split: str,
    digits: Literal["singly", "in runs"] | None,
    digits_first: bool,
    report: _Report,
) -> tuple[_Int32s, _Int32s]: ...

@final
class WordTable:
    def __init__(self, room: int = ...) -> None: ...
    def __len__(self) -> int: ...
    @property
    def text_size(self) -> int: ...
    def contents(self) -> tuple[NDArray[np.uint8], _Int32s, _Int64s]: ...
    def add(
        self, text: _Bytes, starts: _Int32s, ends: _Int32s, weights: _Int64s | None, report: _Report
    ) -> _Int32s: ...

def find_clusters(text: bytes, classes: CharacterClasses, report: _Report) -> _Int32s: ...

@final
class Rewriter:
    def __new__(cls, for_separators: bytes) -> Rewriter: ...
    @property
    def size(self) -> int: ...
    def rewrite(
        self,
        text: _Bytes,
        starts: _Int32s,
        ends: _Int32s,
        learn: Callable[[bytes, _Int64s], tuple[_Bytes, _Int64s]],
        report: _Report,
    ) -> NDArray[np.uint8]: ...

@final
class Speller:
    def __new__(
        cls,
        *,
        is_bytes: bool,
        first: dict[int, int],
        inner: dict[int, int],
        last: dict[int, int] | None,
        marker: int,
        fallback: Sequence[int],
        fuses_unknowns: bool,
    ) -> Speller: ...
    def spell(
        self, text: _Bytes, offsets: _Int64s, unknown: int, report: _Report
    ) -> tuple[_Int32s, _Int64s]: ...

@final
class MergeTable:
    def __new__(
        cls, merges: Sequence[tuple[int, int, int]], report: _Report, priorities: Sequence[int] = ()
    ) -> MergeTable: ...
    def merge_word(self, symbols: Sequence[int], step: int) -> tuple[list[int], list[int]]: ...
    def merge_words(
        self, ids: _Int32s, offsets: _Int64s, step: int, report: _Report
    ) -> tuple[_Int32s, _Int64s]: ...
    def savings(
        self, ids: _Int32s, offsets: _Int64s, counts: _Int64s, step: int, report: _Report
    ) -> _Int64s: ...

def cut_at_seams(
    text: _Bytes, offsets: _Int64s, is_seam: _Bytes, report: _Report
) -> tuple[_Int32s, _Int64s]: ...
def join_pieces(
    pieces: _Int32s, firsts: _Int64s, ids: _Int32s, offsets: _Int64s, report: _Report
) -> tuple[_Int32s, _Int64s]: ...
def recover_merges(text: _Bytes, offsets: _Int64s, report: _Report) -> _Int32s: ...

@final
class Trie:
    def __new__(cls, text: _Bytes, offsets: _Int64s, ids: _Int32s, report: _Report) -> Trie: ...
    def longest_matches(
        self,
        text: _Bytes,
        offsets: _Int64s,
        prefix: bytes,
        longest_word: int,
        unknown: int,
        report: _Report,
    ) -> tuple[_Int32s, _Int64s]: ...

def last_halves(
    text: _Bytes, offsets: _Int64s, scores: NDArray[np.float64], report: _Report
) -> _Int32s: ...

@final
class BestPaths:
    def __new__(
        cls,
        trie: Trie,
        scores: _Floats,
        unknown_score: float,
        sums_like: str,
        fallback: Sequence[int],
    ) -> BestPaths: ...
    def encode(
        self, text: _Bytes, offsets: _Int64s, unknown: int, report: _Report
    ) -> tuple[_Int32s, _Int64s]: ...

def as_list(ids: _Int32s, report: _Report) -> list[int]: ...

@final
class TokenTable:
    def __new__(cls, texts: Sequence[bytes]) -> TokenTable: ...
    def restrict(
        self,
        traits: Sequence[tuple[int, int, int, int]],
        most_width: int,
        barred: tuple[int, int],
        taken: Iterable[bytes],
    ) -> None: ...

@final
class MergeTrainer:
    def __new__(
        cls,
        ids: _Int32s,
        offsets: _Int64s,
        weights: _Int64s,
        tokens: TokenTable,
        *,
        merges: int,
        tie: str,
        min_count: int,
        most_text: int,
        by_ratio: bool,
        forced: Mapping[int, tuple[int, int]],
        keeps_steps: bool,
        report: _Report,
        in_race: bool = False,
    ) -> MergeTrainer: ...
    @property
    def finished_rounds(self) -> int: ...
    def advance(self, budget: int) -> str | None: ...
    def record(self) -> tuple[_Int64s, list[NDArray[Any]], _Int64s, _Int32s]: ...

@final
class ParityTrainer:
    def __new__(
        cls, languages: Iterable[MergeTrainer], sides: Iterable[MergeTrainer], whole: MergeTrainer
    ) -> ParityTrainer: ...
    @property
    def finished_rounds(self) -> int: ...
    def advance(self, budget: int) -> str | None: ...
    def turns(self) -> _Int32s: ...

@final
class CodedWords:
    def __new__(cls, codes: _Int32s, counts: _Int64s, alphabet: int) -> CodedWords: ...

@final
class SubstringCounter:
    def __new__(
        cls, text: CodedWords, scripts: _Int32s, marks: _Int32s, longest: int, report: _Report
    ) -> SubstringCounter: ...
    def count_longer(self, is_promising: NDArray[np.uint8]) -> NDArray[np.void]: ...

def log_sum(a: float, b: float) -> float: ...

@final
class Chains:
    def __new__(
        cls, text: CodedWords, seed: NDArray[np.void], are_starting: bool, report: _Report
    ) -> Chains: ...
    def keep(self, tokens: _Int32s, scores: _Int64s) -> None: ...
    def sum_paths(self, report: _Report) -> _Floats: ...
    def expected_counts(
        self, before: _Floats, after: _Floats, odd: bool, report: _Report
    ) -> _Floats: ...

def removal_losses(
    ending: Chains, second_half: bool, report: _Report
) -> tuple[_Int64s, _Int64s]: ...
