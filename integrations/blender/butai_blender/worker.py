"""Running one of the add-on's modules in a Blender of its own, so that the open file stays as it is."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy

_START = "import importlib, sys; sys.path.insert(0, {!r}); importlib.import_module({!r}).main({!r})"


class Worker:
    """`prepare` fills a new folder for the module's `main`. Starting may raise `OSError` or `RuntimeError`."""

    def __init__(self, module: str, prepare: Callable[[Path], None]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="butai-")
        self.folder, home = Path(self._folder.name), Path(__file__).parent
        prepare(self.folder)
        start = _START.format(str(home.parent), f"{home.name}.{module}", str(self.folder))
        blender = [bpy.app.binary_path, "--background", "--factory-startup", "-noaudio", "--python-expr"]
        command = blender if bpy.app.binary_path else [sys.executable, "-c"]
        with open(self.folder / "log", "wb") as log:
            self._process = subprocess.Popen([*command, start], stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def has_ended(self, timeout: float) -> bool:
        try:
            self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return False
        return True

    def last_words(self) -> str:
        """Why it left no result."""
        lines = (self.folder / "log").read_text(errors="replace").strip().splitlines()
        return next((line for line in reversed(lines) if line.strip() not in ("", "Blender quit")), "Blender stopped")

    def close(self) -> None:
        """Ends it, and removes its folder."""
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()
