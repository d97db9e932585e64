"""Nodes, their paths and their plugs."""

import math
import re

from simulation.graph import child_of, root_of
from simulation.node_types import ANGLES
from simulation.program import Crash, full_name, program

from ._values import MMatrix, MUuid

_FUNCTION_SETS = """kAnimCurve kAreaLight kCamera kDagNode kDirectionalLight kExpression kFileTexture kGeometryFilt
    kIkHandle kInstancer kJoint kLight kManipulator3D kMesh kNurbsSurface kPlace2dTexture kPluginShape kPointLight kSet
    kMeshVertComponent kSkinClusterFilter kSpotLight kSubdiv kTime kTransform kTweak kUvChooser kVolumeLight"""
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


class MDagPath:
    def __init__(self, _nodes=None):
        self._held = _nodes._held if isinstance(_nodes, MDagPath) else _nodes

    @staticmethod
    def getAPathTo(node):
        return MDagPath(node._node.paths()[0])

    def childCount(self):
        return len(self._end.children)

    def child(self, index):
        return MObject(self._end.children[index])

    def push(self, child):
        self._held = (*self._nodes, child._node)

    @property
    def _end(self):
        return (program.graph.world, *self._nodes)[-1]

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
    def isDynamic(self):
        return self._attribute in self._owner.dynamic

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


class MFnSingleIndexedComponent:
    def create(self, kind):
        self._elements = []
        return MObject(self._elements)

    def addElements(self, elements):
        self._elements += elements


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

    def canBeWritten(self):
        return not self._node.internal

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

    def fullPathName(self):
        return full_name(self._node.paths()[0])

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


class MItDag:
    kDepthFirst = 1

    def __init__(self, traversalType):
        program.readable()

    def getPath(self):
        return MDagPath(())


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
