"""Walking Maya's hierarchy with pauses, which its own iterator must not outlive.

Give these walks up when the hierarchy changes. Manipulators may come and go: they do so with every selection.
"""

from __future__ import annotations

from typing import Iterator

from maya.api import OpenMaya as om


def children_of(path: om.MDagPath) -> Iterator[om.MObject]:
    """In order, but for manipulators."""
    at = 0
    while at < path.childCount():
        child = path.child(at)
        if not child.hasFn(om.MFn.kManipulator3D):
            yield child
            if at >= path.childCount() or path.child(at) != child:
                at = next((now for now in range(path.childCount()) if path.child(now) == child), at)
        at += 1


def all_paths() -> Iterator[om.MDagPath]:
    """Depth first, without the world and what Maya keeps there for itself, such as the grid and Hypershade's lights."""
    # The stubs hide this class behind a faulty import.
    world = om.MItDag(om.MItDag.kDepthFirst).getPath()  # type: ignore[attr-defined]
    above = [(world, children_of(world))]
    while above:
        child = next(above[-1][1], None)
        if child is None:
            above.pop()
            continue
        path = om.MDagPath(above[-1][0])
        path.push(child)
        if len(above) > 1 or om.MFnDependencyNode(child).canBeWritten():
            yield path
            above.append((path, children_of(path)))
