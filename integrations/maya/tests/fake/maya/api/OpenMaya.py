import math
import re
from array import array

from simulation import matrices
from simulation.graph import child_of, root_of
from simulation.node_types import ANGLES
from simulation.program import Crash, full_name, program

_FUNCTION_SETS = """kAnimCurve kAreaLight kCamera kDagNode kDirectionalLight kExpression kFileTexture kGeometryFilt
    kIkHandle kInstancer kJoint kLight kManipulator3D kMesh kNurbsSurface kPlace2dTexture kPluginShape kPointLight kSet
    kSpotLight kSubdiv kTime kTransform kUvChooser kVolumeLight"""
_SCENE_MESSAGES = "kAfterSave kMayaExiting " + " ".join(
    f"k{when}{what}"
    for when in ("Before", "After")
    for what in [
        "New",
        "Open",
        "Import",
        "CreateReference",
        "LoadReference",
        "UnloadReference",
        "RemoveReference",
        "ImportReference",
    ]
)

MFn = type("MFn", (), {name: name for name in _FUNCTION_SETS.split()})


class MObject:
    __hash__ = None

    def __init__(self, _node=None):
        self._held = _node

    @property
    def _node(self):
        program.check_thread()
        if not self._held.alive:
            raise Crash("a node of a closed scene was used")
        return self._held

    def __eq__(self, other):
        return self._held is other._held

    def isNull(self):
        return self._held is None

    def hasFn(self, function_set):
        return self._held is not None and self._node.has(function_set)


class MObjectHandle:
    def __init__(self, node):
        self._held = node._node

    def __eq__(self, other):
        return self._held is other._held

    def hashCode(self):
        return self._held.serial // 3

    def isAlive(self):
        return self._held.alive

    def isValid(self):
        return self._held.valid

    def object(self):
        return MObject(self._held if self._held.valid else None)


class MMatrix:
    def __init__(self, values=matrices.IDENTITY):
        self._values = tuple(map(float, values))

    def __getitem__(self, index):
        return self._values[index]

    def __mul__(self, other):
        return MMatrix(matrices.product(self._values, other._values))

    def isSingular(self):
        return matrices.inverse(self._values) is None

    def inverse(self):
        return MMatrix(matrices.inverse(self._values))


class MFloatVector:
    def __init__(self, *parts):
        self.x, self.y, self.z = parts


class MPoint:
    def __init__(self, x, y):
        self.x, self.y = x, y


class MColor:
    def __init__(self, parts):
        self.r, self.g, self.b, self.a = (*parts, 1)[:4]


class MTime:
    kSeconds, kFilm = 1, 24

    def __init__(self, value, unit):
        self._seconds = value / unit

    @staticmethod
    def uiUnit():
        return MTime.kFilm

    def asUnits(self, unit):
        return self._seconds * unit


class MUuid:
    def __init__(self, _text):
        self._text = _text

    def asString(self):
        return self._text


class MDagPath:
    def __init__(self, _nodes=None):
        self._held = _nodes

    @property
    def _nodes(self):
        program.readable()
        if not self.isValid():
            raise Crash("a stale DAG path was used")
        return self._held

    def isValid(self):
        nodes = self._held
        return nodes is not None and all(b in a.children for a, b in zip((program.graph.world, *nodes), nodes))

    def hasFn(self, function_set):
        return self.node().hasFn(function_set)

    def node(self):
        return MObject(self._held[-1] if self._held else program.graph.world)

    def length(self):
        return len(self._nodes)

    def fullPathName(self):
        return full_name(self._nodes)

    def instanceNumber(self):
        return self._nodes[-1].paths().index(self._nodes)

    def inclusiveMatrix(self):
        return MMatrix(program.graph.world_matrix(self._nodes))

    def isVisible(self):
        return program.graph.visible(self._nodes)


class MPlug:
    def __init__(self, _node=None, _attribute="", _part=None):
        self._owner, self._attribute, self._part = _node, _attribute, _part

    @property
    def _value(self):
        value = program.readable().value(self._owner, self._attribute)
        return value if self._part is None else value[self._part]

    @property
    def isNull(self):
        return self._owner is None

    @property
    def isCompound(self):
        return self._part is None and self.numChildren() in (2, 3)

    def numChildren(self):
        default = self._owner.values[self._attribute]
        return len(default) if type(default) is tuple else 0

    def child(self, index):
        return MPlug(self._owner, self._attribute, index)

    def node(self):
        return MObject(self._owner)

    def partialName(self, *, useFullAttributePath, useLongNames):
        if self._attribute == "objectGrpCompList":
            return "instObjGroups[0].objectGroups[0].objectGrpCompList"
        child = child_of(self._owner, self._attribute)
        return f"{child[0]}.{self._attribute}" if child else self._attribute

    def source(self):
        program.readable()
        wanted = None if self._part is None else (self._attribute, self._part)
        for to, source in self._owner.inputs.items():
            if child_of(self._owner, to) == wanted and (wanted or to == self._attribute):
                return MPlug(*source)
        return MPlug()

    def destinations(self):
        outputs = program.readable().outputs(self._owner)
        return [MPlug(other, to) for at, other, to in outputs if at == self._attribute]

    def numConnectedElements(self):
        return len(self._elements())

    def connectionByPhysicalIndex(self, index):
        return MPlug(self._owner, self._elements()[index])

    def _elements(self):
        return sorted(to for to in self._owner.inputs if root_of(to) == self._attribute)

    def asBool(self):
        return bool(self._value)

    def asInt(self):
        return int(self._value)

    def asDouble(self):
        return math.radians(self._value) if self._attribute in ANGLES else float(self._value)

    def asString(self):
        uv_set = re.fullmatch(r"uvSet\[(\d+)\]\.uvSetName", self._attribute)
        return program.graph.value(self._owner, "outMesh").uv_sets[int(uv_set[1])][0] if uv_set else self._value

    def asMObject(self):
        return MObject(self._value)


class MFnMatrixData:
    def __init__(self, data):
        self._data = data._held

    def matrix(self):
        return MMatrix(self._data)


class MFnDependencyNode:
    def __init__(self, node):
        self._path = node._nodes if isinstance(node, MDagPath) else None
        self._node = self._path[-1] if self._path else node._node
        program.readable()
        if not self._node.valid:
            raise Crash(f"the deleted node {self._node.name} was read")
        self.typeName, self.isShared, self.isDefaultNode = self._node.kind, self._node.shared, self._node.default
        self.isFromReferencedFile, self.namespace = self._node.referenced, self._node.name.rpartition(":")[0]

    def name(self):
        return self._node.name

    def uuid(self):
        return MUuid(self._node.uuid)

    def hasAttribute(self, attribute):
        return attribute in self._node.values

    def findPlug(self, attribute, wantNetworkedPlug):
        if attribute not in self._node.values:
            raise RuntimeError(f"(kInvalidParameter): a {self._node.kind} has no {attribute}")
        return MPlug(self._node, attribute)

    def getConnections(self):
        attributes = {*self._node.inputs, *(at for at, _, _ in program.graph.outputs(self._node))}
        return [MPlug(self._node, attribute) for attribute in attributes]


class MFnDagNode(MFnDependencyNode):
    @property
    def isIntermediateObject(self):
        return self._node.values["intermediateObject"]

    def childCount(self):
        return len(self._node.children)

    def child(self, index):
        return MObject(self._node.children[index])

    def transformationMatrix(self):
        return MMatrix(program.graph.matrix(self._node))


class MFnCamera(MFnDagNode):
    def __init__(self, node):
        super().__init__(node)
        self.orthoWidth, self.nearClippingPlane, self.farClippingPlane = (
            program.graph.value(self._node, name) for name in ("orthographicWidth", "nearClipPlane", "farClipPlane")
        )

    def isOrtho(self):
        return self._node.values["orthographic"]

    def aspectRatio(self):
        return 1.5

    def verticalFieldOfView(self):
        return 2 * math.atan(12 / program.graph.value(self._node, "focalLength"))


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

    def getFloatPoints(self):
        program.mesh_calls["points"] += 1
        return [MFloatVector(*point) for point in self._data.points]

    def getVertices(self):
        program.mesh_calls["faces"] += 1
        return [len(face) for face in self._data.faces], [point for face in self._data.faces for point in face]

    def getTriangleOffsets(self):
        offsets, start = [], 0
        for face in self._data.faces:
            offsets += [start + corner for fan in range(1, len(face) - 1) for corner in (0, fan, fan + 1)]
            start += len(face)
        return [len(face) - 2 for face in self._data.faces], offsets

    def getNormals(self):
        return [MFloatVector(*self._data.normal(face)) for face in self._backwards]

    def getNormalIds(self):
        faces = self._data.faces
        return [len(face) for face in faces], [id for id, face in zip(self._backwards, faces) for _ in face]

    def getTangents(self):
        return [MFloatVector(*self._data.along_uv(face, "")[0]) for face in self._backwards]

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

    def getUVs(self, uvSet):
        palette = self._palette(uvSet)
        return array("f", [u for u, _ in palette]), array("f", [v for _, v in palette])

    def getAssignedUVs(self, uvSet):
        faces, palette = [face or () for face in self._data.uvs(uvSet)], self._palette(uvSet)
        return [len(face) for face in faces], [palette[uv] for face in faces for uv in face]

    def _palette(self, name):
        return {uv: id for id, uv in enumerate(sorted({uv for face in self._data.uvs(name) for uv in face or ()}))}

    def currentColorSetName(self):
        return "colorSet1"

    def getFaceVertexColors(self, colorSet, defaultUnsetColor=None):
        unset = defaultUnsetColor or MColor((-1, -1, -1, -1))
        colors = [unset if color is None else MColor(color) for color in self._data.colors]
        return [colors[point] for face in self._data.faces for point in face]

    def getConnectedShaders(self, instance):
        parent = self._node.paths()[instance][-2]
        faces = dict(self._node.values["objectGrpCompList"]).get(parent.uuid, ())
        connected = {other.uuid: other for _, other, _ in program.graph.outputs(self._node) if other.has("kSet")}
        groups = sorted({group for group in faces if group in connected}, reverse=True)
        # Faces that are newer than the assignment go with the last.
        faces = (*faces, *faces[-1:] * self.numPolygons, *[None] * self.numPolygons)[: self.numPolygons]
        return [MObject(connected[it]) for it in groups], [groups.index(it) if it in groups else -1 for it in faces]


class MItDag:
    kDepthFirst = 1

    def __init__(self, traversalType):
        self._stack, self._version, self._pruned = [()], program.hierarchy_version, False

    def isDone(self):
        return not self._stack

    def getPath(self):
        return MDagPath(self._stack[-1])

    def prune(self):
        self._pruned = True

    def next(self):
        if self._version != program.hierarchy_version:
            raise Crash("an iterator outlived a change of the DAG")
        path = self._stack.pop()
        children = () if self._pruned else (path[-1] if path else program.readable().world).children
        self._stack += [(*path, child) for child in reversed(children)]
        self._pruned = False


class MItDependencyNodes:
    def __init__(self, filterType):
        self._nodes = [node for node in program.readable().nodes if node.has(filterType)]

    def isDone(self):
        return not self._nodes

    def thisNode(self):
        return MObject(self._nodes[-1])

    def next(self):
        self._nodes.pop()


class MSelectionList:
    def add(self, name):
        try:
            self._path = program.path(name)
        except ValueError as error:
            raise RuntimeError("(kInvalidParameter): Object does not exist") from error
        return self

    def getDependNode(self, index):
        return MObject(self._path[-1])

    def getDagPath(self, index):
        if not self._path[-1].has("kDagNode"):
            raise TypeError("item is not a DAG path")
        return MDagPath(self._path)


class MFnPlugin:
    def __init__(self, plugin, vendor, version, apiVersion):
        pass


class MGlobal:
    kInteractive, kLibraryApp = 0, 2

    @staticmethod
    def mayaState():
        return MGlobal.kLibraryApp if program.batch else MGlobal.kInteractive

    @staticmethod
    def mayaVersion():
        return "2025"

    @staticmethod
    def isZAxisUp():
        return program.up == "z"

    @staticmethod
    def displayInfo(text):
        program.messages.append(("info", text))

    @staticmethod
    def displayWarning(text):
        program.messages.append(("warning", text))

    @staticmethod
    def displayError(text):
        program.messages.append(("error", text))


class MMessage:
    @staticmethod
    def removeCallback(id):
        program.forget(id)

    @staticmethod
    def nodeCallbacks(node):
        return [id for id, callback in program.callbacks.items() if callback.node is node._node]


class MDGMessage(MMessage):
    @staticmethod
    def addNodeAddedCallback(function, nodeType, clientData=None):
        return program.listen("added", None, function, clientData, lambda node: [MObject(node)])

    @staticmethod
    def addNodeRemovedCallback(function, nodeType, clientData=None):
        return program.listen("removed", None, function, clientData, lambda node: [MObject(node)])

    @staticmethod
    def addConnectionCallback(function, clientData=None):
        return program.listen(
            "connection", None, function, clientData, lambda source, to, made: [MPlug(*source), MPlug(*to), made]
        )

    @staticmethod
    def addForceUpdateCallback(function, clientData=None):
        return program.listen("time", None, function, clientData, lambda: [MTime(program.graph.frame, MTime.kFilm)])


class MDagMessage(MMessage):
    @staticmethod
    def addAllDagChangesCallback(function, clientData=None):
        return program.listen("dag", None, function, clientData, lambda path: [0, MDagPath(), MDagPath(path)])


class MNodeMessage(MMessage):
    kAttributeEval, kAttributeSet, kAttributeAdded, kAttributeRemoved = 4, 8, 64, 128
    kAttributeArrayAdded, kAttributeArrayRemoved = 4096, 8192

    @staticmethod
    def addNameChangedCallback(node, function, clientData=None):
        assert node.isNull(), "only every node at once is simulated"
        return program.listen("name", None, function, clientData, lambda node, old: [MObject(node), old])

    @staticmethod
    def addAttributeChangedCallback(node, function, clientData=None):
        def arguments(flag, attribute):
            return getattr(MNodeMessage, flag), MPlug(node._node, attribute), MPlug()

        return program.listen("attribute", node._node, function, clientData, arguments)

    @staticmethod
    def addNodeDirtyPlugCallback(node, function, clientData=None):
        return program.listen("dirty", node._node, function, clientData, lambda at: [node, MPlug(node._node, at)])


class MSceneMessage(MMessage):
    vars().update((name, name) for name in _SCENE_MESSAGES.split())

    @staticmethod
    def addCallback(message, function, clientData=None):
        return program.listen(message, None, function, clientData, list)


class MEventMessage(MMessage):
    @staticmethod
    def addEventCallback(eventName, function, clientData=None):
        return program.listen(eventName, None, function, clientData, list)


class MTimerMessage(MMessage):
    @staticmethod
    def addTimerCallback(period, function, clientData=None):
        return program.listen("timer", None, function, clientData, lambda: [period, 0.0])


class MConditionMessage(MMessage):
    @staticmethod
    def getConditionNames():
        return ("readingFile", "playingBack")

    @staticmethod
    def getConditionState(name):
        return {"readingFile": program.reading_file, "playingBack": program.playing}[name]
