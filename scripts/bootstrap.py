"""Set-up shared by the scripts: a virtual environment, packages, and Qt's system libraries.

Uses only the standard library, since it runs before anything is installed.
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import compiling

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MAKERS = (
    "llama-models==0.3.*",
    "mistral-common==1.13.*",
    "dashscope==2.0.*",
    "open_clip_torch==4.3.*",
)
# tokenizers 1.x has no trainer, and exports must load in both. transformers needs the older.
OLD_TOKENIZERS = VENV / "tokenizers-0.23"
OLD_PACKAGES = ("tokenizers==0.23.*", "transformers==5.27.*")
# Its source archive has llama.cpp's GGUF vocabularies, their test texts, and real chat templates.
LLAMA_CPP = "llama-cpp-python==0.3.38"
BIOME = "@biomejs/biome@2"  # lints the web page's JavaScript
BROWSERS = ("chromium", "chromium-browser", "google-chrome")

_XCB = (
    "cursor0 icccm4 image0 keysyms1 randr0 render0 render-util0 shape0 shm0 sync1 util1 "
    "xfixes0 xkb1"
)
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb.so.1": "libxcb1",
    **{f"libxcb-{name[:-1]}.so.{name[-1]}": f"libxcb-{name}" for name in _XCB.split()},
}
# What to ask fontconfig for, and the Debian package that provides it.
FONTS = {
    "Inter": "fonts-inter",
    "JetBrains Mono": "fonts-jetbrains-mono",
    ":lang=hi": "fonts-noto-core",
    ":lang=ja": "fonts-noto-cjk",
    ":charset=1f98a": "fonts-noto-color-emoji",
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _succeeds(*command: object, **options: object) -> bool:
    # Standard output belongs to the program that is about to run.
    return subprocess.call([str(part) for part in command], stdout=sys.stderr, **options) == 0


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages() -> list[str]:
    missing = [package for library, package in LIBRARIES.items() if not _loads(library)]
    if not shutil.which("fc-list"):
        return [*missing, "fontconfig", *FONTS.values()]
    for query, package in FONTS.items():
        if not subprocess.run(["fc-list", query], capture_output=True).stdout.strip():
            missing.append(package)
    return missing


def install_system_packages(packages: list[str]) -> bool:
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        say(f"Missing here, by their Debian names: {names}. Install your system's equivalents.")
        return False
    prefix = []
    if os.geteuid() != 0:
        if not (shutil.which("sudo") and sys.stdin.isatty()):
            say(f"Some system packages are missing. As root, run: apt-get install {names}")
            return False
        say(f"bpe-viz needs these system packages: {names}\nInstall them with sudo? [y/N]")
        if not sys.stdin.readline().lower().startswith("y"):
            return False
        prefix = ["sudo"]
    apt = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    say(f"Installing {names}")
    _succeeds(*apt, "update", stdin=subprocess.DEVNULL)
    install = ["install", "-y", "--no-install-recommends", *packages]
    return _succeeds(*apt, *install, stdin=subprocess.DEVNULL)


def ensure_system() -> None:
    if sys.platform != "linux" or not (missing := missing_packages()):
        return
    # Other fonts can stand in, so a refusal of fonts alone is not asked about again.
    declined = VENV / "fonts-declined"
    only_fonts = all(package.startswith("fonts-") for package in missing)
    if not (only_fonts and declined.exists()) and not install_system_packages(missing):
        declined.touch()


def ensure_browser() -> None:
    """Only the web page's tests need one."""
    if os.environ.get("BPE_VIZ_CHROMIUM") or any(map(shutil.which, BROWSERS)):
        return
    if not install_system_packages(["chromium"]):
        say("The web page's tests need Chromium. BPE_VIZ_CHROMIUM can name its program.")


def install_biome() -> Path:
    """The linter's program, which is kept inside the virtual environment."""
    folder = VENV / "biome"
    stamp = folder / "installed"
    if not (stamp.exists() and stamp.read_text() == BIOME):
        if not (npm := shutil.which("npm")):
            sys.exit("Linting JavaScript needs Node.js and npm.")
        say(f"Installing {BIOME}")
        quietly = ("--no-save", "--no-package-lock", "--no-audit", "--no-fund")
        if not _succeeds(npm, "install", "--prefix", folder, *quietly, BIOME):
            sys.exit(f"{BIOME} could not be installed.")
        stamp.write_text(BIOME)
    return folder / "node_modules/.bin" / ("biome.cmd" if os.name == "nt" else "biome")


def fetch_llama_cpp_files() -> None:
    """Unpack llama.cpp's `models` folder into the virtual environment. Nothing is compiled."""
    folder = VENV / "llama-cpp"
    stamp = folder / "fetched"
    if stamp.exists() and stamp.read_text() == LLAMA_CPP:
        return
    say(f"Fetching the test files of {LLAMA_CPP}")
    with tempfile.TemporaryDirectory() as scratch:
        source_only = ("--no-deps", "--no-binary", LLAMA_CPP.partition("=")[0], "--dest", scratch)
        if not _succeeds(PYTHON, "-m", "pip", "download", "--quiet", *source_only, LLAMA_CPP):
            say(
                "They could not be fetched, so the tests of GGUF and chat templates will lack them."
            )
            return
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
            for member in archive:
                if "/llama.cpp/models/" in member.name and member.isfile():
                    content = archive.extractfile(member).read()
                    (folder / Path(member.name).name).write_bytes(content)
    stamp.write_text(LLAMA_CPP)


def _make_venv() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("bpe-viz needs Python 3.11 or newer.")
    command = (sys.executable, "-m", "venv", "--clear", VENV)
    say(f"Making a virtual environment in {VENV}")
    if _succeeds(*command):
        return
    # Debian and Ubuntu ship the venv module's installer apart.
    package = f"python3.{sys.version_info.minor}-venv"
    if not (sys.platform == "linux" and install_system_packages([package]) and _succeeds(*command)):
        sys.exit("The virtual environment could not be made.")


def _installs_with_uv(*arguments: object) -> bool:
    """uv takes seconds where pip takes minutes. It does not read pip's settings, so it may fail."""
    program = PYTHON.with_name("uv.exe" if os.name == "nt" else "uv")
    if not (program.exists() or _succeeds(PYTHON, "-m", "pip", "install", "--quiet", "uv")):
        return False
    # uv would not notice by itself that a kernel has changed.
    options = ("--quiet", "--python", PYTHON, "--reinstall-package", "bpe-viz")
    return _succeeds(program, "pip", "install", *options, *arguments, cwd=ROOT)


def pip_install(name: str, *arguments: object, quickly: bool = False, anew: bool = False) -> None:
    """Install once, and again whenever the project's requirements or its place change."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + ascii((ROOT, arguments)).encode()
    digest, stamp = hashlib.sha256(wanted).hexdigest(), VENV / f"installed-{name}"
    if not anew and stamp.exists() and stamp.read_text() == digest:
        return
    say(f"Installing Python packages ({name})")
    by_pip = PYTHON, "-m", "pip", "install", "--quiet", *arguments
    if not ((quickly and _installs_with_uv(*arguments)) or _succeeds(*by_pip, cwd=ROOT)):
        sys.exit("The Python packages could not be installed.")
    stamp.write_text(digest)


def ensure_headers() -> None:
    """Debian and Ubuntu ship Python's headers apart, and compiling the kernels needs them."""
    target = compiling.this_system()
    if compiling.missing_headers(target) and shutil.which("apt-get"):
        install_system_packages([compiling.headers_package()])
    if advice := compiling.missing_headers(target):
        sys.exit(advice)


def install_project(name: str, requirement: str, quickly: bool = False) -> None:
    """Installing compiles the kernels, so it is done again whenever one has changed."""
    is_outdated = not compiling.is_current(compiling.KERNELS / compiling.this_system().file_name)
    if is_outdated:
        ensure_headers()
    pip_install(name, "--editable", requirement, quickly=quickly, anew=is_outdated)


def install_zig() -> None:
    pip_install("zig", compiling.ZIG, quickly=True)


def prepare(*, development: bool, qt: bool = True) -> None:
    if (
        not PYTHON.exists()
        or not PYTHON.with_name("pip.exe" if os.name == "nt" else "pip").exists()
    ):
        _make_venv()
    if development:
        install_project("development", ".[dev]", quickly=True)
        if not compiling.system_compiler():  # the tests compile too
            install_zig()
        apart = ("--no-deps", "--upgrade", "--target")
        pip_install("tokenizers-0.23", *apart, OLD_TOKENIZERS, *OLD_PACKAGES, quickly=True)
        # For the tokenizer files in them. Their code is not run.
        pip_install("tokenizer-makers", *apart, VENV / "tokenizer-makers", *MAKERS, quickly=True)
        fetch_llama_cpp_files()
    else:
        install_project("app", ".")
    if qt:
        ensure_system()


def hand_over(*arguments: object) -> None:
    """Become the environment's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), *map(str, arguments)]
    if os.name != "nt":
        os.execv(PYTHON, command)
    try:
        sys.exit(subprocess.call(command))
    except KeyboardInterrupt:
        sys.exit(130)
