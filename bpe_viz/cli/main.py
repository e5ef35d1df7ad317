"""Chooses the command, and turns bad input into one plain message."""

import gc
import glob
import io
import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from bpe_viz._version import __version__
from bpe_viz.cli.terminal import say
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.paths import is_hidden

COMMANDS = (
    "train",
    "encode",
    "decode",
    "convert",
    "shrink",
    "compare",
    "audit",
    "diff",
    "verify",
    "check",
    "render",
    "worksheet",
)
_LISTS_OF_FILES = ("corpus", "file", "tokenizers")
_OPERAND = "\0"  # marks what follows `--`. No argument can hold this character


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BpeVizError(f"{message.replace(_OPERAND, '')} (see {self.prog} --help)")

    def parse(self, arguments: list[str]) -> Namespace:
        """Flags may stand anywhere before `--`, and nothing after it is a flag.

        argparse does both only in some versions of Python, so it never gets to see the `--`.
        """
        end = arguments.index("--") if "--" in arguments else len(arguments)
        operands = [_OPERAND + word for word in arguments[end + 1 :]]
        parsed = self.parse_intermixed_args([*arguments[:end], *operands])
        return Namespace(**{name: _unmarked(value) for name, value in vars(parsed).items()})


def _unmarked(value: object) -> object:
    if isinstance(value, list):
        return [_unmarked(item) for item in value]
    return value.removeprefix(_OPERAND) if isinstance(value, str) else value


def _expanded(name: str) -> list[str]:
    # The question mark of Windows' prefix for long paths, \\?\, is no wildcard.
    if {"*", "?"}.isdisjoint(os.path.splitdrive(name)[1]) or os.path.lexists(name):
        return [name]
    pattern = name.replace("[", "[[]")  # on Windows, a bracket is only ever part of a name
    found = glob.glob(pattern, recursive=True)
    visible = sorted(path for path in found if not is_hidden(*os.path.split(path)))
    if not visible:
        raise BpeVizError(f"No file matches {name}.")
    return visible


def _expand_wildcards(args: Namespace) -> Namespace:
    """Expand `dir/*.txt`, as Windows' shells do not. A text or a pattern keeps its `*`."""
    for option in _LISTS_OF_FILES:
        if isinstance(names := getattr(args, option, None), list):
            setattr(args, option, [path for name in names for path in _expanded(name)])
    return args


def _run(argv: list[str]) -> int:
    name = argv[0] if argv and argv[0] in COMMANDS else "window"
    command = import_module(f"bpe_viz.cli.{name}")
    parser = _Parser(
        prog="bpe-viz" if name == "window" else f"bpe-viz {name}",
        description=command.__doc__,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    if name == "window":
        parser.add_argument("--version", action="version", version=f"bpe-viz {__version__}")
        lines = (f"  {c:11}{import_module(f'bpe_viz.cli.{c}').__doc__}" for c in COMMANDS)
        parser.epilog = "\n".join(["commands, each with its own --help:", *lines])
    arguments = argv if name == "window" else argv[1:]
    status: int = command.run(_expand_wildcards(parser.parse(arguments)))
    sys.stdout.flush()
    return status


def main(argv: list[str], complain: Callable[[str], None] = say) -> int:
    try:
        return _run(argv)
    except BpeVizError as error:
        complain(f"bpe-viz: {error}")
    except MemoryError:
        complain("bpe-viz: There is not enough memory for this.")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except OSError as error:
        complain(f"bpe-viz: {error}")
    except KeyboardInterrupt:
        say("bpe-viz: Interrupted.")
        return 130
    return 2


def _as_typed(argument: str) -> str:
    """Repair UTF-8 in an argument, which arrives as escaped bytes under an ASCII locale."""
    if argument.isascii() or os.path.lexists(argument):
        return argument
    with suppress(UnicodeError):
        return argument.encode("utf-8", "surrogateescape").decode()
    return argument


def _open_missing_streams() -> None:
    """Replace the standard streams, which are None if Windows starts us without a console."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115


def program(complain: Callable[[str], None] = say) -> NoReturn:
    _open_missing_streams()
    if sys.argv[1:] == ["--render-chat-templates"]:  # a frozen app has no other Python to start
        from bpe_viz.formats.chat.renderer import serve

        serve()
    gc.set_threshold(100_000)  # importing Qt makes that many objects, and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # The same bytes on every system, so Windows gets no CRLF either.
            stream.reconfigure(
                encoding="utf-8", errors="backslashreplace", newline="\n", write_through=False
            )
    argv = sys.argv[1:]
    if argv[:1] == ["train"]:
        gc.disable()  # training makes no reference cycles, so searching for them only costs time
        # numpy's library for matrices would start threads, which spin while they wait for work.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Once glibc has freed a block this large, it reuses smaller ones instead of asking the
        # system for new pages each time. See "dynamic mmap threshold" in mallopt(3).
        bytes(4 << 20)
    outputs = {at + 1 for at, flag in enumerate(argv) if flag in ("-o", "--output")}
    words = [word if at in outputs else _as_typed(word) for at, word in enumerate(argv)]
    status = main(words, complain)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Tearing down a large run takes longer than some trainings, and a cancelled
    # download may still be waiting for its server. Every file is closed by now.
    os._exit(status)


def gui_program() -> NoReturn:
    """Start from a shortcut or "Open with", where an error needs a message box to be seen."""
    from bpe_viz.cli.qt import alert

    program(alert if sys.stderr is None else say)
