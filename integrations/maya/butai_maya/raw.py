"""A mesh's points and normals in one copy each.

Only Python API 1.0 gives the address of Maya's own arrays, and only of these two: packed floats, three to a vector.
"""

from __future__ import annotations

import ctypes
from array import array
from typing import Any

from maya import OpenMaya as om1
from maya.api import OpenMaya as om

from .tracking import Tracked


def points_and_normals(shape: Tracked) -> tuple[array[float], array[float]] | None:
    """None if this Maya does not give them."""
    try:
        # The two APIs know each other's nodes only by name.
        chosen, node = om1.MSelectionList(), om1.MObject()
        chosen.add(om.MFnDagNode(shape.object).fullPathName())
        chosen.getDependNode(0, node)
        mesh = om1.MFnMesh(node)
        points, normals = mesh.numVertices(), mesh.numNormals()
        return _copy(mesh.getRawPoints(), points), _copy(mesh.getRawNormals(), normals)
    except (AttributeError, RuntimeError, TypeError, ValueError):
        return None


def _copy(pointer: Any, vectors: int) -> array[float]:
    """At once, since the next call of Maya may free the memory."""
    if not int(pointer):
        raise ValueError("there is no such array")
    return array("f", ctypes.string_at(int(pointer), 12 * vectors))
