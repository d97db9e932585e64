"""A mesh's arrays."""

from array import array

from simulation.program import program

from ._nodes import MFnDagNode, MObject
from ._values import MColor, MFloatVector


class _Array(list):
    """Counts the elements that are taken from it, each of which is a call of Maya."""

    def __iter__(self):
        for element in super().__iter__():
            program.elements_taken += 1
            yield element


def _counted(method):
    def counted(*arguments):
        result = method(*arguments)
        return tuple(map(_Array, result)) if isinstance(result, tuple) else _Array(result)

    return counted


class MFnMesh(MFnDagNode):
    """Normals and tangents are flat, and numbered backwards so that nothing can take them for corners or faces."""

    def __init__(self, node):
        super().__init__(node)
        was_dirty = (self._node, "inMesh") in program.graph.dirty
        self._data = data = program.graph.value(self._node, "outMesh")
        if was_dirty:
            program.send("attribute", self._node, "kAttributeEval", "outMesh")
        if not data.faces:
            raise RuntimeError("(kInvalidParameter): Object is incompatible with this method")
        self._backwards = range(len(data.faces))[::-1]
        self.numVertices, self.numPolygons, self.numNormals = len(data.points), len(data.faces), len(data.faces)
        self.numFaceVertices, self.numColorSets = sum(map(len, data.faces)), int(bool(data.colors))

    @_counted
    def getFloatPoints(self):
        program.mesh_calls["points"] += 1
        return [MFloatVector(*point) for point in self._data.points]

    @_counted
    def getVertices(self):
        program.mesh_calls["faces"] += 1
        return [len(face) for face in self._data.faces], [point for face in self._data.faces for point in face]

    @_counted
    def getTriangleOffsets(self):
        offsets, start = [], 0
        for face in self._data.faces:
            offsets += [start + corner for fan in range(1, len(face) - 1) for corner in (0, fan, fan + 1)]
            start += len(face)
        return [len(face) - 2 for face in self._data.faces], offsets

    @_counted
    def getNormals(self):
        return [MFloatVector(*self._data.normal(face)) for face in self._backwards]

    @_counted
    def getNormalIds(self):
        faces = self._data.faces
        return [len(face) for face in faces], [id for id, face in zip(self._backwards, faces) for _ in face]

    @_counted
    def getTangents(self):
        return [MFloatVector(*self._data.along_uv(face, "")[0]) for face in self._backwards]

    @_counted
    def getBinormals(self):
        return [MFloatVector(*self._data.along_uv(face, "")[1]) for face in self._backwards]

    def getTangentId(self, faceId, vertexId):
        if vertexId not in self._data.faces[faceId]:
            raise RuntimeError("(kInvalidParameter): the vertex is not of that face")
        return self._backwards[faceId]

    def getUVSetNames(self):
        return tuple(name for name, _ in self._data.uv_sets)

    def currentUVSetName(self):
        return self._data.uv_sets[0][0]

    @_counted
    def getUVs(self, uvSet):
        palette = self._palette(uvSet)
        return array("f", [u for u, _ in palette]), array("f", [v for _, v in palette])

    @_counted
    def getAssignedUVs(self, uvSet):
        faces, palette = [face or () for face in self._data.uvs(uvSet)], self._palette(uvSet)
        return [len(face) for face in faces], [palette[uv] for face in faces for uv in face]

    def _palette(self, name):
        return {uv: id for id, uv in enumerate(sorted({uv for face in self._data.uvs(name) for uv in face or ()}))}

    def currentColorSetName(self):
        return "colorSet1"

    @_counted
    def getFaceVertexColors(self, colorSet, defaultUnsetColor=None):
        unset = defaultUnsetColor or MColor((-1, -1, -1, -1))
        colors = [unset if color is None else MColor(color) for color in self._data.colors]
        return [colors[point] for face in self._data.faces for point in face]

    @_counted
    def getConnectedShaders(self, instance):
        parent = self._node.paths()[instance][-2]
        faces = dict(self._node.values["objectGrpCompList"]).get(parent.uuid, ())
        connected = {other.uuid: other for _, other, _ in program.graph.outputs(self._node) if other.has("kSet")}
        groups = sorted({group for group in faces if group in connected}, reverse=True)
        # Faces that are newer than the assignment go with the last.
        faces = (*faces, *faces[-1:] * self.numPolygons, *[None] * self.numPolygons)[: self.numPolygons]
        return [MObject(connected[it]) for it in groups], [groups.index(it) if it in groups else -1 for it in faces]
