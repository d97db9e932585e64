"""Lights and cameras."""

import math
from typing import Any

from .core import Camera, Light

_SHAPES = {"SUN": "directional", "SPOT": "spot", "AREA": "area"}
#: Lights fall off as Unity's do. Beyond a fifth of the range, that is about this times `range² / distance²`.
_FALLOFF = 2 / 25


def light(data: Any) -> Light:
    power = data.energy * 2 ** getattr(data, "exposure", 0.0)
    shape, color = _SHAPES.get(data.type, "point"), tuple(data.color)
    # A white surface gives back 1/π of what falls on it.
    if data.type == "SUN":
        return Light(shape, color, max(power / math.pi, 0.0))
    # Watts spread over a sphere, but an area light's only forwards. This is the brightness at one unit's distance.
    brightness = max(power / math.pi**2 / (1 if data.type == "AREA" else 4), 0.0)
    reach = max(data.cutoff_distance if data.use_custom_distance else math.sqrt(brightness / _FALLOFF), 0.01)
    intensity = brightness / (_FALLOFF * reach**2)
    if data.type != "SPOT":
        return Light(shape, color, intensity, reach)
    angle = math.degrees(data.spot_size)
    return Light(shape, color, intensity, reach, angle, angle * (1 - data.spot_blend))


def camera(data: Any, scene: Any) -> Camera:
    # The frame accounts for the sensor's fit and the shape of the picture.
    corners = data.view_frame(scene=scene)
    half_height = (max(corner.y for corner in corners) - min(corner.y for corner in corners)) / 2
    if data.type == "ORTHO":
        return Camera(orthographic_size=half_height, near=data.clip_start, far=data.clip_end)
    angle = 2 * math.degrees(math.atan2(half_height, -corners[0].z))
    return Camera(angle, near=data.clip_start, far=data.clip_end)
