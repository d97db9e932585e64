"""Python API 1.0, for its pointers to a mesh's own arrays."""

from array import array

from simulation.program import program

from .api import OpenMaya as api


class MObject:
    pass


class MSelectionList:
    def add(self, name):
        self._list = api.MSelectionList().add(name)

    def getDependNode(self, index, node):
        node._object = self._list.getDependNode(index)


class _Pointer:
    def __init__(self, values):
        self._values = values

    def __int__(self):
        return self._values.buffer_info()[0]


class MFnMesh:
    def __init__(self, node):
        self._mesh, self._lent = api.MFnMesh(node._object), array("f")

    def numVertices(self):
        return self._mesh.numVertices

    def numNormals(self):
        return self._mesh.numNormals

    def getRawPoints(self):
        program.mesh_calls["raw points"] += 1
        return self._lend(self._mesh._data.points)

    def getRawNormals(self):
        return self._lend(map(self._mesh._data.normal, self._mesh._backwards))

    def _lend(self, vectors):
        """A pointer is good only until the next call."""
        self._lent[:] = array("f", [float("nan")]) * len(self._lent)
        self._lent = array("f", [part for vector in vectors for part in vector])
        return _Pointer(self._lent)
