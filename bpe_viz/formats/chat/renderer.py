"""The program that runs chat templates. `sandbox.py` starts it as a process of its own.

A template is a stranger's code. Jinja's sandbox keeps it from Python's internals, but not from
looping for ever or filling the memory. Only a separate process can be held to limits on those.

It answers each line of JSON on its input with one on its output. It imports nothing from bpe_viz,
so that it starts quickly. The imports that look unused are those that Jinja makes on first use, by
when files are out of reach.
"""

import ctypes
import encodings.unicode_escape  # noqa: F401
import faulthandler
import json
import os
import pprint  # noqa: F401
import subprocess
import sys
import traceback
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any, NoReturn

import jinja2.debug  # noqa: F401
from jinja2 import Template, TemplateSyntaxError, nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

MEMORY = 512 << 20  # bytes, beyond what the process has at its start
_FORBIDDEN = ("open", "os.", "subprocess.", "socket.", "ctypes.", "shutil.", "winreg.")
_LONGEST_MESSAGE = 400


class _Refusal(Exception):
    """The template itself objects to the chat, by calling `raise_exception`."""


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's words for training, and changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_written"), [], [], body, lineno=line)

    def _written(self, caller: Callable[[], str]) -> str:
        return caller()


def _refuse(message: object) -> NoReturn:
    raise _Refusal(message)


def _to_json(
    value: object,
    ensure_ascii: bool = False,
    indent: int | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    """Jinja's own filter would escape the text for HTML and sort the keys."""
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


class _Environment(ImmutableSandboxedEnvironment):
    def get_template(self, *arguments: Any, **options: Any) -> NoReturn:
        raise SecurityError("it may not include or import a file")

    select_template = get_template


@lru_cache(maxsize=8)
def _compiled(source: str) -> Template:
    """Use the options and helpers that transformers gives a template."""
    environment = _Environment(
        trim_blocks=True, lstrip_blocks=True, extensions=[_GenerationTag, "jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = _to_json
    return environment.from_string(source, globals={"raise_exception": _refuse})


def _cause(error: Exception) -> str:
    text = str(error)[:_LONGEST_MESSAGE].encode(errors="replace").decode()
    return text.rstrip(". ") or "it gives no reason"


def _explained(error: Exception) -> str:
    cause = _cause(error)
    if isinstance(error, TemplateSyntaxError):
        return f"has a mistake in line {error.lineno}: {cause}"
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
    verb = "was stopped" if isinstance(error, SecurityError) else "failed"
    return f"{verb} in line {lines[-1]}: {cause}" if lines else f"{verb}: {cause}"


def _answer(request: dict[str, Any]) -> dict[str, str]:
    """Return the `text`, a `refusal`, or a `problem` that goes on from "The chat template"."""
    now, most = datetime.fromisoformat(request["now"]), request["most"]
    parts, length = [], 0
    try:
        template = _compiled(request["source"])
        if request["variables"] is None:  # it is only to be checked, and not run
            return {"text": ""}
        variables = {"strftime_now": lambda layout: now.strftime(layout), **request["variables"]}
        for part in template.generate(variables):
            if (length := length + len(part)) > most:
                return {"problem": f"was stopped, since it wrote more than {most:,} characters"}
            parts.append(part)
    except MemoryError:
        return {"problem": f"was stopped, since it needed more than {MEMORY >> 20} MB of memory"}
    except _Refusal as error:
        return {"refusal": _cause(error)}
    except Exception as error:
        return {"problem": _explained(error)}
    return {"text": "".join(parts)}


if sys.platform == "win32":

    def _limit_memory() -> None:
        """Join a job object, which is Windows' way to limit a process."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        process = ctypes.c_void_p(kernel.GetCurrentProcess())

        def checked(succeeded: int) -> None:
            if not succeeded:
                raise ctypes.WinError(ctypes.get_last_error())

        # On 64-bit Windows both structures are rows of 8-byte fields.
        usage = (ctypes.c_uint64 * 9)()  # PROCESS_MEMORY_COUNTERS
        checked(kernel.K32GetProcessMemoryInfo(process, usage, ctypes.sizeof(usage)))
        limits = (ctypes.c_uint64 * 18)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        limits[2] = 0x100  # LimitFlags: JOB_OBJECT_LIMIT_PROCESS_MEMORY
        limits[14] = usage[7] + MEMORY  # ProcessMemoryLimit, from PagefileUsage
        extended_limits = 9
        checked(kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits)))
        checked(kernel.AssignProcessToJobObject(job, process))

else:

    def _address_space() -> int:
        if sys.platform == "linux":
            with open("/proc/self/statm", "rb") as sizes:
                return int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        return int(subprocess.check_output(["/bin/ps", "-o", "vsz=", "-p", str(os.getpid())])) << 10

    def _limit_memory() -> None:
        import resource

        present = [n for n in resource.getrlimit(resource.RLIMIT_AS) if n != resource.RLIM_INFINITY]
        most = min([_address_space() + MEMORY, *present])
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _forbid_access(event: str, arguments: object) -> None:
    """A second fence, in case a template ever gets past Jinja's."""
    if event.startswith(_FORBIDDEN):
        raise SecurityError("it may not use files, programs or the network")


def serve() -> NoReturn:
    # By their numbers, since an app without a console has no `sys.stdin`.
    with open(0, "rb") as requests, open(1, "wb") as answers, open(os.devnull, "wb") as nowhere:

        def send(answer: dict[str, str]) -> None:
            answers.write(json.dumps(answer).encode() + b"\n")
            answers.flush()

        try:
            _limit_memory()
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            send({"problem": f"was not run, since its memory could not be limited: {error}"})
            os._exit(1)
        sys.addaudithook(_forbid_access)
        send({})
        for request in map(json.loads, requests):
            # The app ends this process sooner. This is for when the app itself has been killed.
            faulthandler.dump_traceback_later(2 * request["seconds"], exit=True, file=nowhere)
            send(_answer(request))
            faulthandler.cancel_dump_traceback_later()
        os._exit(0)


if __name__ == "__main__":
    serve()
