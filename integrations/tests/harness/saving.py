"""Runs `butai link --save` in a new project, and reads what it saves with the runtime."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from .engine import TARGET

SCENE = "Assets/Dock.unity"


class Saving:
    """The command saves when its one connection ends, so a test disconnects and then calls `finish`."""

    def __init__(self, folder: Path, space: str) -> None:
        self.root, self._space = folder / "project", space
        self._environment = {**os.environ, "BUTAI_CACHE": str(folder / "cache")}
        self._process: Any = None
        self.root.mkdir()
        self.run("init")

    def run(self, *arguments: str) -> str:
        """The output of a command that must succeed."""
        return self._output([str(TARGET / "debug/butai"), *arguments])

    def start(self, *more: str) -> int:
        """Returns the port."""
        command = [str(TARGET / "debug/butai"), "link", "--json", "--once", "--port", "0", "--save", SCENE, *more]
        self._process = subprocess.Popen(
            command, cwd=self.root, env=self._environment, stdout=subprocess.PIPE, encoding="utf-8"
        )
        return int(json.loads(self._process.stdout.readline())["port"])

    def next_save(self) -> Any:
        """Waits for one, which comes a second after an update."""
        return next(event for event in map(json.loads, self._process.stdout) if event["event"] == "saved")

    def finish(self) -> list[str]:
        """The files that it has written or removed, since the last `next_save`. The project must be sound."""
        saves = [event for event in map(json.loads, self._process.stdout) if event["event"] == "saved"]
        assert self._process.wait(60) == 0
        self.stop()
        findings = json.loads(self.run("check", "--json"))
        assert not findings, findings
        return sorted({path for save in saves for path in save["written"] + save["removed"]})

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def posed(self, asset: str, *playing: Any) -> Any:
        """What the runtime makes of a model or the scene. `playing` is a model, one of its clips and the seconds."""
        command = [str(TARGET / "debug/examples/poser"), str(self.root), self._space, asset, *map(str, playing)]
        return json.loads(self._output(command))

    def _output(self, command: list[str]) -> str:
        done = subprocess.run(command, cwd=self.root, env=self._environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
