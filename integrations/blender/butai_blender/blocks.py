"""Finding data-blocks again in a later tick, with no reference kept to them."""

from array import array
from typing import Any

import bpy

_HAS_UIDS = "session_uid" in bpy.types.ID.bl_rna.properties


def key_of(block: Any) -> int:
    """Tells original blocks apart within a session. Blender 3.4 has only the address, which undo can change."""
    key: int = block.session_uid if _HAS_UIDS else block.as_pointer()
    return key


def keys_of(blocks: Any) -> list[int]:
    """Those of a whole collection, as quickly as Blender can give them."""
    # A view layer can list None for an object that was just removed, and Blender takes the type from the first.
    if _HAS_UIDS and next(iter(blocks), None) is not None:
        keys = array("i", [0]) * len(blocks)
        blocks.foreach_get("session_uid", keys)
        return keys.tolist()
    return [key_of(block) for block in blocks if block is not None]


class Blocks:
    """One collection of `bpy.data`, by key.

    Blender keeps it as a linked list, so that each lookup walks it. Fetching a run of neighbours costs no more than
    fetching one, and so it pays to ask in the order of `keys`.
    """

    def __init__(self, collection: str) -> None:
        self._collection = collection
        #: Where each block was, when all were last listed.
        self._places: dict[int, int] = {}
        self._is_listed = False
        self._fetched: dict[int, Any] = {}

    @property
    def all(self) -> Any:
        return getattr(bpy.data, self._collection)

    def drop_references(self) -> None:
        self._is_listed, self._fetched = False, {}

    def keys(self) -> dict[int, int]:
        """Those of all blocks as they are now, in order. The result never changes."""
        if not self._is_listed:
            keys = keys_of(self.all)
            self._places, self._is_listed = dict(zip(keys, range(len(keys)), strict=True)), True
        return self._places

    def get(self, key: int) -> Any:
        """The block, or None if it is gone."""
        if key not in self._fetched:
            self._fetch(self._places.get(key))
        if key not in self._fetched:
            self._fetch(self.keys().get(key))
        return self._fetched.get(key)

    def _fetch(self, place: int | None) -> None:
        if place is not None:
            self._fetched.update((key_of(block), block) for block in self.all[place : place + 32 + place // 64])
