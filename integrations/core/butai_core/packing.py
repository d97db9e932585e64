"""Meshes and rigs as the protocol has them: first their arrays, and then their records with the names of those."""

from __future__ import annotations

from typing import Any, Dict

from .records import Attribute, Buffer, Mesh
from .rigs import Rig

Record = Dict[str, Any]

_OF_MESH = ("positions", "corners", "triangles", "triangle_faces", "face_slots")
_OF_SKIN = ("binds", "joints", "weights")
_OF_CLIP = ("poses", "weights")


def record_of(value: Any) -> Record:
    return {field: item for field, item in value._asdict().items() if item is not None}


def _buffers(value: Any, fields: tuple[str, ...], owner: str) -> dict[str, Buffer]:
    return {field + owner: getattr(value, field) for field in fields if getattr(value, field) is not None}


def _named(value: Any, fields: tuple[str, ...], owner: str, names: dict[str, str]) -> Record:
    return record_of(value._replace(**{field: names.get(field + owner) for field in fields}))


def _attributes(mesh: Mesh) -> dict[str, Attribute]:
    own = {"normals": mesh.normals, "colors": mesh.colors, "tangents": mesh.tangents}
    found = {f"UV set {at}": uvs for at, uvs in enumerate(mesh.uv_sets)}
    return {**found, **{field: attribute for field, attribute in own.items() if attribute is not None}}


def mesh_buffers(mesh: Mesh, owner: str = "") -> dict[str, Buffer]:
    """By what people would call them. `owner` ends each of those keys."""
    buffers = _buffers(mesh, _OF_MESH, owner)
    for field, attribute in _attributes(mesh).items():
        buffers[field + owner] = attribute.values
        if attribute.indices is not None:
            buffers[f"{field} indices{owner}"] = attribute.indices
    return buffers


def mesh_record(mesh: Mesh, names: dict[str, str], owner: str = "") -> Record:
    named = {
        field: record_of(Attribute(names[field + owner], attribute.per, names.get(f"{field} indices{owner}")))
        for field, attribute in _attributes(mesh).items()
    }
    uv_sets = [named.pop(f"UV set {at}") for at in range(len(mesh.uv_sets))]
    return {**_named(mesh, _OF_MESH, owner, names), **named, "uv_sets": uv_sets}


def rig_buffers(rig: Rig) -> dict[str, Buffer]:
    buffers = {}
    for at, skin in enumerate(rig.skins):
        buffers.update({**mesh_buffers(skin.mesh, f" of skin {at}"), **_buffers(skin, _OF_SKIN, f" of skin {at}")})
        buffers.update((f"offsets {number} of skin {at}", it.offsets) for number, it in enumerate(skin.targets))
    for at, clip in enumerate(rig.clips):
        buffers.update(_buffers(clip, _OF_CLIP, f" of clip {at}"))
    return buffers


def rig_record(rig: Rig, names: dict[str, str]) -> Record:
    skins = [_named(skin, _OF_SKIN, f" of skin {at}", names) for at, skin in enumerate(rig.skins)]
    for at, (skin, record) in enumerate(zip(rig.skins, skins)):
        targets = (
            it._replace(offsets=names[f"offsets {number} of skin {at}"]) for number, it in enumerate(skin.targets)
        )
        record.update(mesh=mesh_record(skin.mesh, names, f" of skin {at}"), targets=list(map(record_of, targets)))
    clips = [_named(clip, _OF_CLIP, f" of clip {at}", names) for at, clip in enumerate(rig.clips)]
    return {"name": rig.name, "joints": list(map(record_of, rig.joints)), "skins": skins, "clips": clips}
