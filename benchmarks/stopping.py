"""How long `bpe-viz train` takes to end after Ctrl+C, at moments spread over its whole run."""

import signal
import statistics
import subprocess
import sys
import time

from measuring import corpus_path, ms, report, timed

MOMENTS = 10
RUNS = {
    "40 MB": ["--vocab-size", "50000"],
    "40 MB unsplit": ["--split", "none", "--merges", "2000"],
    "`bert`": ["--preset", "bert", "--vocab-size", "30000"],
    "`unigram`": ["--preset", "unigram", "--vocab-size", "8000"],
}


def start(flags):
    def listen():  # a run in a shell's background inherits that Ctrl+C is ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, "-m", "bpe_viz", "train", corpus_path(), *flags]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=listen)


def wait_after_interrupt(flags, seconds):
    child = start(flags)
    time.sleep(seconds)
    child.send_signal(signal.SIGINT)
    return timed(child.wait)


for name, flags in RUNS.items():
    whole = timed(start(flags).wait)
    waits = [wait_after_interrupt(flags, whole * (at + 0.5) / MOMENTS) for at in range(MOMENTS)]
    report(f"Ctrl+C in {name}", f"median {ms(statistics.median(waits))}; longest {ms(max(waits))}")
