"""Reading the decoder of a tokenizer.json."""

from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.decoders import StepDecoder
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common.errors import NotReproducible
from bpe_viz.formats.common.huggingface_stages import followable_pattern, metaspace_of, steps_of


def _checked(step: dict[str, Any]) -> dict[str, Any]:
    """Return a step's options, complete and named as in version 1.0 of the layout."""
    match step["type"]:
        case "Fuse" | "ByteFallback":
            return {}
        case "ByteLevel":
            return {"add_prefix_space": False, "trim_offsets": False}
        case "BPEDecoder":
            return {"suffix": take(step, "suffix", str)}
        case "WordPiece":
            return {"prefix": take(step, "prefix", str), "cleanup": take(step, "cleanup", bool)}
        case "Metaspace":
            marking = metaspace_of(step, by_words=False)
            return {"replacement": marking.mark, "prepend_scheme": marking.prepend, "split": True}
        case "Strip":
            ends = {end: take(step, end, int) for end in ("start", "stop")}
            return {"content": take(step, "content", str), **ends}
        case "Replace":
            literal = optional(step.get("pattern"), "String", str)
            pattern = {"String": literal} if literal else {"Regex": followable_pattern(step)}
            return {"pattern": pattern, "content": take(step, "content", str)}
    raise NotReproducible(f"it has the decoder {shortened(step['type'])}")


def decoder_of(stored: dict[str, Any] | None) -> StepDecoder:
    if stored is None:
        return StepDecoder(None)
    steps = steps_of(stored, "decoders")
    if len(steps) > 16:
        raise BpeVizError("It chains more than 16 decoders.")
    return StepDecoder(tuple({"type": step["type"], **_checked(step)} for step in steps))
