"""All of the link's callbacks.

They arrive in the middle of edits and in no useful order, so they only note what is dirty.
"""

from __future__ import annotations

import contextlib
from typing import Any, Callable

from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from .core import Steps
from .plugs import attribute_of
from .tracking import Tracked, Tracker

_SCENE = om.MSceneMessage
_CLOSING = (_SCENE.kBeforeNew, _SCENE.kBeforeOpen)
_LOADING = (
    _SCENE.kBeforeImport,
    _SCENE.kBeforeCreateReference,
    _SCENE.kBeforeLoadReference,
    _SCENE.kBeforeUnloadReference,
    _SCENE.kBeforeRemoveReference,
    _SCENE.kBeforeImportReference,
)
_LOADED = (
    _SCENE.kAfterNew,
    _SCENE.kAfterOpen,
    _SCENE.kAfterImport,
    _SCENE.kAfterCreateReference,
    _SCENE.kAfterLoadReference,
    _SCENE.kAfterUnloadReference,
    _SCENE.kAfterRemoveReference,
    _SCENE.kAfterImportReference,
)
#: Maya's conditions that hold while it works on a file.
_BUSY = {"readingFile", "opening", "newing", "flushingScene"}

#: Evaluating an attribute sends a message too. Heeding that one would make every read cause another.
_EDITS = (
    om.MNodeMessage.kAttributeSet
    | om.MNodeMessage.kAttributeAdded
    | om.MNodeMessage.kAttributeRemoved
    | om.MNodeMessage.kAttributeRenamed
    | om.MNodeMessage.kAttributeArrayAdded
    | om.MNodeMessage.kAttributeArrayRemoved
)
#: Dirtied whenever something above moves, and so no news about the node itself.
_DERIVED = ("world", "parent", "boundingBox", "center", "instObjGroups")

#: Stands for an attribute where the node was renamed.
NAME = "<name>"


class Changes:
    """What has happened since it was last read."""

    def __init__(self) -> None:
        #: Each changed attribute, with its node.
        self.attributes: set[tuple[Tracked, str]] = set()
        #: Each attribute that a change upstream has reached. Without the Evaluation Manager, time's do too.
        self.dirtied: set[tuple[Tracked, str]] = set()
        #: The nodes that gained or lost an outgoing connection.
        self.rewired: set[Tracked] = set()
        self.hierarchy = True
        #: A node came or went, in the hierarchy or outside it.
        self.nodes = True
        #: An animation curve or an expression came or went.
        self.animation = True
        self.time = True
        #: A key was edited.
        self.keys = False
        #: Trust nothing that was read before.
        self.everything = False
        self.document = True


class Watcher:
    """Owns every callback, so that `stop` leaves none behind."""

    def __init__(self, on_close: Callable[[], None], on_time: Callable[[], None], on_exit: Callable[[], None]) -> None:
        self._on_close, self._on_time, self._on_exit = on_close, on_time, on_exit
        self._global: list[Any] = []
        self._edits: dict[Tracked, Any] = {}
        self._inputs: dict[Tracked, Any] = {}
        self._loading = False
        #: Grows with every message that could mean another mesh.
        self.revision = 0
        self.tracker = Tracker()
        self.changes = Changes()

    def start(self, period: float, on_timer: Callable[[], None]) -> None:
        keep = self._global.append
        keep(om.MDGMessage.addNodeAddedCallback(self._added_or_removed, "dependNode"))
        keep(om.MDGMessage.addNodeRemovedCallback(self._added_or_removed, "dependNode"))
        keep(om.MDGMessage.addConnectionCallback(self._connection))
        keep(om.MDagMessage.addAllDagChangesCallback(self._hierarchy))
        keep(om.MNodeMessage.addNameChangedCallback(om.MObject(), self._renamed))
        # Unlike the time-change message, this one comes after evaluation.
        keep(om.MDGMessage.addForceUpdateCallback(self._time))
        keep(oma.MAnimMessage.addAnimCurveEditedCallback(self._curves))
        for event in ("Undo", "Redo"):
            keep(om.MEventMessage.addEventCallback(event, self._undone))
        for messages, function in (
            (_CLOSING, self._closing),
            (_LOADING, self._before_load),
            (_LOADED, self._after_load),
            ((_SCENE.kAfterSave,), self._saved),
            ((_SCENE.kMayaExiting,), lambda _data: self._on_exit()),
        ):
            for message in messages:
                keep(_SCENE.addCallback(message, function))
        keep(om.MTimerMessage.addTimerCallback(period, lambda _elapsed, _last, _data: on_timer()))

    def stop(self) -> None:
        self._forget_scene()
        while self._global:
            _remove(self._global.pop())

    def watch_edits(self, node: Tracked) -> None:
        """Notes each attribute that is set on the node."""
        if node not in self._edits:
            self._edits[node] = om.MNodeMessage.addAttributeChangedCallback(node.object, self._attribute, node)

    def watch(self, node: Tracked) -> None:
        """Also notes changes that reach the node from upstream."""
        if node not in self._inputs:
            self.watch_edits(node)
            self._inputs[node] = om.MNodeMessage.addNodeDirtyPlugCallback(node.object, self._dirty, node)

    def forget_dead(self) -> Steps[None]:
        return self.tracker.forget_dead(self._unwatch)

    def is_busy(self) -> bool:
        """Whether Maya is in the middle of a file.

        The messages alone cannot tell: references load within an opening scene, and a failed load never says `after`.
        """
        busy = _BUSY.intersection(om.MConditionMessage.getConditionNames()) if self.changes.everything else ()
        if any(om.MConditionMessage.getConditionState(name) for name in busy):
            return True
        self._loading = False
        return False

    def _unwatch(self, node: Tracked) -> None:
        for callbacks in (self._edits, self._inputs):
            if node in callbacks:
                _remove(callbacks.pop(node))

    def _forget_scene(self) -> None:
        for callbacks in (self._edits, self._inputs):
            while callbacks:
                _remove(callbacks.popitem()[1])
        self.tracker = Tracker()
        self.changes = Changes()

    def _added_or_removed(self, node: om.MObject, _data: object) -> None:
        if self._loading or node.hasFn(om.MFn.kManipulator3D):
            return
        self.changes.nodes = True
        self.changes.hierarchy |= node.hasFn(om.MFn.kDagNode)
        self.changes.animation |= node.hasFn(om.MFn.kAnimCurve) or node.hasFn(om.MFn.kExpression)

    def _hierarchy(self, _kind: int, one: om.MDagPath, other: om.MDagPath, _data: object) -> None:
        # Selecting something makes manipulators, which are nodes of the DAG.
        if not any(path.isValid() and path.hasFn(om.MFn.kManipulator3D) for path in (one, other)):
            self.changes.hierarchy = True

    def _connection(self, source: om.MPlug, destination: om.MPlug, _made: bool, _data: object) -> None:
        if self._loading:
            return
        self.revision += 1
        upstream, attribute = self.tracker.find(source.node()), attribute_of(source)
        if upstream is not None:
            self.changes.rewired.add(upstream)
        if attribute == "instObjGroups":
            # A shading group's members are its inputs, but it is the member that looks different.
            if upstream is not None:
                self.changes.attributes.add((upstream, attribute))
        # Of the connections that carry no value, only one to an extra attribute is of interest.
        elif (attribute != "message" or destination.isDynamic) and om.MObjectHandle(destination.node()).isValid():
            self.changes.attributes.add((self.tracker.track(destination.node()), attribute_of(destination)))

    def _renamed(self, node: om.MObject, _old_name: str, _data: object) -> None:
        known = None if self._loading else self.tracker.find(node)
        if known is not None:
            self.changes.attributes.add((known, NAME))

    def _attribute(self, flags: int, plug: om.MPlug, _other: om.MPlug, node: Tracked) -> None:
        if flags & _EDITS:
            self.revision += 1
            self.changes.attributes.add((node, attribute_of(plug)))

    def _dirty(self, _node: om.MObject, plug: om.MPlug, node: Tracked) -> None:
        attribute = attribute_of(plug)
        if not attribute.startswith(_DERIVED):
            self.revision += 1
            self.changes.dirtied.add((node, attribute))

    def _time(self, _time: om.MTime, _data: object) -> None:
        self.revision += 1
        self.changes.time = True
        self._on_time()

    def _curves(self, _curves: object, _data: object) -> None:
        self.changes.time = self.changes.keys = True

    def _undone(self, _data: object) -> None:
        self.revision += 1
        self.changes.everything = True

    def _closing(self, data: object) -> None:
        self._forget_scene()
        self._before_load(data)
        self._on_close()

    def _before_load(self, _data: object) -> None:
        self._loading = self.changes.everything = True

    def _after_load(self, _data: object) -> None:
        self.changes.everything = self.changes.document = True

    def _saved(self, _data: object) -> None:
        self.changes.document = True


def _remove(callback: Any) -> None:
    # Maya may have removed it already, with its node.
    with contextlib.suppress(RuntimeError):
        om.MMessage.removeCallback(callback)
