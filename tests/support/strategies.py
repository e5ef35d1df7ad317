from hypothesis import strategies as st

from bpe_viz import Settings
from bpe_viz.core.text.splitting import PATTERNS
from bpe_viz.core.tokenizer.settings import CHOICES

_BITS = [
    *"aAbsStdmlvre'1 \n\r\t/.-_",
    "  ",
    "ll",
    "ſ",
    "é",
    "É",
    "ǅ",
    "ʰ",
    "中",
    "\u0301",
    "\u093f",
]
_BITS += ["\xa0", "\x85", "\x1c", "\u2028", "²", "٣", "🦊", "<|e|>", "<|e|>x", "<|", "\0"]

awkward = st.lists(st.sampled_from(_BITS), max_size=60).map("".join)
runs = st.lists(st.tuples(st.sampled_from("ab "), st.integers(1, 40)), max_size=8).map(
    lambda parts: "".join(letter * times for letter, times in parts)
)
corpora = st.one_of(st.text("ab ", max_size=70), st.text("abc_ é", max_size=70), runs, awkward)
specials = st.sampled_from([(), ("<|e|>",), ("<|e|>", "<|e|>x", "ab")])


@st.composite
def all_settings(draw):
    """Of plain BPE."""
    choices = CHOICES | {"algorithm": ["bpe"], "split": [*PATTERNS, "bert"]}
    values = {name: draw(st.sampled_from(among)) for name, among in choices.items()}
    kind = draw(st.sampled_from(["plain", "plain", "marker", "pattern"]))
    if kind == "marker":
        values |= {"alphabet": "chars", "split": "whitespace"}
        values |= {"end_of_word": draw(st.sampled_from(["_", "ab"]))}
        values |= {"attach_marker": draw(st.booleans())}
    elif kind == "pattern":
        values["pattern"] = draw(st.sampled_from([r"a*", r"(a)(b)|\s", r"\w+", r".{3}"]))
    return Settings(
        **values,
        merges=draw(st.integers(0, 40)),
        min_count=draw(st.integers(1, 3)),
        specials=draw(specials),
    )
