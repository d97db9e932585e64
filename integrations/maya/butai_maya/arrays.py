"""Copies a mesh out of Maya as raw arrays.

Python API 2.0 hands out one element at a time, so a large mesh takes seconds. Each function here is therefore a
generator that pauses between slices. A read first fetches Maya's own copies, all of one moment. Those stay good
whatever is edited in a later pause.
"""

from __future__ import annotations

from array import array
from itertools import chain, count, islice, repeat
from operator import attrgetter
from typing import Any, Callable, Iterable, Iterator, NamedTuple

from maya.api import OpenMaya as om

from . import raw
from .core import Attribute, Mesh, Steps
from .tracking import Tracked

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
    """The mesh was deleted in a pause."""


def _calls_in_a_slice() -> int:
    """A call takes about as long as copying four numbers."""
    return SLICE // 4 + 1


def counts_of(shape: Tracked) -> Counts:
    try:
        mesh = om.MFnMesh(shape.object)
        return Counts(mesh.numVertices, mesh.numPolygons, mesh.numFaceVertices, mesh.numNormals)
    except (RuntimeError, ValueError):
        # MFnMesh refuses a mesh that has no geometry.
        return Counts(0, 0, 0, 0)


def read(shape: Tracked, tangent_uv_set: int | None, revision: Callable[[], int]) -> Steps[Arrays]:
    """`revision` changes with every edit of the scene, and with time."""
    before, fetched = revision(), _Fetched(shape, tangent_uv_set)
    for _ in fetched.fill():
        if fetched.counts.corners <= SLICE:
            continue
        yield
        if not shape.exists:
            raise Interrupted
        if revision() != before or counts_of(shape) != fetched.counts:
            # It starts again without pauses, or playback would keep it from ever ending.
            fetched = _Fetched(shape, tangent_uv_set)
            list(fetched.fill())
            break
    counts = fetched.counts
    if not counts.faces:
        return Arrays(counts, Mesh("", b"", b"", b""))

    sizes = yield from copy("i", fetched.face_sizes)
    faces = chain.from_iterable(map(repeat, count(), fetched.face_triangles))
    normals = Attribute((yield from _vectors(fetched.normals)), "corner", (yield from copy("i", fetched.normal_ids)))
    uv_sets = []
    for parts in fetched.uvs:
        uv_sets.append((yield from _uv_set(sizes, counts.corners, *parts)))
    mesh = Mesh(
        "",
        positions=(yield from _vectors(fetched.points)),
        corners=(yield from copy("i", fetched.corner_points)),
        triangles=(yield from copy("i", fetched.triangle_corners)),
        triangle_faces=(yield from copy("i", faces)),
        normals=normals,
        uv_sets=tuple(uv_sets),
        colors=Attribute((yield from _vectors(fetched.colors, "rgba"))) if len(fetched.colors) else None,
    )
    ids = (
        (yield from _tangent_ids(shape, counts, sizes, mesh.corners, len(fetched.frames[0])))
        if fetched.frames
        else None
    )
    if ids is None:
        return Arrays(counts, mesh._replace(tangent_uv_set=fetched.tangent_uv_set))
    return Arrays(counts, mesh._replace(tangents=(yield from _tangents(ids, normals, *fetched.frames))))


class _Fetched:
    """Maya's copies of a mesh's arrays."""

    def __init__(self, shape: Tracked, tangent_uv_set: int | None) -> None:
        self.counts = counts_of(shape)
        self.tangent_uv_set = tangent_uv_set
        self.uvs: list[tuple[Any, ...]] = []
        self.colors: Any = ()
        #: Tangents and binormals, if they are wanted and Maya has them.
        self.frames: list[Any] = []
        self._shape = shape

    def _mesh(self) -> om.MFnMesh:
        """A function set must not outlast a pause."""
        return om.MFnMesh(self._shape.object)

    def fill(self) -> Iterator[None]:
        """Each step is one of Maya's calls. Give it up if the mesh changes meanwhile."""
        if not self.counts.faces:
            return
        self.points, self.normals = _points_and_normals(self._shape, self.counts)
        yield
        self.face_sizes, self.corner_points = self._mesh().getVertices()
        yield
        self.face_triangles, self.triangle_corners = self._mesh().getTriangleOffsets()
        yield
        self.normal_ids = self._mesh().getNormalIds()[1]
        names = list(self._mesh().getUVSetNames())[:_MOST_UV_SETS]
        for name in names:
            yield
            self.uvs.append((*self._mesh().getUVs(name), *self._mesh().getAssignedUVs(name)))
        if self._mesh().numColorSets:
            yield
            self.colors = self._mesh().getFaceVertexColors(self._mesh().currentColorSetName(), om.MColor((1, 1, 1, 1)))
        wanted = self.tangent_uv_set
        if wanted is None or wanted >= len(names) or not len(self.uvs[wanted][0]):
            self.tangent_uv_set = None
        # Maya numbers tangents for the current UV set only. For another, the engine works them out.
        elif names[wanted] == self._mesh().currentUVSetName():
            yield
            self.frames = [self._mesh().getTangents(), self._mesh().getBinormals()]


def _points_and_normals(shape: Tracked, counts: Counts) -> tuple[Any, Any]:
    """Each for `_vectors`."""
    packed = raw.points_and_normals(shape) if counts.corners > SLICE else None
    if packed is not None and (len(packed[0]), len(packed[1])) == (3 * counts.points, 3 * counts.normals):
        return packed
    maya = om.MFnMesh(shape.object)
    return maya.getFloatPoints(), maya.getNormals()


def deform(shape: Tracked, earlier: Arrays) -> Steps[Arrays]:
    """Reads only what a deformation moves. The counts must not have changed."""
    old = earlier.mesh
    if old.normals is None:
        return earlier
    points, normals = _points_and_normals(shape, earlier.counts)
    tangents = om.MFnMesh(shape.object).getTangents() if old.tangents else ()
    mesh = old._replace(
        positions=(yield from _vectors(points)), normals=old.normals._replace(values=(yield from _vectors(normals)))
    )
    if old.tangents and len(tangents) * 4 == len(old.tangents.values):
        values = yield from _with_signs((yield from _vectors(tangents)), old.tangents.values[3::4])
        mesh = mesh._replace(tangents=old.tangents._replace(values=values))
    return earlier._replace(mesh=mesh)


def copy(kind: str, numbers: Iterable[Any]) -> Steps[array[Any]]:
    result: array[Any] = array(kind)
    rest = iter(numbers)
    while True:
        before = len(result)
        result.extend(islice(rest, SLICE))
        if len(result) - before < SLICE:
            return result
        yield


def _vectors(vectors: Any, parts: str = "xyz") -> Steps[array[float]]:
    if isinstance(vectors, array):
        return vectors
    return (yield from copy("f", chain.from_iterable(map(attrgetter(*parts), vectors))))


def _uv_set(face_sizes: array[int], corners: int, us: Any, vs: Any, counts: Any, ids: Any) -> Steps[Attribute]:
    values = yield from copy("f", chain.from_iterable(zip(us, vs)))
    if len(ids) != corners:
        # The ids skip the faces that have no UVs.
        rest, counts = iter(ids), chain(counts, repeat(0))
        ids = chain.from_iterable(islice(rest, n) if has else repeat(_NO_UV, n) for n, has in zip(face_sizes, counts))
    return Attribute(values, "corner", (yield from copy("i", ids)))


def _tangent_ids(
    shape: Tracked, counts: Counts, face_sizes: array[int], corners: array[int], tangents: int
) -> Steps[array[int] | None]:
    """Maya gives these one at a time, and so not as a copy. None if the faces are no longer these."""
    ids = array("i")
    faces = chain.from_iterable(map(repeat, count(), face_sizes))
    for start in range(0, len(corners), _calls_in_a_slice()):
        if start:
            yield
        if not shape.exists or counts_of(shape) != counts:
            return None
        points = corners[start : start + _calls_in_a_slice()]
        try:
            ids.extend(map(om.MFnMesh(shape.object).getTangentId, islice(faces, len(points)), points))
        except RuntimeError:
            return None
        if max(ids[start:]) >= tangents:
            return None
    return ids if corners == (yield from copy("i", om.MFnMesh(shape.object).getVertices()[1])) else None


def _tangents(ids: array[int], normals: Attribute, tangents: Any, binormals: Any) -> Steps[Attribute]:
    along_u, along_v = (yield from _vectors(tangents)), (yield from _vectors(binormals))
    signs, is_known = array("f", [1.0]) * len(tangents), bytearray(len(tangents))
    for step, (tangent, normal) in enumerate(zip(ids, normals.indices or ()), 1):
        if not is_known[tangent]:
            is_known[tangent] = True
            nx, ny, nz = normals.values[3 * normal : 3 * normal + 3]
            tx, ty, tz = along_u[3 * tangent : 3 * tangent + 3]
            bx, by, bz = along_v[3 * tangent : 3 * tangent + 3]
            if (ny * tz - nz * ty) * bx + (nz * tx - nx * tz) * by + (nx * ty - ny * tx) * bz < 0:
                signs[tangent] = -1.0
        if step % (_calls_in_a_slice()) == 0:
            yield
    return Attribute((yield from _with_signs(along_u, signs)), "corner", ids)


def _with_signs(vectors: array[float], signs: array[float]) -> Steps[array[float]]:
    result = array("f")
    for start in range(0, len(signs), SLICE):
        if start:
            yield
        piece = signs[start : start + SLICE] * 4
        for axis in range(3):
            piece[axis::4] = vectors[3 * start + axis : 3 * (start + SLICE) : 3]
        piece[3::4] = signs[start : start + SLICE]
        result += piece
    return result
