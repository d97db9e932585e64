"""What a tick looks at. All of it is dropped when the tick ends."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import bpy

from .core import Filter


class Evaluated(NamedTuple):
    scene: Any
    view_layer: Any
    depsgraph: Any
    filter: Filter
    #: If not None, objects outside this collection are left out.
    only: Any


def current_layer() -> tuple[Any, Any]:
    """The scene and the view layer to send. A timer has no window of its own."""
    window = bpy.context.window or next(iter(bpy.context.window_manager.windows), None)
    shown = bpy.context if window is None else window
    return shown.scene, shown.view_layer


class Source:
    """Work that pauses asks it afresh after each pause."""

    def __init__(self) -> None:
        self._evaluations = 0
        self._now: Evaluated | None = None
        #: A walk over the instances, and how many it has given.
        self._walk: Iterator[Any] | None = None
        self._walked = 0

    def drop_references(self) -> None:
        self._now = self._walk = None

    def note_evaluation(self) -> None:
        self._evaluations += 1
        self.drop_references()

    @property
    def now(self) -> Evaluated:
        return self._now or self._evaluate()

    @property
    def version(self) -> int:
        """While it stays the same, so does all that Blender has evaluated."""
        if self._now is None:
            self._evaluate()
        return self._evaluations

    def instances(self, start: int, count: int) -> Iterator[Any]:
        """A run of `object_instances`. Each is valid only until the next is taken."""
        depsgraph = self.now.depsgraph
        if self._walk is None or self._walked > start:
            self._walk, self._walked = iter(depsgraph.object_instances), 0
        skipped, self._walked = start - self._walked, start + count
        return islice(self._walk, skipped, skipped + count)

    def _evaluate(self) -> Evaluated:
        scene, view_layer = current_layer()
        view_layer.update()
        chosen = Filter(scene.butai.exclude, scene.butai.max_triangles)
        self._now = Evaluated(scene, view_layer, view_layer.depsgraph, chosen, scene.butai.only)
        return self._now
