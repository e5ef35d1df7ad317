"""Small word-count exercises, the same for the same seed."""

import random

from bpe_viz.core.bpe.history import History
from bpe_viz.core.bpe.training import train_corpus
from bpe_viz.core.settings import Settings
from bpe_viz.core.text.corpus import Corpus

ROUNDS = 5
_FAMILIES = [
    "rain train trail rail grain grail brain strain",
    "stone tone store tore more stove tones note",
    "plan plant pant planet plane lane ant lanes",
    "read bread ready dream cream real deal lead",
    "cart art card hard chart part harp start",
    "sing ring sting string rings king thing thin",
]


def exercise(seed: int, tie_free: bool) -> History:
    # Only `random()` is promised to give the same numbers in every Python version.
    draw = random.Random(seed).random
    while True:  # some sets of words tie under any counts, so each try draws everything anew
        family = _FAMILIES[int(draw() * len(_FAMILIES))].split()
        words = sorted(family, key=lambda _: draw())[:5]
        table = Corpus.of_counts((word, 1 + int(draw() * 9)) for word in words)
        history = train_corpus(table, Settings.preset("characters", merges=ROUNDS))
        if not tie_free or all(history.round(k).tied == 1 for k in range(1, ROUNDS + 1)):
            return history
