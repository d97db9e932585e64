"""Turns the view layer's objects, and their instances, into nodes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from . import placement
from .contents import Contents
from .core import Filter, Node, Scene
from .identities import FileIds, key_of
from .instances import instances

#: Finding an object by name walks a list, so for more than these it is quicker to walk all once.
_MOST_LOOKUPS = 100


class Source(NamedTuple):
    """What one read looks at."""

    scene: Any
    view_layer: Any
    depsgraph: Any
    filter: Filter
    #: If not None, objects outside this collection are left out.
    only: Any


class _Place(NamedTuple):
    """What only a scan may change about an object's node."""

    name: str
    #: The key of its parent in Blender.
    parent_key: int | None
    #: Its nearest ancestor that is sent.
    parent: str | None
    is_visible: bool
    #: Whether it or anything below it is visible.
    is_active: bool


class Hierarchy:
    """Reads single objects where that is enough, and scans them all where the structure may have changed."""

    def __init__(self, ids: FileIds, contents: Contents) -> None:
        self._ids, self._contents = ids, contents
        self._places: dict[str, _Place] = {}
        #: The name and the parent's key of each object that the filter leaves out.
        self._left_out: dict[str, object] = {}
        self._outline: object = None
        #: From an instancer to the nodes that it made, and from an object to those that instance it.
        self._made: dict[str, set[str]] = {}
        self._instancers: defaultdict[str, set[str]] = defaultdict(set)

    def has_new_outline(self, source: Source) -> bool:
        """Whether objects came, went or were hidden. Blender then names only the scene, as for a mere selection."""
        return _outline(source) != self._outline

    def scan(self, source: Source, scene: Scene) -> None:
        """Puts every node."""
        objects = self._ids.objects
        objects.refresh()
        self._outline = _outline(source)
        items = {objects.of(item): item for item in _admitted(source)}
        others = (item for item in source.view_layer.objects if item is not None and objects.of(item) not in items)
        self._places, self._left_out = {}, {objects.of(item): _name_and_parent(item) for item in others}
        for id, item in items.items():
            ancestor = item.parent
            while ancestor is not None and objects.of(ancestor) not in items:
                ancestor = ancestor.parent
            parent, is_visible = ancestor and objects.of(ancestor), item.visible_get(view_layer=source.view_layer)
            self._places[id] = _Place(*_name_and_parent(item), parent, is_visible, False)
        for id, place in list(self._places.items()):
            above = id if place.is_visible else None
            while above is not None and not self._places[above].is_active:
                self._places[above] = self._places[above]._replace(is_active=True)
                above = self._places[above].parent
        self._contents.forget_users()
        self._made.clear()
        self._instancers.clear()
        scene.replace_nodes()
        self._put(source, scene, items, set(items))

    def update(self, source: Source, scene: Scene, keys: Iterable[int]) -> None:
        """Puts the nodes of the objects that have these keys."""
        objects = self._ids.objects
        known = {objects.ids.get(key) for key in keys}
        ids = set(filter(None, known))
        instancers = {instancer for id in ids for instancer in self._instancers.get(id, ())}
        ids |= instancers
        if None in known:
            return self.scan(source, scene)
        if len(ids) > _MOST_LOOKUPS:
            everything = {objects.of(item): item for item in source.view_layer.objects if item is not None}
            items = {id: everything.get(id) or objects.find(id) for id in ids}
        else:
            items = {id: objects.find(id) for id in ids}
        if any(self._has_left_its_place(source, id, item) for id, item in items.items()):
            return self.scan(source, scene)
        items = {id: item for id, item in items.items() if id in self._places}
        instancers.update(id for id, item in items.items() if id in self._made or _may_instance(item))
        return self._put(source, scene, items, instancers)

    def _has_left_its_place(self, source: Source, id: str, item: Any) -> bool:
        place = self._places.get(id)
        if item is None:
            return True
        if place is None:
            return id in self._left_out and self._left_out[id] != _name_and_parent(item)
        now = (*_name_and_parent(item), item.visible_get(view_layer=source.view_layer))
        return now != (place.name, place.parent_key, place.is_visible)

    def _put(self, source: Source, scene: Scene, items: dict[str, Any], instancers: set[str]) -> None:
        for id, item in items.items():
            scene.put(id, self._node(source, id, item))
        for id in instancers:
            for made in self._made.pop(id, ()):
                scene.remove(made)
        instancers = {id for id in instancers if self._places[id].is_visible}
        if instancers:
            self._put_instances(source, scene, {id: items[id] for id in instancers})

    def _node(self, source: Source, id: str, item: Any) -> Node:
        place = self._places[id]
        parent = item.parent if place.parent is not None else None
        while parent is not None and self._ids.objects.of(parent) != place.parent:
            parent = parent.parent
        # Blender does not evaluate what is hidden, unless something visible depends on it.
        matrix = placement.local(item, parent, is_evaluated=place.is_active)
        above, matrix = (None, placement.columns(item.matrix_world)) if matrix is None else (place.parent, matrix)
        is_drawn = place.is_visible and _shows_itself(item)
        node = Node(item.name, above, matrix, active=place.is_active, visible=is_drawn)
        return self._contents.fill(node, id, item.evaluated_get(source.depsgraph), source.scene) if is_drawn else node

    def _put_instances(self, source: Source, scene: Scene, instancers: dict[str, Any]) -> None:
        objects, contents = self._ids.objects, self._contents
        for instance in instances(source.depsgraph, objects, instancers):
            owner, evaluated, generated = instancers[instance.instancer], instance.evaluated, instance.generated
            self._instancers[instance.source].add(instance.instancer)
            made = self._made.setdefault(instance.instancer, set())
            name = evaluated.original.name
            if source.filter.excludes(name):
                continue
            own = scene.get(instance.instancer)
            is_own_shape = instance.source == instance.instancer and owner.type != "MESH"
            if generated and is_own_shape and own and not own.mesh and instance.world == owner.matrix_world:
                scene.put(instance.instancer, contents.with_mesh(own, instance.source, generated.id, evaluated))
                continue
            key = instance[:3]
            id = objects.ids.of(key, "/".join(key))
            matrix = placement.relative(owner.matrix_world, instance.world)
            node = (
                Node(name, instance.instancer, matrix)
                if matrix
                else Node(name, None, placement.columns(instance.world))
            )
            if generated:
                scene.put(id, contents.with_mesh(node, instance.source, generated.id, evaluated))
            else:
                scene.put(id, contents.fill(node, instance.source, evaluated, source.scene))
            made.add(id)


def _name_and_parent(item: Any) -> tuple[str, int | None]:
    return item.name, item.parent and key_of(item.parent)


def _admitted(source: Source) -> list[Any]:
    """The view layer's objects that pass the filter."""
    excludes = source.filter.excludes
    left_out = {
        key_of(item)
        for it in source.scene.collection.children_recursive
        if excludes(it.name)
        for item in it.all_objects
    }
    only = None if source.only is None else {key_of(item) for item in source.only.all_objects}
    return [
        item
        for item in source.view_layer.objects
        if item is not None
        and not excludes(item.name)
        and key_of(item) not in left_out
        and (only is None or key_of(item) in only)
    ]


def _outline(source: Source) -> object:
    layer, render = source.view_layer, source.scene.render
    objects = [(key_of(it), it.name, it.visible_get(view_layer=layer)) for it in layer.objects if it is not None]
    # A camera's angle depends on the shape of the picture.
    return objects, render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y


def _has_instances(item: Any) -> bool:
    return bool(item.is_instancer or item.particle_systems)


def _may_instance(item: Any) -> bool:
    if item.type not in ("MESH", "EMPTY", "LIGHT", "CAMERA", "ARMATURE"):
        return True
    return _has_instances(item) or any(modifier.type == "NODES" for modifier in item.modifiers)


def _shows_itself(item: Any) -> bool:
    return bool(item.show_instancer_for_viewport or not _has_instances(item))
