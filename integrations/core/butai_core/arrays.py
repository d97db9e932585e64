"""Naming raw arrays by hash, and sending those that the engine lacks."""

from __future__ import annotations

import hashlib
from collections import Counter, OrderedDict
from typing import Hashable, Iterable, Mapping

from .connection import Channel
from .records import Buffer
from .steps import Steps

#: Bytes of recent arrays that are kept, since comparing is many times as fast as hashing.
_KEPT_BYTES = 256 << 20
#: Room for the head of an `array` message.
_HEAD_BYTES = 128
#: The bytes that are compared, or copied and hashed, between two pauses.
_SLICE = 1 << 20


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

    def assign(self, owner: Hashable, buffers: Mapping[str, Buffer]) -> Steps[dict[str, str]]:
        """Makes these the arrays of a mesh or texture, and returns their names under the same keys."""
        views = {field: memoryview(buffer).cast("B") for field, buffer in buffers.items()}
        for field, view in views.items():
            if view.nbytes > self._limit:
                raise TooLargeError(f"its {field} take {view.nbytes:,} bytes, and the engine accepts {self._limit:,}")
        names = {}
        for field, view in views.items():
            names[field] = yield from self._offer((owner, field), view)
        self._uses.update(names.values())
        for field, name in self._owned.pop(owner, {}).items():
            self._uses[name] -= 1
            self._perhaps_unused.add(name)
            if field not in names:
                self._drop((owner, field))
        if names:
            self._owned[owner] = names
        return names

    def forget_unused(self) -> Steps[None]:
        """Forgets what the engine will, once it has the update that is about to be sent."""
        for name in self._perhaps_unused:
            if not self._uses[name]:
                del self._uses[name]
                self._held.discard(name)
            yield
        self._perhaps_unused.clear()

    def _offer(self, place: tuple[Hashable, str], view: memoryview) -> Steps[str]:
        kept = self._drop(place)
        if kept is None or not (yield from _is_same(kept[0], view)):
            kept = yield from _copy_and_name(view)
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


def _is_same(data: bytearray, view: memoryview) -> Steps[bool]:
    if len(data) != len(view):
        return False
    for start in range(0, len(view), _SLICE):
        # This is a memcmp, and comparing memoryviews goes item by item.
        if not data.startswith(view[start : start + _SLICE], start):
            return False
        yield
    return True


def _copy_and_name(view: memoryview) -> Steps[tuple[bytearray, str]]:
    data, name = bytearray(), hashlib.sha1()
    for start in range(0, len(view), _SLICE):
        data += view[start : start + _SLICE]
        name.update(view[start : start + _SLICE])
        yield
    return data, name.hexdigest()
