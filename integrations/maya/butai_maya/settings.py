"""The settings node: the filter and the engine's parameters, saved with the scene.

It is a stock `network` node with dynamic attributes, so the scene opens without the plug-in, and an engine can declare
parameters that this code has never heard of. The engine's address is not here: a scene from elsewhere must not decide
where Maya connects.
"""

from __future__ import annotations

import re
from typing import Any, Iterable

from maya import cmds

from .core import Parameter

EXCLUDE, MAX_TRIANGLES = "butaiExclude", "butaiMaxTriangles"
_TYPES = {"bool": "bool", "int": "long", "float": "double", "color": "float3", "choice": "enum"}


def find() -> str | None:
    """The scene's own. One that came with a reference belongs to that file."""
    nodes = [node for node in cmds.ls(type="network") or () if cmds.objExists(f"{node}.{EXCLUDE}")]
    own = [node for node in nodes if not cmds.referenceQuery(node, isNodeReferenced=True)]
    # An imported one has a namespace, a prefix or a number.
    return min(own, key=lambda node: (len(node), node)) if own else None


def create(parameters: Iterable[Parameter]) -> str:
    """Makes the node if there is none, and gives it an attribute for each parameter. It is one step of undo."""
    cmds.undoInfo(openChunk=True, chunkName="Butai settings")
    try:
        node = find()
        if node is None:
            node = cmds.createNode("network", name="butaiSettings", skipSelect=True)
            cmds.addAttr(node, longName=EXCLUDE, niceName="Exclude", dataType="string")
            cmds.addAttr(node, longName=MAX_TRIANGLES, niceName="Most Triangles", attributeType="long", minValue=0)
        for parameter in parameters:
            if parameter.kind in _TYPES:
                _declare(node, parameter)
        return node
    finally:
        cmds.undoInfo(closeChunk=True)


def attribute_of(parameter: Parameter) -> str:
    """Maya allows only letters, digits and underscores."""
    return "butai_" + re.sub(r"\W", lambda other: f"_{ord(other[0]):x}_", parameter.name, flags=re.ASCII)


def has(node: str, parameter: Parameter) -> bool:
    """Another engine may have declared the name as another kind."""
    plug = f"{node}.{attribute_of(parameter)}"
    return bool(cmds.objExists(plug) and cmds.getAttr(plug, type=True) == _TYPES.get(parameter.kind))


def filter_of(node: str | None) -> tuple[str, int]:
    """The arguments of a `Filter`."""
    if node is None:
        return "", 0
    limit = f"{node}.{MAX_TRIANGLES}"
    return cmds.getAttr(f"{node}.{EXCLUDE}") or "", cmds.getAttr(limit) if cmds.objExists(limit) else 0


def values(node: str | None, parameters: Iterable[Parameter]) -> dict[str, Any]:
    """What the node says of each parameter. The engine takes its default for the rest."""
    found = {parameter.name: _value(node, parameter) for parameter in parameters if node and has(node, parameter)}
    return {name: value for name, value in found.items() if value is not None}


def set_value(node: str, parameter: Parameter, value: Any) -> None:
    plug = f"{node}.{attribute_of(parameter)}"
    if parameter.kind == "color":
        cmds.setAttr(plug, *value, type="float3")
    elif parameter.kind != "choice":
        cmds.setAttr(plug, value)
    elif value in parameter.choices:
        cmds.setAttr(plug, parameter.choices.index(value))
    else:
        raise ValueError(f"{parameter.name} is one of {', '.join(parameter.choices)}, and not {value!r}")


def _value(node: str, parameter: Parameter) -> Any:
    plug = f"{node}.{attribute_of(parameter)}"
    if parameter.kind == "choice":
        # By its text, since the engine may have reordered the choices.
        return dict(zip(_labels(parameter), parameter.choices)).get(cmds.getAttr(plug, asString=True))
    value = cmds.getAttr(plug)
    return tuple(value[0]) if parameter.kind == "color" else value


def _labels(parameter: Parameter) -> list[str]:
    """Colons and equals signs are the syntax of an enum's definition."""
    return [choice.replace(":", "\u2236").replace("=", "\ua78a") for choice in parameter.choices]


def _declare(node: str, parameter: Parameter) -> None:
    name, kind = attribute_of(parameter), parameter.kind
    plug = f"{node}.{name}"
    flags: dict[str, Any] = {"enumName": ":".join(_labels(parameter))} if kind == "choice" else {}
    if kind in ("int", "float"):
        limits = {"minValue": parameter.min, "maxValue": parameter.max}
        flags = {flag: limit for flag, limit in limits.items() if limit is not None}

    if has(node, parameter):
        # Editing keeps its keys and connections.
        if any(_query(plug, flag) != value for flag, value in flags.items()):
            chosen = _value(node, parameter)
            cmds.addAttr(plug, edit=True, **flags)
            if kind == "choice":
                set_value(node, parameter, parameter.default if chosen is None else chosen)
        return
    if cmds.objExists(plug):
        cmds.deleteAttr(plug)
    flags.update(longName=name, niceName=parameter.label, attributeType=_TYPES[kind], keyable=True)
    if kind == "color":
        cmds.addAttr(node, usedAsColor=True, **flags)
        for channel, default in zip("RGB", parameter.default):
            cmds.addAttr(node, longName=name + channel, attributeType="float", parent=name, defaultValue=default)
    else:
        default = parameter.choices.index(parameter.default) if kind == "choice" else parameter.default
        cmds.addAttr(node, defaultValue=default, **flags)


def _query(plug: str, flag: str) -> Any:
    flags: dict[str, Any] = {flag: True}
    return cmds.addAttr(plug, query=True, **flags)
