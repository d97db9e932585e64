"""Images as textures: a path where the file shows what Blender does, and otherwise bytes."""

from __future__ import annotations

import functools
import os
import struct
import zlib
from array import array
from typing import Any

import bpy

from .core import Steps, Texture, at_once
from .materials import Sampled

_LINEAR_KNEE = 0.0031308
#: The numbers that are encoded between two pauses.
_SLICE = 1 << 15


def texture(image: Any, use: Sampled) -> Steps[Texture]:
    """Raises OSError for an image that cannot be sent."""
    space = image.colorspace_settings
    is_color = not space.is_data and not space.name.startswith(("Linear", "Raw"))
    blank = Texture(image.name, srgb=is_color, wrap=(use.wrap, use.wrap), nearest=use.nearest)
    if image.source not in ("FILE", "GENERATED"):
        raise OSError("it is a movie, a sequence or a set of tiles, and only single images are sent")
    if image.source == "GENERATED" or image.is_dirty:
        # Floats are in linear light, for which eight bits are too few.
        encodes = image.is_float and not space.is_data
        steps = png(pixels_of(image), image.size[0], image.channels, encodes)
        return _with_data(blank._replace(srgb=is_color or encodes), steps)
    if image.packed_file is not None:
        return at_once(blank._replace(data=image.packed_file.data))
    return at_once(blank._replace(path=os.path.abspath(bpy.path.abspath(image.filepath, library=image.library))))


def pixels_of(image: Any) -> array[float]:
    """A copy, which later strokes of the brush leave alone."""
    floats: array[float] = array("f", [0]) * (image.size[0] * image.size[1] * image.channels)
    if not floats:
        raise OSError("it has no pixels")
    image.pixels.foreach_get(floats)
    return floats


def _with_data(blank: Texture, data: Steps[bytearray]) -> Steps[Texture]:
    return blank._replace(data=(yield from data))


def finished(steps: Steps[bytearray]) -> bytearray:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return bytearray(end.value)


def png(floats: array[float], width: int, channels: int, encodes: bool) -> Steps[bytearray]:
    """Saving through Blender would change the image's path, and count the artist's painting as saved."""
    stride = width * channels
    header = struct.pack(">IIBBBBB", width, len(floats) // stride, 8, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    file, packer = bytearray(b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header)), zlib.compressobj(1)
    while floats:
        yield
        # The top row is the last.
        start = max(len(floats) - max(_SLICE // stride, 1) * stride, 0)
        pixels = _to_bytes(floats[start:], channels, encodes)
        del floats[start:]
        rows = b"".join(b"\0" + pixels[at : at + stride] for at in reversed(range(0, len(pixels), stride)))
        packed = packer.compress(rows) + (b"" if floats else packer.flush())
        file += _chunk(b"IDAT", packed) if packed else b""
    file += _chunk(b"IEND", b"")
    return file


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@functools.cache
def _tables(encodes: bool) -> tuple[bytes, bytes]:
    """For alpha, and for colour."""
    steps = 4095 if encodes else 255
    plain = bytes(round(255 * step / steps) for step in range(steps + 1))
    return plain, bytes(round(255 * _srgb(step / steps)) for step in range(steps + 1)) if encodes else plain


def _to_bytes(floats: array[float], channels: int, encodes: bool) -> bytes:
    plain, curved = _tables(encodes)
    pixels = bytearray(len(floats))
    for channel in range(channels):
        pixels[channel::channels] = _look_up(plain if channel == 3 else curved, floats[channel::channels])
    return bytes(pixels)


def _srgb(linear: float) -> float:
    return 12.92 * linear if linear <= _LINEAR_KNEE else 1.055 * float(linear ** (1 / 2.4)) - 0.055


def _look_up(table: bytes, values: array[float]) -> bytes:
    """Spreads the values from 0 to 1 over the table."""
    last = len(table) - 1
    try:
        import numpy
    except ImportError:
        # Debian's Blender comes without it.
        return bytes(table[int(min(it, 1.0) * last + 0.5)] if it > 0 else table[0] for it in values)
    steps = numpy.nan_to_num(numpy.frombuffer(values, numpy.float32)).clip(0, 1) * last + 0.5
    return bytes(numpy.frombuffer(table, numpy.uint8)[steps.astype(numpy.uint16)])
