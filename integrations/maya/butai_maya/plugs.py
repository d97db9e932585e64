"""Reads attributes, in Maya's internal units: centimetres and radians."""

from __future__ import annotations

from typing import Any

from maya.api import OpenMaya as om


def attribute_of(plug: om.MPlug) -> str:
    """The long name of the outermost attribute: `pnts` for `pnts[3].pntx`."""
    name: str = plug.partialName(useFullAttributePath=True, useLongNames=True)
    return name.partition(".")[0].partition("[")[0]


def children_of(plug: om.MPlug) -> list[om.MPlug]:
    return [plug.child(index) for index in range(plug.numChildren())] if plug.isCompound else []


def numbers_of(matrix: Any) -> tuple[float, ...]:
    """An MMatrix is a sequence of 16, which its stubs do not say."""
    return tuple(matrix)


class Plugs:
    """The attributes of one node."""

    def __init__(self, node: om.MObject) -> None:
        self.node = node
        self._function = om.MFnDependencyNode(node)

    @property
    def name(self) -> str:
        return str(self._function.name())

    @property
    def type(self) -> str:
        return str(self._function.typeName)

    def has(self, attribute: str) -> bool:
        return bool(self._function.hasAttribute(attribute))

    def plug(self, attribute: str) -> om.MPlug:
        plug: om.MPlug = self._function.findPlug(attribute, False)
        return plug

    def flag(self, attribute: str) -> bool:
        return bool(self.plug(attribute).asBool())

    def integer(self, attribute: str) -> int:
        return int(self.plug(attribute).asInt())

    def number(self, attribute: str) -> float:
        return float(self.plug(attribute).asDouble())

    def numbers(self, attribute: str) -> tuple[float, ...]:
        """The parts of a compound, or else the one number."""
        plug = self.plug(attribute)
        return tuple(part.asDouble() for part in children_of(plug) or [plug])

    def text(self, attribute: str) -> str:
        return str(self.plug(attribute).asString())

    def matrix(self, attribute: str) -> om.MMatrix:
        data = self.plug(attribute).asMObject()
        return om.MMatrix() if data.isNull() else om.MMatrix(om.MFnMatrixData(data).matrix())

    def source(self, attribute: str) -> Plugs | None:
        """The node that is connected into the attribute, or into one of its parts."""
        plug = self.plug(attribute)
        for part in [plug, *children_of(plug)]:
            source = part.source()
            if not source.isNull:
                return Plugs(source.node())
        return None
