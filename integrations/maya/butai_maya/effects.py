"""Works out what a change reaches, because Maya often does not say.

Playback sends no attribute messages, and the Evaluation Manager sends no dirty messages for anything that is animated.
So the connections are followed here: from each edited node, and on a change of time from all that depends on time.
"""

from __future__ import annotations

from itertools import repeat
from typing import Callable, Iterable

from maya.api import OpenMaya as om

from .core import Steps
from .dag import children_of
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
        if nodes is None:
            self._outputs.clear()
        else:
            # There can be one for each node of the scene, and this loop runs in C.
            list(map(self._outputs.pop, nodes, repeat(None)))

    def forget_hierarchy(self) -> None:
        self._children.clear()

    def find_clocks(self) -> Steps[None]:
        """Finds the nodes whose outputs change with time. A curve does so with no connection.

        Give it up if a node comes or goes meanwhile.
        """
        self._clocks = []
        for node in _nodes_of((om.MFn.kTime, om.MFn.kAnimCurve, om.MFn.kExpression)):
            self._clocks.append(self._watcher.tracker.track(node))
            yield

    def of_time(self, reach: Callable[[Tracked, str], None]) -> Steps[None]:
        return self.of(zip(self._clocks, repeat(DRIVEN)), reach)

    def of(self, changed: Iterable[tuple[Tracked, str]], reach: Callable[[Tracked, str], None]) -> Steps[None]:
        """Calls `reach` with these attributes, and all that they may reach. Any may come more than once."""
        waiting = list(changed)
        followed: set[tuple[Tracked, bool]] = set()
        while waiting:
            yield
            node, attribute = waiting.pop()
            if not node.exists:
                continue
            carried = attribute == CARRIED
            if not carried:
                reach(node, attribute)
            if (node, carried) in followed or attribute in _MEMBERSHIP or node.has(om.MFn.kSet):
                continue
            followed.add((node, carried))
            for output, other, destination in self._outputs_of(node):
                if not carried or output.startswith(_IN_WORLD_SPACE):
                    waiting.append((other, destination))
            if node.has(om.MFn.kTransform):
                waiting.extend(zip((yield from self._children_of(node)), repeat(CARRIED)))
            if node.has(om.MFn.kIkHandle):
                waiting.extend(zip((yield from self._solved_by(node)), repeat(DRIVEN)))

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

    def _children_of(self, node: Tracked) -> Steps[list[Tracked]]:
        if node not in self._children:
            children = []
            for child in children_of(om.MDagPath.getAPathTo(node.object)):
                children.append(self._watcher.tracker.track(child))
                yield
            self._children[node] = children
        return self._children[node]

    def _solved_by(self, handle: Tracked) -> Steps[list[Tracked]]:
        """A solver turns joints with no connection into them."""
        start = Plugs(handle.object).source("startJoint")
        joints = [] if start is None else [self._watcher.tracker.track(start.node)]
        for joint in joints:
            children = yield from self._children_of(joint)
            joints.extend(child for child in children if child.exists and child.has(om.MFn.kJoint))
        return joints


def _nodes_of(kinds: Iterable[int]) -> list[om.MObject]:
    """In one go: an iterator must not outlive a change of the graph."""
    found = []
    for kind in kinds:
        nodes = om.MItDependencyNodes(kind)
        while not nodes.isDone():
            found.append(nodes.thisNode())
            nodes.next()
    return found
