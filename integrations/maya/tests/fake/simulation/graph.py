"""Nodes, connections and their evaluation."""

import itertools
import uuid

from . import matrices, polygons
from .node_types import TYPES

serials = itertools.count()


class Node:
    def __init__(self, kind, name):
        self.kind, self.name = kind, name
        self.function_sets = {"kDependencyNode", *TYPES[kind][0].split()}
        self.values = {"message": None, **TYPES[kind][1]}
        self.serial = next(serials)
        self.uuid = str(uuid.UUID(int=self.serial + 1)).upper()
        self.parents, self.children = (), ()
        #: The source of each connected attribute, as a node and an attribute.
        self.inputs = {}
        #: What `addAttr` was told of each dynamic attribute.
        self.dynamic = {}
        self.alive = self.valid = True
        self.default = self.shared = self.referenced = self.internal = False

    def has(self, function_set):
        return function_set in self.function_sets

    def paths(self):
        """Each is a tuple of nodes, without the world."""
        if self.kind == "world":
            return [()]
        return [(*path, self) for parent in self.parents for path in parent.paths()]

    def below(self):
        return [self, *(node for child in self.children for node in child.below())]


def root_of(attribute):
    return attribute.split("[")[0]


def child_of(node, attribute):
    """For `translateX`, ("translate", 0). None if it is no child."""
    if attribute not in node.values and attribute[:-1] in node.values and attribute[-1] in "XYZRGB":
        return attribute[:-1], "XYZRGB".index(attribute[-1]) % 3
    return None


class Graph:
    def __init__(self):
        self.nodes = []
        self.frame = 1.0
        self.dirty = set()
        self.world = Node("world", "world")

    def outputs(self, node):
        """Its outgoing connections: the attribute, the destination and that one's attribute."""
        return [(at, other, to) for other in self.nodes for to, (source, at) in other.inputs.items() if source is node]

    def value(self, node, attribute):
        self.dirty.discard((node, attribute))
        if attribute in node.inputs:
            return self.value(*node.inputs[attribute])
        child = child_of(node, attribute)
        if child:
            return self.value(node, child[0])[child[1]]
        computed = getattr(self, f"{node.kind}_{attribute}", None)
        if computed:
            return computed(node)
        if attribute == "worldMatrix":
            return self.world_matrix(node.paths()[0])
        if attribute == "matrix" and node.has("kTransform"):
            return self.matrix(node)
        if attribute == "parentInverseMatrix":
            return matrices.inverse(self.world_matrix(node.paths()[0][:-1]))
        value = node.values[attribute]
        for name in node.inputs:
            child = child_of(node, name)
            if child and child[0] == attribute:
                value = (*value[: child[1]], self.value(node, name), *value[child[1] + 1 :])
        return value

    def matrix(self, node):
        """Without the offset parent matrix, as in Maya."""
        if not node.has("kTransform"):
            return matrices.IDENTITY
        values = {name: self.value(node, name) for name in TYPES["transform"][1] if name != "worldMatrix"}
        for handle in self.nodes if node.has("kJoint") else ():
            if handle.has("kIkHandle") and node in handle.inputs["startJoint"][0].below():
                values["rotate"] = (0.0, 0.0, 10 * self.value(handle, "translateY"))
        return matrices.of_transform(values.get)

    def world_matrix(self, path):
        result = matrices.IDENTITY
        for node in path:
            if node.has("kTransform"):
                above = result if self.value(node, "inheritsTransform") else matrices.IDENTITY
                result = matrices.product(self.matrix(node), self.value(node, "offsetParentMatrix"), above)
        return result

    def visible(self, path):
        layers = [node.inputs["drawOverride"][0] for node in path if "drawOverride" in node.inputs]
        return all(self.value(node, "visibility") for node in (*path, *layers))

    def mesh_outMesh(self, node):
        data, tweaks = self.value(node, "inMesh"), self.value(node, "pnts")
        if not tweaks:
            return data
        points = list(data.points)
        for index, by in tweaks:
            points[index] = tuple(p + b for p, b in zip(points[index], by))
        return data._replace(points=tuple(points))

    def mesh_worldMesh(self, node):
        return self.mesh_outMesh(node).transformed(self.value(node, "worldMatrix"))

    def polyCube_output(self, node):
        return polygons.cube(self.value(node, "width"))

    def polyUnite_output(self, node):
        result = polygons.Polygons()
        for attribute in sorted(node.inputs):
            result = result.joined(self.value(node, attribute))
        return result

    def cluster_outputGeometry(self, node):
        shift = [x * self.value(node, "envelope") for x in self.value(node, "matrix")[12:15]]
        return self.value(node, "input").transformed(matrices.translation(shift))

    def skinCluster_outputGeometry(self, node):
        bound, data = node.values["geomMatrix"], self.value(node, "input")
        moves = [
            matrices.product(
                bound, node.values[f"bindPreMatrix[{to[7:]}"], self.value(node, to), matrices.inverse(bound)
            )
            for to in node.inputs
            if to.startswith("matrix[")
        ]

        def blended(point, weights):
            places = [matrices.moved(point, move) for move in moves]
            return tuple(sum(weight * place[axis] for weight, place in zip(weights, places)) for axis in range(3))

        return data._replace(points=tuple(map(blended, data.points, node.values["weightList"])))

    def addDoubleLinear_output(self, node):
        return self.value(node, "input1") + self.value(node, "input2")

    def time_outTime(self, _node):
        return self.frame

    def animCurveTL_output(self, node):
        keys = sorted(node.values["keyTimeValue"])
        for (start, a), (end, b) in zip(keys, keys[1:]):
            if start <= self.frame <= end:
                return a + (b - a) * (self.frame - start) / (end - start)
        return keys[0 if self.frame <= keys[0][0] else -1][1]

    def downstream(self, node, attribute):
        """The plugs that a change of this one dirties, itself first."""
        plugs, seen = [(node, attribute)], set()
        for node, attribute in plugs:
            moves = attribute == "parentMatrix" or (node.has("kTransform") and attribute != "visibility")
            if (node, moves) in seen or node.kind == "displayLayer" or node.has("kSet"):
                continue
            seen.add((node, moves))
            plugs += [(child, "parentMatrix") for child in node.children if moves]
            for source, other, to in self.outputs(node):
                if source != "message" and not other.has("kSet") and not (moves and source == "outMesh"):
                    plugs.append((other, to))
        return plugs
