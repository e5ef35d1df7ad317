"""Chooses the command, and turns bad input into one plain message."""

import gc
import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from bpe_viz._version import __version__
from bpe_viz.cli.terminal import say
from bpe_viz.core.errors import BpeVizError

COMMANDS = (
    "train",
    "encode",
    "decode",
    "convert",
    "compare",
    "audit",
    "diff",
    "check",
    "render",
    "worksheet",
)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BpeVizError(f"{message} (see {self.prog} --help)")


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
    # Only the intermixed parser finds TEXT after a flag; only the plain one always honours `--`.
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    status: int = command.run(parse(arguments))
    sys.stdout.flush()
    return status


def main(argv: list[str]) -> int:
    try:
        return _run(argv)
    except BpeVizError as error:
        say(f"bpe-viz: {error}")
    except MemoryError:
        say("bpe-viz: There is not enough memory for this.")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except OSError as error:
        say(f"bpe-viz: {error}")
    except KeyboardInterrupt:
        say("bpe-viz: Interrupted.")
        return 130
    return 2


def _as_typed(argument: str) -> str:
    """Under an ASCII locale, UTF-8 in an argument arrives as escaped bytes."""
    if argument.isascii() or os.path.lexists(argument):
        return argument
    with suppress(UnicodeError):
        return argument.encode("utf-8", "surrogateescape").decode()
    return argument


def program() -> NoReturn:
    gc.set_threshold(100_000)  # importing numba or Qt makes that many objects, and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", write_through=False)
    argv = sys.argv[1:]
    if argv[:1] == ["train"]:
        gc.disable()  # it makes no cycles worth a search through every token
    outputs = {at + 1 for at, flag in enumerate(argv) if flag in ("-o", "--output")}
    status = main([word if at in outputs else _as_typed(word) for at, word in enumerate(argv)])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Tearing down numba and a large run takes longer than some trainings, and a cancelled
    # download may still be waiting for its server. Every file is closed by now.
    os._exit(status)
