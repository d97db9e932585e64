"""Which mesh and materials a node shows, and the way back from their ids to an object that has them."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from . import optics
from .blocks import key_of
from .core import Node
from .identities import FileIds
from .properties import Properties


class Generated(NamedTuple):
    """A mesh that is no object's own, such as that of a text or a geometry node: the `number`th that `source` makes."""

    source: str
    number: int

    @property
    def id(self) -> str:
        return f"part {self.number} of {self.source}"


class Contents:
    """The users that it notes may have changed since, so a reader checks them."""

    def __init__(self, ids: FileIds, mark_mesh: Callable[[str], None], properties: Properties) -> None:
        self._ids, self._mark_mesh, self.properties = ids, mark_mesh, properties
        #: From a mesh's id to the objects that show it.
        self.mesh_users: defaultdict[str, set[str]] = defaultdict(set)
        #: From a mesh's id to the materials that it is shown with.
        self.mesh_materials: defaultdict[str, set[str]] = defaultdict(set)
        #: From an object's id to the meshes that change with it. Python's collector passes over tuples of texts.
        self.object_meshes: dict[str, tuple[str, ...]] = {}
        #: From the key of a light or a camera to the objects that have it.
        self.data_users: defaultdict[int, set[str]] = defaultdict(set)
        #: From a material's id to the names of the UV maps on a mesh that has it.
        self.material_uvs: dict[str, tuple[str, ...]] = {}

    def forget_users(self) -> None:
        self.mesh_users.clear()
        self.object_meshes.clear()
        self.data_users.clear()

    def mesh_id(self, item: Any) -> str:
        """Objects share a mesh unless something shapes it for each."""
        if item.modifiers or item.data.shape_keys or (item.parent and item.parent_type in ("ARMATURE", "LATTICE")):
            return f"shape of {self._ids.objects.of(item)}"
        return f"mesh {self._ids.meshes.of(item.data)}"

    def fill(self, node: Node, id: str, evaluated: Any, scene: Any) -> Node:
        """`node` with what the object `id` shows."""
        item = evaluated.original
        if item.type == "MESH":
            return self.with_mesh(node, id, self.mesh_id(item), evaluated)
        if item.type == "LIGHT":
            self.data_users[key_of(item.data)].add(id)
            return node._replace(light=optics.light(evaluated.data))
        if item.type == "CAMERA":
            self.data_users[key_of(item.data)].add(id)
            return node._replace(camera=optics.camera(evaluated.data, scene))
        return node

    def with_mesh(self, node: Node, owner: str, mesh: str, evaluated: Any) -> Node:
        slots = (slot.material for slot in evaluated.material_slots)
        materials = tuple(material and self._ids.materials.of(material.original) for material in slots)
        if owner not in self.mesh_users[mesh]:
            self.mesh_users[mesh].add(owner)
            self.object_meshes[owner] = (*self.object_meshes.get(owner, ()), mesh)
        for material in filter(None, materials):
            if material not in self.mesh_materials[mesh]:
                self.mesh_materials[mesh].add(material)
                # It may need tangents now.
                self._mark_mesh(mesh)
            # In edit mode, the evaluated mesh is empty.
            data = evaluated.original.data if getattr(evaluated.original.data, "is_editmode", False) else evaluated.data
            self.material_uvs[material] = uv_names(data)
        return node._replace(mesh=mesh, materials=materials)


def uv_names(mesh: Any) -> tuple[str, ...]:
    """The UV maps in the order in which they are sent. The first is the one that textures use by default."""
    layers = sorted(getattr(mesh, "uv_layers", ()), key=lambda layer: not layer.active_render)
    return tuple(layer.name for layer in layers[:8])
