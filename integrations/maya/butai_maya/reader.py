"""Turns what is dirty into the present state of the scene, a few milliseconds at a time."""

from __future__ import annotations

import time
from functools import partial
from operator import attrgetter
from typing import Any, Iterator

from maya.api import OpenMaya as om

from . import attributes, contents, settings
from .core import IDENTITY, Filter, Link, Node, Steps, advance
from .effects import Effects
from .geometry import Need
from .meshes import Meshes
from .outline import Outline, Place
from .plugs import Plugs
from .rigs import Rigs
from .timing import Timing
from .tracking import Tracked
from .watch import NAME, Watcher

_ID = attrgetter("id")
_VISIBILITY = {"visibility", "lodVisibility", "drawOverride", "template", "renderInfo", "intermediateObject"}
_POINTS = {"pnts", "controlPoints", "vrts", "tweakLocation", "outMesh", "outSmoothMesh"}


class Reader:
    """Holds a record for each node of one open scene.

    Its work is a generator, which is given up whenever nodes come, go or move in the hierarchy. So all that is still to
    do is kept in attributes, and is struck off only once it is done.
    """

    def __init__(self, link: Link, watcher: Watcher) -> None:
        self._watcher = watcher
        self._effects = Effects(watcher)
        self.outline = Outline()
        self.meshes = Meshes(link, watcher)
        self.rigs = Rigs(watcher, self.meshes)
        self.timing = Timing()
        self.records: dict[str, Node] = {}
        #: The ids whose records have changed or gone. Their user empties it.
        self.news: set[str] = set()
        self.settings_node: str | None = None
        #: Set when the settings may have changed. Their user clears it.
        self.has_new_settings = True

        self._work: Iterator[None] | None = None
        #: Taking over a new outline. Unlike the rest, it is finished even if that is out of date by then.
        self._adoption: Iterator[None] = iter(())
        self._filter = ("", 0)
        self._settings: Tracked | None = None
        self._must_walk = self._must_distrust = self._must_find_clocks = self._time_moved = False
        self._edited: set[tuple[Tracked, str]] = set()
        self._dirtied: set[tuple[Tracked, str]] = set()
        #: What the edits reach, and whether it is only time that does.
        self._reached: dict[tuple[Tracked, str], bool] = {}
        self._stale: set[str] = set()
        #: The places that do not inherit their parent's transform, and so move against it.
        self._floating: set[str] = set()
        self._problems: dict[str, str] = {}
        #: The warnings about extra attributes, by place.
        self._losses: dict[str, str] = {}
        #: The places whose extra attributes refer to nodes, whose ids follow the outline.
        self._referring: set[str] = set()
        self._unpolled: list[Place] = []

    def warnings(self) -> list[str]:
        return [
            *self.outline.warnings(),
            *self._problems.values(),
            *self._losses.values(),
            *self.meshes.warnings(),
            *self.rigs.warnings,
        ]

    def catch_up(self, deadline: float) -> bool:
        """Returns whether the records are now whole. Until they are, nothing else here may be used."""
        changes = self._watcher.changes
        is_outdated = changes.everything or changes.hierarchy or changes.nodes
        if self._work is None or is_outdated:
            self._work = self._read()
        if advance(self._work, deadline):
            self._work = None
        return self.is_whole

    @property
    def is_whole(self) -> bool:
        return self._work is None

    def poll_visibility(self, deadline: float | None) -> None:
        """Display layers hide things with no message. Goes on from the last call or, with no deadline, polls all."""
        if deadline is None or not self._unpolled:
            self._unpolled = list(self.outline.places.values())
        while self._unpolled and (deadline is None or time.monotonic() < deadline):
            place = self._unpolled.pop()
            if place.look() != place.shown:
                self._stale.add(place.id)

    @property
    def is_settled(self) -> bool:
        return self.is_whole and not self._stale and self.meshes.is_settled and self.rigs.is_settled

    def is_timed(self, table: str, id: str, is_lasting: bool) -> bool:
        """Answers `Scene.is_timed`."""
        place = self.outline.places.get(id) if table == "nodes" else None
        if place is None:
            return is_lasting and table != "nodes" and self.timing.is_timed(self.meshes.sources(table, id))
        # Moving a parent that the node does not follow changes its record too.
        above = place.chain if id in self._floating else ()
        return is_lasting and self.timing.is_timed((place.node, place.shape, *above))

    def _read(self) -> Steps[None]:
        self._take_changes()
        # `yield from` would close it along with this generator.
        for _ in self._adoption:  # noqa: UP028
            yield
        if self._must_find_clocks:
            yield from self._effects.find_clocks()
            self._must_find_clocks = False
        if self._time_moved:
            yield from self._effects.of_time(partial(self._reach, True))
        timed = self.timing.timed if self._time_moved else ()
        self._edited.update(change for change in self._dirtied if change[0] not in timed)
        yield from self._effects.of(self._edited, partial(self._reach, False))
        self._edited, self._dirtied, self._time_moved = set(), set(), False

        yield from self._read_settings()
        if self._must_walk:
            yield from self._watcher.forget_dead()
            earlier, outline = self.outline, Outline()
            yield from outline.walk(self._watcher, Filter(*self._filter), earlier)
            self.outline, self._must_walk, self._unpolled = outline, False, []
            self._adoption = self._adopt(earlier, outline)
            for _ in self._adoption:  # noqa: UP028
                yield
        if self._must_distrust:
            self._stale.update(self.outline.places)
            # Undo does not say what it has changed.
            self.timing.edited.update(self.timing.timed)
            yield from self.meshes.distrust()
            self._must_distrust = False
        while self._reached:
            (node, attribute), by_time = self._reached.popitem()
            self._note(node, attribute, by_time)
            yield
        yield from self.meshes.catch_up(self.outline, Filter(*self._filter), self._note_places)
        if self._stale:
            self._stale.update(self._floating)
        while self._stale:
            place = self.outline.places.get(self._stale.pop())
            if place is not None:
                self._read_place(place)
            yield

    def _take_changes(self) -> None:
        changes = self._watcher.changes
        if changes.everything:
            changes.hierarchy = changes.nodes = changes.animation = changes.time = self._must_distrust = True
            self._effects.forget_connections()
        if changes.hierarchy:
            self._must_walk = True
            self._effects.forget_hierarchy()
        self._must_find_clocks |= changes.animation
        if changes.nodes:
            self._find_settings()
        self._effects.forget_connections(changes.rewired)
        self._edited |= changes.attributes
        self._dirtied |= changes.dirtied
        if changes.keys or changes.nodes:
            self.rigs.note_edit(None)
        self._time_moved |= changes.time or changes.animation
        changes.everything = changes.hierarchy = changes.nodes = changes.animation = changes.time = False
        changes.attributes, changes.dirtied, changes.rewired, changes.keys = set(), set(), set(), False

    def _find_settings(self) -> None:
        self.settings_node, self._settings, self.has_new_settings = settings.find(), None, True
        if self.settings_node is not None:
            self._settings = self._watcher.tracker.track(om.MSelectionList().add(self.settings_node).getDependNode(0))
            self._watcher.watch(self._settings)

    def _read_settings(self) -> Steps[None]:
        """Also decides whether the outline is out of date for a reason that is not in the hierarchy."""
        for node, attribute in self._reached:
            if node is self._settings:
                self._find_settings()
            self._must_walk |= attribute == "intermediateObject" or (attribute == NAME and bool(self._filter[0]))
            yield
        chosen = settings.filter_of(self.settings_node) if self.has_new_settings else self._filter
        if chosen != self._filter:
            self._filter, self._must_walk, self._must_distrust = chosen, True, True

    def _adopt(self, earlier: Outline, outline: Outline) -> Steps[None]:
        for id in earlier.places.keys() - outline.places.keys():
            self.records.pop(id, None)
            self._problems.pop(id, None)
            self._losses.pop(id, None)
            self._floating.discard(id)
            self._referring.discard(id)
            self.news.add(id)
            self._note_instances(earlier.places[id].shape)
            yield
        for id, place in outline.places.items():
            old = earlier.places.get(id)
            if old is not None and id in self.records and (old.chain, old.shape) == (place.chain, place.shape):
                place.shown = old.shown
                self._put(id, self.records[id]._replace(order=place.order))
            else:
                self._stale.add(id)
                self._note_instances(place.shape)
                self._note_instances(old.shape if old else None)
            yield
        self._stale.update(self._referring)
        yield from self.meshes.keep_only(outline)

    def _reach(self, by_time: bool, node: Tracked, attribute: str) -> None:
        self._reached[node, attribute] = by_time
        self.timing.note(node, by_time)
        if not by_time:
            self.rigs.note_edit(node)

    def _note_places(self, node: Tracked) -> None:
        self._stale.update(map(_ID, self.outline.of_node[node]))

    def _note_instances(self, shape: Tracked | None) -> None:
        if shape in self.outline.of_node and shape is not None and shape.exists and shape.has(om.MFn.kMesh):
            self.meshes.note_shading(shape)

    def _note(self, node: Tracked, attribute: str, by_time: bool) -> None:
        places = self.outline.of_node.get(node)
        if not places:
            self.meshes.note_network(node)
        elif not node.has(om.MFn.kMesh) or attribute in _VISIBILITY:
            self._note_places(node)
        elif attribute == NAME:
            self._note_places(node)
            self.meshes.note_name(node)
        elif attribute == "instObjGroups":
            self.meshes.note_shading(node)
        elif by_time and not any(place.shape_path.isVisible() for place in places):
            # Reading it would make Maya evaluate a hidden rig in every frame.
            self.meshes.note_geometry(node, Need.NOTHING)
        else:
            deforms = by_time or attribute in _POINTS or (attribute == "inMesh" and _is_deformed(node))
            self.meshes.note_geometry(node, Need.POINTS if deforms else Need.ALL)
            if attribute not in _POINTS and attribute != "inMesh":
                # It may be an extra attribute.
                self._note_places(node)

    def _read_place(self, place: Place) -> None:
        shown, shape = place.look(), place.shape
        if shown[0] != place.shown[0]:
            self._stale.update(map(_ID, place.children))
        place.shown = shown
        self._problems.pop(place.id, None)
        (self._floating.discard if contents.inherits(place) else self._floating.add)(place.id)
        matrix = contents.matrix(place)
        if matrix is None:
            self._problems[place.id] = f"{place.node.name} is misplaced: it ignores a parent whose scale is zero."

        # Below something hidden, Maya calls everything hidden. Then only the node's own switch is of interest.
        is_in_view = place.parent is None or place.parent.path.isVisible()
        active = shown[0] if is_in_view else Plugs(place.node.object).flag("visibility")
        visible = shape is None or (shown[1] if shown[0] else Plugs(shape.object).flag("visibility"))
        parent = place.parent.id if place.parent else None
        record = Node(
            place.node.name,
            parent,
            matrix or IDENTITY,
            place.order,
            active,
            visible,
            components=self._components(place),
        )
        if shape is not None and shape.has(om.MFn.kMesh):
            mesh, materials = self.meshes.of_place(shape, place.id)
            record = record._replace(mesh=mesh, materials=materials)
        elif shape is not None and shape.has(om.MFn.kCamera):
            record = record._replace(camera=contents.camera(place.shape_path))
        elif shape is not None:
            record = record._replace(light=contents.light(shape.object))
        self._put(place.id, record)

    def _components(self, place: Place) -> dict[str, dict[str, Any]] | None:
        def id_of(node: om.MObject) -> str:
            """The engine warns of one that it lacks."""
            self._referring.add(place.id)
            target = self._watcher.tracker.track(node)
            return (
                self.outline.of_node[target][0].id
                if target in self.outline.of_node
                else self._watcher.tracker.id(target)
            )

        self._referring.discard(place.id)
        self._losses.pop(place.id, None)
        found = attributes.read(place, id_of)
        warning = found.warning(place.node.name)
        if warning is not None:
            self._losses[place.id] = warning
        return found.all or None

    def _put(self, id: str, record: Node) -> None:
        if self.records.get(id) != record:
            self.records[id] = record
            self.news.add(id)


def _is_deformed(mesh: Tracked) -> bool:
    source = Plugs(mesh.object).source("inMesh")
    return source is not None and bool(source.node.hasFn(om.MFn.kGeometryFilt))
