"""The bytes of the protocol."""

from __future__ import annotations

import json
import math
import struct
from typing import Any, Callable, Dict

Head = Dict[str, Any]

MAGIC = b"BUTAILNK"
VERSION = 1
GREETING = MAGIC + struct.pack("<I", VERSION)

_LENGTHS = struct.Struct("<II")
#: The largest frame, of 8,192 pixels squared with depth, and room for its head.
_LARGEST_MESSAGE = 8192 * 8192 * 8 + (1 << 20)


class ProtocolError(Exception):
    """The other end does not keep to the protocol. The text is for people."""


def encode(head: Head, body_length: int = 0) -> bytes:
    """All of a message but its body. Raises ValueError for a number that is not finite."""
    data = _text(head)
    return _LENGTHS.pack(len(data), body_length) + data


def _text(value: Any) -> bytes:
    """As JSON. Raises ValueError for a number that is not finite."""
    # A name that was not UTF-8 in the host's file holds lone surrogates.
    return json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace")


def encode_tables(head: Head, tables: dict[str, list[bytes]]) -> bytes:
    """Like `encode`, with further fields. Each is a map, given as runs of its `entries`."""
    pieces = [_text(head)[:-1]]
    for name, runs in tables.items():
        pieces += (b",", _text(name), b":{", b",".join(runs), b"}") if runs else ()
    pieces.append(b"}")
    return b"".join([_LENGTHS.pack(sum(map(len, pieces)), 0), *pieces])


def entries(table: Head) -> bytes:
    """A map as JSON, without its braces. Raises ValueError for a number that is not finite."""
    return _text(table)[1:-1]


def finite(value: Any) -> Any:
    """A copy with 0 for every number that JSON cannot hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else 0.0
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return tuple(finite(item) for item in value)
    return value


def read_greeting(read: Callable[[int], bytearray]) -> None:
    """Checks the engine's first bytes. `read` gives exactly as many as it is asked for."""
    greeting = read(len(GREETING))
    if not greeting.startswith(MAGIC):
        raise ProtocolError("the program there is not a Butai engine; check the port")
    if greeting != GREETING:
        version = int.from_bytes(greeting[len(MAGIC) :], "little")
        raise ProtocolError(
            f"the engine speaks version {version} of the link, and this plug-in version {VERSION}; "
            "install the plug-in from the engine's release of Butai"
        )


def read_message(read: Callable[[int], bytearray]) -> tuple[Head, bytearray]:
    """The next head and body."""
    head_length, body_length = _LENGTHS.unpack(read(_LENGTHS.size))
    if head_length + body_length > _LARGEST_MESSAGE:
        raise ProtocolError(f"the engine announced a message of {head_length + body_length:,} bytes")
    try:
        head = json.loads(read(head_length))
    except (ValueError, RecursionError):
        head = None
    if not isinstance(head, dict):
        raise ProtocolError("the engine sent a message that is not a JSON object")
    return head, read(body_length)
