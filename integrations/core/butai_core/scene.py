"""The hierarchy, as the adapter last described it."""

from __future__ import annotations

from typing import Any, Callable

from .records import Node, Space, Time
from .rigs import Rig
from .steps import Steps


class Scene:
    """What `Host.read` writes to. Saying the same again costs a comparison, and sends nothing."""

    def __init__(self) -> None:
        self.space = Space("y", "+z", 1.0)
        #: The name of the open file.
        self.document = ""
        self.time = Time()
        #: Values for the engine's parameters.
        self.settings: dict[str, Any] = {}
        #: The colour of the light that comes from everywhere, if the scene has one.
        self.ambient: tuple[float, ...] | None = None
        #: If not None, only meshes at or below these nodes are shown.
        self.isolate: tuple[str, ...] | None = None
        #: By id. Fill it only if `Link.wants_rigs`. One is sent again when it is another object.
        self.rigs: dict[str, Rig] = {}
        #: Whether a record differs only because time has moved. It is given the table, the id, and whether the record
        #: is there both before and after. It is asked at the end of the update, and holds for that alone.
        self.is_timed: Callable[[str, str, bool], bool] | None = None
        self._nodes: dict[str, Node] = {}
        self._children: dict[str, set[str]] = {}
        self._before: dict[str, Node | None] = {}
        self._put: set[str] = set()
        self._is_replaced = False

    def __len__(self) -> int:
        return len(self._nodes)

    def get(self, id: str) -> Node | None:
        """The node as it was last put."""
        return self._nodes.get(id)

    def put(self, id: str, node: Node) -> None:
        """Adds or replaces a node. Its parent may come later in the same read."""
        self._put.add(id)
        self._set(id, node)

    def remove(self, id: str) -> None:
        """Removes a node, if it is there, and whatever is still below it at the end of this read."""
        self._set(id, None)

    def replace_nodes(self) -> None:
        """Removes, at the end of this read, every node that is not put from now on."""
        self._put, self._is_replaced = set(), True

    def take_changes(self) -> Steps[dict[str, Node | None]]:
        """Ends a read. Returns what each node that it touched was before."""
        for id in list(self._nodes) if self._is_replaced else ():
            if id not in self._put:
                self.remove(id)
            yield
        doubtful = list(self._before)
        while doubtful:
            id = doubtful.pop()
            node = self._nodes.get(id)
            if node is None or (node.parent is not None and node.parent not in self._nodes):
                self.remove(id)
                doubtful.extend(self._children.get(id, ()))
            yield
        before, self._before, self._put, self._is_replaced = self._before, {}, set(), False
        return before

    def _set(self, id: str, node: Node | None) -> None:
        old = self._nodes.get(id)
        if old == node:
            return
        self._before.setdefault(id, old)
        if old is not None and old.parent is not None:
            siblings = self._children[old.parent]
            siblings.remove(id)
            if not siblings:
                del self._children[old.parent]
        if node is None:
            del self._nodes[id]
            return
        self._nodes[id] = node
        if node.parent is not None:
            self._children.setdefault(node.parent, set()).add(id)
