"""Extra attributes, as components."""

from __future__ import annotations

from typing import Any, Callable

from maya import cmds
from maya.api import OpenMaya as om

from .core import Components, UnfitError, components
from .outline import Place
from .plugs import Plugs

#: Stands for a dot, which Maya does not allow in a name.
_SEPARATOR = "__"
#: How the names start that Maya, its importers and this plug-in keep for themselves.
_BOOKKEEPING = ("_", "butai", "lockInfluenceWeights", "filmboxTypeID", "currentUVSet", "blendParent", "USD_")
_SCALARS = ("bool", "byte", "short", "long", "float", "double", "floatLinear", "doubleLinear", "doubleAngle", "time")
_VECTORS = ("float2", "float3", "double2", "double3", "double4")
_LISTS = ("short2", "short3", "long2", "long3")
_ARRAYS = ("Int32Array", "floatArray", "doubleArray", "stringArray")

#: Gives the id of a node that an attribute is connected to.
IdOf = Callable[[om.MObject], str]


def read(place: Place, id_of: IdOf) -> Components:
    """Those of the place's transform, and of its shape."""
    found = Components()
    for path in (place.path, place.shape_path) if place.shape and place.shape is not place.node else (place.path,):
        node = path.fullPathName()
        for name in cmds.listAttr(node, userDefined=True) or ():
            # The parts of a compound are listed too.
            is_part = "." in name or cmds.attributeQuery(name, node=node, listParent=True)
            if is_part or name.startswith(_BOOKKEEPING) or cmds.attributeQuery(name, node=node, hidden=True):
                continue
            try:
                found.add(name.split(_SEPARATOR), _value(path, name, id_of, found))
            except UnfitError as error:
                found.leave_out(name, error)
    return found


def _value(path: om.MDagPath, name: str, id_of: IdOf, found: Components) -> Any:
    node = path.fullPathName()
    plug = f"{node}.{name}"
    if cmds.attributeQuery(name, node=node, multi=True):
        raise UnfitError("it is a multi attribute")
    if cmds.attributeQuery(name, node=node, message=True):
        source = Plugs(path.node()).source(name)
        return components.reference(None if source is None else id_of(source.node))
    kind = cmds.getAttr(plug, type=True)
    if kind in _SCALARS:
        return components.scalar(cmds.getAttr(plug))
    if kind in ("string", "enum"):
        return components.scalar((cmds.getAttr(plug, asString=True) if kind == "enum" else cmds.getAttr(plug)) or "")
    if kind in _VECTORS:
        is_color = kind.endswith("3") and cmds.attributeQuery(name, node=node, usedAsColor=True)
        return (components.color if is_color else components.vector)(cmds.getAttr(plug)[0])
    if kind in _LISTS or kind in _ARRAYS:
        return list(map(components.scalar, cmds.getAttr(plug)[0] if kind in _LISTS else cmds.getAttr(plug) or ()))
    if kind != "TdataCompound":
        raise UnfitError(f"a component cannot hold a value of the type {kind}")
    fields = {}
    for child in cmds.attributeQuery(name, node=node, listChildren=True) or ():
        try:
            # A node has each name once, so two compounds can share a field only as `Door__speed` and `Lift__speed`.
            fields[child.split(_SEPARATOR)[-1]] = _value(path, child, id_of, found)
        except UnfitError as error:
            found.leave_out(f"{name}.{child}", error)
    return components.group(fields)
