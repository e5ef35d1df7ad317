"""GPT-2's words are found from each byte's neighbours, eight bytes at a time."""

from itertools import product

import regex

from bpe_viz.core.support.progress import let_others_run
from bpe_viz.core.text.counting.scanning import scanned
from bpe_viz.core.text.splitting import PATTERNS, Splitter


def test_gpt2s_words_in_every_short_mix_of_classes_and_sizes():
    mixes = ["".join(mix) for mix in product(" \n\xa0\u3000s日1.'", repeat=4)]
    text = b"\xff".join(mix.encode() for mix in mixes)
    starts, ends = scanned(text, Splitter.of("gpt2").known, let_others_run)
    words = [text[start:end].decode() for start, end in zip(starts, ends, strict=True)]
    pattern = regex.compile(PATTERNS["gpt2"])
    assert words == [word for mix in mixes for word in [*pattern.findall(mix), ""]][:-1]
