"""Running a chat template in another process, which is ended if it takes too long.

The process starts with the first chat and then stays, so that later ones need not wait for it.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any, cast

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import cause_of

_START_SECONDS = 60.0  # no template runs meanwhile, and a virus scanner may hold a new process up
# Typing cancels a run at every key. Letting a quick one finish is cheaper than a new process.
_CANCEL_AFTER = 0.5
_POLL_SECONDS = 0.02


class TemplateProblem(BpeVizError):
    def __init__(self, problem: str) -> None:
        super().__init__(
            f"The chat template {problem}{'' if problem.endswith(('?', '!')) else '.'}"
        )


class ChatRefused(TemplateProblem):
    """The template itself objects to the chat, as some do to a system message."""


def _command() -> list[str]:
    if getattr(sys, "frozen", False):  # then this is the app, which `cli/main.py` lets serve
        return [sys.executable, "--render-chat-templates"]
    return [sys.executable, "-P", str(Path(__file__).with_name("renderer.py"))]


class _Renderer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def forget(self) -> None:
        """After a fork, the process and the lock are still the parent's."""
        self._lock, self._process = threading.Lock(), None

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes its pipes and waits for it
                pass

    def _exchange(self, request: bytes, seconds: float, progress: Progress) -> dict[str, str]:
        process, lines = cast(subprocess.Popen[bytes], self._process), []
        requests, answers = cast(tuple[IO[bytes], IO[bytes]], (process.stdin, process.stdout))

        def talk() -> None:  # in a thread, since Windows cannot wait for a pipe with a time limit
            with suppress(OSError, ValueError):
                requests.write(request)
                requests.flush()
                lines.append(answers.readline())

        thread, started = threading.Thread(target=talk, daemon=True), time.monotonic()
        try:
            thread.start()
            while thread.is_alive():
                if (waited := time.monotonic() - started) > seconds:
                    raise TemplateProblem(f"was stopped, since it ran for more than {seconds:g} s")
                if waited > _CANCEL_AFTER:
                    progress.check()
                thread.join(_POLL_SECONDS)
            try:
                return cast(dict[str, str], json.loads(b"".join(lines)))
            except ValueError:
                ended = "was stopped, since its process ended unexpectedly"
                failed = "could not be run, since its process did not start. Is Jinja2 installed?"
                raise TemplateProblem(ended if request else failed) from None
        except BaseException:
            self.stop()
            thread.join()
            raise

    def _start(self, progress: Progress) -> None:
        self.stop()
        try:
            self._process = subprocess.Popen(
                _command(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # so that Ctrl+C reaches only us
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise TemplateProblem(f"could not be started: {cause_of(error)}") from None
        if problem := self._exchange(b"", _START_SECONDS, progress).get("problem"):
            self.stop()
            raise TemplateProblem(problem)

    def answer(self, request: dict[str, Any], progress: Progress) -> dict[str, str]:
        line = json.dumps(request).encode() + b"\n"
        with self._lock:
            progress.check()
            if self._process is None or self._process.poll() is not None:
                self._start(progress)
            return self._exchange(line, request["seconds"], progress)


_RENDERER = _Renderer()
atexit.register(_RENDERER.stop)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_RENDERER.forget)


def rendered(
    source: str, variables: Mapping[str, Any] | None, now: datetime, most: int, progress: Progress
) -> str:
    """Return what a template writes, up to `most` characters. `now` is the time that it is told."""
    request = {"source": source, "variables": variables, "now": now.isoformat(), "most": most}
    answer = _RENDERER.answer(request | {"seconds": limits.CHAT_SECONDS}, progress)
    if "refusal" in answer:
        raise ChatRefused(f"refuses this chat: {answer['refusal']}")
    if "problem" in answer:
        raise TemplateProblem(answer["problem"])
    return answer["text"]


def check_syntax(source: str) -> None:
    """Raise a `TemplateProblem` if this is not valid Jinja. The template is not run."""
    rendered(source, None, datetime.now(), 0, Progress())
