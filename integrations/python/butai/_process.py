"""Starting the command, and one `butai serve` process, which is started again if it ends."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import sys
import threading
import weakref
from importlib import metadata
from typing import IO, Any

from ._errors import Error


def command() -> str:
    """The one that came with this package wins over the PATH, which need not hold an environment's scripts."""
    if chosen := os.environ.get("BUTAI_COMMAND"):
        return chosen
    with contextlib.suppress(metadata.PackageNotFoundError):
        for file in metadata.files("butai") or ():
            if file.name in ("butai", "butai.exe") and os.path.isfile(file.locate()):
                return str(file.locate())
    # With `pip install --target`, it lies beside the package.
    beside = os.path.join(os.path.dirname(os.path.dirname(__file__)), "bin")
    return shutil.which("butai", path=beside) or shutil.which("butai") or "butai"


def start(words: list[str], stdin: int | None = None, stderr: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
    """Starts the command, with a pipe for its output."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    try:
        return subprocess.Popen(words, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, creationflags=flags)
    except OSError as error:
        hint = "install this package with pip, or set BUTAI_COMMAND to the path of the command"
        raise Error(f"`{words[0]}` cannot be started: {error.strerror}", hint=hint) from error


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    # After a fork, the process is still the parent's.
    if os.getpid() == owner:
        process.kill()
        with contextlib.suppress(OSError):
            process.__exit__(None, None, None)


class Process:
    def __init__(self, options: list[str]) -> None:
        self._words = [command(), *options, "serve"]
        self._lock = threading.Lock()
        self._running: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()

    def exchange(self, message: dict[str, Any]) -> Any:
        line = json.dumps(message, default=os.fspath).encode() + b"\n"
        with self._lock:
            process = self._started()
            assert process.stdin and process.stdout
            reply = b""
            try:
                with contextlib.suppress(OSError):
                    process.stdin.write(line)
                    process.stdin.flush()
                    reply = process.stdout.readline()
            finally:
                # After Ctrl+C, the late reply must not pass for that of the next request.
                if not reply.endswith(b"\n"):
                    self._stop()
        if not reply.endswith(b"\n"):
            hint = "see what it has printed to standard error; the next request starts it again"
            raise Error(f"`{self._words[0]}` ended without an answer", hint=hint)
        return json.loads(reply)

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _stop(self) -> None:
        if self._running is not None:
            self._finalizer()
            self._running = None

    def _started(self) -> subprocess.Popen[bytes]:
        if self._running is not None and self._owner == os.getpid() and self._running.poll() is None:
            return self._running
        self._stop()
        self._running = start(self._words, stdin=subprocess.PIPE)
        self._owner = os.getpid()
        self._finalizer = weakref.finalize(self, _end, self._running, self._owner)
        return self._running
