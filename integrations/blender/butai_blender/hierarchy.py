"""Turns the view layer's objects, and their instances, into nodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from . import placement
from .blocks import key_of
from .contents import Contents
from .core import Node, Scene, Steps
from .identities import Identities
from .instances import Instance, Instances
from .outline import Place, Survey
from .source import Source


class Hierarchy:
    """Reads single objects where that is enough, and surveys them all where the structure may have changed.

    Its generators hold keys. Only the plain methods that they call hold an object, so none outlasts a pause.
    """

    def __init__(self, source: Source, objects: Identities, contents: Contents) -> None:
        self.instances = Instances(source, objects, contents)
        self._source, self._objects, self._contents = source, objects, contents
        self._places: dict[int, Place] = {}
        self._picture_shape = 0.0
        self._cameras: set[int] = set()
        #: The objects that may have instances.
        self._instancing: set[int] = set()
        #: From an instancer's id to the nodes that it made, and from an object's to the ids of those that instance it.
        self._made: dict[str, list[str]] = {}
        self._instancers: defaultdict[str, set[str]] = defaultdict(set)

    def read_all(self, scene: Scene) -> Steps[None]:
        """Puts every node. It mends whatever an abandoned read has left."""
        self._places = yield from Survey(self._source, self._objects, self._places).run()
        self._picture_shape = self._shape_of_picture()
        for table in (self._cameras, self._instancing, self._made, self._instancers):
            table.clear()
        self._contents.forget_users()
        scene.replace_nodes()
        yield from self._put(scene, set(self._places))

    def read(self, scene: Scene, keys: set[int], may_differ: bool) -> Steps[None]:
        """Puts the nodes of the objects that have these keys.

        With `may_differ`, objects may also have come, gone or been hidden. Blender then names only the scene, as for a
        mere selection.
        """
        ids = self._objects.ids
        for key in list(keys):
            id = ids.get(key)
            if id is None:
                may_differ = True
                self._meet(key)
            keys.update(map(ids.key, self._instancers.get(id or "", ())))
            yield
        for key in filter(keys.__contains__, self._places):
            may_differ = may_differ or not self._is_in_place(key)
            yield
        if may_differ:
            keys |= yield from self._survey(scene)
        yield from self._put(scene, keys)

    def local_view(self, space_of: Callable[[], Any]) -> Steps[tuple[str, ...]]:
        """The ids of what is shown in the 3D view that `space_of` gives."""
        shown = []
        for key, place in self._places.items():
            if place.is_sent and self._is_shown_in(key, space_of()):
                shown.append(place.id)
            yield
        return tuple(shown)

    def _meet(self, key: int) -> None:
        """One outside the view layer, such as a constraint's target, would otherwise be new whenever it moves."""
        item = self._objects.blocks.get(key)
        if item is not None:
            self._objects.of(item)

    def _is_shown_in(self, key: int, space: Any) -> bool:
        view_layer, item = self._source.now.view_layer, self._objects.blocks.get(key)
        return item is not None and item.visible_get(view_layer=view_layer, viewport=space)

    def _is_in_place(self, key: int) -> bool:
        view_layer = self._source.now.view_layer
        return self._places[key].fits(self._objects.blocks.get(key), view_layer)

    def _shape_of_picture(self) -> float:
        render = self._source.now.scene.render
        return float(render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y))

    def _survey(self, scene: Scene) -> Steps[set[int]]:
        """Removes the nodes of what has gone. Returns the keys of the objects whose nodes may differ."""
        earlier, self._places = self._places, (yield from Survey(self._source, self._objects, self._places).run())
        changed, has_lost = set(), False
        for key, place in self._places.items():
            if earlier.get(key) != place:
                changed.add(key)
            yield
        while earlier:
            key, old = earlier.popitem()
            new = self._places.get(key)
            if old.is_sent and not (new and new.is_sent and new.id == old.id):
                has_lost = True
                scene.remove(old.id)
                self._instancing.discard(key)
                self._contents.properties.forget(key)
                yield from self._remove_instances(scene, old.id)
            yield
        if changed or has_lost:
            changed |= self._instancing
        # A camera's angle depends on it.
        if self._picture_shape != (shape := self._shape_of_picture()):
            self._picture_shape = shape
            changed |= self._cameras | self._instancing
        return changed

    def _put(self, scene: Scene, keys: set[int]) -> Steps[None]:
        instancers = set()
        for key in filter(keys.__contains__, self._places):
            place = self._places[key]
            if place.is_sent:
                self._put_object(scene, key, place)
                yield from self._remove_instances(scene, place.id)
                if place.is_visible and key in self._instancing:
                    instancers.add(key)
            yield
        found = (yield from self.instances.of(instancers)) if instancers else []
        found.reverse()
        while found:
            self._put_instance(scene, found.pop())
            yield

    def _remove_instances(self, scene: Scene, instancer: str) -> Steps[None]:
        for made in self._made.pop(instancer, ()):
            scene.remove(made)
            yield

    def _put_object(self, scene: Scene, key: int, place: Place) -> None:
        now, item = self._source.now, self._objects.blocks.get(key)
        above = None if place.parent is None else self._places[place.parent].id
        if item is None:
            # It went in a pause. Its children need a parent until the next read has seen to them.
            scene.put(place.id, Node(place.name, above, active=place.is_active))
            return
        (self._instancing.add if _may_instance(item) else self._instancing.discard)(key)
        parent = None if above is None else item.parent
        while parent is not None and key_of(parent) != place.parent:
            parent = parent.parent
        # Blender does not evaluate what is hidden, unless something visible depends on it.
        matrix = placement.local(item, parent, is_evaluated=place.is_active)
        if matrix is None or parent is None:
            above, matrix = None, matrix or placement.columns(item.matrix_world)
        is_drawn = place.is_visible and _shows_itself(item)
        node = Node(
            place.name,
            above,
            matrix,
            active=place.is_active,
            visible=is_drawn,
            components=self._contents.properties.of(item),
        )
        if is_drawn:
            node = self._contents.fill(node, place.id, item.evaluated_get(now.depsgraph), now.scene)
        if node.camera is not None:
            self._cameras.add(key)
        scene.put(place.id, node)

    def _put_instance(self, scene: Scene, instance: Instance) -> None:
        (instancer, source, look, is_own_shape, owner_world), mark, world = instance
        self._instancers[source].add(instancer)
        own = scene.get(instancer)
        if look is None or own is None:
            return
        if is_own_shape and not own.mesh and world == owner_world:
            scene.put(instancer, own._replace(mesh=look.mesh, materials=look.materials))
            return
        key = (instancer, source, mark)
        id, matrix = self._objects.ids.of(key, "/".join(key)), placement.relative(owner_world, world)
        scene.put(id, look._replace(parent=instancer if matrix else None, matrix=matrix or placement.columns(world)))
        self._made.setdefault(instancer, []).append(id)


def _has_instances(item: Any) -> bool:
    return bool(item.is_instancer or item.particle_systems)


def _may_instance(item: Any) -> bool:
    if item.type not in ("MESH", "EMPTY", "LIGHT", "CAMERA", "ARMATURE"):
        return True
    return _has_instances(item) or any(modifier.type == "NODES" for modifier in item.modifiers)


def _shows_itself(item: Any) -> bool:
    return bool(item.show_instancer_for_viewport or not _has_instances(item))
