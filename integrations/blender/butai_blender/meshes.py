"""Reads an evaluated mesh into raw arrays."""

import contextlib
from array import array
from typing import Any

import bpy

from .contents import uv_names
from .core import Attribute, Mesh

#: Above this many triangles, the engine works out smooth normals: Blender would spend most of its time on them.
_MOST_TRIANGLES_WITH_NORMALS = 100_000
#: And above this many, tangents: Blender takes microseconds for each, in one call.
_MOST_TRIANGLES_WITH_TANGENTS = 20_000
#: From 4.1, all is in attributes, which are copied in one piece and not item by item.
_HAS_ARRAYS = bpy.app.version >= (4, 1)


def triangle_count(mesh: Any) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)


class MeshReader:
    """Reuses its buffers, since fresh memory costs more than filling it. So a mesh is valid until the next is read."""

    def __init__(self) -> None:
        self._buffers: dict[str, array[Any]] = {}

    def read(self, mesh: Any, name: str, slots: int, tangent_uv_set: int | None, may_change: bool) -> Mesh:
        """With `may_change`, the mesh is a copy, to which Blender may add tangents."""
        uv_maps = uv_names(mesh)
        if tangent_uv_set is not None and tangent_uv_set >= len(uv_maps):
            tangent_uv_set = None
        if _HAS_ARRAYS:
            positions = self._get("positions", mesh.attributes["position"].data, "vector", "f", 3)
            corners = self._get("corners", mesh.attributes[".corner_vert"].data, "value", "i")
            uv_sets = [self._get(f"uv {at}", mesh.uv_layers[it].uv, "vector", "f", 2) for at, it in enumerate(uv_maps)]
        else:
            positions = self._get("positions", mesh.vertices, "co", "f", 3)
            corners = self._get("corners", mesh.loops, "vertex_index", "I")
            uv_sets = [self._get(f"uv {at}", mesh.uv_layers[it].data, "uv", "f", 2) for at, it in enumerate(uv_maps)]
        normals, face_slots = self._normals(mesh, is_exact=tangent_uv_set is not None), self._face_slots(mesh, slots)
        # Blender 3.4 splits a bent quad as its viewport and its exporter do only once it has the normals.
        mesh.calc_loop_triangles()
        tangents = None
        if tangent_uv_set is not None and may_change and triangle_count(mesh) <= _MOST_TRIANGLES_WITH_TANGENTS:
            tangents = self._tangents(mesh, uv_maps[tangent_uv_set])
        needs_faces = face_slots is not None or (normals is not None and normals.per == "face")
        return Mesh(
            name,
            positions,
            corners,
            triangles=self._get("triangles", mesh.loop_triangles, "loops", "I", 3),
            triangle_faces=self._triangle_faces(mesh) if needs_faces else None,
            slots=slots,
            face_slots=face_slots,
            normals=normals,
            uv_sets=tuple(map(Attribute, uv_sets)),
            colors=self._colors(mesh),
            tangents=tangents,
            tangent_uv_set=tangent_uv_set if tangents is None else None,
        )

    def _get(self, buffer: str, items: Any, field: str, code: str, width: int = 1) -> "array[Any]":
        """Unless `code` is exactly Blender's own type, it converts item by item, some fifty times as slowly."""
        values = self._buffers.get(buffer)
        if values is None or len(values) != len(items) * width:
            values = self._buffers[buffer] = array(code, [0]) * (len(items) * width)
        items.foreach_get(field, values)
        return values

    def _triangle_faces(self, mesh: Any) -> "array[int]":
        if _HAS_ARRAYS:
            return self._get("faces", mesh.loop_triangle_polygons, "value", "i")
        return self._get("faces", mesh.loop_triangles, "polygon_index", "I")

    def _face_slots(self, mesh: Any, slots: int) -> Any:
        stored = mesh.attributes.get("material_index")
        if slots == 1 or stored is None:
            return None
        indices = self._get("slots", stored.data, "value", "i")
        # Blender draws a face whose slot is missing with the nearest one.
        nearest = {index: min(max(index, 0), slots - 1) for index in set(indices)}
        return indices if list(nearest) == list(nearest.values()) else array("i", map(nearest.__getitem__, indices))

    def _normals(self, mesh: Any, is_exact: bool) -> Attribute | None:
        if not _HAS_ARRAYS:
            mesh.calc_normals_split()
            return Attribute(self._get("normals", mesh.loops, "normal", "f", 3))
        if mesh.normals_domain == "CORNER" or mesh.has_custom_normals:
            return Attribute(self._get("normals", mesh.corner_normals, "vector", "f", 3))
        if mesh.normals_domain == "FACE":
            return Attribute(self._get("normals", mesh.polygon_normals, "vector", "f", 3), "face")
        if is_exact or triangle_count(mesh) <= _MOST_TRIANGLES_WITH_NORMALS:
            return Attribute(self._get("normals", mesh.vertex_normals, "vector", "f", 3), "point")
        return None

    def _colors(self, mesh: Any) -> Attribute | None:
        layers = mesh.color_attributes
        if not layers:
            return None
        layer = layers[layers.render_color_index if 0 <= layers.render_color_index < len(layers) else 0]
        return Attribute(self._get("colors", layer.data, "color", "f", 4), layer.domain.lower())

    def _tangents(self, mesh: Any, uv_map: str) -> Attribute | None:
        """The very ones that Blender bakes and exports with. It refuses a mesh that has faces of five or more sides."""
        with contextlib.suppress(RuntimeError):
            mesh.calc_tangents(uvmap=uv_map)
            directions = self._get("directions", mesh.loops, "tangent", "f", 3)
            tangents = array("f", [0]) * (len(mesh.loops) * 4)
            for axis in range(3):
                tangents[axis::4] = directions[axis::3]
            tangents[3::4] = self._get("signs", mesh.loops, "bitangent_sign", "f")
            return Attribute(tangents)
        return None
