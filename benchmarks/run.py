"""Measure every figure in docs/performance.md: python3 benchmarks/run.py [PART...]

The parts are listed in PARTS. Needs Linux and Debian's dict-gcide. What is measured is a wheel of
the checkout, which pip has just installed.
"""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))

import bootstrap
from measuring import install

GCIDE = Path("/usr/share/dictd/gcide.dict.dz")
DATA = bootstrap.VENV / "benchmark-data"
PARTS = (
    "training",
    "speed_and_memory",
    "first_run",
    "stopping",
    "algorithms",
    "extending",
    "variants_of_bpe",
    "auditing",
    "shrinking",
    "data_sets",
    "many_parts",
    "grading",
    "checking",
    "web_page",
    "library",
    "families",
    "window",
    "code_view",
    "waits",
    "keystrokes",
)


def main() -> None:
    if not GCIDE.exists():
        sys.exit(f"{GCIDE} is missing. Install the package dict-gcide.")
    bootstrap.prepare(development=True)
    bootstrap.pip_install("gigabpe", "gigabpe")
    DATA.mkdir(exist_ok=True)
    corpus = DATA / "gcide.txt"
    if not corpus.exists():
        corpus.write_bytes(gzip.decompress(GCIDE.read_bytes()).decode("latin-1").encode())
    for folder in ("wheel", "installed"):
        shutil.rmtree(DATA / folder, ignore_errors=True)
    build = ("-m", "hatchling", "build", "--target", "wheel", "--directory", DATA / "wheel")
    subprocess.run([bootstrap.PYTHON, *build], cwd=bootstrap.ROOT, check=True)
    env = os.environ | install(corpus, DATA / "installed", bootstrap.PYTHON)
    env["BPE_VIZ_HOME"] = str(DATA / "home")
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    if not (env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")):
        env["QT_QPA_PLATFORM"] = "offscreen"
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part.title()}\n", flush=True)
        script = Path(__file__).resolve().with_name(f"{part}.py")
        subprocess.run([bootstrap.PYTHON, script, corpus], cwd=DATA, env=env, check=True)


main()
