"""Ids for data-blocks, which last through renaming, undo and reopening.

Blender has no lasting id, and one kept in a custom property is cloned by duplication. So a block's id is the name that
it was first seen under, and a saved file lists just the blocks whose name has changed since.
"""

import json
from typing import Any

import bpy

from .blocks import Blocks, key_of
from .core import Ids

_PROPERTY = "butai_ids"


class Identities:
    """The ids within one collection of `bpy.data`. `saved` are those that the file lists, by name."""

    def __init__(self, collection: str, saved: dict[str, str]) -> None:
        self.ids = Ids()
        self.blocks = Blocks(collection)
        #: Each key's full name when it was last seen, and the key that last had each name.
        self._names: dict[int, str] = {}
        self._named: dict[str, int] = {}
        for block in self.blocks.all if saved else ():
            if block.name_full in saved:
                self.ids.of(key_of(block), saved[block.name_full])
                self.of(block)

    def of(self, block: Any) -> str:
        """The id of an original block. A new block inherits that of a vanished one of its name."""
        key, name = key_of(block), block.name_full
        if self._names.get(key) != name:
            earlier = self._named.get(name)
            is_heir = earlier is not None and self.ids.get(key) is None and self._names.get(earlier) == name
            if is_heir and earlier not in self.blocks.keys():  # noqa: SIM118
                self.ids.rekey(earlier, key)
            self._names[key], self._named[name] = name, key
        return self.ids.get(key) or self.ids.of(key, name)

    def find(self, id: str) -> Any:
        """The block, or None if it is gone."""
        key = self.ids.key(id)
        return None if key is None else self.blocks.get(key)

    def renamed(self) -> dict[str, str]:
        """The ids that reopening the file would not give by itself, by name."""
        return {block.name_full: id for block in self.blocks.all if (id := self.of(block)) != block.name_full}


class FileIds:
    """All ids of the open file. Making one binds the saved ids to the names of that moment."""

    def __init__(self) -> None:
        saved = _saved()
        kinds = ("objects", "meshes", "materials", "images")
        self._kinds = {kind: Identities(kind, saved.get(kind, {})) for kind in kinds}
        self.objects, self.meshes, self.materials, self.images = self._kinds.values()

    def drop_references(self) -> None:
        for identities in self._kinds.values():
            identities.blocks.drop_references()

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
