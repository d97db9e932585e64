"""Recognises a node again, whatever it is called and wherever it has moved."""

from __future__ import annotations

from typing import Callable

from maya.api import OpenMaya as om

from .core import Ids, Steps


class Tracked:
    """One node. Unlike an MObject it can be hashed, and asked safely whether the node is still there."""

    __slots__ = ("handle", "object")

    def __init__(self, handle: om.MObjectHandle) -> None:
        self.handle = handle
        self.object = handle.object()

    @property
    def exists(self) -> bool:
        """False while it is deleted, although undo may bring it back."""
        return self.handle.isValid()

    @property
    def name(self) -> str:
        return str(om.MFnDependencyNode(self.object).name())

    def has(self, function_set: int) -> bool:
        return bool(self.object.hasFn(function_set))


class Tracker:
    """Gives each node of one open scene its `Tracked` and its id."""

    def __init__(self) -> None:
        # Hash codes collide, so each has a bucket.
        self._buckets: dict[int, list[Tracked]] = {}
        self._ids = Ids()

    def find(self, node: om.MObject) -> Tracked | None:
        handle = om.MObjectHandle(node)
        for known in self._buckets.get(handle.hashCode(), ()):
            if known.handle.isAlive() and known.handle == handle:
                return known
        return None

    def track(self, node: om.MObject) -> Tracked:
        known = self.find(node)
        if known is None:
            known = Tracked(om.MObjectHandle(node))
            self._buckets.setdefault(known.handle.hashCode(), []).append(known)
        return known

    def id(self, node: Tracked) -> str:
        """Comes from the UUID, so it is the same when the file is opened again."""
        known = self._ids.get(node)
        if known is not None:
            return known
        function = om.MFnDependencyNode(node.object)
        # A scene file has no UUIDs for the nodes that every scene starts with, such as initialShadingGroup.
        seed = function.name() if function.isDefaultNode else function.uuid().asString()
        # A file that is referenced twice has every UUID twice.
        return self._ids.of(node, f"{function.namespace}:{seed}" if function.isFromReferencedFile else seed)

    def forget_dead(self, on_dead: Callable[[Tracked], None]) -> Steps[None]:
        """Drops the nodes that no undo can bring back. A reloaded reference then gets its ids again."""
        for code in list(self._buckets):
            bucket = self._buckets[code]
            for node in [node for node in bucket if not node.handle.isAlive()]:
                bucket.remove(node)
                self._ids.forget(node)
                on_dead(node)
            if not bucket:
                del self._buckets[code]
            yield
