"""Which objects are sent, and under which parents."""

from __future__ import annotations

from typing import Any, NamedTuple

from .blocks import key_of, keys_of
from .core import Steps
from .identities import Identities
from .source import Source


class Place(NamedTuple):
    """All about an object of the view layer that can change the nodes of others."""

    id: str
    name: str
    #: The key of its parent in Blender.
    own_parent: int | None
    #: Both in the viewport and in renders.
    is_visible: bool
    #: False if the filter leaves it out.
    is_sent: bool
    #: The key of its nearest ancestor that is sent.
    parent: int | None
    #: Whether it or anything below it is visible.
    is_active: bool
    #: False if it is only in collections that are disabled in renders.
    is_rendered: bool

    def fits(self, item: Any, view_layer: Any) -> bool:
        return item is not None and self[1:4] == _facts(item, view_layer, self.is_rendered)


def _facts(item: Any, view_layer: Any, is_rendered: bool) -> tuple[str, int | None, bool]:
    parent = item.parent
    is_visible = is_rendered and not item.hide_render and item.visible_get(view_layer=view_layer)
    return item.name, parent and key_of(parent), is_visible


def _rendered(top: Any) -> set[int] | None:
    """The keys of the objects that a collection which is enabled in renders has. None if all are."""
    if not any(collection.hide_render for collection in top.children_recursive):
        return None
    keys, waiting = set(), [top]
    while waiting:
        collection = waiting.pop()
        keys.update(keys_of(collection.objects))
        waiting.extend(child for child in collection.children if not child.hide_render)
    return keys


class Survey:
    """One pass over the objects that the view layer had at its start.

    The artist may edit in its pauses. The result is then a mix of moments, but still a tree, and Blender's word of the
    edit brings another pass.
    """

    def __init__(self, source: Source, objects: Identities, earlier: dict[int, Place]) -> None:
        self._source, self._objects, self._earlier = source, objects, earlier
        self._admitted: set[int] = set()
        self._rendered: set[int] | None = None
        self._places: dict[int, Place] = {}

    def run(self) -> Steps[dict[int, Place]]:
        """The places by key, in the order that is quickest to read."""
        in_layer = set(keys_of(self._source.now.view_layer.objects))
        yield
        self._admitted = self._filtered(in_layer)
        self._rendered = _rendered(self._source.now.scene.collection)
        yield
        for key in self._objects.blocks.keys():  # noqa: SIM118
            if key in in_layer:
                self._look_at(key)
            yield
        yield from self._make_tree()
        for place in self._places.values():
            above = place.parent if place.is_visible else None
            while above is not None and not self._places[above].is_active:
                self._places[above] = self._places[above]._replace(is_active=True)
                above = self._places[above].parent
            yield
        return self._places

    def _filtered(self, keys: set[int]) -> set[int]:
        """Those that pass the filter's collections."""
        now = self._source.now
        keys = set(keys) if now.only is None else keys.intersection(keys_of(now.only.all_objects))
        for collection in now.scene.collection.children_recursive if now.filter.has_names else ():
            if now.filter.excludes(collection.name):
                keys.difference_update(keys_of(collection.all_objects))
        return keys

    def _is_sent(self, item: Any) -> bool:
        return key_of(item) in self._admitted and not self._source.now.filter.excludes(item.name)

    def _look_at(self, key: int) -> None:
        view_layer, item = self._source.now.view_layer, self._objects.blocks.get(key)
        if item is None:
            return
        is_rendered = self._rendered is None or key in self._rendered
        facts, is_sent = _facts(item, view_layer, is_rendered), self._is_sent(item)
        ancestor = item.parent if is_sent else None
        while ancestor is not None and not self._is_sent(ancestor):
            ancestor = ancestor.parent
        place = Place(self._objects.of(item), *facts, is_sent, ancestor and key_of(ancestor), facts[2], is_rendered)
        # Many new objects that last would make Python stop for a full collection of garbage.
        self._places[key] = self._earlier[key] if self._earlier.get(key) == place else place

    def _make_tree(self) -> Steps[None]:
        """Cuts off parents that left in a pause, and cycles of objects that swapped places in one."""
        places = self._places
        #: The key from which each was first reached.
        reached: dict[int, int] = {}
        for start in places:
            key: int | None = start
            while key is not None and key not in reached:
                reached[key], parent = start, places[key].parent
                if parent is not None and not (
                    parent in places and places[parent].is_sent and reached.get(parent) != start
                ):
                    places[key], parent = places[key]._replace(parent=None), None
                key = parent
                yield
