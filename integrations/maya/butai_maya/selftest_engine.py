"""The least of an engine that the self-test needs: it listens on loopback, and keeps what it is told."""

from __future__ import annotations

import contextlib
import json
import socket
import struct
import threading
from array import array
from collections import Counter
from typing import Any

from .core import IDENTITY
from .selftest_trial import Mirror, Point, Seen

_TABLES = ("nodes", "meshes", "materials", "textures")
_GREETING = b"BUTAILNK" + struct.pack("<I", 1)


class Recorder:
    """Serves one connection after another."""

    def __init__(self) -> None:
        self._listener = socket.socket()
        self._listener.bind(("127.0.0.1", 0))
        self._listener.listen(1)
        # So that the thread notices when it is closed.
        self._listener.settimeout(0.2)
        self.port: int = self._listener.getsockname()[1]
        self._arrays: dict[str, bytes] = {}
        self._state: dict[str, Any] = {table: {} for table in _TABLES}

    def __enter__(self) -> Recorder:
        threading.Thread(target=self._listen, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()

    def seen(self) -> Mirror:
        nodes = {self._path(id): self._seen(id) for id in self._state["nodes"]}
        state = self._state
        return Mirror(nodes, state["materials"], state["textures"], state["settings"], state["time"]["frame"])

    def _listen(self) -> None:
        while self._listener.fileno() >= 0:
            self._serve()

    def _serve(self) -> None:
        # The end of the connection shows as a short read.
        with contextlib.suppress(OSError, struct.error), self._listener.accept()[0] as client:
            client.sendall(_GREETING + _message(type="welcome", engine="the self-test", folders=[]))
            with client.makefile("rb") as stream:
                stream.read(len(_GREETING))
                while True:
                    head_size, body_size = struct.unpack("<II", stream.read(8))
                    head, body = json.loads(stream.read(head_size)), stream.read(body_size)
                    if head["type"] == "array":
                        self._arrays[head["name"]] = body
                    elif head["type"] == "update":
                        self._apply(head)
                        client.sendall(_message(type="applied", number=head["number"]))

    def _apply(self, update: dict[str, Any]) -> None:
        for table in _TABLES:
            records = {**({} if update.get("complete") else self._state[table]), **update.get(table, {})}
            update[table] = {id: record for id, record in records.items() if record is not None}
        self._state.update(update)

    def _lineage(self, id: str | None) -> list[Any]:
        """The node, then its parent, and so on."""
        return [] if id is None else [self._state["nodes"][id], *self._lineage(self._state["nodes"][id].get("parent"))]

    def _path(self, id: str) -> str:
        return "".join("|" + node["name"] for node in reversed(self._lineage(id)))

    def _rows(self, name: str, width: int) -> list[Point]:
        numbers = array("f", self._arrays[name])
        return [tuple(numbers[start : start + width]) for start in range(0, len(numbers), width)]

    def _pick(self, values: list[Any], indices: str) -> list[Any]:
        return [values[index] for index in array("I", self._arrays[indices])]

    def _seen(self, id: str) -> Seen:
        lineage = self._lineage(id)
        node = lineage[0]
        shown = node.get("visible", True) and all(it.get("active", True) for it in lineage)
        if "mesh" not in node:
            return Seen(id, shown, None, [], [], [])
        mesh = self._state["meshes"][node["mesh"]]
        points = self._pick(self._pick(self._rows(mesh["positions"], 3), mesh["corners"]), mesh["triangles"])
        slots = [0] * (len(points) // 3)
        if "face_slots" in mesh:
            slots = self._pick(list(array("I", self._arrays[mesh["face_slots"]])), mesh["triangle_faces"])
        for matrix in (it.get("matrix", IDENTITY) for it in lineage):
            points = [[sum(x * matrix[4 * k + c] for k, x in enumerate((*p, 1))) for c in range(3)] for p in points]
        counts = Counter(slots)
        parts = [(self._state["materials"].get(it), counts[slot]) for slot, it in enumerate(node["materials"])]
        frames = []
        if "tangents" in mesh:
            normals, tangents = (
                self._pick(self._rows(mesh[name]["values"], width), mesh[name]["indices"])
                for name, width in (("normals", 3), ("tangents", 4))
            )
            frames = list(zip(normals, tangents))
        return Seen(id, shown, node["mesh"], points, parts, frames)


def _message(**head: Any) -> bytes:
    text = json.dumps(head).encode()
    return struct.pack("<II", len(text), 0) + text
