"""What a tokenizer's stages can need from a file format."""

from enum import Enum, auto


class Feature(Enum):
    """A stage lists those it uses, and a format those it holds. Export checks in this order."""

    DNA = auto()
    LONGEST_MATCH_ON_BYTES = auto()
    TIED_MERGES = auto()
    TIES_BY_FIRST_TOKEN = auto()
    OVERLAPPING_SPECIALS = auto()
    WORDPIECE = auto()
    UNIGRAM = auto()
    BYTES = auto()
    CHARACTERS = auto()
    MISSING_BYTES = auto()
    END_OF_WORD_MARKER = auto()
    WHOLE_WORDS = auto()
    CHAINED_SPLIT = auto()
    PREFIX_SPACE = auto()
    STRIPPING_SPECIALS = auto()
    BYTE_FALLBACK = auto()
    FUSED_UNKNOWNS = auto()
    BYTES_WITH_MARKER = auto()
    BYTE_SPLIT = auto()
    EMPTY_TOKEN = auto()
    NORMALIZER = auto()
