"""Reads a mesh as it is bound to its armature. It changes the mesh, so it is only for `rig_worker`."""

from array import array
from typing import Any

import bpy

from . import placement
from .core import Skin, Target, packed_influences
from .meshes import MeshReader


def shape_keys(item: Any) -> list[Any]:
    """Those that are added to the first by a weight."""
    keys = item.data.shape_keys
    return [block for block in keys.key_blocks[1:] if not block.mute] if keys and keys.use_relative else []


def read(node: str, item: Any, matrix: Any, weights: list[float], bones: list[Any], joints: int) -> Skin:
    """The armature must be at rest. `matrix` leads to its space, and `bones` are the joints from the second on."""
    blocks = shape_keys(item)
    if blocks:
        item.data.shape_keys.animation_data_clear()
        item.show_only_shape_key = False
    for block in blocks:
        block.slider_min, block.slider_max, block.value = 0.0, 1.0, 0.0
    depsgraph = bpy.context.evaluated_depsgraph_get()
    evaluated = item.evaluated_get(depsgraph)
    data = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph)
    places = {bone.name: at for at, bone in enumerate(bones, 1) if bone.bone.use_deform}
    groups = {group.index: places[group.name] for group in item.vertex_groups if group.name in places}
    rows = [[(groups[it.group], it.weight) for it in point.groups if it.group in groups] for point in data.vertices]
    # Any material may get a normal map later.
    mesh = MeshReader().read(data, item.data.name, max(len(item.material_slots), 1), 0, may_change=True)
    evaluated.to_mesh_clear()

    targets = tuple(
        Target(it.name, weight, _offsets(item, it, mesh.positions)) for it, weight in zip(blocks, weights, strict=True)
    )
    binds = [matrix, *(bone.bone.matrix_local.inverted_safe() @ matrix for bone in bones)]
    binds += [matrix] * (joints - len(binds))
    packed = array("f", (part for bind in binds for part in placement.columns(bind)))
    return Skin(node, mesh, placement.columns(matrix), packed, *packed_influences(rows), targets)


def _offsets(item: Any, block: Any, rest: Any) -> "array[float]":
    """After the modifiers. Where those give other points for it, it has none, and the comparison tells."""
    block.value = 1.0
    points = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    moved = array("f", rest)
    if 3 * len(points) == len(rest):
        points.foreach_get("co", moved)
    block.value = 0.0
    return array("f", (a - b for a, b in zip(moved, rest, strict=True)))
