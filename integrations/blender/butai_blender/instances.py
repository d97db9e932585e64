"""What Blender shows beside objects: instanced collections, particles, geometry nodes, texts and curves.

Only one walk over all that the dependency graph shows reaches them, and a place in that walk means nothing after the
next evaluation.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from typing import Any, NamedTuple

from .blocks import key_of
from .contents import Contents, Generated
from .core import Node, Steps
from .identities import Identities
from .source import Source

#: Fills the unused levels of a `persistent_id`.
_NO_LEVEL = 2**31 - 1


class _Copied(NamedTuple):
    """What the instances of one object's data within one instancer have in common."""

    #: The id of the object that makes them.
    instancer: str
    #: The id of the object that they are copies of, or whose mesh they are.
    source: str
    #: A node with their name and what they show. None if they are not sent.
    look: Node | None
    #: Whether it is a mesh that a text, a curve or the like makes of itself.
    is_own_shape: bool
    instancer_world: Any


class Instance(NamedTuple):
    """It holds only copies."""

    of: _Copied
    #: Tells it from others of the same instancer and source.
    mark: str
    world: Any


class Instances:
    """Lists instances, and finds the meshes that exist only as such."""

    def __init__(self, source: Source, objects: Identities, contents: Contents) -> None:
        self.source, self.objects, self.contents = source, objects, contents
        #: For each generated mesh, the version of the source and the place in the walk at which it was last seen.
        self.parts: dict[str, tuple[int, int]] = {}
        #: The keys of the instancers that have shown such meshes.
        self.generators: set[int] = set()

    def of(self, instancers: Container[int]) -> Steps[list[Instance]]:
        """Those of the objects with these keys, all of one evaluation."""
        walk = _Walk(self, instancers)
        while walk.advance():
            yield
            if walk.version != self.source.version:
                # It starts again without pauses, or playback would keep it from ever ending.
                return _Walk(self, instancers).finish()
        return walk.found

    def showing(self, mesh: str) -> Any:
        """An evaluated object that has a generated mesh, or None. It is valid until the next call."""
        if self.parts.get(mesh, (None,))[0] != self.source.version:
            self.parts.pop(mesh, None)
            _Walk(self, self.generators).finish()
        return next(self.source.instances(self.parts[mesh][1], 1)).object if mesh in self.parts else None


class _Walk:
    def __init__(self, owner: Instances, instancers: Container[int]) -> None:
        self.version = owner.source.version
        self.found: list[Instance] = []
        self._owner, self._instancers = owner, instancers
        self._place = 0
        self._copied: dict[tuple[int, int, int], _Copied | None] = {}
        #: For each instancer and source: how many instances, and how many generated meshes.
        self._counts: Counter[tuple[str, str]] = Counter()
        self._generated: Counter[tuple[str, str]] = Counter()

    def advance(self) -> bool:
        """Returns whether there may be more."""
        # Each tick has to skip to its place first, which should not be all that it does.
        count = 64 + self._place // 32
        end = self._place + count
        for found in self._owner.source.instances(self._place, count):
            if found.is_instance:
                self._take(found)
            self._place += 1
        return self._place == end

    def finish(self) -> list[Instance]:
        while self.advance():
            pass
        return self.found

    def _take(self, found: Any) -> None:
        instancer = key_of(found.parent.original)
        if instancer not in self._instancers:
            return
        evaluated = found.object
        data = evaluated.data
        key = (instancer, key_of(evaluated.original), 0 if data is None else data.as_pointer())
        if key not in self._copied:
            self._copied[key] = self._describe(found.parent.original, evaluated)
        copied = self._copied[key]
        if copied is None:
            return
        self._counts[copied[:2]] += 1
        # Blender's own id is a place in the collection, which shifts as that grows. Only a particle's is worth more.
        system = found.particle_system
        levels = [level for level in found.persistent_id[:] if level != _NO_LEVEL] if system else []
        mark = f"{system.name}{levels}" if levels else str(self._counts[copied[:2]])
        self.found.append(Instance(copied, mark, found.matrix_world.copy()))

    def _describe(self, instancer: Any, evaluated: Any) -> _Copied | None:
        owner, original = self._owner, evaluated.original
        now, pair = owner.source.now, (owner.objects.of(instancer), owner.objects.of(original))
        is_generated = False
        if evaluated.type == "MESH":
            own = original.evaluated_get(now.depsgraph).data.as_pointer() if original.type == "MESH" else 0
            is_generated = evaluated.data.as_pointer() != own
        elif evaluated.type not in ("LIGHT", "CAMERA", "EMPTY") or evaluated.type != original.type:
            # A curve or a text comes again, as a mesh.
            return None
        is_hidden = original.hide_render and instancer.instance_type == "COLLECTION"
        if is_hidden or now.filter.excludes(original.name):
            look = None
        elif is_generated:
            self._generated[pair] += 1
            mesh = Generated(pair[1], self._generated[pair]).id
            if owner.parts.get(mesh, (None,))[0] != self.version:
                owner.parts[mesh] = (self.version, self._place)
            owner.generators.add(key_of(instancer))
            look = owner.contents.with_mesh(Node(original.name), pair[1], mesh, evaluated)
        else:
            look = owner.contents.fill(Node(original.name), pair[1], evaluated, now.scene)
        # Particles and geometry nodes scatter a shape, but a collection's objects are the things themselves.
        if (
            look is not None
            and instancer.instance_type == "COLLECTION"
            and not (is_generated and original.type == "MESH")
        ):
            look = look._replace(components=owner.contents.properties.of(original))
        is_own_shape = is_generated and pair[0] == pair[1] and original.type != "MESH"
        return _Copied(*pair, look, is_own_shape, instancer.matrix_world.copy())
