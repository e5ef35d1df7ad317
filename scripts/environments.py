"""What the scripts share that run the tests in an environment other than .venv."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path

import bootstrap

_PROJECT = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DEPENDENCIES: list[str] = _PROJECT["dependencies"]
PYINSTALLER = "pyinstaller>=6.16"
_LINTERS = ("cython-lint", "import-linter", "mypy", "ruff", "types-")
TEST_TOOLS: list[str] = [
    name for name in _PROJECT["optional-dependencies"]["dev"] if not name.startswith(_LINTERS)
]


def package_name(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]*", requirement)[0]).lower()


def folder(name: str) -> Path:
    """Where an environment is kept: BPE_VIZ_WINE names the place of "wine"."""
    path = Path(os.environ.get(f"BPE_VIZ_{name.upper()}") or bootstrap.ROOT / f".venv-{name}")
    path.mkdir(parents=True, exist_ok=True)
    return path.resolve()


def run(*command: object, **options: object) -> str:
    """The command's output. Its failure ends the script."""
    parts = [str(part) for part in command]
    done = subprocess.run(parts, stdout=subprocess.PIPE, text=True, **options)
    if done.returncode:
        sys.exit(f"{done.stdout}This failed: {' '.join(parts)}")
    return done.stdout


def uv(*arguments: object, **options: object) -> str:
    program = shutil.which("uv", path=bootstrap.PYTHON.parent) or shutil.which("uv")
    if not program:
        sys.exit("This needs uv, which scripts/test.py installs.")
    return run(program, "--quiet", *arguments, **options)


def install_once(home: Path, install: Callable[[], None]) -> None:
    """And again whenever the requirements change."""
    wanted = ascii(
        (DEPENDENCIES, TEST_TOOLS, PYINSTALLER, bootstrap.OLD_PACKAGES, bootstrap.MAKERS)
    )
    stamp = home / "installed"
    if not (stamp.exists() and stamp.read_text() == wanted):
        stamp.unlink(missing_ok=True)
        install()
        stamp.write_text(wanted)


def install_peers(prefix: Path, *options: object) -> None:
    """The packages that tests read or run apart, in the folders where they look for them."""
    for name, packages in (
        (bootstrap.OLD_TOKENIZERS.name, bootstrap.OLD_PACKAGES),
        ("tokenizer-makers", bootstrap.MAKERS),
    ):
        uv("pip", "install", *options, "--no-deps", "--target", prefix / name, *packages)


def variables() -> dict[str, str]:
    """The checkout is not installed, so that one environment serves any."""
    found = dict(os.environ, PYTHONPATH=str(bootstrap.ROOT))
    found.pop("PYTHONDONTWRITEBYTECODE", None)
    return found
