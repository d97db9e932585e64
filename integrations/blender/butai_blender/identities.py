"""Ids for data-blocks, which last through renaming, undo and reopening.

Blender has no lasting id, and one kept in a custom property is cloned by duplication. So a block's id is the name that
it was first seen under, and a saved file lists just the blocks whose name has changed since.
"""

import json
from typing import Any

import bpy

from .core import Ids

_PROPERTY = "butai_ids"


def key_of(block: Any) -> int:
    """Tells original blocks apart within a session. Blender 3.4 has only the address, which undo can change."""
    return int(getattr(block, "session_uid", 0) or block.as_pointer())


class Identities:
    """The ids within one collection of `bpy.data`."""

    def __init__(self, collection: str) -> None:
        self.ids = Ids()
        self._collection = collection
        #: Each key's full name, and what to look it up by, when it was last seen.
        self._seen: dict[int, tuple[str, tuple[str, str | None]]] = {}

    def of(self, block: Any) -> str:
        """The id of an original block."""
        key = key_of(block)
        if self.ids.get(key) is None:
            self.refresh()
        return self.ids.of(key, block.name_full)

    def find(self, id: str) -> Any:
        """The block, or None if it is gone."""
        block = self._look_up(id)
        if block is None:
            self.refresh()
            block = self._look_up(id)
        return block

    def refresh(self, saved: dict[str, str] | None = None) -> None:
        """Takes in new blocks and names. A new block inherits the id of a vanished one of its name."""
        seen = {
            key_of(block): (block.name_full, (block.name, block.library and block.library.filepath))
            for block in getattr(bpy.data, self._collection)
        }
        vanished = {name: key for key, (name, _) in self._seen.items() if key not in seen}
        new = {name: key for key, (name, _) in seen.items() if self.ids.get(key) is None}
        for name, id in (saved or {}).items():
            if name in new:
                self.ids.of(new[name], id)
        for name, key in new.items():
            if name in vanished:
                self.ids.rekey(vanished[name], key)
                del self._seen[vanished[name]]
            self.ids.of(key, name)
        self._seen.update(seen)

    def renamed(self) -> dict[str, str]:
        """The ids that reopening the file would not give by itself, by name."""
        blocks = getattr(bpy.data, self._collection)
        return {block.name_full: self.of(block) for block in blocks if self.of(block) != block.name_full}

    def _look_up(self, id: str) -> Any:
        key = self.ids.key(id)
        block = getattr(bpy.data, self._collection).get(self._seen[key][1]) if key in self._seen else None
        return block if block is not None and key_of(block) == key else None


class FileIds:
    """All ids of the open file. Making one binds them to the names of that moment."""

    def __init__(self) -> None:
        self._kinds = {kind: Identities(kind) for kind in ("objects", "meshes", "materials", "images")}
        self.objects, self.meshes, self.materials, self.images = self._kinds.values()
        saved = _saved()
        for kind, identities in self._kinds.items():
            identities.refresh(saved.get(kind))

    def save(self) -> None:
        """Notes the ids of renamed blocks in the file that is about to be written."""
        renamed = {kind: ids for kind, identities in self._kinds.items() if (ids := identities.renamed())}
        scenes = _own_scenes()
        for scene in scenes:
            scene.pop(_PROPERTY, None)
        if renamed and scenes:
            scenes[0][_PROPERTY] = json.dumps(renamed, sort_keys=True)


def has_saved_ids() -> bool:
    return any(_PROPERTY in scene for scene in _own_scenes())


def _own_scenes() -> list[Any]:
    return [scene for scene in bpy.data.scenes if scene.library is None]


def _saved() -> dict[str, dict[str, str]]:
    for scene in _own_scenes():
        try:
            kinds = json.loads(scene[_PROPERTY]).items()
            return {kind: {name: str(id) for name, id in ids.items()} for kind, ids in kinds}
        except (KeyError, TypeError, ValueError, AttributeError):
            # It is absent, or was edited by hand. Names will do.
            continue
    return {}
