"""Runs the `probe` example of `butai-link`, and reads its mirror."""

from __future__ import annotations

import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any, Iterable

TARGET = Path(os.environ.get("CARGO_TARGET_DIR") or Path(__file__).resolve().parents[3] / "target")


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


class Engine:
    """With the client's own `space`, numbers come back unconverted."""

    def __init__(
        self, space: str = "blender", folders: Iterable[Any] = (), token: str = "", port: int = 0, frames: bool = True
    ) -> None:
        self.port = port
        self._command = [str(TARGET / "debug/examples/probe"), "--space", space]
        self._command += [word for folder in folders for word in ("--folder", str(folder))]
        self._command += (["--token", token] if token else []) + ([] if frames else ["--no-frames"])
        self._process: Any = None
        self.restart()

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Ends it as a crash would."""
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def restart(self) -> None:
        """Starts an empty engine on the same port."""
        self.stop()
        command = [*self._command, "--port", str(self.port)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.port = self._answer()["port"]

    def ask(self, line: str) -> Any:
        self._process.stdin.write(line + "\n")
        self._process.stdin.flush()
        return self._answer()

    def mirror(self) -> Any:
        return self.ask("mirror")

    def stats(self) -> Any:
        return self.ask("stats")

    def geometry(self, key: str) -> Any:
        return self.ask(f"geometry {key}")

    def nodes(self, name: str) -> list[Any]:
        return [node for node in self.mirror()["nodes"] if node["name"] == name]

    def node(self, name: str) -> Any:
        found = self.nodes(name)
        assert len(found) == 1, f"{len(found)} nodes are called {name}, in {self.paths()}"
        return found[0]

    def paths(self) -> list[str]:
        """Each node as `Root/Child`, sorted."""
        paths: dict[str, str] = {}
        for node in self.mirror()["nodes"]:
            paths[node["key"]] = node["name"] if node["parent"] is None else f"{paths[node['parent']]}/{node['name']}"
        return sorted(paths.values())

    def triangles(self, key: str) -> list[Any]:
        """Each as three points in the world's space."""
        geometry = self.geometry(key)
        corners = [tuple(geometry["positions"][index]) for index in geometry["indices"]]
        return list(zip(corners[0::3], corners[1::3], corners[2::3]))

    def shown_points(self) -> list[Any]:
        """The vertices of all meshes that are shown, in the world's space."""
        shown = (node for node in self.mirror()["nodes"] if node["shown"] and node["mesh"])
        return [point for node in shown for point in self.geometry(node["key"])["positions"]]

    def _answer(self) -> Any:
        line = self._process.stdout.readline()
        assert line, "the engine has ended"
        answer = json.loads(line)
        assert "error" not in answer, f"the engine cannot answer `{answer['error']}`"
        return answer
