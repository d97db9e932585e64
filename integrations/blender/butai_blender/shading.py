"""Walking a material's nodes: what feeds an input, and whether that has changed."""

import hashlib
from collections.abc import Iterator
from typing import Any

import bpy

#: What every node has, such as its place in the window.
_COMMON = frozenset(it.identifier for it in bpy.types.ShaderNode.bl_rna.properties) - {"mute"}
#: Nodes whose value follows from where a point is on its mesh, and not from its UVs alone.
_OF_MESH = ("NEW_GEOMETRY", "ATTRIBUTE", "VERTEX_COLOR", "OBJECT_INFO", "AMBIENT_OCCLUSION", "BEVEL", "WIREFRAME")


def surface_of(owner: Any) -> Any:
    """The input of a material's or a world's output. None if it has no nodes."""
    tree = owner.node_tree if bpy.app.version >= (5, 0) or owner.use_nodes else None
    output = tree and (tree.get_output_node("EEVEE") or tree.get_output_node("ALL"))
    return output and output.inputs["Surface"]


def links_into(socket: Any) -> list[Any]:
    return [it for it in socket.links if it.is_valid and not it.is_muted] if socket.is_linked else []


def upstream(sockets: list[Any]) -> Iterator[tuple[Any, Any]]:
    """Each node that feeds these inputs, with each of its outputs that does. A group brings its own nodes too."""
    waiting, seen = list(sockets), set()
    while waiting:
        for link in links_into(waiting.pop()):
            node = link.from_node
            yield node, link.from_socket
            if node.as_pointer() not in seen:
                seen.add(node.as_pointer())
                inner = node.node_tree.nodes if node.type == "GROUP" and node.node_tree else ()
                for it in (node, *(end for end in inner if end.type == "GROUP_OUTPUT")):
                    waiting.extend(it.inputs)


def needs_mesh(sockets: list[Any]) -> bool:
    """Whether the inputs differ between two meshes at the same UVs."""
    for node, output in upstream(sockets):
        # With no coordinates, a procedural texture takes the mesh's bounds.
        is_procedural = node.type.startswith("TEX_") and node.type != "TEX_IMAGE" and "Vector" in node.inputs
        if node.type in _OF_MESH or (is_procedural and not links_into(node.inputs["Vector"])):
            return True
        if (node.type == "TEX_COORD" and output.name != "UV") or (node.type == "UVMAP" and node.uv_map):
            return True
    return False


def fingerprint(sockets: list[Any], more: object) -> str:
    """It changes with anything upstream of the inputs, but for the pixels of images."""
    facts: list[object] = [more, _inputs(sockets)]
    for node, output in upstream(sockets):
        own = (it.identifier for it in node.bl_rna.properties if it.identifier not in _COMMON)
        facts.append((node.type, output.identifier, [_plain(getattr(node, it)) for it in own], _inputs(node.inputs)))
        facts.append(_plain(output.default_value) if node.type in ("RGB", "VALUE") else None)
    return hashlib.sha1(repr(facts).encode()).hexdigest()


def _inputs(sockets: Any) -> list[object]:
    return [
        [link.from_node.name for link in links_into(it)] or _plain(getattr(it, "default_value", None)) for it in sockets
    ]


def _plain(value: Any) -> object:
    if isinstance(value, bpy.types.ColorRamp):
        return value.interpolation, value.color_mode, [(it.position, it.color[:]) for it in value.elements]
    if isinstance(value, bpy.types.CurveMapping):
        return [[(it.location[:], it.handle_type) for it in curve.points] for curve in value.curves]
    if isinstance(value, bpy.types.Image):
        return value.name, value.filepath, value.colorspace_settings.name, value.alpha_mode
    if isinstance(value, bpy.types.bpy_struct):
        return getattr(value, "name", None)
    return value if value is None or isinstance(value, str | int | float) else tuple(value)
