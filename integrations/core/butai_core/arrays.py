"""Naming raw arrays by hash, and sending those that the engine lacks."""

from __future__ import annotations

import hashlib
from collections import Counter, OrderedDict
from typing import Hashable, Iterable, Mapping

from .connection import Channel
from .records import Buffer

#: Bytes of recent arrays that are kept, since comparing is many times as fast as hashing.
_KEPT_BYTES = 256 << 20
#: Room for the head of an `array` message.
_HEAD_BYTES = 128


class TooLargeError(Exception):
    """An array would not fit in a message."""


class Arrays:
    """Follows the engine's rule: after an update, it holds just the arrays that its records name."""

    def __init__(self, channel: Channel, held: Iterable[str], message_limit: int) -> None:
        self._channel = channel
        self._limit = message_limit - _HEAD_BYTES
        self._held = set(held)
        self._perhaps_unused = set(self._held)
        self._uses: Counter[str] = Counter()
        self._owned: dict[Hashable, dict[str, str]] = {}
        self._kept: OrderedDict[tuple[Hashable, str], tuple[bytearray, str]] = OrderedDict()
        self._kept_bytes = 0

    def assign(self, owner: Hashable, buffers: Mapping[str, Buffer]) -> dict[str, str]:
        """Makes these the arrays of a mesh or texture, and returns their names under the same keys."""
        views = {field: memoryview(buffer) for field, buffer in buffers.items()}
        for field, view in views.items():
            if view.nbytes > self._limit:
                raise TooLargeError(f"its {field} take {view.nbytes:,} bytes, and the engine accepts {self._limit:,}")
        names = {field: self._offer((owner, field), view) for field, view in views.items()}
        self._uses.update(names.values())
        for field, name in self._owned.pop(owner, {}).items():
            self._uses[name] -= 1
            self._perhaps_unused.add(name)
            if field not in names:
                self._drop((owner, field))
        if names:
            self._owned[owner] = names
        return names

    def update_sent(self) -> None:
        """Forgets what the engine will."""
        for name in self._perhaps_unused:
            if not self._uses[name]:
                del self._uses[name]
                self._held.discard(name)
        self._perhaps_unused.clear()

    def _offer(self, place: tuple[Hashable, str], view: memoryview) -> str:
        kept = self._drop(place)
        # A bytearray compares by memcmp, and a memoryview item by item, so the order matters.
        if kept is None or kept[0] != view:
            data = bytearray(view)
            kept = (data, hashlib.sha1(data).hexdigest())
        data, name = self._kept[place] = kept
        self._kept_bytes += len(data)
        while self._kept_bytes > _KEPT_BYTES:
            self._drop(next(iter(self._kept)))
        if name not in self._held:
            self._channel.send({"type": "array", "name": name}, data)
            self._held.add(name)
            self._perhaps_unused.add(name)
        return name

    def _drop(self, place: tuple[Hashable, str]) -> tuple[bytearray, str] | None:
        kept = self._kept.pop(place, None)
        if kept is not None:
            self._kept_bytes -= len(kept[0])
        return kept
