"""Maya's hierarchy as the engine gets it: a tree, in which each instance is a place of its own."""

from __future__ import annotations

import hashlib
from typing import Iterator

from maya.api import OpenMaya as om

from .core import Filter, Steps
from .dag import all_paths
from .tracking import Tracked
from .watch import Watcher

_LIGHTS = (om.MFn.kPointLight, om.MFn.kSpotLight, om.MFn.kDirectionalLight, om.MFn.kAreaLight)
_SENT = (om.MFn.kMesh, om.MFn.kCamera, *_LIGHTS)
#: What an artist would expect to see, and does not. Curves, locators and the like are left out in silence.
_MISSED = (om.MFn.kNurbsSurface, om.MFn.kSubdiv, om.MFn.kInstancer, om.MFn.kPluginShape, om.MFn.kLight)


class Place:
    """One path to a transform, together with its first shape. Each further shape is a place below it."""

    __slots__ = ("chain", "children", "id", "order", "parent", "path", "shape", "shape_path", "shown")

    def __init__(self, node: Tracked, path: om.MDagPath, parent: Place | None) -> None:
        self.chain: tuple[Tracked, ...] = (*(parent.chain if parent else ()), node)
        self.path, self.parent = path, parent
        self.children: list[Place] = []
        self.shape: Tracked | None = None
        self.shape_path = path
        self.id = ""
        #: Its position among its siblings.
        self.order = 0
        #: Whether the node, and whether its shape, were visible when last read.
        self.shown = (True, True)

    @property
    def node(self) -> Tracked:
        return self.chain[-1]

    def look(self) -> tuple[bool, bool]:
        """What `shown` would be now."""
        return self.path.isVisible(), self.shape_path.isVisible()


class Outline:
    """The places at one moment. Its paths are good until the hierarchy next changes."""

    def __init__(self) -> None:
        #: By id, parents first.
        self.places: dict[str, Place] = {}
        #: The places of each transform and of each shape.
        self.of_node: dict[Tracked, list[Place]] = {}
        #: The names of the shapes that are missed, by their type.
        self._missed: dict[str, list[str]] = {}

    def warnings(self) -> Iterator[str]:
        for kind, names in self._missed.items():
            subject = f"{names[0]} and {len(names) - 1:,} more are" if len(names) > 1 else f"{names[0]} is"
            yield f"{subject} not sent: the link has no {kind}."

    def walk(self, watcher: Watcher, chosen: Filter, earlier: Outline) -> Steps[None]:
        """Fills itself, a step at a time. Give it up if the hierarchy changes meanwhile."""
        roots: list[Place] = []
        # The places above the present path. None stands for one that is left out.
        above: list[Place | None] = []
        for path in all_paths():
            yield
            del above[path.length() - 1 :]
            parent = above[-1] if above else None
            place = None if above and parent is None else self._visit(watcher, chosen, path, parent)
            above.append(place)
            if place is not None:
                siblings = parent.children if parent else roots
                place.order = len(siblings)
                siblings.append(place)

        # The startup cameras belong to the viewports, and are sent only if something hangs from them.
        places: list[Place] = []
        for root in roots:
            if root.children or not _is_startup_camera(root):
                root.order = len(places)
                places.append(root)
            yield

        # A place that remains keeps its id, whatever happens to other instances of its node.
        ids, taken = {}, set()
        for place in earlier.places.values():
            ids[place.chain] = place.id
            yield
        for place in places:
            places.extend(place.children)
            if place.chain in ids:
                taken.add(ids[place.chain])
            yield
        for place in places:
            yield
            place.id = ids.get(place.chain) or _new_id(watcher, place, taken)
            self.places[place.id] = place
            for node in {place.node, place.shape or place.node}:
                self.of_node.setdefault(node, []).append(place)
                watcher.watch(node)

    def _visit(self, watcher: Watcher, chosen: Filter, path: om.MDagPath, parent: Place | None) -> Place | None:
        node = watcher.tracker.track(path.node())
        if chosen.excludes(node.name):
            return None
        if node.has(om.MFn.kTransform) and not node.has(om.MFn.kInstancer):
            return Place(node, path, parent)
        if om.MFnDagNode(path).isIntermediateObject:
            watcher.watch_edits(node)
        elif parent is not None and any(map(node.has, _SENT)) and not node.has(om.MFn.kVolumeLight):
            place = Place(node, path, parent) if parent.shape else parent
            place.shape, place.shape_path = node, path
            return None if place is parent else place
        elif any(map(node.has, _MISSED)):
            self._missed.setdefault(om.MFnDagNode(path).typeName, []).append(node.name)
        return None


def _is_startup_camera(place: Place) -> bool:
    return bool(place.shape and place.shape.has(om.MFn.kCamera) and om.MFnDependencyNode(place.node.object).isShared)


def _new_id(watcher: Watcher, place: Place, taken: set[str]) -> str:
    """The node's own id, so that reparenting keeps it. Only further instances are told apart by their path."""
    result = watcher.tracker.id(place.node)
    if result in taken:
        route = "|".join(map(watcher.tracker.id, place.chain))
        result += "@" + hashlib.sha256(route.encode()).hexdigest()[:16]
    taken.add(result)
    return result
