"""Copies a mesh out of Maya as raw arrays.

Python API 2.0 hands out one element at a time, so a large mesh takes seconds. Each function here is therefore a
generator that pauses between slices. What Maya returns are copies, which stay good whatever is edited in a pause.
"""

from __future__ import annotations

from array import array
from itertools import chain, islice, repeat
from operator import attrgetter
from typing import Any, Generator, Iterable, NamedTuple, TypeVar

from maya.api import OpenMaya as om

from .core import Attribute, Mesh
from .tracking import Tracked

_Result = TypeVar("_Result")
Steps = Generator[None, None, _Result]

#: The numbers that are copied between two pauses: a few milliseconds' worth.
SLICE = 16384
_MOST_UV_SETS = 8
_NO_UV = -1


class Counts(NamedTuple):
    """While these stay the same, a change is taken for a deformation."""

    points: int
    faces: int
    corners: int
    normals: int

    @property
    def triangles(self) -> int:
        return self.corners - 2 * self.faces


class Arrays(NamedTuple):
    """A shape's mesh, with no slots yet: those differ from one instance to the next."""

    counts: Counts
    mesh: Mesh


class Interrupted(Exception):
    """The mesh was deleted or rebuilt in a pause."""


def counts_of(shape: Tracked) -> Counts:
    try:
        mesh = om.MFnMesh(shape.object)
        return Counts(mesh.numVertices, mesh.numPolygons, mesh.numFaceVertices, mesh.numNormals)
    except (RuntimeError, ValueError):
        # MFnMesh refuses a mesh that has no geometry.
        return Counts(0, 0, 0, 0)


def read(shape: Tracked, tangent_uv_set: int | None) -> Steps[Arrays]:
    counts = counts_of(shape)
    if not counts.faces:
        return Arrays(counts, Mesh("", b"", b"", b""))
    maya = om.MFnMesh(shape.object)
    points, normals = maya.getFloatPoints(), maya.getNormals()
    face_sizes, corner_points = maya.getVertices()
    face_triangles, triangle_corners = maya.getTriangleOffsets()
    normal_ids = maya.getNormalIds()[1]
    names = list(maya.getUVSetNames())[:_MOST_UV_SETS]
    uvs = [(*maya.getUVs(name), *maya.getAssignedUVs(name)) for name in names]
    colors = maya.getFaceVertexColors(maya.currentColorSetName(), om.MColor((1, 1, 1, 1))) if maya.numColorSets else ()
    if tangent_uv_set is not None and (tangent_uv_set >= len(names) or not len(uvs[tangent_uv_set][0])):
        tangent_uv_set = None
    # Maya numbers tangents for the current UV set only. For another, the engine works them out.
    has_tangents = tangent_uv_set is not None and names[tangent_uv_set] == maya.currentUVSetName()
    frames = (maya.getTangents(), maya.getBinormals()) if has_tangents else None

    sizes = yield from _copy("i", face_sizes)
    faces = chain.from_iterable(repeat(face, count) for face, count in enumerate(face_triangles))
    corner_normals = Attribute((yield from _vectors(normals)), "corner", (yield from _copy("i", normal_ids)))
    uv_sets = []
    for parts in uvs:
        uv_sets.append((yield from _uv_set(sizes, *parts)))
    mesh = Mesh(
        "",
        positions=(yield from _vectors(points)),
        corners=(yield from _copy("i", corner_points)),
        triangles=(yield from _copy("i", triangle_corners)),
        triangle_faces=(yield from _copy("i", faces)),
        normals=corner_normals,
        uv_sets=tuple(uv_sets),
        colors=Attribute((yield from _vectors(colors, "rgba"))) if len(colors) else None,
    )
    if frames is None:
        return Arrays(counts, mesh._replace(tangent_uv_set=tangent_uv_set))
    ids = yield from _tangent_ids(shape, counts, sizes, mesh.corners)
    return Arrays(counts, mesh._replace(tangents=(yield from _tangents(ids, corner_normals, *frames))))


def deform(shape: Tracked, earlier: Arrays) -> Steps[Arrays]:
    """Reads only what a deformation moves. The counts must not have changed."""
    old = earlier.mesh
    if old.normals is None:
        return earlier
    maya = om.MFnMesh(shape.object)
    points, normals = maya.getFloatPoints(), maya.getNormals()
    tangents = maya.getTangents() if old.tangents else ()
    mesh = old._replace(
        positions=(yield from _vectors(points)), normals=old.normals._replace(values=(yield from _vectors(normals)))
    )
    if old.tangents and len(tangents) * 4 == len(old.tangents.values):
        values = _with_signs((yield from _vectors(tangents)), old.tangents.values[3::4])
        mesh = mesh._replace(tangents=old.tangents._replace(values=values))
    return earlier._replace(mesh=mesh)


def _copy(kind: str, numbers: Iterable[Any]) -> Steps[array[Any]]:
    result: array[Any] = array(kind)
    rest = iter(numbers)
    while True:
        before = len(result)
        result.extend(islice(rest, SLICE))
        if len(result) - before < SLICE:
            return result
        yield


def _vectors(vectors: Any, parts: str = "xyz") -> Steps[array[float]]:
    return _copy("f", chain.from_iterable(map(attrgetter(*parts), vectors)))


def _uv_set(face_sizes: array[int], us: Any, vs: Any, counts: Any, ids: Any) -> Steps[Attribute]:
    values = yield from _copy("f", chain.from_iterable(zip(us, vs)))
    if len(ids) != sum(face_sizes):
        # The ids skip the faces that have no UVs.
        rest, counts = iter(ids), chain(counts, repeat(0))
        ids = chain.from_iterable(islice(rest, n) if has else repeat(_NO_UV, n) for n, has in zip(face_sizes, counts))
    return Attribute(values, "corner", (yield from _copy("i", ids)))


def _tangent_ids(shape: Tracked, counts: Counts, face_sizes: array[int], corners: array[int]) -> Steps[array[int]]:
    """Maya gives these one at a time, and so not as a copy."""
    ids = array("i")
    faces = chain.from_iterable(repeat(face, size) for face, size in enumerate(face_sizes))
    for start in range(0, len(corners), SLICE // 4):
        if start:
            yield
        if not shape.exists or counts_of(shape) != counts:
            raise Interrupted
        points = corners[start : start + SLICE // 4]
        ids.extend(map(om.MFnMesh(shape.object).getTangentId, islice(faces, len(points)), points))
    return ids


def _tangents(ids: array[int], normals: Attribute, tangents: Any, binormals: Any) -> Steps[Attribute]:
    along_u, along_v = (yield from _vectors(tangents)), (yield from _vectors(binormals))
    signs = array("f", [1.0]) * len(tangents)
    for step, (tangent, normal) in enumerate(dict(zip(ids, normals.indices or ())).items(), 1):
        nx, ny, nz = normals.values[3 * normal : 3 * normal + 3]
        tx, ty, tz = along_u[3 * tangent : 3 * tangent + 3]
        bx, by, bz = along_v[3 * tangent : 3 * tangent + 3]
        if (ny * tz - nz * ty) * bx + (nz * tx - nx * tz) * by + (nx * ty - ny * tx) * bz < 0:
            signs[tangent] = -1.0
        if step % (SLICE // 4) == 0:
            yield
    return Attribute(_with_signs(along_u, signs), "corner", ids)


def _with_signs(vectors: array[float], signs: array[float]) -> array[float]:
    result = signs * 4
    for axis in range(3):
        result[axis::4] = vectors[axis::3]
    result[3::4] = signs
    return result
