"""Compares an engine's mirror with Maya's scene. It asks Maya by commands, and so shares no code with the link."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

from maya import cmds

from . import plugin

Point = Sequence[float]


class Seen(NamedTuple):
    """A node as an engine has it."""

    id: str
    shown: bool
    mesh: str | None
    #: The vertices of its triangles, in the world's space.
    points: list[Point]
    #: For each slot, the protocol's material or None, and the number of triangles.
    parts: list[tuple[Any, int]]
    #: Each vertex's normal and tangent, if there are tangents.
    frames: list[tuple[Point, Point]]


class Mirror(NamedTuple):
    """What an engine has. Its nodes go by their full paths in Maya."""

    nodes: dict[str, Seen]
    materials: dict[str, Any]
    textures: dict[str, Any]
    settings: dict[str, Any]
    frame: float


def expect(actual: Any, expected: Any, what: str) -> None:
    """Like `assert`, but with room for rounding, and never optimised away."""
    if not _is_near(actual, expected):
        raise AssertionError(f"{what}: expected {expected!r}, and got {actual!r}")


def _is_near(actual: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(actual, (int, float)):
        return abs(actual - expected) <= 1e-3 + 1e-4 * abs(expected)
    if isinstance(expected, (list, tuple)) and isinstance(actual, (list, tuple)):
        return len(actual) == len(expected) and all(map(_is_near, actual, expected))
    return bool(actual == expected)


class Trial:
    """One case's engine, and a folder for its files."""

    def __init__(self, look: Callable[[], Mirror], folder: Path) -> None:
        self._look, self.folder = look, folder

    def mirror(self) -> Mirror:
        if not plugin.sync():
            raise AssertionError(f"the link did not catch up: {plugin.status().text}")
        return self._look()

    def check(self) -> dict[str, Seen]:
        """The hierarchy, what is shown, and every vertex must be Maya's."""
        return compare(self.mirror())

    def check_idle(self) -> None:
        self.check()
        before = plugin.status().bytes_sent
        plugin.resync()
        self.check()
        expect(plugin.status().bytes_sent - before, 0, "bytes sent on reading the whole scene again")


def compare(mirror: Mirror) -> dict[str, Seen]:
    meshes = _places()
    expect(sorted(mirror.nodes), sorted(meshes), "the hierarchy")
    for path, mesh in meshes.items():
        seen, numbers = mirror.nodes[path], []
        if mesh is not None:
            expect(seen.shown, _is_shown(mesh), f"whether {path} is shown")
            numbers = cmds.xform(f"{mesh}.vtx[*]", query=True, worldSpace=True, translation=True)
        points = [tuple(map(float, point)) for point in zip(numbers[0::3], numbers[1::3], numbers[2::3])]
        for these, those, fault in ((points, seen.points, "lacks"), (seen.points, points, "should not have")):
            for point in set(map(tuple, these)):
                if not any(_is_near(other, tuple(map(float, point))) for other in those):
                    raise AssertionError(f"{path} {fault} the vertex {point}")
    return mirror.nodes


def _places() -> dict[str, str | None]:
    """Each path that the engine should have, with the path of its mesh."""
    places: dict[str, str | None] = {}
    paths = [path for path in cmds.ls(assemblies=True, long=True) if path not in ("|persp", "|top", "|front", "|side")]
    for path in paths:
        places[path] = None
        for child in (f"{path}|{name}" for name in cmds.listRelatives(path, children=True) or ()):
            if cmds.objectType(child, isAType="transform"):
                paths.append(child)
            elif cmds.objectType(child, isAType="mesh") and not cmds.getAttr(f"{child}.intermediateObject"):
                places[child if places[path] else path] = child
    return places


def _is_shown(path: str) -> bool:
    if not path:
        return True
    is_overridden = cmds.getAttr(f"{path}.overrideEnabled") and not cmds.getAttr(f"{path}.overrideVisibility")
    return bool(cmds.getAttr(f"{path}.visibility")) and not is_overridden and _is_shown(path.rpartition("|")[0])
