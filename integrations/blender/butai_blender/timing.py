"""Tells what the time slider has changed from what the artist has, so that a save can leave the first out."""

from collections.abc import Iterator
from typing import Any

import bpy

from .blocks import key_of
from .contents import Contents
from .identities import FileIds

#: The modifiers that give the same at any time, unless their settings are keyed or they name another object.
_STILL = frozenset(
    "ARRAY BEVEL DECIMATE EDGE_SPLIT MASK MIRROR MULTIRES REMESH SCREW SKIN SMOOTH SOLIDIFY SUBSURF TRIANGULATE "  # noqa: SIM905
    "WEIGHTED_NORMAL WELD WIREFRAME".split()
)


def _is_animated(block: Any) -> bool:
    """Whether time can change a block's own record."""
    parts = [block, getattr(block, "shape_keys", None), getattr(block, "node_tree", None)]
    if any(getattr(part, "animation_data", None) for part in parts):
        return True
    if isinstance(block, bpy.types.Material) and block.node_tree:
        return any(_is_animated(node.node_tree) for node in block.node_tree.nodes if getattr(node, "node_tree", None))
    return isinstance(block, bpy.types.Object) and bool(
        block.constraints
        or block.rigid_body
        or (block.parent and (block.parent_type != "OBJECT" or block.parent.type == "CURVE"))
        or any(modifier.type not in _STILL for modifier in block.modifiers)
        or (block.data and _is_animated(block.data))
    )


def _is_carried(block: Any) -> bool:
    """Whether Blender may list it for another's animation."""
    parent = getattr(block, "parent", None)
    return bool(getattr(block, "is_instancer", False) or (parent and (_is_animated(parent) or _is_carried(parent))))


class Timing:
    """The keys of the blocks that time, and that the artist, has changed.

    A script's edit is evaluated along with the next frame, and Blender does not tell the two apart. So only what can be
    animated counts as time's, and an animated object is looked at before each frame.
    """

    def __init__(self, ids: FileIds, contents: Contents) -> None:
        self._ids, self._contents = ids, contents
        self._timed: set[int] = set()
        self._edited: set[int] = set()
        #: Each animated object as the last evaluation left it.
        self._left: dict[int, object] = {}
        #: Those of the update that is being made. An edit in one of its pauses counts for it too.
        self._reading: tuple[set[int], set[int]] = (set(), set())

    def note(self, block: Any, is_time: bool) -> bool:
        """Takes a block that Blender has evaluated. Returns whether that was for an edit."""
        key, is_animated = key_of(block), _is_animated(block)
        if isinstance(block, bpy.types.Object):
            self._remember(block)
        # Blender 3.4 lists a keyed light without its objects.
        keys = [key, *map(self._ids.objects.ids.key, self._contents.data_users.get(key, ()))]
        if is_time and is_animated:
            self._timed.update(keys)
        is_edit = not is_time or not (is_animated or _is_carried(block))
        if is_edit:
            self._edited.update(keys)
        return is_edit

    def note_edit(self, key: int) -> None:
        self._edited.add(key)

    def before_frame(self) -> None:
        for key, state in list(self._left.items()):
            item = self._ids.objects.blocks.get(key)
            if item is None or self._state(item) != state:
                del self._left[key]
                self.note_edit(key)

    def remember_all(self) -> Iterator[None]:
        for key in self._ids.objects.blocks.keys():  # noqa: SIM118
            self._remember(self._ids.objects.blocks.get(key))
            yield

    def _remember(self, item: Any) -> None:
        if _is_animated(item):
            self._left[key_of(item)] = self._state(item)

    def _state(self, item: Any) -> object:
        return item.matrix_basis.copy(), self._contents.properties.read(item)

    def begin_read(self) -> None:
        self._reading, self._timed, self._edited = (self._timed, self._edited), set(), set()

    def is_timed(self, table: str, id: str, is_lasting: bool) -> bool:
        """Answers `Scene.is_timed`."""
        (timed, edited), ids = self._reading, self._ids
        if table == "nodes":
            keys = [ids.objects.ids.key(id)]
            if not isinstance(keys[0], int):
                # An instance, which may come and go as a particle does.
                return bool(timed) and not edited and not self._edited
        elif table == "meshes":
            keys = [ids.objects.ids.key(user) for user in self._contents.mesh_users.get(id, ())]
        else:
            keys = [ids.materials.ids.key(id)] if table == "materials" else []
        is_edited = any(key in edited or key in self._edited for key in keys)
        return (is_lasting or table != "nodes") and not is_edited and any(key in timed for key in keys)
