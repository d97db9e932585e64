"""Images as textures: a path where the file shows what Blender does, and otherwise bytes."""

import os
import struct
import zlib
from array import array
from typing import Any

import bpy

from .core import Texture
from .materials import Sampled

_LINEAR_KNEE = 0.0031308


def texture(image: Any, use: Sampled) -> Texture:
    """Raises OSError for an image that cannot be sent."""
    space = image.colorspace_settings
    is_color = not space.is_data and not space.name.startswith(("Linear", "Raw"))
    blank = Texture(image.name, srgb=is_color, wrap=(use.wrap, use.wrap), nearest=use.nearest)
    if image.source not in ("FILE", "GENERATED"):
        raise OSError("it is a movie, a sequence or a set of tiles, and only single images are sent")
    if image.source == "GENERATED" or image.is_dirty:
        # Floats are in linear light, for which eight bits are too few.
        encodes = image.is_float and not space.is_data
        return blank._replace(data=_png(image, encodes), srgb=is_color or encodes)
    if image.packed_file is not None:
        return blank._replace(data=image.packed_file.data)
    return blank._replace(path=os.path.abspath(bpy.path.abspath(image.filepath, library=image.library)))


def _png(image: Any, encodes: bool) -> bytes:
    """Saving through Blender would change the image's path, and count the artist's painting as saved."""
    (width, height), channels = image.size, image.channels
    if not width or not height:
        raise OSError("it has no pixels")
    floats = array("f", bytes(4 * width * height * channels))
    image.pixels.foreach_get(floats)
    pixels, stride = _to_bytes(floats, channels, encodes), width * channels
    rows = b"".join(b"\0" + pixels[row * stride : (row + 1) * stride] for row in reversed(range(height)))
    header = struct.pack(">IIBBBBB", width, height, 8, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 1), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def _to_bytes(floats: "array[float]", channels: int, encodes: bool) -> bytes:
    steps = 4095 if encodes else 255
    plain = bytes(round(255 * step / steps) for step in range(steps + 1))
    curved = bytes(round(255 * _srgb(step / steps)) for step in range(steps + 1)) if encodes else plain
    pixels = bytearray(len(floats))
    for channel in range(channels):
        pixels[channel::channels] = _look_up(plain if channel == 3 else curved, floats[channel::channels])
    return bytes(pixels)


def _srgb(linear: float) -> float:
    return 12.92 * linear if linear <= _LINEAR_KNEE else 1.055 * float(linear ** (1 / 2.4)) - 0.055


def _look_up(table: bytes, values: "array[float]") -> bytes:
    """Spreads the values from 0 to 1 over the table."""
    last = len(table) - 1
    try:
        import numpy
    except ImportError:
        # Debian's Blender comes without it.
        return bytes(table[int(min(it, 1.0) * last + 0.5)] if it > 0 else table[0] for it in values)
    steps = numpy.nan_to_num(numpy.frombuffer(values, numpy.float32)).clip(0, 1) * last + 0.5
    return bytes(numpy.frombuffer(table, numpy.uint8)[steps.astype(numpy.uint16)])
