"""The tokens of a GGUF file, and which of them llama.cpp looks for in a text."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import BYTE_NAMES, escaped
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.formats.gguf.header import Header
from bpe_viz.formats.sentencepiece import PieceType

KEY = "tokenizer.ggml."
_LOOKED_FOR = (PieceType.CONTROL, PieceType.UNKNOWN, PieceType.USER_DEFINED)
# Converters often give these the wrong type, so llama.cpp makes them control tokens by name.
_ENDINGS = (
    "<|eot_id|>", "<|eot|>", "<|im_end|>", "<|end|>", "<|return|>", "<|call|>", "<|flush|>",
    "<|calls|>", "<end_of_turn>", "<|endoftext|>", "</s>", "<|eom_id|>", "<EOT>", "_<EOT>",
    "[EOT]", "[EOS]", "<|end_of_text|>", "<end_of_utterance>", "<eos>", "<turn|>",
    "<|tool_response>", "<｜end▁of▁sentence｜>", "[e~[", "<|ifm|im_end|>",
)  # fmt: skip
# So it does with one name from each row, unless the file has one of that row's keys.
_INFILLING = {
    "fim_pre prefix": "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> "
    "<|code_prefix|> <|prefix|>",
    "fim_suf suffix": "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> "
    "<|code_suffix|> <|suffix|>",
    "fim_mid middle": "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> "
    "<|code_middle|> <|middle|>",
    "fim_pad": "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
    "fim_rep": "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
    "fim_sep": "<|file_sep|>",
}
_ALWAYS_FOUND = ("<|channel|>", "<|message|>", "<|start|>", "<|constrain|>")
_MASK_SWALLOWS_SPACE = (
    "jina-v2-de", "jina-v2-es", "jina-v2-code", "mmbert", "nomic-bert-moe", "jina-bert-v3",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Tokens:
    """A token's id is its place in these lists."""

    header: Header
    names: list[str]
    ids: dict[str, int]

    @staticmethod
    def of(header: Header) -> "Tokens":
        listed = header.array(KEY + "tokens", bytes)
        if not listed:
            raise BpeVizError("Its header lists no tokens.")
        check_size(len(listed), 0)
        names = [escaped(data) or f"[EMPTY_{id}]" for id, data in enumerate(listed)]
        ids = {name: id for id, name in enumerate(names)}
        if len(ids) < len(names):
            twice = next(name for id, name in enumerate(names) if ids[name] != id)
            raise BpeVizError(f"The token {shortened(twice)!r} is listed twice.")
        return Tokens(header, names, ids)

    def _one_each(self, key: str, default: int, *kinds: type) -> list[float]:
        values = self.header.array(KEY + key, *kinds) or [default] * len(self.names)
        if len(values) < len(self.names):
            raise BpeVizError(
                f"It has {len(self.names):,} tokens, but its {KEY}{key} lists {len(values):,}."
            )
        return values[: len(self.names)]

    @cached_property
    def scores(self) -> list[float]:
        scores = list(map(float, self._one_each("scores", 0, float, int)))
        if not all(map(isfinite, scores)):
            raise BpeVizError("A token's score is not a number.")
        return scores

    @cached_property
    def types(self) -> list[float]:
        """Each token's `PieceType`, once llama.cpp has corrected those that it knows by name."""
        ids, types = self.ids, self._one_each("token_type", PieceType.NORMAL, int)
        controls = [name for name in _ENDINGS if name in ids]
        for keys, names in _INFILLING.items():
            if not any(f"{KEY}{key}_token_id" in self.header.values for key in keys.split()):
                controls += [name for name in names.split() if name in ids][:1]
        corrected = dict.fromkeys(controls, PieceType.CONTROL)
        corrected |= dict.fromkeys(_ALWAYS_FOUND, PieceType.USER_DEFINED)
        if ids.keys() & {"<|call|>", "<|calls|>"} and ids.keys() & {"<|return|>", "<|flush|>"}:
            corrected["<|end|>"] = PieceType.USER_DEFINED
        if ids.keys() & {"<|tool_response>", "<|plamo:eos|>", '<rfl:parameter name="'}:
            corrected["</s>"] = PieceType.NORMAL  # in these vocabularies it is an HTML tag
        for name in corrected.keys() & ids.keys():
            types[ids[name]] = corrected[name]
        return types

    @cached_property
    def fallback(self) -> tuple[int, ...]:
        """The ids of `<0x00>` to `<0xFF>`, or none."""
        ids = tuple(self.ids[name] for name in BYTE_NAMES if name in self.ids)
        if 0 < len(ids) < len(BYTE_NAMES):
            raise BpeVizError("It falls back to bytes, but lacks some of them.")
        return ids

    def _with_stripping(self, special: Special) -> Special:
        """GGUF has no place for tokens that swallow whitespace, so llama.cpp goes by the model."""
        keys = KEY + "pre", "general.architecture", "general.name"
        split, architecture, name = (escaped(self.header.get(key, bytes, b"")) for key in keys)
        if any(known in f"{split} {architecture}" for known in _MASK_SWALLOWS_SPACE):
            return replace(special, lstrip=special.text == "<mask>")
        if "phi-3" in name.lower() or "phi3" in name.lower():
            return replace(special, rstrip=special.text not in ("<unk>", "<s>", "<|endoftext|>"))
        return replace(special, lstrip="modern-bert" in name.lower() and special.text == "[MASK]")

    @cached_property
    def looked_for(self) -> dict[int, Special]:
        """The special tokens, by id. User-defined ones are found even when the others are not."""
        return {
            id: self._with_stripping(
                Special(self.names[id], id, ordinary=kind == PieceType.USER_DEFINED)
            )
            for id, kind in enumerate(self.types)
            if kind in _LOOKED_FOR
        }

    @cached_property
    def set_apart(self) -> set[int]:
        """The special tokens, and the unused ones that only fill the vocabulary up to its size."""
        unused = (id for id, kind in enumerate(self.types) if kind == PieceType.UNUSED)
        return {*self.looked_for, *unused}
