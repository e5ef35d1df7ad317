"""What the Code view adds to a frame and to a jump: python benchmarks/code_view.py CORPUS

Each is timed until it is painted, and given at the 95th percentile.
"""

import random
from functools import partial

from driving import both, open_corpus, painted, playback, watch, window

from bpe_viz.story.moment import Beat, Moment

HELPERS = "count_pairs", "merge_all", "merge", "best_path", "removal_losses"


def frames():
    times = []
    for share in (0, 0.8):
        playback.seek(Moment.after(max(1, int(share * playback.rounds))))
        playback.toggle()
        playback.clock.stop()
        painted(lambda: None)
        times += [painted(partial(playback.advance, 1 / 60)) for _ in range(300)]
        playback.pause()
    return times


def jumps(seed):
    draw = random.Random(seed)
    rounds = [draw.randrange(1, playback.rounds) for _ in range(60)]
    return [painted(partial(playback.go_to_round, round, Beat.PICK)) for round in rounds]


code = window.session.code
for algorithm in ("BPE", "WordPiece by ratio", "Unigram"):
    watch(partial(open_corpus, algorithm))
    frames()  # so that no row pays for filling the caches
    for seed, (title, helpers) in enumerate((("hidden", ()), ("shown", ()), ("open", HELPERS))):
        code.show(title != "hidden")
        code.open_only(*helpers)
        print(f"{algorithm}, code {title}: frame {both(frames())}, jump {both(jumps(seed))}")
code.show(False)
window.leave()
