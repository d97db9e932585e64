"""File textures, and how they lie on a surface."""

from __future__ import annotations

import math
import os
import re

from maya import cmds
from maya.api import OpenMaya as om

from .core import Texture
from .plugs import Plugs

_LINEAR = re.compile("raw|linear|acescg|aces2065", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")


def placement_of(file: Plugs) -> Plugs | None:
    source = file.source("uvCoord")
    return source if source is not None and source.node.hasFn(om.MFn.kPlace2dTexture) else None


def texture(file: Plugs, is_color: bool) -> Texture:
    placement = placement_of(file)
    return Texture(
        file.name,
        _path(file),
        srgb=is_color and not _LINEAR.search(file.text("colorSpace")),
        wrap=(_wrap(placement, "U"), _wrap(placement, "V")),
        nearest=file.integer("filterType") == 0,
    )


def _path(file: Plugs) -> str:
    folder, name = os.path.split(os.path.expandvars(file.text("fileTextureName")))
    if file.flag("useFrameExtension"):
        frame = str(file.integer("frameExtension") + file.integer("frameOffset"))
        stem, extension = os.path.splitext(name)
        name = _LAST_NUMBER.sub(lambda digits: frame.zfill(len(digits[0])), stem) + extension
    return os.path.normpath(str(cmds.workspace(expandName=os.path.join(folder, name))))


def _wrap(placement: Plugs | None, axis: str) -> str:
    if placement is None:
        return "repeat"
    if placement.flag("mirror" + axis):
        return "mirror"
    # Maya's wrap is of the frame. Within the frame the image repeats regardless.
    return "repeat" if placement.flag("wrap" + axis) or placement.numbers("repeatUV")["UV".index(axis)] > 1 else "clamp"


def transform(placement: Plugs) -> tuple[tuple[float, float], ...]:
    """Where the texture is read, in the protocol's form."""
    axes = list(zip(*map(placement.numbers, ("translateFrame", "coverage", "repeatUV", "offset"))))

    def placed(point: tuple[float, float]) -> tuple[float, float]:
        point = _turned(point, placement.number("rotateFrame"))
        u, v = ((x - start) / (size or 1) * repeat + offset for x, (start, size, repeat, offset) in zip(point, axes))
        return _turned((u, v), placement.number("rotateUV"))

    origin = placed((0, 0))
    return (*((u - origin[0], v - origin[1]) for u, v in (placed((1, 0)), placed((0, 1)))), origin)


def _turned(point: tuple[float, float], angle: float) -> tuple[float, float]:
    """Anticlockwise, about the middle of the image."""
    u, v, cos, sin = point[0] - 0.5, point[1] - 0.5, math.cos(angle), math.sin(angle)
    return u * cos - v * sin + 0.5, u * sin + v * cos + 0.5


def uv_set(placement: Plugs) -> int:
    """UV linking is by mesh in Maya and by material in the engine, so the first linked mesh decides."""
    chooser = placement.source("uvCoord")
    if chooser is not None and chooser.node.hasFn(om.MFn.kUvChooser):
        links = chooser.plug("uvSets")
        for index in range(links.numConnectedElements()):
            name = links.connectionByPhysicalIndex(index).source()
            if not name.isNull and name.node().hasFn(om.MFn.kMesh):
                names = list(om.MFnMesh(name.node()).getUVSetNames())
                return names.index(name.asString()) if name.asString() in names else 0
    return 0
