"""Run the tests with every dependency at its lowest version: python3 scripts/floors.py [ARGS]

ARGS go to pytest. The environment is kept in .venv-floors, or where BPE_VIZ_FLOORS says.
"""

import subprocess
import sys

import bootstrap
import environments
from environments import DEPENDENCIES, TEST_TOOLS, uv

HOME = environments.folder("floors")
VENV = HOME / "venv"
PYTHON = VENV / bootstrap.PYTHON.relative_to(bootstrap.VENV)
# The oldest wheels exist only for the oldest Python.
PYTHON_VERSION = "3.11"


def install() -> None:
    bootstrap.say(f"Installing the lowest versions in {VENV}")
    uv("venv", "--clear", "--no-python-downloads", "--python", PYTHON_VERSION, VENV)
    inside = ("--python", PYTHON)
    lowest = ("--resolution", "lowest-direct", "--only-binary", ":all:", "--no-annotate")
    resolved = uv("pip", "compile", *inside, *lowest, bootstrap.ROOT / "pyproject.toml")
    direct = {environments.package_name(line) for line in DEPENDENCIES}
    pins = [line for line in resolved.splitlines() if environments.package_name(line) in direct]
    tools = [line for line in TEST_TOOLS if environments.package_name(line) not in direct]
    bootstrap.say(" ".join(pins))
    uv("pip", "install", *inside, *pins, *tools)
    environments.install_peers(VENV, *inside)
    # transformers, which runs in a process of its own, needs newer ones than our lowest.
    beside = ("--target", VENV / bootstrap.OLD_TOKENIZERS.name)
    uv("pip", "install", *inside, *beside, "huggingface-hub", "regex", "numpy")
    # Exports must load in the newest tokenizers too, which is not the one installed here.
    uv("pip", "install", *inside, "--no-deps", "--target", VENV / "tokenizers-1", "tokenizers==1.*")


def main() -> int:
    bootstrap.prepare(development=True)  # which also compiles the kernels in the checkout
    environments.install_once(HOME, install)
    command = [PYTHON, "-m", "pytest", *sys.argv[1:]]
    return subprocess.call(command, cwd=bootstrap.ROOT, env=environments.variables())


if __name__ == "__main__":
    sys.exit(main())
