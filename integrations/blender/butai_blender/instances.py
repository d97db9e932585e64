"""What Blender shows beside objects: instanced collections, particles, geometry nodes, texts and curves."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from .contents import Generated
from .identities import Identities, key_of

#: Fills the unused levels of a `persistent_id`.
_NO_LEVEL = 2**31 - 1


class Instance(NamedTuple):
    """It is valid only until the next one is taken."""

    #: The id of the object that makes it.
    instancer: str
    #: The id of the object that it is a copy of, or whose mesh it is.
    source: str
    #: Tells it from others of the same instancer and source.
    mark: str
    generated: Generated | None
    evaluated: Any
    world: Any


def instances(depsgraph: Any, objects: Identities, instancers: Container[str] | None) -> Iterator[Instance]:
    """Those of some objects, or of all."""
    counts: Counter[tuple[str, str]] = Counter()
    numbers: dict[tuple[str, str], dict[int, int]] = {}
    own_data: dict[int, int] = {}
    for found in depsgraph.object_instances:
        if not found.is_instance:
            continue
        instancer = objects.of(found.parent.original)
        if instancers is not None and instancer not in instancers:
            continue
        evaluated = found.object
        original = evaluated.original
        pair = (instancer, objects.of(original))
        generated = None
        if evaluated.type == "MESH":
            key, data = key_of(original), evaluated.data.as_pointer()
            if key not in own_data:
                own_data[key] = original.evaluated_get(depsgraph).data.as_pointer() if original.type == "MESH" else 0
            if data != own_data[key]:
                known = numbers.setdefault(pair, {})
                generated = Generated(pair[1], known.setdefault(data, len(known) + 1))
        elif evaluated.type not in ("LIGHT", "CAMERA", "EMPTY") or evaluated.type != original.type:
            # A curve or a text comes again, as a mesh.
            continue
        counts[pair] += 1
        # Blender's own id is a place in the collection, which shifts as that grows. Only a particle's is worth more.
        levels = [level for level in found.persistent_id if level != _NO_LEVEL] if found.particle_system else []
        mark = f"{found.particle_system.name}{levels}" if levels else str(counts[pair])
        yield Instance(*pair, mark, generated, evaluated, found.matrix_world)
