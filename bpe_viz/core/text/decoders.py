"""The way back from tokens to text, where an opened file lays it down."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.normalizers import Replace
from bpe_viz.core.text.spelling import from_gpt2, is_partial
from bpe_viz.core.text.splitting import SPACE_MARK

_BYTE_NAME = regex.compile(r"<0x([0-9A-Fa-f]{2})>")
_STRAY_BYTE = regex.compile("[\udc80-\udcff]")
_CLEANED_UP = {
    " .": ".", " ?": "?", " !": "!", " ,": ",", " ' ": "'", " n't": "n't", " 'm": "'m",
    " do not": " don't", " 's": "'s", " 've": "'ve", " 're": "'re",
}  # fmt: skip


class NamedToken(NamedTuple):
    name: str  # as the tokenizer's file spells it
    kind: Literal["text", "byte", "control", "unknown"]


class Decoder(ABC):
    @abstractmethod
    def decode(self, tokens: Sequence[NamedToken], as_text: bool) -> bytes:
        """Turn tokens into text. With `as_text`, stray bytes become U+FFFD as in the library."""


def _text(data: bytes) -> str:
    """Bytes that form no character are carried through the steps as lone surrogates."""
    return data.decode("utf-8", "surrogateescape")


def _data(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _joined_bytes(names: list[str]) -> bytes:
    return bytes.fromhex("".join(name[3:5] for name in names))


@dataclass(frozen=True)
class StepDecoder(Decoder):
    """The decoder of a tokenizer.json. Without any step, tokens are joined by spaces."""

    steps: tuple[Mapping[str, Any], ...] | None

    def decode(self, tokens: Sequence[NamedToken], as_text: bool) -> bytes:
        names = [token.name for token in tokens]
        for step in self.steps or ():
            names = list(_decoded(step, names, as_text))
        return _data(("" if self.steps is not None else " ").join(names))


def _decoded(step: Mapping[str, Any], names: list[str], as_text: bool) -> Iterator[str]:
    match step["type"]:
        case "ByteLevel":
            yield _text(b"".join(from_gpt2(name) or _data(name) for name in names))
        case "Fuse":
            yield "".join(names)
        case "Replace":
            [(kind, pattern)] = step["pattern"].items()
            yield from map(Replace(pattern, step["content"], kind == "Regex").normalized, names)
        case "Strip":
            yield from (_stripped(name, step) for name in names)
        case "Metaspace":
            for at, name in enumerate(names):
                drops_marks = at == 0 and step["prepend_scheme"] != "never"
                yield name.replace(step["replacement"], "" if drops_marks else " ")
        case "BPEDecoder":
            for at, name in enumerate(names, 1):
                yield name.replace(step["suffix"], "" if at == len(names) else " ")
        case "WordPiece":
            for at, name in enumerate(names):
                if at:
                    is_inside = name.startswith(step["prefix"])
                    name = name.removeprefix(step["prefix"]) if is_inside else f" {name}"
                for spaced, tidy in _CLEANED_UP.items() if step["cleanup"] else ():
                    name = name.replace(spaced, tidy)
                yield name
        case "ByteFallback":
            for are_bytes, run in groupby(names, lambda name: bool(_BYTE_NAME.fullmatch(name))):
                if not are_bytes:
                    yield from run
                elif is_partial(data := _joined_bytes(list(run))) and as_text:
                    yield from "\ufffd" * len(data)
                else:
                    yield _text(data)


def _stripped(name: str, step: Mapping[str, Any]) -> str:
    for _ in range(min(step["start"], len(name))):
        name = name.removeprefix(step["content"])
    for _ in range(min(step["stop"], len(name))):
        name = name.removesuffix(step["content"])
    return name


@dataclass(frozen=True)
class SentencePieceDecoder(Decoder):
    """The decoder of a .model file. Control tokens, such as `<s>`, add no text."""

    leading_marks: Literal["kept", "first", "all"]  # which of them are dropped
    unknown: str = " ⁇ "
    rules: bytes = field(default=b"", repr=False)  # a `NormalizerSpec` that rewrites the result

    def decode(self, tokens: Sequence[NamedToken], as_text: bool) -> bytes:
        parts, at_start = list[str](), self.leading_marks != "kept"
        for kind, run in groupby(tokens, lambda token: token.kind):
            names = [token.name for token in run]
            if kind == "byte":
                parts.append(_text(_joined_bytes(names)))
            elif kind == "unknown":
                parts.append(self.unknown * len(names))
            for name in names if kind == "text" else ():
                if at_start := at_start and not (parts and parts[-1]):
                    name, at_start = name.removeprefix(SPACE_MARK), self.leading_marks == "all"
                parts.append(name.replace(SPACE_MARK, " "))
        text = "".join(parts)
        if as_text or self.rules:
            text = _STRAY_BYTE.sub("\ufffd", text)
        return _data(self._rewritten(text) if self.rules else text)

    def _rewritten(self, text: str) -> str:
        from google.protobuf.message import DecodeError
        from sentencepiece import SentencePieceProcessor
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        model = ModelProto()
        model.pieces.add(piece="\x01unknown", type=ModelProto.SentencePiece.UNKNOWN)
        model.pieces.add(piece="\x01normal")
        try:
            model.normalizer_spec.ParseFromString(self.rules)
            library = SentencePieceProcessor(model_proto=model.SerializeToString())
            return str(library.normalize(text))
        except (DecodeError, RuntimeError, OSError, ValueError):
            raise BpeVizError("Its rules for decoding are damaged.") from None
