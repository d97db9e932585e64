"""Asking the engine for the pictures that viewports show."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from . import wire
from .connection import Channel
from .records import Matrix

_LONGEST_SIDE = 8192


class View(NamedTuple):
    """A viewport's size and camera. `matrix` places the camera; the planes are as for `glFrustum` or `glOrtho`."""

    width: int
    height: int
    matrix: Matrix
    left: float
    right: float
    bottom: float
    top: float
    near: float
    far: float
    orthographic: bool = False
    depth: bool = True
    bottom_up: bool = True

    @staticmethod
    def from_projection(
        width: int, height: int, matrix: Matrix, projection: Sequence[float], depth: bool = True, bottom_up: bool = True
    ) -> View:
        """From an OpenGL projection matrix, column by column."""
        p = projection
        orthographic = p[11] == 0
        if orthographic:
            near, far = (p[14] + 1) / p[10], (p[14] - 1) / p[10]
            scale, x, y = 1.0, -p[12], -p[13]
        else:
            near = p[14] / (p[10] - 1)
            # In single precision, a far plane beyond some ten million near ones is at infinity.
            far = p[14] / (p[10] + 1) if p[10] < -1 else near * 1e8
            scale, x, y = near, p[8], p[9]
        left, right = scale * (x - 1) / p[0], scale * (x + 1) / p[0]
        bottom, top = scale * (y - 1) / p[5], scale * (y + 1) / p[5]
        return View(width, height, tuple(matrix), left, right, bottom, top, near, far, orthographic, depth, bottom_up)


class Frame(NamedTuple):
    """The answer to `view`: RGBA bytes in sRGB, and perhaps floats of depth. Or only a `problem`."""

    view: View
    width: int
    height: int
    color: memoryview
    depth: memoryview | None
    problem: str = ""


class _Viewport:
    def __init__(self) -> None:
        self.asked: View | None = None
        self.number = 0
        self.is_waiting = False
        self.is_stale = False
        self.frame: Frame | None = None


class Frames:
    """The viewports of one connection. Each has at most one question under way, so a slow engine builds no queue."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._viewports: dict[str, _Viewport] = {}
        self._number = 0

    def get(self, name: str, view: View) -> Frame | None:
        """The newest frame. Asks for another if that is not of this view, or not of the scene as it is."""
        viewport = self._viewports.setdefault(name, _Viewport())
        view = View._make(wire.finite(view))
        if not viewport.is_waiting and (viewport.is_stale or view != viewport.asked):
            self._number += 1
            viewport.asked, viewport.number, viewport.is_waiting, viewport.is_stale = view, self._number, True, False
            size = {side: min(max(getattr(view, side), 1), _LONGEST_SIDE) for side in ("width", "height")}
            self._channel.send({"type": "view", "viewport": name, "number": self._number, **view._asdict(), **size})
        return viewport.frame

    def receive(self, head: wire.Head, body: bytearray) -> None:
        viewport = self._viewports.get(head.get("viewport", ""))
        if viewport is None or viewport.asked is None or head.get("number", 0) != viewport.number:
            return
        viewport.is_waiting = False
        data = memoryview(body)
        if head.get("problem"):
            viewport.frame = Frame(viewport.asked, 0, 0, data[:0], None, str(head["problem"]))
            return
        width, height, has_depth = int(head["width"]), int(head["height"]), bool(head.get("depth"))
        size = width * height * 4
        if min(width, height) < 1 or len(body) != size * (1 + has_depth):
            raise wire.ProtocolError(f"the engine sent {len(body):,} bytes for a frame of {width} by {height} pixels")
        viewport.frame = Frame(viewport.asked, width, height, data[:size], data[size:] if has_depth else None)

    def outdate(self) -> bool:
        """Notes that the picture has changed. Returns whether any viewport shows it."""
        for viewport in self._viewports.values():
            viewport.is_stale = True
        return bool(self._viewports)

    def close(self, name: str) -> None:
        self._viewports.pop(name, None)
