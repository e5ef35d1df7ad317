"""Timing calls and whole processes."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

REPEATS = 5


def report(what, figure):
    print(f"| {what} | {figure} |", flush=True)


def timed(call):
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def median_time(call):
    return statistics.median(timed(call) for _ in range(REPEATS))


def ms(seconds):
    return f"{1000 * seconds:.1f} ms" if seconds < 0.02 else f"{1000 * seconds:.0f} ms"


def _once(arguments, env):
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, *map(str, arguments)], env=os.environ | env, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def race(commands, repeats=REPEATS):
    """{name: (Python's arguments, environment)} to {name: (seconds, MB)}, as medians.

    They take turns, so that a slow minute of the machine falls on all alike.
    BPE_VIZ_REPEATS overrides how often each runs.
    """
    repeats = int(os.environ.get("BPE_VIZ_REPEATS", repeats))
    runs = [{name: _once(*command) for name, command in commands.items()} for _ in range(repeats)]
    return {
        name: tuple(statistics.median(run[name][at] for run in runs) for at in (0, 1))
        for name in commands
    }


def corpus_path():
    return Path(sys.argv[1])


def install(corpus, folder, python=sys.executable):
    """Install the wheel that run.py left beside the corpus. Return the environment that uses it."""
    wheel = next(corpus.with_name("wheel").glob("*.whl"))
    options = ("--quiet", "--no-deps", "--no-index", "--target", folder)
    subprocess.run(
        [python, "-m", "pip", "install", *options, wheel], check=True, capture_output=True
    )
    return {"PYTHONPATH": str(folder)}
