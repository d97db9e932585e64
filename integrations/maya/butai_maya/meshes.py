"""The meshes, materials and textures that the places use."""

from __future__ import annotations

from array import array
from typing import Callable

from . import shading
from .arrays import counts_of
from .core import Filter, Link, Material, Mesh, Steps, Texture
from .geometry import Geometry, Need
from .materials import Surface
from .outline import Outline
from .shading import Assignment
from .tracking import Tracked
from .watch import Watcher


class Meshes:
    """Keeps them up to date, and marks on the link those that have changed."""

    def __init__(self, link: Link, watcher: Watcher) -> None:
        self._link, self._watcher = link, watcher
        #: The shapes whose shading is to be read, and the shading groups whose networks are.
        self._stale_shapes: set[Tracked] = set()
        self._stale_groups: set[Tracked] = set()
        #: The shape whose shading was being read when the work was given up, if any.
        self._assigning: set[Tracked] = set()
        self._geometry = Geometry(self._mark, self._stale_shapes.add, lambda: watcher.revision)
        #: For each shape, by the id of each of its places.
        self._assignments: dict[Tracked, dict[str, Assignment]] = {}
        self._by_id: dict[str, tuple[Tracked, Assignment]] = {}
        self._last_whole: dict[str, Mesh] = {}
        self._surfaces: dict[Tracked, Surface] = {}
        self._materials: dict[str, Material] = {}
        self._groups_by_id: dict[str, Tracked] = {}
        self._textures: dict[str, Texture] = {}
        self._too_heavy: dict[Tracked, str] = {}
        self._unread: set[Tracked] = set()
        self._users_changed = False

    @property
    def is_stale(self) -> bool:
        return bool(self._stale_shapes or self._stale_groups)

    @property
    def is_settled(self) -> bool:
        return not self.is_stale and self._geometry.is_settled

    def warnings(self) -> list[str]:
        unreadable = self._geometry.problems.items()
        return [
            *self._too_heavy.values(),
            *(f"{shape.name} is not sent: {problem}." for shape, problem in unreadable if shape.exists),
            *(warning for surface in self._surfaces.values() for warning in surface.warnings),
        ]

    def of_place(self, shape: Tracked, place: str) -> tuple[str, tuple[str | None, ...]]:
        """The ids of its mesh and of its materials."""
        assignment = self._assignments[shape][place]
        id_of = self._watcher.tracker.id
        return assignment.mesh, tuple(id_of(group) if group else None for group in assignment.groups)

    def slots_of(self, shape: Tracked, place: str) -> tuple[int, array[int] | None]:
        """How many slots it has, and that of each face if there are several."""
        assignment = self._assignments[shape][place]
        return len(assignment.groups), assignment.face_slots

    def sources(self, table: str, id: str) -> list[Tracked]:
        """The nodes that a change must reach to change a mesh, a material or a texture."""
        if table == "meshes":
            return [self._by_id[id][0]] if id in self._by_id else []
        if table == "materials":
            return [self._groups_by_id[id]] if id in self._groups_by_id else []
        return [group for group, surface in self._surfaces.items() if id in surface.textures]

    def note_shading(self, shape: Tracked) -> None:
        self._stale_shapes.add(shape)

    def note_name(self, shape: Tracked) -> None:
        self._mark(shape)

    def note_geometry(self, shape: Tracked, need: Need) -> None:
        """With no need, it is still read once it has rested."""
        if need is Need.ALL or (need is Need.POINTS and self._geometry.is_rebuilt(shape)):
            need = Need.ALL
            self._stale_shapes.add(shape)
        if need:
            self._geometry.mark(shape, need)
            self._mark(shape)
        else:
            self._geometry.doubt(shape)

    def note_network(self, node: Tracked) -> None:
        """Heeds the node if it is a shading group in use."""
        if node in self._surfaces:
            self._stale_groups.add(node)

    def distrust(self) -> Steps[None]:
        self._stale_groups.update(self._surfaces)
        for shape in self._assignments:
            self._stale_shapes.add(shape)
            self._geometry.doubt(shape)
            yield

    def keep_only(self, outline: Outline) -> Steps[None]:
        for shape in self._assignments.keys() - outline.of_node.keys():
            self._assign(shape, {})
            del self._assignments[shape]
            self._too_heavy.pop(shape, None)
            yield
        yield from self._geometry.keep_only(outline.of_node.keys())

    def catch_up(self, outline: Outline, chosen: Filter, on_assigned: Callable[[Tracked], None]) -> Steps[None]:
        """`on_assigned` hears of each shape whose places may now name other meshes or materials."""
        self._stale_shapes |= self._assigning
        while self._stale_shapes:
            shape = self._stale_shapes.pop()
            self._assigning = {shape}
            if shape in outline.of_node:
                self._assign(
                    shape, (yield from shading.assignments(self._watcher.tracker, shape, outline.of_node[shape]))
                )
                self._weigh(shape, chosen)
                on_assigned(shape)
            self._assigning = set()
            yield
        if self._users_changed:
            used: set[Tracked] = set()
            for shape in self._assignments:
                used |= self._groups(shape)
                yield
            self._stale_groups.update(used - self._surfaces.keys())
            for group in self._surfaces.keys() - used:
                del self._surfaces[group]
        while self._stale_groups:
            self._read_network(self._stale_groups.pop())
            yield
        if self._users_changed:
            yield from self._want_tangents()
            self._users_changed = False
        # A node should not arrive before its mesh, or reopening a scene would empty the game for a moment.
        for shape in list(self._unread):
            if shape in self._assignments and shape not in self._too_heavy:
                yield from self._geometry.read_first(shape)
            self._unread.discard(shape)
            yield

    def advance(self, deadline: float, rest: float) -> None:
        self._geometry.advance(deadline, rest)

    def mesh(self, id: str, deadline: float) -> Mesh | None:
        if id not in self._by_id:
            return None
        shape, assignment = self._by_id[id]
        arrays = self._geometry.newest(shape, deadline) if shape.exists and shape not in self._too_heavy else None
        if arrays is None or not arrays.counts.faces:
            return None
        slots = assignment.face_slots
        # While a large mesh is being read, its shading can be newer than its arrays.
        if slots is None or len(slots) == arrays.counts.faces:
            mesh = arrays.mesh._replace(name=shape.name, slots=len(assignment.groups), face_slots=slots)
            self._last_whole[id] = mesh if slots else mesh._replace(triangle_faces=None)
        return self._last_whole.get(id)

    def material(self, id: str) -> Material | None:
        return self._materials.get(id)

    def texture(self, id: str) -> Texture | None:
        return self._textures.get(id)

    def _mark(self, shape: Tracked) -> None:
        for id in {assignment.mesh for assignment in self._assignments.get(shape, {}).values()}:
            self._link.mark_mesh(id)

    def _groups(self, shape: Tracked) -> set[Tracked]:
        return {group for assignment in self._assignments[shape].values() for group in assignment.groups if group}

    def _assign(self, shape: Tracked, new: dict[str, Assignment]) -> None:
        old = self._assignments.get(shape)
        if old is None:
            self._unread.add(shape)
        if old == new:
            return
        for id in {it.mesh for it in (old or {}).values()} - {it.mesh for it in new.values()}:
            del self._by_id[id]
            self._last_whole.pop(id, None)
        self._assignments[shape], self._users_changed = new, True
        self._by_id.update((assignment.mesh, (shape, assignment)) for assignment in new.values())
        self._mark(shape)

    def _weigh(self, shape: Tracked, chosen: Filter) -> None:
        triangles, was_too_heavy = counts_of(shape).triangles, self._too_heavy.pop(shape, None)
        if chosen.is_too_heavy(triangles):
            self._too_heavy[shape] = (
                f"{shape.name} is not sent: its {triangles:,} triangles are over the filter's limit."
            )
        if bool(was_too_heavy) != (shape in self._too_heavy):
            self._mark(shape)

    def _read_network(self, group: Tracked) -> None:
        if not group.exists:
            return
        self._watcher.watch(group)
        old, new = self._surfaces.get(group), Surface(self._watcher, group)
        self._users_changed |= old is None or old.tangent_uv_set != new.tangent_uv_set
        id = self._watcher.tracker.id(group)
        self._surfaces[group], self._materials[id], self._groups_by_id[id] = new, new.material, group
        self._link.mark_material(id)
        for id, texture in new.textures.items():
            # Marking one that the engine cannot read itself would have its file read again.
            if self._textures.get(id) != texture:
                self._textures[id] = texture
                self._link.mark_texture(id)

    def _want_tangents(self) -> Steps[None]:
        for shape in self._assignments:
            sets = {self._surfaces[group].tangent_uv_set for group in self._groups(shape) if group in self._surfaces}
            self._geometry.want_tangents(shape, min((index for index in sets if index is not None), default=None))
            yield
