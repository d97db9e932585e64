"""Ids that survive renaming, and come out the same when a file is reopened."""

from __future__ import annotations

import hashlib
from typing import Any, Hashable

#: Characters. It leaves room within the protocol's 1,024 bytes.
_LONGEST_SEED = 200


class Ids:
    """Gives each of the host's keys the name that it was first seen under, made distinct.

    An id stays taken after its object is deleted, since undo may bring that back.
    """

    def __init__(self) -> None:
        self._ids: dict[Hashable, str] = {}
        self._keys: dict[str, Hashable] = {}
        self._repeats: dict[str, int] = {}

    def of(self, key: Hashable, seed: str) -> str:
        """The id of `key`. `seed` matters only the first time."""
        known = self._ids.get(key)
        if known is not None:
            return known
        if not 0 < len(seed) <= _LONGEST_SEED or not seed.isprintable():
            seed = hashlib.sha1(seed.encode("utf-8", "backslashreplace")).hexdigest()
        id = seed
        while id in self._keys:
            self._repeats[seed] = self._repeats.get(seed, 1) + 1
            id = f"{seed}#{self._repeats[seed]}"
        self._ids[key], self._keys[id] = id, key
        return id

    def get(self, key: Hashable) -> str | None:
        """The id of `key`, if it has one."""
        return self._ids.get(key)

    def key(self, id: str) -> Any:
        """The key that has `id`, or None."""
        return self._keys.get(id)

    def rekey(self, old: Hashable, new: Hashable) -> None:
        """Hands the id of `old`, if any, to `new`, which loses its own."""
        id = self._ids.pop(old, None)
        if id is not None:
            self.forget(new)
            self._ids[new], self._keys[id] = id, new

    def forget(self, key: Hashable) -> None:
        """Frees the id of `key`."""
        if key in self._ids:
            del self._keys[self._ids.pop(key)]

    def clear(self) -> None:
        """Frees all, for another file."""
        self._ids.clear()
        self._keys.clear()
        self._repeats.clear()
