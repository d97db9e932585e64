"""Works out what a change reaches, because Maya often does not say.

Playback sends no attribute messages, and the Evaluation Manager sends no dirty messages for anything that is animated.
So the connections are followed here: from each edited node, and on a change of time from all that depends on time.
"""

from __future__ import annotations

from typing import Iterable, Iterator

from maya.api import OpenMaya as om

from .plugs import Plugs, attribute_of
from .tracking import Tracked
from .watch import Watcher

#: Stands for an attribute where only something above the node has moved.
CARRIED = "<carried>"
#: Stands for an attribute where the node's value depends on time, or is set by a solver.
DRIVEN = "<driven>"

#: The outputs that change when a node is carried.
_IN_WORLD_SPACE = ("world", "parent")
#: The outputs that carry no value.
_MEMBERSHIP = ("message", "instObjGroups")


class Effects:
    """Follows connections, which it remembers until they change."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._outputs: dict[Tracked, list[tuple[str, Tracked, str]]] = {}
        self._children: dict[Tracked, list[Tracked]] = {}
        self._clocks: list[Tracked] = []

    def forget_connections(self, nodes: Iterable[Tracked] | None = None) -> None:
        for node in list(self._outputs) if nodes is None else nodes:
            self._outputs.pop(node, None)

    def forget_hierarchy(self) -> None:
        self._children.clear()

    def find_clocks(self) -> None:
        """Finds the nodes whose outputs change with time. A curve does so with no connection."""
        self._clocks = []
        for kind in (om.MFn.kTime, om.MFn.kAnimCurve, om.MFn.kExpression):
            nodes = om.MItDependencyNodes(kind)
            while not nodes.isDone():
                self._clocks.append(self._watcher.tracker.track(nodes.thisNode()))
                nodes.next()

    def of_time(self) -> Iterator[tuple[Tracked, str]]:
        return self.of((clock, DRIVEN) for clock in self._clocks)

    def of(self, changed: Iterable[tuple[Tracked, str]]) -> Iterator[tuple[Tracked, str]]:
        """These attributes, and all that they may reach. Any may come more than once."""
        waiting = list(changed)
        followed: set[tuple[Tracked, bool]] = set()
        while waiting:
            node, attribute = waiting.pop()
            if not node.exists:
                continue
            yield node, attribute
            carried = attribute == CARRIED
            # The caller may have paused at the line above.
            if (node, carried) in followed or attribute in _MEMBERSHIP or not node.exists or node.has(om.MFn.kSet):
                continue
            followed.add((node, carried))
            for output, other, destination in self._outputs_of(node):
                if not carried or output.startswith(_IN_WORLD_SPACE):
                    waiting.append((other, destination))
            if node.has(om.MFn.kTransform):
                waiting.extend((child, CARRIED) for child in self._children_of(node))
            if node.has(om.MFn.kIkHandle):
                waiting.extend((joint, DRIVEN) for joint in self._solved_by(node))

    def _outputs_of(self, node: Tracked) -> list[tuple[str, Tracked, str]]:
        outputs = self._outputs.get(node)
        if outputs is None:
            # A keyed node outside the hierarchy, such as a blend shape, can be edited with no other message.
            if not node.has(om.MFn.kAnimCurve) and not node.has(om.MFn.kTime):
                self._watcher.watch_edits(node)
            outputs = self._outputs[node] = []
            for plug in om.MFnDependencyNode(node.object).getConnections():
                output = attribute_of(plug)
                for other in () if output in _MEMBERSHIP else plug.destinations():
                    outputs.append((output, self._watcher.tracker.track(other.node()), attribute_of(other)))
        return outputs

    def _children_of(self, node: Tracked) -> list[Tracked]:
        children = self._children.get(node)
        if children is None:
            function, track = om.MFnDagNode(node.object), self._watcher.tracker.track
            children = self._children[node] = [track(function.child(i)) for i in range(function.childCount())]
        return children

    def _solved_by(self, handle: Tracked) -> list[Tracked]:
        """A solver turns joints with no connection into them."""
        start = Plugs(handle.object).source("startJoint")
        joints = [] if start is None else [self._watcher.tracker.track(start.node)]
        for joint in joints:
            joints.extend(child for child in self._children_of(joint) if child.exists and child.has(om.MFn.kJoint))
        return joints
