"""In one process: encoding beside tiktoken, and the held-out curve."""

import tiktoken
from measuring import corpus_path, median_time, ms, report

from bpe_viz import Settings, train
from bpe_viz.analysis.curves import text_curve
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.splitting import PATTERNS

text = corpus_path().read_text("utf-8")[:10_000_000]
ours = train(corpus_path(), Settings(vocab_size=50_000, min_count=1)).tokenizer()
ranks = {ours.token(id): id for id in range(ours.vocab_size)}
theirs = tiktoken.Encoding(
    "ours", pat_str=PATTERNS["gpt2"], mergeable_ranks=ranks, special_tokens={}
)
assert ours.encode(text) == theirs.encode_ordinary(text)
mine, peer = (
    median_time(lambda: ours.encode(text)),
    median_time(lambda: theirs.encode_ordinary(text)),
)
report("Encoding 10 MB", f"{ms(mine)}; tiktoken {ms(peer)}; {mine / peer:.2f}×")
held_out = HeldOut.of("", text[-1_000_000:])
curve = median_time(lambda: text_curve(held_out, snapshot_of(ours), Progress()))
report("Held-out curve for 1 MB", ms(curve))
